import pytest

from remir.formats.results import read_result
from remir.report.claims import Measurement, agrees, write_claims, write_measurements

STATED = """id\tdescription\tpublished\ttolerance\tneeds\tnote
pairs\tPairs\t14\texact\tdata\t
auc\tMean AUC\t0.867\tabs 0.02\tdata\t
power\tPower in the simulation\t0.86\tabs 0.03\tnothing\t
subset\tNeeds every sample\t40\texact\tdata\t
skipped\tNeeds a skipped source\t6\texact\tdata\t
"""
MEASURED = [
    Measurement("pairs", 84),
    Measurement("auc", 0.88),
    Measurement("power", 0.85),
    Measurement("subset", 40, "177 of 424 samples", comparable=False),
    Measurement("skipped", None, "hmdd was skipped"),
]


def verdicts(folder, *kinds):
    (folder / "study.tsv").write_text(STATED)
    write_measurements(MEASURED, folder / "measurements.tsv")
    write_claims(
        stated=[folder / "study.tsv"],
        measured=[folder / "measurements.tsv"] * len(kinds),
        analyses=[{"study": "study", "name": kind, "data": kind} for kind in kinds],
        absent={},
        claims=folder / "claims.tsv",
    )
    claims = read_result(folder / "claims.tsv")
    assert list(claims.columns[:6]) == ["id", "study", "published", "reproduced", "verdict", "reason"]
    return list(claims["verdict"])


def test_the_papers_data_settle_claims(tmp_path):
    assert verdicts(tmp_path, "own", "paper") == ["differs", "reproduced", "reproduced", "not comparable", "not run"]


@pytest.mark.parametrize("kind", ["own", "stand-in", "simulated"])
def test_other_data_reproduce_only_the_papers_own_simulation(tmp_path, kind):
    assert verdicts(tmp_path, kind) == ["not comparable", "not comparable", "reproduced", "not comparable", "not run"]


def test_every_claim_has_a_row_when_nothing_ran(tmp_path):
    assert verdicts(tmp_path) == ["not run"] * 5


@pytest.mark.parametrize(
    ("published", "tolerance", "inside", "outside"),
    [
        ("11", "exact", "11.0", "12"),
        ("0.867", "abs 0.02", "0.887", "0.8871"),
        ("200", "rel 0.1", "180", "179"),
        ("4.14e-19", "log10 1", "3e-18", "5e-18"),
        ("1e-500", "log10 1", "2e-500", "1e-600"),
        ("0", "log10 1", "1e-512", "1e-200"),
        ("0.8", "at least", "0.8", "0.79"),
        ("0.05", "at most", "0.01", "0.06"),
        ("yes", "exact", "Yes", "no"),
    ],
)
def test_tolerances(published, tolerance, inside, outside):
    assert agrees(published, inside, tolerance)
    assert not agrees(published, outside, tolerance)
