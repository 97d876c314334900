"""The study as users run it, on simulated data with planted answers."""

import numpy as np
import pandas as pd
import pytest

import remir
from remir.errors import InputError
from remir.formats.results import read_result
from remir.methods.stepwise import find_effects
from remir.studies.epistasis import findings, published, replicates, simulate
from remir.studies.epistasis.results import OUTER_FOLD, PERMUTATION

PLANTED = {("sim-mir-3", ""), ("sim-mir-8", ""), ("sim-mir-5", "sim-mir-11")}
SMALL_CONTROLS = {"permutations": 4, "fold_seeds": 2, "alphas": 1}
ONLY_FINDINGS = {"offline": True, "published": False, "permutations": 1000, "threads": 1}


def terms(table):
    return set(zip(table["feature_1"], table["feature_2"], strict=True))


def frames(x, **columns):
    """A matrix of samples x features, and the sheet's columns, as a user would give them."""
    matrix = pd.DataFrame(np.transpose(x)).add_prefix("s").add_prefix("f", axis=0)
    return matrix, pd.DataFrame({"sample": matrix.columns, **columns})


@pytest.fixture(scope="module")
def whole():
    expression, samples = simulate.cohort_tables(150, 12, np.random.default_rng(2))
    second = {"expression": expression.drop(7).rename(columns=str.upper), "samples": samples.map(str).map(str.upper)}
    files = {"hmdd": "reports.tsv", "validated_targets": "targets.tsv"}
    files |= {"gene_sets": "gene_sets.gmt", "disease_genes": "gene_sets.gmt"}
    return remir.epistasis(
        "simulated:epistasis/expression.tsv",
        "simulated:epistasis/samples.tsv",
        phenotype="stage",
        published=True,
        controls=SMALL_CONTROLS,
        disease="Simulated Canc",
        validation=second,
        offline=True,
        threads=1,
        **{key: f"simulated:epistasis/{name}" for key, name in files.items()},
    )


def test_both_methods_find_the_planted_terms(whole):
    assert terms(whole.tables["table1"]) >= PLANTED == terms(whole.findings)
    assert list(whole.tables["cross_validation"].query("chosen")["step"]) == [1, 3, 4]
    assert list(whole.tables["features"])[:6] == ["feature", "effect", "lower_95", "upper_95", "p", "p_adjusted"]
    assert list(whole.tables["features"]["feature"][:2]) == ["sim-mir-3", "sim-mir-8"]
    assert whole.tables["pairs"].loc[0, ["feature_1", "feature_2"]].tolist() == ["sim-mir-5", "sim-mir-11"]


def test_a_second_cohort_replicates_what_it_measures(whole):
    assert list(whole.tables["validation"]["replicated"]) == ["yes", "yes", "not measured"]
    signs = whole.tables["replication"].set_index(["feature_1", "feature_2"])["kept_sign"]
    assert list(signs[sorted(PLANTED)]) == ["yes", "yes", "not measured"]
    assert (whole.tables["replication_tests"]["correlation_p"] < 0.01).all()


def test_annotation_finds_the_planted_reports_and_targets(whole, pytestconfig):
    assert list(whole.tables["table2"]["mirna"]) == ["sim-mir-3"]
    assert list(whole.tables["table3"]["gene"][:3]) == ["SIMGENE1", "SIMGENE2", "SIMGENE3"]
    targets = simulate.simulate(1).table("targets").groupby("mirna")["gene_symbol"].agg(set)
    shared = whole.tables["shared_targets"].set_index(["feature_1", "feature_2"])["genes"]
    assert set(shared["sim-mir-5", "sim-mir-11"].split(";")) == targets["sim-mir-5"] & targets["sim-mir-11"]
    assert simulate.DISEASE in set(whole.tables["enrichment"]["term"])
    claims = read_result(pytestconfig.rootpath / "config" / "claims" / "epistasis.tsv")
    assert set(whole.tables["measurements"]["id"]) == set(claims["id"])


def test_every_figure_is_drawn(whole):
    assert all(whole.plot(name).axes for name in whole.figures)


@pytest.mark.slow
def test_the_papers_method_is_the_same_in_any_number_of_chunks(saved):
    expression, samples = simulate.cohort_tables(80, 11, np.random.default_rng(1))
    cohort = saved(expression.set_index("mirna"), samples, for_paper=True)

    def run(parts, threads):
        tuning = [published.tune(cohort, 1, part, parts, threads) for part in range(1, parts + 1)]
        fitted, done = published.reproduce(cohort, tuning, 1, threads), {}
        for part in range(1, parts + 1):
            done |= replicates.repeat(cohort, fitted, SMALL_CONTROLS, 1, part, parts, threads).done
        return {name: table.to_csv() for name, table in fitted.tables.items()}, done

    tables, done = run(1, 1)
    assert (tables, done) == run(3, 2)
    assert sum(value["samples"] for (kind, _), value in done.items() if kind == OUTER_FOLD) == 80
    assert not any((4, 10) in value["terms"] for (kind, _), value in done.items() if kind == PERMUTATION)
    assert not published.tune(cohort, 1, 21, 21, 1).pair.size


@pytest.fixture
def saved(prepared, tmp_path):
    def run(matrix, sheet, **options):
        matrix.to_csv(tmp_path / "x.csv")
        sheet.to_csv(tmp_path / "sheet.csv", index=False)
        return prepared(tmp_path / "x.csv", tmp_path / "sheet.csv", **options)

    return run


@pytest.mark.parametrize("kind", ["number", "levels", "two labels", "time", "paired"])
def test_a_panel_slopes_as_its_row_does_although_the_feature_alone_slopes_the_other_way(saved, kind):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(400, 4))
    x[:, 1] = 0.8 * x[:, 0] + 0.6 * x[:, 1]
    y = 2 * x[:, 0] - x[:, 1] + 0.8 * rng.normal(size=400)
    columns = {
        "number": {"time": y},
        "levels": {"time": np.digitize(y, [-1, 0, 1])},
        "two labels": {"time": np.where(y > 0, "yes", "no")},
        "time": {"time": np.exp(-y), "event": rng.random(400) < 0.8},
        "paired": {"time": y, "patient": np.arange(400) // 2},
    }[kind]
    found = findings.find(saved(*frames(x, **columns), phenotype="time"), findings.Naming(None, None), 0.05, 1000, 1, 1)
    row = list(found.table("findings")["feature_1"]).index("f1")
    alone = found.table("findings/features").set_index("feature")["effect"]["f1"]
    assert found.table("findings")["effect"][row] < 0 < alone
    panel = found.panels[row]
    if panel.is_survival:
        assert np.median(panel.x[panel.groups["high"]]) > np.median(panel.x[panel.groups["low"]])
    else:
        slope = np.polyfit(panel.x, panel.y, 1)[0]
        assert slope < 0
        assert all(line[1] == pytest.approx(slope, rel=0.3) for line in panel.lines)


def test_a_hidden_batch_does_not_hold_given_the_leading_components():
    rng = np.random.default_rng(4)
    batch, x = rng.integers(2, size=300), rng.normal(size=(300, 80))
    x[:, :60] += 1.5 * batch[:, None]
    answer = remir.epistasis(
        *frames(x, y=2 * batch + 0.6 * x[:, 70] + rng.normal(size=300)), phenotype="y", **ONLY_FINDINGS
    )
    holds = answer.findings.set_index("feature_1")["holds_given_components"]
    assert holds.pop("f70") == "yes"
    assert set(holds) == {"no"}
    assert "or a hidden batch" in " ".join(answer.summary)


def test_with_no_finding_it_says_what_would_have_been_found(saved):
    rng = np.random.default_rng(5)
    x, noise = rng.normal(size=(200, 12)), rng.normal(size=(41, 200))
    found = findings.find(saved(*frames(x, y=noise[0]), phenotype="y"), findings.Naming(None, None), 0.05, 1000, 1, 1)
    assert found.table("findings").empty
    assert [panel.is_finding for panel in found.panels] == [False, False]
    signal, share = x[:, 2] * x[:, 7] / np.std(x[:, 2] * x[:, 7]), found.needed["pairs"]
    runs = [find_effects(x, np.sqrt(share) * signal + np.sqrt(1 - share) * one, permutations=200) for one in noise[1:]]
    assert 0.62 < np.mean([bool(run.discoveries) for run in runs]) < 0.95


def test_letter_genotypes_with_a_missing_call_show_overdominance():
    rng = np.random.default_rng(6)
    x = rng.binomial(2, 0.5, (200, 6))
    letters = np.array(["AA", "AB", "BB"])[x]
    letters[0, 3] = "-"
    answer = remir.epistasis(
        *frames(letters, y=2.0 * (x[:, 3] == 1) + rng.normal(size=200)), phenotype="y", **ONLY_FINDINGS
    )
    assert answer.findings[["feature_1", "coding"]].to_numpy().tolist() == [["f3", "dominance"]]
    best = answer.tables["features"].iloc[0]
    assert (best["feature"], best["p_adjusted"] > 0.05, best["dominance_p_adjusted"] < 1e-10) == ("f3", True, True)
    means = answer.plot().axes[0].lines[0].get_ydata()
    np.testing.assert_allclose(means.astype(float), [0, 2, 0], atol=0.4)


def test_survival_gets_curves_and_leaves_the_papers_method_out():
    rng = np.random.default_rng(7)
    x = rng.normal(size=(200, 6))
    tables = frames(x, days=rng.exponential(np.exp(x[:, 1] * x[:, 4])).round(3) + 1, died=rng.random(200) < 0.8)
    answer = remir.epistasis(*tables, phenotype="days", event="died", **ONLY_FINDINGS | {"published": True})
    assert answer.findings[["feature_1", "feature_2", "effect_unit"]].to_numpy().tolist() == [
        ["f1", "f4", "log hazard"]
    ]
    assert len(answer.plot().axes[0].get_legend().get_texts()) == 4
    assert "no form for censored times" in " ".join(answer.summary)


def test_inherited_genotypes_cannot_explain_what_differs_only_within_patients():
    patients = np.arange(80) // 2
    x = np.random.default_rng(9).binomial(2, 0.4, (40, 10))[patients]
    with pytest.raises(InputError, match="hardly differs between patients"):
        remir.epistasis(*frames(x, y=np.arange(80) % 2, patient=patients), phenotype="y", **ONLY_FINDINGS)


def test_a_second_cohort_with_other_features_is_refused():
    rng = np.random.default_rng(8)
    matrix, sheet = frames(rng.normal(size=(40, 4)), y=rng.normal(size=40))
    second = {"expression": matrix.add_prefix("other ", axis=0), "samples": sheet}
    with pytest.raises(InputError, match="shares no feature"):
        remir.epistasis(matrix, sheet, phenotype="y", validation=second, **ONLY_FINDINGS)


@pytest.mark.slow
def test_a_minimal_config_on_genotypes_with_awkward_names(snakemake, tmp_path):
    rng = np.random.default_rng(0)
    names = ["=SUM(A1)", "$x_{$", "<script>", "NA", "a b", "rs6"]
    matrix = pd.DataFrame(rng.integers(-1, 2, (6, 150)), index=names, columns=[f"{k:03}" for k in range(150)])
    height = 1700 + 60 * (1.5 * matrix.iloc[0] * matrix.iloc[1] + matrix.iloc[3] + rng.normal(size=150))
    matrix.to_csv(tmp_path / "génotypes 1.csv")
    height.rename("$h$").rename_axis("sample").to_csv(tmp_path / "samples.csv")
    analysis = {"expression": "génotypes 1.csv", "samples": "samples.csv", "phenotype": "$h$", "chunks": 2}
    analysis["controls"] = SMALL_CONTROLS
    config = {"results": "out", "offline": True, "epistasis": {"mine": analysis}}
    snakemake(tmp_path, config)

    folder, planted = tmp_path / "out" / "epistasis" / "mine", {("=SUM(A1)", "$x_{$"), ("NA", "")}
    found, table1 = (
        read_result(folder / name, text=["feature_1", "feature_2"]) for name in ("findings.tsv", "published/table1.tsv")
    )
    assert terms(found) == planted <= terms(table1)
    assert "\n=" not in (folder / "findings.tsv").read_text()
    assert table1["beta"].max() > 30
    assert list(read_result(folder / "published" / "table2.tsv")) == ["not_run"]

    fits = [folder / "work" / job for job in ("tuning/1_of_2.npz", "published.npz", "replicates/2_of_2.npz")]
    before = [path.stat().st_mtime_ns for path in [folder / "findings.tsv", *fits]]
    snakemake(tmp_path, config | {"epistasis": {"mine": analysis | {"covariates": []}}})
    assert (folder / "findings.tsv").stat().st_mtime_ns > before[0]
    assert [path.stat().st_mtime_ns for path in fits] == before[1:]
