import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.studies.offtarget.design import build_model
from remir.studies.offtarget.prepare import read_experiments
from remir.studies.offtarget.prepare.plan import plan
from remir.studies.offtarget.prepare.sheet import SheetFiles
from remir.studies.offtarget.selection import select
from tests.offtarget import geo_files
from tests.offtarget.builders import counts_and_sheet, write


@pytest.fixture
def counts():
    return counts_and_sheet()[0]


@pytest.fixture
def sheet():
    return counts_and_sheet()[1]


def read(folder, counts, sheet, **references):
    (experiment,), records = read_experiments(write(folder, counts, sheet), **references)
    return experiment, records.iloc[0]


@pytest.mark.parametrize(
    ("columns", "shape", "effects"),
    [
        ({}, "300 x 6", 1),
        ({"pair": list("abcabc")}, "300 x 3 x 2", 1),
        ({"pair": list("abcabc"), "layout": "matrix"}, "300 x 6", 1),
        ({"pair": list("abcabc"), "mirna": ["", "", "", "x", "y", "z"]}, "300 x 3 x 2", 1),
        ({"mirna": ["NA", "", "", "x", "y", "z"]}, "300 x 6", 3),
        (
            {"group": ["control"] * 2 + ["Treated"] * 4, "pair": list("abaabb"), "mirna": list("  xyyx")},
            "300 x 2 x 3",
            2,
        ),
        (
            {"group": ["control"] * 2 + ["treated"] * 4, "pair": list("abaabb"), "mirna": list("  xyzx")},
            "300 x 4 x 2",
            3,
        ),
        ({"pair": list("aababb")}, "300 x 6", 1),
    ],
)
def test_sheet_decides_the_tensor_and_the_model(tmp_path, counts, sheet, columns, shape, effects):
    experiment, _ = read(tmp_path, counts, sheet.assign(**columns))
    assert (experiment.shape, len(build_model(experiment.samples).mirnas)) == (shape, effects)
    for pair in np.atleast_2d(experiment.layout.columns):
        assert list(experiment.samples["treated"].iloc[pair]) == list(experiment.layout.treated)


def test_a_control_listed_in_several_pairs_counts_once(tmp_path, counts, sheet):
    sheet = sheet.assign(pair=list("abcabc"), column=["c1", "c1", "c3", "t1", "t2", "t3"])
    experiment, _ = read(tmp_path, counts, sheet)
    assert experiment.shape == "300 x 3 x 2"
    assert list(experiment.samples["pair"]) == list("acaac")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c, s: (c.rename(index={"SIM00001": "SIM00002"}), s), "duplicate feature names: 'SIM00002'"),
        (lambda c, s: (c.rename(index={"SIM00001": "1-Mar"}), s), "into dates"),
        (lambda c, s: (c.assign(c2=np.nan), s), "no value at all for 'c2'"),
        (lambda c, s: (c.assign(c2=0), s), "same value in 'c2'"),
        (lambda c, s: (c.assign(c2=np.log2(c["c2"] + 1)), s), "'c2' look logged"),
        (lambda c, s: (c, s.assign(scale="log2")), "not logged"),
        (lambda c, s: (c.head(20), s), "too few features"),
        (lambda c, s: (c // 5000 + np.eye(300, 6, dtype=int), s), "too few genes that are expressed"),
        (lambda c, s: (c, s.assign(group="control")), "no treated sample"),
        (
            lambda c, s: (c, s.assign(group=["control"] * 3 + ["treated", "x", "y"])),
            "line 6: 'x' in the column 'group'",
        ),
        (lambda c, s: (c, s.assign(guide=[""] * 3 + ["AAGGCAC"] * 3)), "line 5: guide is 'AAGGCAC', but must be"),
        (lambda c, s: (c, s.assign(mirna="a", guide=[base * 21 for base in "AAACCG"])), "more than one guide"),
        (lambda c, s: (c, s.iloc[[0, 3]]), "too few samples"),
        (lambda c, s: (c, s.iloc[[0, 0, 1, 3, 4]]), "lines 2 and 3 .* are duplicate samples"),
        (lambda c, s: (c, s.assign(pair=["a", "b", "", "a", "b", "c"])), "line 4: pair is empty"),
        (lambda c, s: (c, s.assign(pair=list("abcabd"))), "line 4: no other sample has the pair 'c'"),
        (lambda c, s: (c, s.assign(batch=list("aaabbb"))), "cannot be told from the batches"),
        (lambda c, s: (c, s.assign(organism=["human", "rat"] * 3)), "needs one organism"),
        (lambda c, s: (c, s.assign(gene_components="7")), "only 6 such components"),
        (lambda c, s: (c, s.drop(columns="file")), "no column 'file'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, counts, sheet, spoil, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, *spoil(counts, sheet))


def test_a_sheet_over_the_limit_is_refused_before_its_files_are_read(tmp_path, sheet):
    pd.concat([sheet] * 200).to_csv(tmp_path / "samples.csv", index=False)
    with pytest.raises(InputError, match="over the limit of 1,000"):
        read_experiments(tmp_path / "samples.csv")


def test_per_sample_files_give_the_matrix_whatever_their_order_and_header(tmp_path, counts, sheet):
    counts = counts.rename(index={"SIM00001": "NA"})
    for number, name in enumerate(counts):
        column = counts[name].sample(frac=1, random_state=number) if number else counts[name]
        text = column.rename("count").to_csv(sep="\t", header=bool(number % 2))
        (tmp_path / f"{name}.txt").write_text(text + "__no_feature\t999999\n")
    experiment, _ = read(tmp_path, counts, sheet.assign(file=sheet["sample"] + ".txt"))
    assert list(experiment.features["gene"]) == list(counts.index)
    assert (experiment.values == counts.to_numpy()).all()


@pytest.mark.parametrize(("columns", "numbered"), [(["c1", "gene"], False), (["gene", "c1"], True)])
def test_a_samples_file_may_start_with_its_values_or_row_numbers(tmp_path, counts, sheet, columns, numbered):
    counts.reset_index()[columns].to_csv(tmp_path / "c1.csv", index=numbered)
    experiment, _ = read(tmp_path, counts, sheet.assign(file=["c1.csv"] + ["counts.tsv"] * 5))
    assert (experiment.values == counts.to_numpy()).all()


def test_star_counts_need_their_column_named(tmp_path, counts, sheet):
    for name in counts:
        table = pd.DataFrame({2: counts[name] * 3, 3: 0, 4: counts[name]})
        (tmp_path / name).write_text("N_unmapped\t5\t5\t5\n" + table.to_csv(sep="\t", header=False))
    sheet = sheet.assign(file=sheet["sample"])
    with pytest.raises(InputError, match="set the column of sample 'c1' to one with its values: '2', '3', '4'"):
        read(tmp_path, counts, sheet)
    assert (read(tmp_path, counts, sheet.assign(column="4"))[0].values == counts.to_numpy()).all()


def test_agilent_arrays_of_two_designs_are_joined_by_probe_not_by_row(tmp_path, counts, sheet):
    probes = np.array(["DarkCorner", "A_1", "A_1", *counts.index[3:]])
    members = {}
    for number, order in enumerate([np.arange(300), np.r_[:3, 299:9:-1], np.arange(300)], 1):
        signals = [counts[f"{group}{number}"].to_numpy()[order] + 0.5 for group in "ct"]
        text = geo_files.agilent(probes[order], probes[order], (order == 0).astype(int), *signals)
        members[f"../GSM{number}_x.txt.gz"] = geo_files.packed(text)
    (tmp_path / "raw.tar").write_bytes(geo_files.tar(members))
    accessions, channels = ["GSM1", "GSM2", "GSM3"] * 2, ["gProcessedSignal"] * 3 + ["rProcessedSignal"] * 3
    experiment, record = read(tmp_path, counts, sheet.assign(file="raw.tar", sample=accessions, column=channels))
    assert (experiment.values == counts.to_numpy()[np.r_[1:3, 10:300]] + 0.5).all()
    assert (record["rows_not_in_every_file"], record["control_spots_dropped"]) == (7, 1)
    assert record["dye_follows_group"]


@pytest.mark.parametrize("second_names", ["the same", "others", "the same for other genes"])
def test_two_platforms_are_joined_on_probes_or_else_genes(tmp_path, counts, sheet, second_names):
    values = counts + 0.5
    for name, samples, rows in [
        ("a", ["c1", "c2", "t1"], np.arange(300)),
        ("b", ["c3", "t2", "t3"], np.arange(50, 300)),
    ]:
        numbers = {"the same": rows, "others": rows + 1000, "the same for other genes": rows - 50}[second_names]
        probes = [f"p{number}" for number in (rows if name == "a" else numbers)]
        (tmp_path / name).write_text(geo_files.series_matrix(values.iloc[rows][samples].set_axis(probes), "GPL1"))
        (tmp_path / f"{name}.annot").write_text(geo_files.annot(probes, counts.index[rows]))
    experiment, _ = read(tmp_path, counts, sheet.assign(file="a|b", platform="a.annot|b.annot"))
    assert list(experiment.features["gene"]) == list(counts.index[50:])
    assert (experiment.values == values.to_numpy()[50:]).all()
    assert [platform[0] for platform in experiment.samples["platform"]] == list("aababb")


@pytest.fixture
def references(tmp_path):
    (tmp_path / "hgnc.tsv").write_text("symbol\tprev_symbol\tentrez_id\nSEPTIN2\tSEPT2\t5\nTP53\t\t7157\n")
    genes = [(f"Sim{n:05d}", f"SIM{n:05d}") for n in range(2, 200)] + [("Trp53", "TP53"), ("Sept2", "SEPT2")]
    lines = (f"{n}\t10090\t1{n}\t{mouse}\n{n}\t9606\t2{n}\t{human}\n" for n, (mouse, human) in enumerate(genes))
    (tmp_path / "homologene.data").write_text("".join(lines))
    return {"symbols": tmp_path / "hgnc.tsv", "orthologs": tmp_path / "homologene.data"}


def test_mouse_genes_are_recognised_and_compared_as_current_human_ones(tmp_path, counts, sheet, references):
    counts.index = ["Trp53", "Sept2", *counts.index[2:].str.title()]
    experiment, record = read(tmp_path, counts, sheet, **references)
    assert experiment.features[["gene", "human"]].head(2).to_numpy().tolist() == [
        ["Trp53", "TP53"],
        ["Sept2", "SEPTIN2"],
    ]
    assert (record["organism"], record["rows_without_ortholog"], record["genes"]) == ("mouse", 100, 200)


def test_numbered_probes_are_not_taken_for_entrez_ids(tmp_path, counts, sheet, references):
    counts.index = range(3, 303)
    assert read(tmp_path, counts, sheet, **references)[0].features["gene"][2] == "SEPTIN2"
    assert read(tmp_path, counts + 0.5, sheet, **references)[0].features["gene"][2] == "5"


def test_named_components_override_the_rule(tmp_path, counts, sheet):
    selection = select(read(tmp_path, counts, sheet.assign(pair=list("abcabc"), gene_components="4+5"))[0])
    assert selection.used.genes == (3, 4) != selection.by_rule.genes


def test_plan_leaves_out_skipped_series_and_names_a_missing_file(tmp_path, counts, sheet):
    def files(table, skip):
        return sorted(plan(SheetFiles(write(tmp_path, counts, table)), skip, []).files)

    both = pd.concat([sheet, sheet.assign(experiment="two", file="geo:GSE1_RAW.tar", platform="geo:GPL2")])
    assert files(both, []) == ["counts.tsv", "geo:GPL2", "geo:GSE1_RAW.tar"]
    assert files(both, ["GPL2"]) == ["counts.tsv", "geo:GSE1_RAW.tar"]
    assert files(both, ["GSE1"]) == ["counts.tsv"]
    with pytest.raises(InputError, match=r"'one': there is no file .* write geo:GSE1_RAW\.tar"):
        files(sheet.assign(file="GSE1_RAW.tar"), [])
    with pytest.raises(InputError, match="brackets"):
        files(sheet.assign(file="{a}.tsv"), [])
    with pytest.raises(InputError, match="not a GEO file"):
        files(sheet.assign(file="geo:GSE1_x/../../y"), [])


def test_when_all_experiments_fail_each_cause_is_told(tmp_path, counts, sheet):
    many = pd.concat(sheet.assign(experiment=f"e{number}", file=f"absent{number}.tsv") for number in range(7))
    with pytest.raises(InputError) as raised:
        plan(SheetFiles(write(tmp_path, counts, many)), [], [])
    assert [f"absent{number}.tsv" in str(raised.value) for number in range(7)] == [True] * 7
