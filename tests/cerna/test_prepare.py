import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.lncrnadisease import read_lncrna_diseases
from remir.identifiers.mirna import MirnaNames
from remir.studies.cerna.prepare import cohort as reading
from remir.studies.cerna.prepare.annotation import annotate
from remir.studies.cerna.published.paper import describe_samples
from remir.studies.cerna.published.survival import resolve_signatures


def change_values(function):
    return lambda table: function(table.set_index("feature").astype(float)).reset_index()


def set_cell(row, column, value):
    return lambda table: table.assign(**{column: table[column].mask(table.index == row, value)})


def test_the_order_of_rows_and_columns_changes_nothing(inputs):
    cohort, targets = inputs.prepare().cohort, inputs.targets()
    for name in ("genes", "mirnas"):
        inputs.edit(name, lambda table: table.iloc[::-1, [0, *range(table.shape[1] - 1, 0, -1)]])
    for name in ("samples", "annotation", "interactions"):
        inputs.edit(name, lambda table: table.iloc[::-1])
    again, targets_again = inputs.prepare().cohort, inputs.targets()
    np.testing.assert_array_equal(cohort.values, again.values)
    np.testing.assert_array_equal(targets.pairs, targets_again.pairs)
    assert len(targets.pairs) == inputs.truth.targets.sum()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (
            "mirnas",
            change_values(lambda counts: counts.assign(simulated_0002=0)),
            "no miRNA reads for 'simulated_0002'",
        ),
        ("genes", set_cell(1, "feature", "SIMGENE1"), "duplicate"),
        ("genes", set_cell(1, "feature", "2-Mar"), "dates"),
        ("genes", set_cell(1, "simulated_0001", ""), "missing"),
        ("samples", set_cell(2, "group", "stroma"), "line 4.*stroma"),
        ("samples", lambda table: table.head(5), "too few patients"),
        ("annotation", lambda table: table.assign(gene_id="X" + table["gene_id"]), "Only 0 of the 210 genes"),
        ("interactions", lambda table: table.assign(mirna="hsa-miR-1"), "No measured miRNA"),
        ("interactions", lambda table: table.assign(gene_id="OTHER"), "No measured gene"),
    ],
)
def test_bad_input_is_named(inputs, file, change, message):
    inputs.edit(file, change)
    with pytest.raises(InputError, match=message):
        inputs.targets()


def test_input_past_the_limit_is_refused(inputs, monkeypatch):
    monkeypatch.setattr(reading, "MOST_COUNTS", 1000)
    with pytest.raises(InputError, match="over the limit of 1,000"):
        inputs.prepare()


def test_the_sheet_as_people_write_it(inputs):
    clean = inputs.prepare().cohort.samples
    words = {
        "group": {"tumour": "Primary Tumor", "normal": "Control"},
        "event": {"1": "Dead", "0": "Alive"},
        "stage": {"1": "Stage IA", "2": "II", "3": "stage iiib", "4": "4.0"},
    }
    inputs.edit("samples", lambda table: table.replace(words).rename(columns=str.upper))
    pd.testing.assert_frame_equal(inputs.prepare().cohort.samples, clean)


@pytest.mark.parametrize("in_sheet", ["TCGA-AA-{}-01A", "TCGA-AA-{}-01", "TCGA-AA-{}-01A-11R-A100-07"])
def test_barcodes_match_across_assays(inputs, in_sheet):
    clean = inputs.prepare().cohort
    inputs.edit("samples", lambda table: table.assign(sample=[in_sheet.format(name[-4:]) for name in table["sample"]]))
    inputs.edit("genes", lambda table: table.rename(columns=lambda name: f"TCGA-AA-{name[-4:]}-01A-11R-A100-07"))
    inputs.edit("mirnas", lambda table: table.rename(columns=lambda name: f"TCGA.AA.{name[-4:]}.01A.11R.A200.13"))
    inputs.edit("mirnas", lambda table: table.assign(**{"TCGA.AA.0001.01A.11R.A199.13": 7}))
    np.testing.assert_array_equal(inputs.prepare().cohort.values, clean.values)


def test_one_tumour_of_a_patient_is_independent(inputs):
    inputs.edit("samples", lambda table: table.assign(patient=table.index // 2))
    samples = inputs.prepare().cohort.samples
    assert np.flatnonzero(samples["independent"]).tolist() == list(range(0, 60, 2))


def test_dropped_rows_and_samples_are_counted(inputs):
    inputs.edit("genes", change_values(lambda counts: counts.T.assign(SIMGENE1=9, SIMGENE2=0, other=5).T))
    inputs.edit("mirnas", lambda table: table.drop(columns="simulated_0003"))
    notes = " ".join(inputs.prepare().notes)
    assert "1 not in the annotation ('other'); 1 with a mean count below 1; 1 constant" in notes
    assert "'simulated_0003'" in notes


def test_precursors_add_up_to_their_arm_and_databases_are_counted(inputs):
    loci = {"sim-miR-151": "hsa-mir-218-1", "sim-miR-152": "hsa-mir-218-2"}
    inputs.edit("mirnas", lambda table: table.replace(loci))
    tables = {
        "a": "hsa-miR-218-5p,SIMGENE1\nhsa-miR-218-5p,SIMGENE2\nhsa-miR-218-5p,SIMLNC171",
        "b": "miR-218-5P,simgene2",
    }
    for name, rows in tables.items():
        (inputs.folder / f"{name}.csv").write_text(f"mirna,gene_symbol\n{rows}\n")
    signatures = {"known": ["simgene1", "hsa-miR-218-5p"], "lost": ["nothing"]}
    files = [inputs.folder / f"{name}.csv" for name in tables]
    cohort, targets = inputs.prepare().cohort, inputs.targets(files, min_databases=2)
    resolved, notes = resolve_signatures(cohort, MirnaNames(), signatures)
    assert targets.mirnas == ["hsa-miR-218-5p"]
    assert cohort.names[targets.columns[0]].tolist() == list(loci.values())
    assert cohort.names[targets.pairs["column"]].tolist() == ["SIMGENE2", "SIMLNC171"]
    assert resolved == {"known": {"SIMGENE1": [0], "hsa-miR-218-5p": targets.columns[0]}}
    assert "lost was not tested" in notes[0] and "18 measured miRNAs" in targets.notes[0]


def test_table1_counts_samples():
    samples = pd.DataFrame(
        {"group": ["tumour"] * 3 + ["normal"], "age": [50, 60, 70, 40], "event": [1, 0, np.nan, 1]}
    ).assign(sex=["male", "male", "female", ""])
    table = describe_samples(samples).set_index("parameter")
    wanted = ["samples", "age_mean", "age_sd", "male", "male_percent", "dead", "status_unknown"]
    assert table.loc[wanted, "tumour"].tolist() == [3, 60, 10, 2, 66.7, 1, 1]
    assert table.at["dead_percent", "normal"] == 100


@pytest.mark.real_data
def test_lncrnadisease_keeps_human_lncrnas(data):
    pairs = read_lncrna_diseases(data / "cerna/disease/lncrnadisease_v2_experimental.tsv.gz")
    in_liver = set(pairs.loc[pairs["disease"].str.contains("liver|hepat"), "lncrna"])
    assert in_liver & {"LINC00311", "ZNF503-AS1", "C5orf17", "NEAT1", "MEG3", "LINC00242"} == {"NEAT1", "MEG3"}
    assert "0610007N19Rik" not in set(pairs["lncrna"])


def test_symbols_of_later_years_find_their_genes_and_keep_their_names(tmp_path):
    tables = {
        "old": "gene_id,gene_symbol,biotype\nENSG1,LINC00657,lincRNA\nENSG2,CTGF,protein_coding\n"
        "ENSG3,RP11-1A1.1,lincRNA\nENSG4,TP53,protein_coding",
        "new": "gene_id,gene_symbol,biotype\nENSG3,AC000001.1,TEC\nENSG5,AC000002.1,lncRNA",
        "hgnc": "Symbol,Approved Symbol\nLINC00657,NORAD\nCTGF,CCN2\nP53,TP53",
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    rows = pd.Index(["NORAD", "CCN2", "AC000001.1", "AC000002.1", "P53", "tp53", "nothing"])
    found = annotate(rows, tmp_path / "genes", [tmp_path / "old", tmp_path / "new"], tmp_path / "hgnc")
    assert found.dropna().to_numpy().tolist() == [
        ["ENSG1", "NORAD", "lncRNA"],
        ["ENSG2", "CCN2", "mRNA"],
        ["ENSG3", "AC000001.1", "lncRNA"],
        ["ENSG5", "AC000002.1", "lncRNA"],
        ["ENSG4", "TP53", "mRNA"],
    ]


def test_a_patient_counts_once_and_by_the_primary_tumour(inputs):
    def regions(sheet):
        group = sheet["group"].mask((sheet.index % 2 == 0) & (sheet["group"] == "tumour"), "Metastatic")
        return sheet.assign(Patient_ID=sheet.index // 2, group=group)

    inputs.edit("samples", regions)
    cohort = inputs.prepare().cohort
    assert np.flatnonzero(cohort.samples["independent"]).tolist() == list(range(1, 60, 2))


def test_logged_counts_are_counts_again(inputs):
    clean = inputs.prepare().cohort
    inputs.edit("genes", change_values(lambda counts: np.log2(counts + 1)))
    np.testing.assert_array_equal(inputs.prepare().cohort.values, clean.values)


def test_a_small_panel_of_logarithms_needs_no_statement(inputs):
    inputs.edit("mirnas", change_values(lambda counts: np.log2(1.7 * counts[:6] + 0.5)))
    assert "mirnas.tsv holds logarithms, not counts." in inputs.prepare().notes


def test_a_stated_scale_is_used_and_an_unclear_one_asked_for(inputs):
    inputs.edit("mirnas", change_values(lambda counts: 1.7 * counts + 0.5))
    plain = inputs.prepare(scales={"mirnas": "intensities"}).cohort
    inputs.edit("mirnas", change_values(np.log10))
    np.testing.assert_allclose(inputs.prepare(scales={"mirnas": "log10"}).cohort.logs(), plain.logs(), atol=1e-6)
    inputs.edit("mirnas", change_values(lambda logs: logs / 10))
    with pytest.raises(InputError, match="State it under `scales`"):
        inputs.prepare()


def test_too_many_covariates_are_refused(inputs):
    noise = {f"x{n}": np.random.default_rng(n).normal(size=12) for n in range(4)}
    inputs.edit("samples", lambda table: table.head(12).assign(**noise))
    with pytest.raises(InputError, match="covariates"):
        inputs.prepare(covariates=list(noise))


def test_few_names_in_common_with_the_target_tables_are_a_warning(inputs):
    inputs.edit("interactions", lambda table: table[table["mirna"] < "sim-miR-154"])
    assert inputs.targets().unmatched == []
    inputs.edit(
        "interactions",
        lambda table: table.assign(mirna=table["mirna"].mask(table.index > 3, "rno-miR-" + table.index.astype(str))),
    )
    assert "of the 20 expressed miRNAs match the tables of targets" in inputs.targets().unmatched[0]
