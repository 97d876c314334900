"""The study through `remir.cerna`, on a simulated cohort."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.results import NOT_RUN
from remir.formats.triplets import read_triplets
from remir.results import Result
from remir.studies.cerna.findings.comparison import compare
from remir.studies.cerna.findings.regulation import find
from remir.studies.cerna.findings.validation import score_risk
from tests.cerna.conftest import Inputs

PARTS = ["lncrna", "mirna", "mrna"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Two halves of one cohort, with three planted triplets, a made-up one and an unknown one as hypotheses."""
    inputs = Inputs(tmp_path_factory.mktemp("cerna"), tumours=200, normals=20)
    inputs.edit("samples", lambda table: table.assign(purity=inputs.truth.activity[:, 2] / 20 + 0.5))
    sheet, sets = inputs.read("samples"), inputs.folder / "gene_sets.gmt"
    others = pd.DataFrame(
        [["simlnc200", "sim-miR-170", "SIMGENE9"], ["NOTHING", "sim-miR-151", "SIMGENE9"]], columns=PARTS
    )
    options = {"hypotheses": pd.concat([inputs.read("planted_triplets").tail(3), others]), "published": True}
    options["validation"] = {"genes": inputs.path("genes"), "mirnas": inputs.path("mirnas"), "samples": sheet[1::2]}
    return inputs, inputs.analyse(sheet[::2], kegg=sets, lncrna_diseases=inputs.path("lncrna_diseases"), **options)


def test_planted_triplets_are_found_among_supported_pairs(whole):
    inputs, answer = whole
    found, pairs = answer.findings, answer.tables["findings/targets"]
    assert list(found.columns[:6]) == [*PARTS, "effect", "p", "p_adjusted"]
    assert len(found.merge(inputs.read("planted_triplets"))) >= max(0.9 * len(found), 16)
    assert list(pairs.columns[:5]) == ["mirna", "gene", "effect", "p", "p_adjusted"]
    for side in ("lncrna", "mrna"):
        assert len(found.merge(pairs, left_on=["mirna", side], right_on=["mirna", "gene"])) == len(found)
    assert set(pairs["databases"]) == {"interactions.tsv"} and set(pairs["evidence"]) == {"predicted"}
    nulls = answer.tables["controls/triplet_nulls"]
    assert nulls["triplets"].tolist() == [len(found)] + [0] * 5 and nulls["targets"][0] == len(pairs)


def test_modules_are_named_and_their_loadings_give_their_activity(whole):
    inputs, answer = whole
    modules, loadings = answer.tables["findings/modules"].set_index("name"), answer.tables["module_loadings"]
    assert "purity" in modules.at["Planted module 3", "related_to"]
    assert "group" in modules.at["Planted module 1", "related_to"]
    inputs.edit("samples", lambda table: table[::2])
    activity = (inputs.prepare().cohort.logs() - loadings["mean_log2"].to_numpy()) @ loadings[modules["module"]]
    np.testing.assert_allclose(activity, answer.tables["module_activity"][modules["module"]], atol=1e-4)


def test_hypotheses_are_judged_condition_by_condition(whole):
    table, control = (whole[1].tables[name] for name in ("findings/hypotheses", "controls/hypotheses"))
    assert table["result"].tolist() == ["supported"] * 3 + ["not supported", "not tested"]
    assert "falls as the miRNA rises" in table["unmet"][3] and table["note"][4].endswith("named NOTHING")
    assert control.iloc[-1]["met"] == 3 and control.iloc[-1]["met_by_random"] < 0.5
    assert len(whole[1].plot("findings/hypotheses")) == 4


def test_the_findings_and_the_risk_model_replicate_in_the_other_half(whole):
    tables = whole[1].tables
    share = (tables["validation"]["replicates"] == "yes").groupby(tables["validation"]["kind"]).mean()
    assert share["module"] == 1 and share["triplet"] > 0.8 and share["target"] > 0.7
    assert tables["validation_risk"]["concordance"][0] > 0.55 and tables["validation_risk"]["p"][0] < 0.05
    assert len(tables["validation_scores"]) == 110
    assert tables["findings/survival"]["signal"].replace("", None).nunique() == 1


def test_the_published_method_runs_and_every_figure_draws(whole):
    answer = whole[1]
    assert len(answer.tables["published/co_module"]) and len(answer.tables["published/measurements"]) > 40
    for name in set(answer.figures) - {"findings/hypotheses"}:
        assert answer.plot(name).axes, name


@pytest.mark.slow
def test_nothing_replicates_in_an_unrelated_cohort(inputs):
    rng = np.random.default_rng(0)
    second = {"samples": inputs.path("samples")}
    for name in ("genes", "mirnas"):
        table = inputs.read(name).set_index("feature")
        second[name] = pd.DataFrame(rng.permuted(table.to_numpy(), axis=1), table.index, table.columns)
    table = inputs.analyse(validation=second).tables["validation"]
    assert len(table) > 20 and (table["replicates"] == "yes").sum() <= 1


def test_a_risk_model_that_predicts_the_opposite_does_not_replicate(inputs):
    cohort = inputs.prepare().cohort
    hazard = pd.DataFrame({"module 1": inputs.truth.activity[:, 1]})

    def p(weight):
        model = pd.DataFrame({"signature": ["module 1"], "weight": weight})
        return score_risk(cohort, Result(tables={"findings/risk_model": model}), hazard)[0]["p"][0]

    assert p(1) < 0.01 and p(-1) > 0.99


def test_a_cohort_cannot_validate_itself(inputs):
    second = {"genes": inputs.path("genes"), "mirnas": inputs.path("mirnas"), "samples": inputs.read("samples")[29:]}
    with pytest.raises(InputError, match="also has 'simulated_0030', or"):
        inputs.analyse(inputs.read("samples")[:30], validation=second).tables["validation"]


def test_an_empty_table_comes_with_candidates_and_what_could_have_shown(inputs):
    inputs.edit("mirnas", lambda table: table.set_axis(["feature", *np.roll(table.columns[1:], 7)], axis="columns"))
    answer = inputs.analyse()
    assert answer.findings.empty and answer.tables["findings/targets"].empty and len(answer.tables["candidates"]) > 3
    assert "would usually have shown a sponge whose miRNA correlates -0." in " ".join(answer.summary)
    assert answer.plot().axes[2].get_title("left").endswith("not a finding")


@pytest.mark.slow
def test_without_lncrnas_or_targets_the_rest_still_runs(inputs):
    answer = inputs.analyse(annotation=[])
    assert NOT_RUN in answer.findings and len(answer.tables["findings/targets"]) > 10
    answer = inputs.analyse(inputs.read("samples")[["sample", "group"]], interactions=[])
    assert "interactions" in answer.tables["findings"][NOT_RUN][0] and "3 modules" in answer.summary[0]


@pytest.mark.parametrize("scale", [lambda tpm: tpm, lambda tpm: np.log2(tpm + 0.001)])
def test_normalised_and_logged_values_give_the_findings_of_counts(inputs, scale):
    def triplets():
        found = find(inputs.prepare(), inputs.targets(), 0.05, 0.2).table("findings")
        return set(found[PARTS].itertuples(index=False))

    def rescale(table):
        counts = table.set_index("feature").astype(float)
        return scale(counts / counts.sum() * 1e6).reset_index()

    expected = triplets()
    for name in ("genes", "mirnas"):
        inputs.edit(name, rescale)
    assert not inputs.prepare().cohort.has_counts
    assert len(expected) > 10 and len(triplets() ^ expected) <= 2


def test_databases_of_experiments_validate_a_pair_and_the_network_holds_the_pairs(inputs):
    listed = inputs.read("interactions")
    listed.to_csv(inputs.path("starbase"), sep="\t", index=False)
    listed[listed["mirna"] == "sim-miR-156"].to_csv(inputs.path("my_tarbase"), sep="\t", index=False)
    found = find(inputs.prepare(), inputs.targets([inputs.path("starbase"), inputs.path("my_tarbase")]), 0.05, 0.2)
    pairs = found.table("findings/targets")
    assert set(pairs["mirna"][pairs["evidence"] == "validated"]) == {"sim-miR-156"}
    assert set(pairs["databases"]) == {"starbase.tsv", "my_tarbase.tsv; starbase.tsv"}
    graph = nx.read_graphml(io.StringIO(found.texts["findings/network.graphml"]))
    assert set(graph.edges) == set(zip(pairs["mirna"], pairs["gene_id"], strict=True))


def test_the_comparison_allows_for_a_batch_and_says_why_a_p_is_empty(inputs):
    sheet, genes = inputs.read("samples"), inputs.read("genes").set_index("feature")
    batch = np.where(sheet["group"] == "tumour", sheet.index % 10 > 0, sheet.index == 65)
    genes.iloc[0] = np.random.default_rng(0).poisson(200 * (1 + 4 * batch))
    genes.iloc[1] = 300 * (sheet.index < 5)
    genes.to_csv(inputs.path("genes"), sep="\t")
    inputs.edit("samples", lambda table: table.assign(batch=np.where(batch, "a", "b")))
    plain, adjusted = (compare(inputs.prepare(covariates=names)).tables for names in ([], None))
    plain, adjusted = (one["findings/differential_expression"].set_index("name") for one in (plain, adjusted))
    assert plain.at["SIMGENE1", "p"] < 1e-4 and adjusted.at["SIMGENE1", "p"] > 0.01
    assert adjusted["p"].isna().equals(adjusted["note"] != "") and "under half" in adjusted.at["SIMGENE2", "note"]


def test_a_table_of_triplets_needs_all_three_names(tmp_path):
    (path := tmp_path / "mine.csv").write_text("lncRNA,miRNA,mRNA\nNEAT1,miR-222-3p,SOD2\nMEG3,,KLF9\n")
    with pytest.raises(InputError, match="line 3"):
        read_triplets(path)


@pytest.mark.real_data
def test_lnctard_gives_the_sponges_of_a_disease(data):
    path = data / "cerna/disease/lnctard_v1.tsv.gz"
    liver = read_triplets(path, ["liver cancer"])
    assert ["NEAT1", "miR-139-5p", "TGFB1", "ENSG00000245532", "ENSG00000105329"] in liver.to_numpy().tolist()
    assert 65 < len(liver) < 90 < 500 < len(read_triplets(path))
