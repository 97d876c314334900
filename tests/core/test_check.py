import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import RemirError
from remir.formats.results import write_not_run, write_table
from remir.report.check import check, describe_table, differences, record
from remir.report.claims import Measurement, write_measurements


def findings(seed=0):
    random = np.random.default_rng(seed)
    genes = [f"gene{number}" for number in range(300)]
    return pd.DataFrame({"gene": genes, "effect": random.normal(size=300), "p": 10 ** random.uniform(-10, 0, 300)})


def drift(before, after):
    return list(differences(*(list(describe_table(table, "t", 1e-6)) for table in (before, after))))


@given(st.integers(0, 1000))
def test_row_order_and_rounding_noise_are_not_drift(seed):
    table = findings(seed)
    assert drift(table, table.assign(effect=table["effect"] * (1 + 1e-8)).sample(frac=1, random_state=seed)) == []


@given(st.integers(0, 299), st.sampled_from(["gene", "effect", "p"]))
def test_one_changed_cell_is_drift(row, column):
    table = findings()
    table.loc[row, column] = {"gene": "other", "effect": table["effect"][row] + 0.01, "p": table["p"][row] / 2}[column]
    assert any(column in line for line in drift(findings(), table))


def test_values_moving_between_rows_are_drift():
    assert drift(findings(), findings().assign(effect=findings()["effect"].to_numpy()[::-1]))


def test_record_then_check(tmp_path):
    table, measurements = tmp_path / "findings.tsv", tmp_path / "measurements.tsv"
    analysis = {"study": "s", "name": "a", "folder": str(tmp_path), "tolerance": 1e-6, "skipped": []}
    run = {"results": [table, measurements], "analyses": [analysis], "expected": str(tmp_path / "expected")}
    write_table(findings(), table)
    write_measurements([Measurement("pairs", 84)], measurements)
    with pytest.raises(RemirError, match="no expected values"):
        check(**run)
    record(**run)
    check(**run)

    write_not_run("skipped", table)
    with pytest.raises(RemirError, match="rows: expected 300, but it is gone"):
        check(**run)
    analysis["skipped"] = ["a source"]
    check(**run)

    write_measurements([Measurement("pairs", 85)], measurements)
    with pytest.raises(RemirError, match=r"s/a/measurements\.tsv, pairs: expected 84, found 85\n.*other sources"):
        check(**run)
