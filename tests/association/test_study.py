import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.results import read_result
from remir.methods.link_predictor import forecast
from remir.report.summary import Summary
from remir.studies.association import controls, findings, prepare, published
from remir.studies.association.naming import pubmed_ids
from remir.studies.association.summary import summarise

OWN = """mirna\tdisease
miR-90001-5p\tsimulated DISEASE 1
hsa-mir-90003\tSimulated disease 1
hsa-mir-90003\t=cmd|$x$ <script>
novel-7\tMy syndrome
Novel-7\tmy  syndrome
novel-7\tSimulated disease 5
"""


def table(tmp_path, text):
    (tmp_path / "pairs.tsv").write_text(text)
    return tmp_path / "pairs.tsv"


def run_all(folder, rank=30):
    """Every rule after the first, without Snakemake."""
    files = {"dataset": folder / "dataset.pickle", "seed": 1, "simulated": True}
    common = files | {"min_mirnas": None, "rank": rank}

    def tsv(*names):
        return {name: folder / f"{name}.tsv" for name in names}

    findings.find(**files, **tsv("findings", "evidence", "weights"), figure=[folder / "findings.png"])
    controls.compare(**common, **tsv("table", "diseases", "benchmark"), figure=[])
    controls.ablate(**common, ablation=True, table=folder / "ablation.tsv", figure=[])
    published.reproduce(
        **common,
        **tsv("quoted", "example_table", "measurements"),
        **{name: [] for name in ("figure1", "figure2", "figure3", "sweep_figure")},
        data="own",
        tables=list(tsv("table1", "tableS1", "tableS2", "tableS3", "rank_sweep").values()),
    )
    summarise(
        dataset=files["dataset"],
        **tsv("names", "findings"),
        comparison=folder / "table.tsv",
        exhibits=[],
        rank=rank,
        summary=folder / "summary.json",
    )
    return Summary.read(folder / "summary.json")


def test_own_names_are_resolved_or_kept(prepared, references, tmp_path):
    data, folder = prepared(table(tmp_path, OWN), **references)
    assert list(data.mirnas) == ["Novel-7", "hsa-mir-90001-1", "hsa-mir-90001-2", "hsa-mir-90003"]
    assert list(data.diseases) == ["=cmd|$x$ <script>", "My syndrome", "Simulated disease 1", "Simulated disease 5"]
    assert data.network.twins.tolist() == [0, 1, 1, 2]
    outcomes = read_result(folder / "names.tsv").set_index("given")["outcome"]
    assert outcomes[["miR-90001-5p", "simulated DISEASE 1", "novel-7"]].tolist() == [
        "expanded",
        "renamed",
        "not in the reference",
    ]


def test_a_tiny_table_is_ranked_and_says_what_was_not_run(prepared, tmp_path):
    data, folder = prepared(table(tmp_path, OWN))
    summary = run_all(folder)
    assert len(read_result(folder / "findings.tsv")) == (~data.network.links).sum() == 7
    assert "\t=cmd" not in (folder / "findings.tsv").read_text()
    assert list(read_result(folder / "table1.tsv")) == ["not_run"]
    assert "too small" in summary.control


def test_a_full_table_has_no_findings(prepared, tmp_path):
    _, folder = prepared(table(tmp_path, "mirna\tdisease\na\tx\na\ty\nb\tx\nb\ty\n"))
    assert "nothing to rank" in run_all(folder).finding


def test_the_tables_of_a_simulated_study(prepared, simulated, references, study):
    _, folder = prepared(simulated / "associations.tsv", later=simulated / "later.tsv", **references)
    summary = run_all(folder)
    known = {(study.mirnas[row], study.diseases[column]) for row, column in np.argwhere(study.network.links)}

    def pairs(name):
        return set(read_result(folder / f"{name}.tsv")[["mirna", "disease"]].itertuples(index=False, name=None))

    ranked = read_result(folder / "findings.tsv")
    assert list(ranked)[:4] == ["mirna", "disease", "score", "rank"]
    assert len(ranked) == len(pairs("findings") - known) == study.network.links.size - len(known)
    assert ranked["score"].is_monotonic_decreasing
    assert pairs("tableS2") <= known
    assert pairs("tableS3") and not pairs("tableS3") & known
    compared = read_result(folder / "table.tsv").set_index(["protocol", "model"])
    recipe = compared["auc"]["paper's folds", "MiRAI recipe"]
    assert read_result(folder / "tableS1.tsv")["auc_recipe"].mean() == pytest.approx(recipe)
    assert f"{recipe:.3f}" in summary.control

    evidence = read_result(folder / "evidence.tsv", text=findings.EVIDENCE)
    for column in ("family", "neighbours", "shared_targets"):
        cited = evidence[evidence[column] != ""]
        assert set(zip(cited[column].str.extract(r"([\w-]+)")[0], cited["disease"], strict=True)) <= known
        assert len(cited)


def test_a_disease_with_no_links_is_ranked_through_mesh(prepared, simulated, references):
    data, _ = prepared(simulated / "associations.tsv", new_diseases=["simulated class 2"], **references)
    ranked = findings.rank_unknown(data, forecast(data.network).probability)
    top = ranked[ranked["disease"] == "Simulated class 2"].head(10)["mirna"]
    modules = pd.read_csv(simulated / "planted.tsv", sep="\t", index_col="name")["module"]
    assert (modules[top] == 1).mean() >= 0.6


def test_row_order_repeats_and_a_later_release_change_no_score(prepared, simulated, references, study, tmp_path):
    rows = pd.read_csv(simulated / "associations.tsv", sep="\t")
    pd.concat([rows, rows.head(50)]).sample(frac=1, random_state=1).to_csv(tmp_path / "pairs.csv", index=False)
    shuffled, _ = prepared(tmp_path / "pairs.csv", **references)
    assert (forecast(shuffled.network).probability == forecast(study.network).probability).all()


def test_the_benchmark_scores_only_pairs_outside_its_training_set(prepared, tmp_path):
    (tmp_path / "train.tsv").write_text("mir-1\tx\nmir-1\ty\nmir-2\tx\nmir-3\tz\n")
    (tmp_path / "test.tsv").write_text("miRNA ID\tDisease\nmir-1\tx\nMIR-1\tZ\nmir-9\tx\n")
    files = {"benchmark_train": tmp_path / "train.tsv", "benchmark_test": tmp_path / "test.tsv"}
    scored = controls.score_benchmark(prepared(table(tmp_path, OWN), **files)[0].benchmark, seed=1).iloc[0]
    # mir-1 with z ties with mir-3 with x for the highest product of links.
    assert scored[["candidates", "positives", "pooled_average_precision"]].tolist() == [5, 1, 0.5]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("17965831", [17965831]),
        ("17965831.0", [17965831]),
        ("17,965,831", [17965831]),
        ("17.965.000", [17965000]),
        ("PMID: 17965831; PMID:20388916", [17965831, 20388916]),
        ("17965831,20388916", [17965831, 20388916]),
        ("10.1038/srep27036", [0]),
        ("1.8E+07", [0]),
        ("NA", [0]),
        ("", [0]),
    ],
)
def test_pubmed_ids(cell, expected):
    assert pubmed_ids(cell) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("mirna\tdisease\nAsthma\thsa-mir-21\nGout\thsa-mir-22\n", {}, "Swap the headers"),
        ("mirna\tdisease\na\tx\nb\tNA\n", {}, "line 3: the disease is missing"),
        ("mirna\tdisease\na\tx\nb\tx\n", {}, "too few diseases"),
        (OWN, {"exact_names": True}, "exact_names"),
        (OWN, {"new_diseases": ["Gout"]}, "MeSH relates no disease"),
        (OWN, {"case_study": "My sindrome"}, "closest are 'My syndrome'"),
    ],
)
def test_bad_input_names_its_cause(prepared, tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        prepared(table(tmp_path, text), **options)


def test_too_many_mirnas_are_refused(prepared, tmp_path):
    rows = "".join(f"m{number}\td{number % 2}\n" for number in range(prepare.MOST_MIRNAS + 1))
    with pytest.raises(InputError, match="over the limit"):
        prepared(table(tmp_path, f"mirna\tdisease\n{rows}"))


@pytest.mark.slow
def test_a_minimal_config_runs_offline_and_draws_a_curve_on_request(snakemake, simulated, tmp_path):
    analysis = {"associations": str(simulated / "associations.tsv")}
    config = {"results": "out", "offline": True, "association": {"mine": analysis}}
    snakemake(tmp_path, config, "all", "out/association/mine/roc/simulated_disease_3.png")
    folder = tmp_path / "out/association/mine"
    assert "without these references: mesh" in Summary.read(folder / "summary.json").notes[0]
    assert read_result(folder / "findings.tsv")["rank"].iloc[0] == 1
    assert (folder / "roc/simulated_disease_3.pdf").exists()
