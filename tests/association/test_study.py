import numpy as np
import pandas as pd
import pytest

import remir
from remir.formats.results import read_result
from remir.methods import link_logistic
from remir.report.summary import Summary
from remir.studies.association.findings import evidence, ranking


@pytest.fixture(scope="module")
def whole(simulated, references):
    options = {"later": simulated / "later.tsv", "new_diseases": ["simulated class 2"], "rank": 30, **references}
    return remir.association(simulated / "associations.tsv", offline=True, published=True, **options)


@pytest.fixture(scope="module")
def modules(simulated):
    return pd.read_csv(simulated / "planted.tsv", sep="\t", index_col="name")["module"]


def pairs(table):
    return set(table[["mirna", "disease"]].itertuples(index=False, name=None))


def known(study):
    return {(study.mirnas[row], study.diseases[column]) for row, column in np.argwhere(study.network.links)}


def test_the_findings_are_every_new_pair_of_a_mature_mirna_once(whole, study):
    ranked = whole.findings.query("disease != 'Simulated class 2'")
    product = dict(zip(study.mirnas, study.network.twins, strict=True))
    linked = {(product[mirna], disease) for mirna, disease in known(study)}
    everything = {(one, disease) for one in product.values() for disease in study.diseases}
    assert sorted((product[mirna], disease) for mirna, disease in pairs(ranked)) == sorted(everything - linked)
    assert list(ranked)[:6] == ["mirna", "disease", "score", "rank", "rank_in_disease", "specificity"]
    assert ranked["score"].is_monotonic_decreasing
    assert set(ranked.query("mirna == 'hsa-mir-90009-1'")["twins"]) == {"hsa-mir-90009-2"}


def test_a_pair_whose_twin_is_linked_is_no_finding(table):
    text = "mirna\tdisease\nhsa-mir-19b-1\tx\nhsa-mir-19b-2\ty\nhsa-mir-21\ty\nhsa-mir-21\tz\n"
    found = pairs(remir.association(table(text), offline=True).findings)
    assert {(mirna[:11], disease) for mirna, disease in found} == {("hsa-mir-19b", "z"), ("hsa-mir-21", "x")}
    assert len(found) == 2


def test_a_familys_name_is_no_finding_where_a_member_is_linked(table):
    text = "mirna\tdisease\nhsa-mir-200\tx\nhsa-mir-200a\ty\nhsa-mir-20\tz\n"
    found = pairs(remir.association(table(text), offline=True).findings)
    assert ("hsa-mir-200", "y") not in found
    assert {("hsa-mir-200", "z"), ("hsa-mir-200a", "x"), ("hsa-mir-20", "y")} < found


def test_specificity_finds_the_planted_modules_and_ignores_fame(whole, modules, study):
    ranked = whole.findings.query("disease != 'Simulated class 2'").astype({"mirna": str, "disease": str})
    is_planted = ranked["mirna"].map(modules) == ranked["disease"].map(modules)
    by_score, by_specificity = (is_planted[ranked[rank] <= 5].mean() for rank in ranking.RANKINGS.values())
    assert by_specificity > by_score > 2 * is_planted.mean()
    fame = ranked["mirna"].map(dict(zip(study.mirnas, study.network.links.sum(axis=1), strict=True)))
    assert abs(fame.corr(ranked["specificity"])) < 0.1 < fame.corr(ranked["score"])
    best = whole.tables["rankings"].query("ranking == 'specificity' and disease != 'Simulated class 2'")
    assert pairs(best) == pairs(ranked.query("specificity_rank_in_disease <= 10"))


def test_a_disease_with_no_links_is_ranked_through_mesh(whole, modules):
    top = whole.findings.query("disease == 'Simulated class 2'").head(10)["mirna"]
    assert (modules[top] == 1).mean() >= 0.6


def test_the_evidence_cites_only_known_links(whole, study):
    for column in evidence.EVIDENCE[1:]:
        cited = whole.tables["evidence"].query(f"{column} != ''")
        assert set(zip(cited[column].str.extract(r"([\w-]+)")[0], cited["disease"], strict=True)) <= known(study)
        assert len(cited)


def test_the_papers_tables_agree_with_the_controls(whole, study):
    tables = whole.tables
    assert pairs(tables["tableS2"]) <= known(study)
    assert pairs(tables["tableS3"]) and not pairs(tables["tableS3"]) & known(study)
    assert tables["readings"].set_index("basis")["new_links"]["the authors' program"] == len(tables["tableS3"])
    compared = tables["protocols"].set_index(["protocol", "model"])
    recipe = compared["auc"]["paper's folds", "MiRAI recipe"]
    assert tables["tableS1"]["auc_recipe"].mean() == pytest.approx(recipe)
    assert tables["rank_sweep"].set_index(["model", "rank"])["mean_auc"]["MiRAI recipe", 30] == pytest.approx(recipe)
    assert f"{recipe:.3f}" in " ".join(whole.summary)


def test_planted_modules_win_the_crossed_pairs_and_the_count_never_does(whole):
    compared = whole.tables["protocols"].set_index(["model", "protocol"])
    assert len(compared.loc["predictor"]) == 7
    assert (compared.loc["count of other diseases", "crossed_pairs"] == 0.5).all()
    assert (compared.loc["predictor", "crossed_pairs"] > 0.6).all()
    assert compared["crossed_pairs_low"]["predictor", "later release"] > 0.5


@pytest.mark.slow
def test_every_figure_is_drawn(whole):
    for name in whole.figures:
        assert whole.plot(name.replace("{disease}", "simulated_disease_3")).axes
    assert whole.tables["ablation"].query("without == 'mesh'")["auc_change"].min() < 0


def test_a_tiny_table_is_ranked_and_says_what_was_not_run(table):
    text = "mirna\tdisease\na\tx\nb\t=cmd|$x$\nc\tx\n"
    result = remir.association(table(text), offline=True, published=True)
    assert len(result.findings) == 3
    assert [list(result.tables[name]) for name in ("table1", "protocols", "ablation")] == [["not_run"]] * 3
    assert "The table is too small to cross-validate." in result.summary


def test_the_answer_says_when_the_ranking_is_no_better_than_a_guess(whole):
    random = np.random.default_rng(0)
    mirnas, diseases = np.nonzero(random.random((150, 30)) < 0.2)
    links = pd.DataFrame({"mirna": mirnas, "disease": diseases}).map("x{}".format)
    result = remir.association(links.assign(pmid=random.integers(1, 10**7, len(links))), offline=True)
    assert "no better than a guess" in result.summary[0]
    assert "likeliest to be reported" in whole.summary[0]


def test_one_tested_disease_gives_no_interval_and_no_verdict(simulated, study):
    most = int(study.network.links.sum(axis=0).max())
    options = {"min_mirnas": most, "published": True, "ablation": False, "rank": 10}
    result = remir.association(simulated / "associations.tsv", offline=True, **options)
    folds = result.tables["protocols"].query("protocol == 'twin loci together'")
    assert (folds["diseases"] == 1).all() and folds["auc"].notna().all()
    assert folds[["auc_low", "auc_gain_over_count_high"]].isna().all(axis=None)
    said = " ".join(result.summary)
    assert "Too few diseases were tested" in said
    assert "too few diseases gained links" in result.summary[0]
    assert "beats" not in said and "no better" not in said


def test_a_full_table_has_no_findings(table):
    result = remir.association(table("mirna\tdisease\na\tx\na\ty\nb\tx\nb\ty\n"), offline=True)
    assert result.findings.empty
    assert "nothing to rank" in result.summary[0]


@pytest.mark.parametrize(("header", "column"), [("lncRNA", "lncrna"), ("circRNA ID", "circrna")])
def test_other_rnas_run_under_their_own_column(simulated, header, column):
    links = pd.read_csv(simulated / "associations.tsv", sep="\t")
    links = links.assign(mirna=links["mirna"].str.replace("hsa-mir-", "MIR")).rename(columns={"mirna": header})
    result = remir.association(links, offline=True, published=False, exact_names=True)
    assert set(result.findings[column]) == set(links[header])
    assert not [name for table in result.tables.values() for name in table if "mirna" in name]
    assert "miRNA" not in " ".join(result.summary)


def test_a_fit_that_did_not_converge_is_noted(study, monkeypatch):
    monkeypatch.setattr(link_logistic, "MOST_NEWTON_STEPS", 1)
    assert "did not converge" in ranking.find(study, 1).notes[0]


@pytest.mark.slow
def test_the_workflow_judges_a_file_of_scores_and_draws_on_request(snakemake, simulated, tmp_path):
    analysis = {"associations": str(simulated / "associations.tsv"), "published": False}
    config = {"results": "out", "offline": True, "association": {"mine": analysis}}
    snakemake(tmp_path, config, "out/association/mine/splits")
    folder = tmp_path / "out/association/mine"
    candidates = pd.concat(map(read_result, folder.glob("splits/hidden_links_*/candidates.tsv")))
    candidates.assign(score=0).to_csv(tmp_path / "guess.csv", index=False)

    analysis["scores"] = {"guess": "guess.csv"}
    asked = [f"out/association/mine/{name}/simulated_disease_3.png" for name in ("roc", "rankings")]
    snakemake(tmp_path, config, "all", *asked)
    assert all((tmp_path / name).exists() for name in asked)
    assert "without these references: mesh" in Summary.read(folder / "summary.json").notes[0]
    assert read_result(folder / "controls/protocols.tsv").set_index("model")["auc"]["guess"] == 0.5
    in_python = remir.association(simulated / "associations.tsv", offline=True).findings
    np.testing.assert_allclose(read_result(folder / "findings.tsv")["score"], in_python["score"], rtol=1e-9)
