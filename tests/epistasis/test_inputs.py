"""Users' matrices and phenotypes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.studies.epistasis import prepare
from remir.studies.epistasis.phenotype import parse_phenotype, response_of
from remir.studies.epistasis.simulate import cohort_tables

N = 40


@pytest.fixture
def tables():
    expression, sheet = cohort_tables(N, 60, np.random.default_rng(0))
    return expression.set_index("mirna"), sheet


@pytest.fixture
def load(tmp_path, prepared):
    def run(matrix, sheet, **options):
        matrix.to_csv(tmp_path / "x.tsv", sep="\t")
        if sheet is not None:
            sheet.to_csv(tmp_path / "samples.csv", index=False)
        return prepared(tmp_path / "x.tsv", None if sheet is None else tmp_path / "samples.csv", **options)

    return run


def parse(cells, name="outcome", levels=None):
    return parse_phenotype(pd.Series(cells, name=name, dtype=str), Path("samples.tsv"), levels)


@pytest.mark.parametrize(
    ("cells", "values", "ordered", "is_stage"),
    [
        (["Stage\u00a0IIIA", "stage iv", "Stage IB1", "II", "Stage 0is", "Stage IS"], [3, 4, 1, 2, 0, 1], True, True),
        (["Stage I", "Stage X", "[Not Available]", "'--", "Stage I/II NOS", "NA"], [1, *[np.nan] * 5], True, True),
        (["1", "2", "3a", "4"], [1, 2, 3, 4], True, True),
        (["pT3a", "T1", "TX", "T2"], [3, 1, np.nan, 2], True, False),
        (["Case", "control", "case."], [1, 0, 1], True, False),
        (["responder", "non-responder", "Non responder"], [1, 0, 0], True, False),
        (["TRUE", "FALSE"], [1, 0], True, False),
        (["0", "1", ""], [0, 1, np.nan], True, False),
        (["-1,5", "0", "12,25"], [-1.5, 0, 12.25], False, False),
    ],
)
def test_phenotypes(cells, values, ordered, is_stage):
    parsed = parse(cells)
    np.testing.assert_array_equal(parsed.values, values)
    assert (bool(parsed.labels), parsed.is_stage) == (ordered, is_stage)


def test_labels_need_an_order():
    cells = ["mild", "Severe", "none", "moderate"]
    with pytest.raises(InputError, match="`levels`"):
        parse(cells)
    assert list(parse(cells, levels=["none", "mild", "moderate", "severe"]).values) == [1, 3, 0, 2]
    with pytest.raises(InputError, match="line 3: 'moderate' in the column 'outcome' is not among"):
        parse(cells, levels=["none", "mild", "severe"])


def test_none_beside_one_other_label_is_a_level():
    assert list(parse(["none", "present", "None"]).values) == [0, 1, 0]


def test_only_a_stage_is_logged(tables, load):
    matrix, sheet = tables
    stage = load(matrix, sheet).cohort.phenotype
    assert np.array_equal(response_of(stage, stage.values).values, np.log(stage.values))
    sheet["weight"] = np.linspace(-500, 900, N)
    weight = load(matrix, sheet, phenotype="weight").cohort.phenotype
    response = response_of(weight, weight.values)
    np.testing.assert_allclose(response.values * response.unit, sheet["weight"])
    assert response.values.std(ddof=1) == pytest.approx(0.4)


def test_the_phenotype_may_be_a_row_and_is_never_a_feature(tables, load):
    matrix, sheet = tables
    matrix.loc["Stage"] = [np.nan, *np.arange(N - 1) % 4 + 1]
    cohort = load(matrix, None).cohort
    assert (cohort.x.shape, cohort.phenotype.is_stage) == ((N - 1, 60), True)
    assert "Stage" not in load(matrix, sheet).cohort.features


def test_the_findings_keep_what_one_group_could_hold_and_the_paper_keeps_its_filter(tables, load):
    matrix, sheet = tables
    matrix.iloc[0, :8], matrix.iloc[1, :7], matrix.iloc[2], matrix.iloc[3, 10:], matrix.iloc[4, 8:] = 0, 0, 5.5, 0, 0
    prepared = load(matrix, sheet.assign(stage=["case"] * 10 + ["control"] * (N - 10)))
    assert prepared.cohort.features[:4] == ["sim-mir-1", "sim-mir-2", "sim-mir-4", "sim-mir-6"]
    assert list(prepared.common[:4]) == [False, True, False, True]


@pytest.mark.parametrize("shift", [-1, 0])
def test_zero_is_a_genotype_and_a_missing_call_stays(tables, load, shift):
    matrix, sheet = tables
    matrix[:] = np.random.default_rng(1).binomial(2, 0.4, matrix.shape) + shift
    matrix.iloc[0, 0] = matrix.iloc[1, 5:] = np.nan
    prepared = load(matrix, sheet)
    assert prepared.common.sum() == 59
    assert np.argwhere(np.isnan(prepared.cohort.x)).tolist() == [[0, 0]]


def test_raw_counts_are_scaled_by_depth(tables, load):
    matrix, sheet = tables
    np.testing.assert_allclose(load((matrix * np.geomspace(10, 100, N)).round(), sheet).cohort.x.sum(axis=1), 1e6)
    per_million = (matrix * 1e6 / matrix.sum()).round()
    assert np.array_equal(load(per_million, sheet).cohort.x, per_million.T)


def test_a_small_panel_of_raw_counts_is_never_taken_as_normalised(tables, load):
    matrix, sheet = tables
    counts = (matrix[:20] * np.geomspace(10, 100, N)).round()
    with pytest.raises(InputError, match="Set `values: counts`"):
        load(counts, sheet)
    np.testing.assert_allclose(load(counts, sheet, values="counts").cohort.x.sum(axis=1), 1e6)


def test_a_tcga_cohort_keeps_tumours_and_marks_one_for_each_patient(tables, load):
    matrix, sheet = tables
    names = ["TCGA-AA-0002-01B", "TCGA-AA-0002-11A", *(f"TCGA-AA-{k:04}-01A" for k in range(2, N))]
    sheet = sheet.assign(sample=names, stage=["Stage I"] * 3 + list(sheet["stage"][3:]))
    counts = (10 * matrix).round().set_axis(names, axis="columns")
    assert load(counts, sheet, tcga="TCGA-COAD").samples == [names[0], *names[2:]]
    assert list(load(counts, sheet, tcga="TCGA-COAD", for_paper=True).independent) == [False, *[True] * (N - 2)]


@pytest.mark.parametrize(
    ("phenotype", "kept", "obstacle"),
    [("stage", N // 2, ""), ("weight", N // 2, ""), ("time", N // 2, "censored"), ("group", N, "paired")],
)
def test_normal_tissue_has_a_tissue_but_not_its_patients_outcome(tables, load, phenotype, kept, obstacle):
    matrix, sheet = tables
    patient = np.arange(N) // 2
    sheet = sheet.assign(group=["Normal", "Tumor"] * (N // 2), patient=patient, stage=sheet["stage"][patient].values)
    prepared = load(
        matrix, sheet.assign(weight=60.5 + patient, time=9 + patient, event=patient % 2), phenotype=phenotype
    )
    assert prepared.samples[-1] == sheet["sample"].iloc[-1]
    assert len(prepared.samples) == kept
    assert obstacle in prepared.paper_obstacle
    assert bool(obstacle) == bool(prepared.paper_obstacle)


def test_a_patient_has_one_survival(tables, load):
    matrix, sheet = tables
    with pytest.raises(InputError, match="Give each patient one survival"):
        load(matrix, sheet.assign(patient=np.arange(N) // 2, time=np.arange(N) + 9, event=1), phenotype="time")


def test_the_papers_method_is_left_out_where_it_would_take_days(tables, load, monkeypatch):
    monkeypatch.setattr(prepare, "MOST_PAIR_VALUES", N * 1000)
    assert load(*tables).paper_obstacle == "it takes at most 44 features with 40 samples, and there are 60"


def test_the_papers_method_is_left_out_where_all_cases_are_one_patient(tables, load):
    matrix, sheet = tables
    sheet = sheet.assign(patient=np.maximum(np.arange(N), 3), stage=np.where(np.arange(N) < 4, "case", "control"))
    assert "too few to cross-validate" in load(matrix, sheet).paper_obstacle
    with pytest.raises(InputError, match="The paper's method cannot run"):
        load(matrix, sheet, for_paper=True)


def test_the_papers_input_is_read_where_only_a_covariate_explains_why_samples_are_alike(tables, load):
    matrix, sheet = tables
    ward = np.arange(N) // 4
    matrix *= np.random.default_rng(2).lognormal(0, 2, (60, N // 4))[:, ward]
    sheet = sheet.assign(ward=[f"w{number}" for number in ward])
    with pytest.raises(InputError, match="far more alike"):
        load(matrix, sheet)
    assert np.array_equal(load(matrix, sheet, for_paper=True).x, load(matrix, sheet, covariates=["ward"]).cohort.x)


def test_folds_come_from_a_column_or_a_file(tables, load, tmp_path):
    matrix, sheet = tables
    folded = sheet.assign(Fold=np.arange(N) % 4 + 1)
    folded[::-1].to_csv(tmp_path / "folds.csv", index=False)
    assert load(matrix, sheet, for_paper=True).folds is None
    assert list(load(matrix, folded, for_paper=True).folds) == list(folded["Fold"])
    assert list(load(matrix, sheet, folds=tmp_path / "folds.csv", for_paper=True).folds) == list(folded["Fold"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, s: (x, pd.concat([s, s[:1]])), "duplicate sample"),
        (lambda x, s: (x.mask(x == x.iloc[3, 4]), s), "'sim-mir-4' in the sample 'sim-0005' is missing"),
        (lambda x, s: (x, s.assign(stage="Stage II")), "is constant"),
        (lambda x, s: (x, s.assign(stage=["Stage V", *s["stage"][1:]])), "line 2: 'Stage V'"),
        (lambda x, s: (x, s[:12]), "too few samples"),
        (lambda x, s: (x, s.drop(columns="stage")), "no column 'stage'"),
        (lambda x, s: (x, None), "'stage'"),
        (lambda x, s: (x * (np.arange(N) < 3), s), "Lower `detected`"),
        (lambda x, s: (x, s.assign(fold=1)), "2 to 20 folds"),
        (lambda x, s: (x, s.assign(fold=s["stage"] == "Stage I", stage=s["stage"] == "Stage I")), "constant outside"),
    ],
)
def test_names_the_cause(tables, load, change, message):
    with pytest.raises(InputError, match=message):
        load(*change(*tables))


def test_refuses_too_many_features(tables, load, monkeypatch):
    monkeypatch.setattr(prepare, "MOST_FEATURES", 59)
    with pytest.raises(InputError, match="over the limit of 59"):
        load(*tables)


@pytest.mark.parametrize("levels", [["none", "grade 1", "grade 2"], ["-", "+", "++"], ["Ctrl", "Tx", "Both"]])
def test_a_listed_level_is_never_missing(levels):
    parsed = parse_phenotype(pd.Series([*levels, "NA"], name="response", dtype=str), Path("samples.tsv"), levels)
    np.testing.assert_array_equal(parsed.values, [0, 1, 2, np.nan])


@pytest.mark.parametrize(("reference", "other"), [("-", "+"), ("Ctrl", "Tx")])
def test_two_labels_of_which_one_looks_missing(reference, other):
    parsed = parse_phenotype(pd.Series([other, reference, "NA"], name="group", dtype=str), Path("samples.tsv"))
    np.testing.assert_array_equal(parsed.values, [1, 0, np.nan])


@pytest.mark.parametrize(
    "save", [lambda counts: counts + 0.25 * (counts % 4 == 0), lambda counts: np.log2(counts + 1).round(4)]
)
def test_estimated_and_logged_counts_are_scaled_by_depth_too(tables, load, save):
    matrix, sheet = tables
    counts = (matrix * np.geomspace(0.3, 3, N)).round() + 1
    np.testing.assert_allclose(load(save(counts), sheet).cohort.x.sum(axis=1), 1e6, rtol=1e-3)
    per_million = np.log2(counts * 1e4 / counts.sum() + 1).round(4)
    np.testing.assert_array_equal(load(per_million, sheet).cohort.x, per_million.T)


def test_merged_stages_are_levels():
    parsed = parse_phenotype(pd.Series(["III/IV", "I/II"], name="stage", dtype=str), Path("samples.tsv"))
    assert parsed.values.tolist() == [1, 0]
    with pytest.raises(InputError, match="'I/II' in the column 'stage' is not a stage"):
        parse_phenotype(pd.Series(["III", "IV", "I/II"], name="stage", dtype=str), Path("samples.tsv"))
