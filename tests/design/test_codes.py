import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import InputError
from remir.formats.clinical import tidy_clinical
from remir.samples.codes import is_unknown, unify_labels
from remir.samples.design import Question
from tests.design.sheets import COHORT, PATH, design_of, noise, roles, sheet_of

TUMOURS = {"group": ["tumour"]}
TIMES = [30, 80, 130, 180]


def cells(values, name="y"):
    return pd.Series(list(map(str, values)), name=name, dtype=str)


@pytest.mark.parametrize(
    ("known", "unknown"),
    [
        ([1, 2], [-9, "NA", ""]),
        ([3.1, 47.1], ["[Not Available]", "'--", "not reported", "Unknown", "#VALUE!"]),
        ([25, 61, 99], [999, -99]),
        ([-12, -9, 0, 4], []),
        ([30, 999, 2400], []),
        (noise(40) - 25.001, [-9] * 8),
        (["none", "micro", "macro"], ["[Unknown]"]),
        (["[20,40]", "[40,60]"], []),
    ],
)
def test_codes_for_a_missing_value(known, unknown):
    assert is_unknown(cells([*known, *unknown])).tolist() == [False] * len(known) + [True] * len(unknown)


def test_zero_is_missing_only_in_plinks_phenotype():
    assert is_unknown(cells([0, 1, 2, -9], "PHENOTYPE")).tolist() == [True, False, False, True]
    assert is_unknown(cells([0, 1, 2, -9], "dosage")).tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    "same",
    [
        ["miR-124-3p", "mir 124 3p", "MIR124_3P", "miR.124.3p", "hsa-miR-124-3p", "miR–124–3p"],
        ["Tumor", "tumour."],
        [2, 2.0],
    ],
)
def test_spellings_of_one_label(same):
    assert set(unify_labels(cells([same[0], *same]))) == {str(same[0])}


@pytest.mark.parametrize(
    "different",
    [["ER+", "ER-", "ER"], ["1-12", "11-2", "112"], [1.5, 15, -15], ["AA", "Aa", "aa"], ["hsa-miR-155", "mmu-miR-155"]],
)
def test_labels_that_only_look_alike(different):
    assert unify_labels(cells(different)).nunique() == len(different)


@given(st.lists(st.text("aAb1-_ .+", max_size=5), min_size=1, max_size=12))
def test_one_spelling_is_chosen_whatever_the_order(labels):
    unified = unify_labels(cells(labels))
    assert set(unified) <= set(labels)
    assert unify_labels(cells(labels[::-1])).tolist()[::-1] == unified.tolist()


@pytest.mark.parametrize(
    ("time", "event", "written"),
    [
        ("time", "event", [0, "1.0"]),
        ("OS_MONTHS", "OS_STATUS", ["0:LIVING", "1:DECEASED"]),
        ("OS.time", "OS", [0, 1]),
        ("OS", "OS_event", ["FALSE", "TRUE"]),
        ("_TIME_TO_EVENT", "_EVENT", [0, 1]),
        ("futime", "fustat", [0, 1]),
        ("Overall Survival (Months)", "Overall Survival Status", ["LIVING", "DECEASED"]),
        ("survival_days", "vital_status.demographic", ["Alive", "Dead"]),
        ("DFS_MONTHS", "DFS_STATUS", ["DiseaseFree", "Recurred/Progressed"]),
        ("time", "censored", [1, 0]),
    ],
)
@pytest.mark.parametrize("as_phenotype", [False, True])
def test_an_event_that_stands_beside_its_time(time, event, written, as_phenotype):
    design = design_of(4, TUMOURS | {time: TIMES, event: written}, Question(time) if as_phenotype else COHORT)
    assert (roles(design)[time], roles(design)[event], design.is_survival) == ("time", "event", True)
    assert design.samples[["time", "event"]].to_numpy().T.tolist() == [TIMES, [0, 1, 0, 1]]


def test_each_endpoint_has_its_own_event():
    columns = TUMOURS | {"time": [6, 24], "PFI": [1, 1, 0, 0], "PFI.time": noise(4), "OS": [0, 1], "OS.time": TIMES}
    assert design_of(4, columns, COHORT).samples["time"].tolist() == TIMES
    assert design_of(4, columns, Question("PFI.time")).samples["event"].tolist() == [1, 1, 0, 0]
    columns |= {"time_to_relapse": TIMES, "relapse": ["yes", "no"], "wait": TIMES}
    assert design_of(4, columns, Question("time_to_relapse")).samples["event"].tolist() == [1, 0, 1, 0]
    assert design_of(4, columns, Question("wait", event="pfi")).samples["event"].tolist() == [1, 1, 0, 0]


def test_a_status_of_cases_and_controls_is_not_the_event_beside_a_vital_status():
    columns = {"time": TIMES, "status": [1, 1, 0, 0], "vital_status": ["Alive", "Dead"]}
    assert design_of(4, columns, Question("time")).samples["event"].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("phenotype", ["days_to_death", "days_to_last_follow_up"])
def test_the_dead_and_the_living_have_a_column_each(phenotype):
    columns = {"vital_status": ["Dead", "Alive"], "days_to_death": [400, "--"], "days_to_last_follow_up": [20, 900]}
    assert design_of(2, columns, Question(phenotype)).samples["time"].tolist() == [400, 900]


@pytest.mark.parametrize(
    ("phenotype", "columns"),
    [
        ("time", {"time": TIMES, "status": ["case", "control"]}),
        ("OS", {"OS": [0, 1], "OS.time": TIMES, "vital_status": ["Alive", "Dead"]}),
        ("PFI.time", {"PFI.time": TIMES, "OS": [0, 1]}),
        ("bmi", {"bmi": TIMES, "time": TIMES, "event": [0, 1]}),
    ],
)
def test_what_is_no_survival(phenotype, columns):
    assert not design_of(4, columns, Question(phenotype)).is_survival


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"status": [1, 2]}, "line 3: '2' in the column 'status' is not 1"),
        ({"censor": [0, 1]}, "may mean the event or its absence"),
        ({"event": ["dead", "alvie"]}, "line 3: 'alvie'"),
    ],
)
def test_an_event_is_never_guessed(columns, message):
    with pytest.raises(InputError, match=message):
        design_of(4, {"time": TIMES} | columns, Question("time"))


@pytest.mark.parametrize(
    "names",
    [
        ["submitter_id", "tumor_stage", "vital_status", "days_to_death", "days_to_last_follow_up"],
        ["case_submitter_id", "ajcc_pathologic_stage", "vital_status", "days_to_death", "days_to_last_follow_up"],
        [
            "cases.submitter_id",
            "diagnoses.ajcc_pathologic_stage",
            "demographic.vital_status",
            "demographic.days_to_death",
            "diagnoses.days_to_last_follow_up",
        ],
    ],
)
def test_gdcs_clinical_table_of_any_year(names):
    fields = [["TCGA-ZZ-0001", "TCGA-ZZ-0002"], ["stage ia", "Stage IV"], ["alive", "Dead"], ["'--", 400], [900, "--"]]
    table = sheet_of(4, {"case_id": "ab", "project_id": "p"} | dict(zip(names, fields, strict=True)))
    tidy = tidy_clinical(table.drop(columns="sample"), PATH)
    expected = [["TCGA-ZZ-0001", "1", "900", "0"], ["TCGA-ZZ-0002", "4", "400", "1"]]
    np.testing.assert_array_equal(tidy[["patient", "stage", "time", "event"]], expected)
    assert tidy_clinical(table, PATH) is table


def test_columns_that_nobody_asked_for_do_not_stop_a_cohort():
    columns = {"survival_months": noise(12), "status": [1, 2], "purity": [*noise(11, 1) / 50, "failed"]}
    design = design_of(12, TUMOURS | columns, COHORT)
    assert not design.is_survival
    assert design.notes[0].startswith("Survival is not analysed. samples.tsv, line 3")
    assert design.covariates()["purity: unknown"].tolist() == [0] * 11 + [1]
