"""Each number that a paper prints, beside ours, with a verdict from a tolerance that was stated beforehand."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pandas as pd

from remir.formats.results import read_result
from remir.formats.tables import read_table
from remir.report.run import AnalysisRun, Run
from remir.report.verdicts import KINDS_OF_DATA, most_telling_first
from remir.steps import STUDIES

REPRODUCED, DIFFERS, NOT_COMPARABLE, NOT_RUN = VERDICTS = ("reproduced", "differs", "not comparable", "not run")
UNKNOWN_CAUSE = "cause not known"
SMALLEST_FLOAT = Decimal("1e-308")
MEASUREMENTS = "published/measurements.tsv"
STATED = ["id", "description", "published", "tolerance", "needs"]
COLUMNS = [
    *("id", "study", "published", "reproduced", "verdict", "reason"),
    *("description", "tolerance", "analysis", "cause", "needs"),
]


@dataclass(frozen=True)
class Measurement:
    """Our value for the claim of that id in `config/claims/<study>.tsv`."""

    id: str
    value: float | str | None
    """None if it could not be measured. Give a P-value that would underflow as text, such as "3e-512"."""
    reason: str = ""
    """Why there is no value, why it is not comparable, or what a reader should know about it."""
    comparable: bool = True
    """False if the data are not the paper's, although the config says so."""


def measurements_table(measurements: Iterable[Measurement]) -> pd.DataFrame:
    """A study's table `published/measurements`."""
    rows = [(one.id, _as_text(one.value), one.reason, one.comparable) for one in measurements]
    return pd.DataFrame(rows, columns=["id", "value", "reason", "comparable"])


def judge_claims(run: Run) -> pd.DataFrame:
    """`claims.tsv`: a row for every claim of every paper, settled by the most telling analysis that measures it."""
    rows = []
    for study in STUDIES:
        analyses = most_telling_first(run, study)
        measured = [(one, _read_measurements(one)) for one in analyses if one.folder / MEASUREMENTS in one.tables]
        why_absent = _why_not_measured(analyses[0]) if analyses else run.absent[study]
        stated = read_table(run.config_folder / "claims" / f"{study}.tsv", STATED, ["note", "cause"], quoted=False)
        for claim in stated.to_dict("records"):
            unsettled = {"id": f"{study}.{claim['id']}", "study": study, "reproduced": "", "analysis": "", "cause": ""}
            rows.append(claim | unsettled | _judge(claim, measured, why_absent))
    return pd.DataFrame(rows, columns=COLUMNS)


def agrees(published: str, reproduced: str, tolerance: str) -> bool:
    """Tolerances are `exact`, `abs X`, `rel X`, `log10 X` (orders of magnitude), `at least` and `at most`."""
    try:
        # Decimals hold printed values exactly, and P-values below the range of a float.
        theirs, ours = Decimal(published), Decimal(reproduced)
    except ArithmeticError:
        return published.casefold() == reproduced.casefold()
    match tolerance.split():
        case ["exact"]:
            return ours == theirs
        case ["abs", width]:
            return abs(ours - theirs) <= Decimal(width)
        case ["rel", width]:
            return abs(ours - theirs) <= Decimal(width) * abs(theirs)
        case ["log10", width]:
            return ours >= 0 and _orders_apart(ours, theirs) <= Decimal(width)
        case ["at", "least"]:
            return ours >= theirs
        case ["at", "most"]:
            return ours <= theirs
    raise ValueError(f"unknown tolerance {tolerance!r}")


def in_words(tolerance: str) -> str:
    match tolerance.split():
        case ["abs", width]:
            return f"± {width}"
        case ["rel", width]:
            return f"± {100 * float(width):g}%"
        case ["log10", width]:
            return f"a factor of {10 ** float(width):.3g}"
    return tolerance


def _orders_apart(one: Decimal, other: Decimal) -> Decimal:
    if 0 in (one, other):
        # A printed P of 0 is one that underflowed.
        one, other = max(one, SMALLEST_FLOAT), max(other, SMALLEST_FLOAT)
    return abs(one.log10() - other.log10())


def _judge(
    claim: dict[Any, str], measured: list[tuple[AnalysisRun, dict[str, Measurement]]], why_absent: str
) -> dict[str, str]:
    found = [(analysis, values[claim["id"]]) for analysis, values in measured if claim["id"] in values]
    if not found and measured and measured[0][0].data in {"own", "simulated"} and claim["needs"] == "data":
        return {"verdict": NOT_COMPARABLE, "reason": KINDS_OF_DATA[measured[0][0].data]}
    if not found:
        return {"verdict": NOT_RUN, "reason": why_absent}
    analysis, measurement = found[0]
    other_data = KINDS_OF_DATA[analysis.data] if claim["needs"] == "data" and analysis.data != "paper" else ""
    value, cause = str(measurement.value), ""
    if not value:
        verdict, reasons = NOT_RUN, [measurement.reason or why_absent]
    elif other_data and analysis.data != "stand-in":
        verdict, reasons, value = NOT_COMPARABLE, [other_data], ""
    elif other_data or not measurement.comparable:
        verdict, reasons = NOT_COMPARABLE, [other_data, measurement.reason]
    elif agrees(claim["published"], value, claim["tolerance"]):
        within = f"within the tolerance ({claim['tolerance']})"
        verdict, reasons = REPRODUCED, [within, measurement.reason, claim.get("note", "")]
    else:
        cause = claim.get("cause") or UNKNOWN_CAUSE
        verdict, reasons = DIFFERS, [cause, measurement.reason, claim.get("note", "")]
    reason = "; ".join(dict.fromkeys(filter(None, reasons)))
    return {"reproduced": value, "verdict": verdict, "reason": reason, "analysis": analysis.name, "cause": cause}


def _why_not_measured(analysis: AnalysisRun) -> str:
    if analysis.left_out:
        return "the paper's method was left out"
    if analysis.failures:
        return "the analysis failed, in whole or in part"
    return "this run does not measure it"


def _read_measurements(analysis: AnalysisRun) -> dict[str, Measurement]:
    table = read_result(analysis.folder / MEASUREMENTS, text=["id", "value", "reason"])
    return {row["id"]: Measurement(**row) for row in table.to_dict("records") if "id" in row}


def _as_text(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return ""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"
