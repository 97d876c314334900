"""Each number that a paper prints, beside ours, with a verdict from a tolerance that was stated beforehand."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from remir.formats.results import read_result, write_table
from remir.formats.tables import read_table

REPRODUCED, DIFFERS, NOT_COMPARABLE, NOT_RUN = VERDICTS = ("reproduced", "differs", "not comparable", "not run")
# An analysis's kind of data, the most telling first, and why it cannot settle a claim.
OBSTACLES = {
    "paper": "",
    "stand-in": "stand-in data, not the paper's",
    "own": "other data than the paper's",
    "simulated": "simulated data",
}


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


def write_measurements(measurements: Iterable[Measurement], path: Path) -> None:
    rows = [(one.id, _as_text(one.value), one.reason, one.comparable) for one in measurements]
    write_table(pd.DataFrame(rows, columns=["id", "value", "reason", "comparable"]), path)


def write_claims(
    *,
    stated: list[Path],
    measured: list[Path] | None,
    analyses: list[dict[str, Any]],
    absent: dict[str, str],
    claims: Path,
) -> None:
    """`analyses` describes each file of `measured`; `absent` says why a study has none."""
    available = sorted(
        zip(analyses, measured or [], strict=True), key=lambda pair: list(OBSTACLES).index(pair[0]["data"])
    )
    rows = []
    for path in stated:
        study = path.stem
        candidates = [
            (analysis, _read_measurements(file)) for analysis, file in available if analysis["study"] == study
        ]
        table = read_table(path, ["id", "description", "published", "tolerance", "needs"], ["note"], quoted=False)
        for claim in table.to_dict("records"):
            rows.append(
                {"id": f"{study}.{claim['id']}", "study": study, "published": claim["published"]}
                | _judge(claim, candidates, absent.get(study, "this run does not measure it"))
                | {"description": claim["description"], "tolerance": claim["tolerance"]}
            )
    columns = ["id", "study", "published", "reproduced", "verdict", "reason", "description", "tolerance", "analysis"]
    write_table(pd.DataFrame(rows, columns=columns), claims)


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
            # A printed P of 0 is one that underflowed.
            floor = Decimal("1e-308") if 0 in (theirs, ours) else 0
            return ours >= 0 and abs(
                max(ours, Decimal(floor)).log10() - max(theirs, Decimal(floor)).log10()
            ) <= Decimal(width)
        case ["at", "least"]:
            return ours >= theirs
        case ["at", "most"]:
            return ours <= theirs
    raise ValueError(f"unknown tolerance {tolerance!r}")


def _judge(
    claim: dict[Any, str], candidates: list[tuple[dict[str, Any], dict[str, Measurement]]], why_absent: str
) -> dict[str, str]:
    found = [(analysis, values[claim["id"]]) for analysis, values in candidates if claim["id"] in values]
    if not found and candidates and candidates[0][0]["data"] in {"own", "simulated"} and claim["needs"] == "data":
        return {"verdict": NOT_COMPARABLE, "reason": OBSTACLES[candidates[0][0]["data"]]}
    if not found:
        return {"verdict": NOT_RUN, "reason": why_absent}
    analysis, measurement = found[0]
    obstacle = OBSTACLES[analysis["data"]] if claim["needs"] == "data" else ""
    value = str(measurement.value)
    if not value:
        verdict, reasons = NOT_RUN, [measurement.reason or why_absent]
    elif obstacle and analysis["data"] != "stand-in":
        verdict, reasons, value = NOT_COMPARABLE, [obstacle], ""
    elif obstacle or not measurement.comparable:
        verdict, reasons = NOT_COMPARABLE, [obstacle, measurement.reason]
    else:
        verdict = REPRODUCED if agrees(claim["published"], value, claim["tolerance"]) else DIFFERS
        side = "within" if verdict == REPRODUCED else "outside"
        reasons = [f"{side} the tolerance ({claim['tolerance']})", measurement.reason, claim.get("note", "")]
    reason = "; ".join(filter(None, reasons))
    return {"reproduced": value, "verdict": verdict, "reason": reason, "analysis": analysis["name"]}


def _read_measurements(path: Path) -> dict[str, Measurement]:
    return {
        row["id"]: Measurement(**row) for row in read_result(path, text=["id", "value", "reason"]).to_dict("records")
    }


def _as_text(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return ""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"
