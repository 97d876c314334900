"""The reproduction check: has one of our own results changed since it was recorded?

Whole tables are too large to keep and too exact to compare, so each is reduced to its number of rows and one value a
column. The values behind the claims are kept one by one.
"""

import hashlib
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from remir.errors import RemirError
from remir.formats.numbers import numbers
from remir.formats.results import NOT_RUN, read_result, write_table
from remir.formats.tables import read_table

P_VALUE = re.compile(r"(^|_)(p|padj|pvalue)(_|$)")
# Smaller P-values may be rounding noise, as in 1 - F(t).
SMALLEST_P = 1e-12
# Measurements are written to six digits, and the last may round either way.
MEASUREMENT_TOLERANCE = 2e-5
MOST_SHOWN = 15
SKIPPED = ("config", "skipped sources")


class Value(NamedTuple):
    table: str
    item: str
    value: str
    tolerance: float = 0
    """The absolute difference allowed."""


def record(*, results: list[Path], analyses: list[dict[str, Any]], expected: str) -> None:
    Path(expected).mkdir(parents=True, exist_ok=True)
    for analysis in analyses:
        path = _expected_file(expected, analysis)
        without = Value(*SKIPPED, ",".join(sorted(set(analysis["skipped"]))))
        write_table(pd.DataFrame([without, *_describe(analysis, results)]), path)
        print(f"Recorded {path}", file=sys.stderr)


def check(*, results: list[Path], analyses: list[dict[str, Any]], expected: str) -> None:
    recorded = [analysis for analysis in analyses if _expected_file(expected, analysis).exists()]
    if not recorded:
        raise RemirError(f"{expected} has no expected values for this config. Write them with the target `record`.")
    drifted, compared = [], 0
    for analysis in analyses:
        label = f"{analysis['study']}/{analysis['name']}"
        if analysis not in recorded:
            print(f"Not compared: {label} has no expected values in {expected}.", file=sys.stderr)
            continue
        before, now = _read_expected(_expected_file(expected, analysis)), list(_describe(analysis, results))
        without = next((one.value for one in before if one[:2] == SKIPPED), "")
        # Something that needed a skipped source then, or needs one now, has not drifted.
        excused = {SKIPPED} | _not_run(before) | (_not_run(now) if analysis["skipped"] else set())
        if tables := sorted(table for table, item in excused if item == NOT_RUN):
            print(f"Not compared in {label}, as not run: {', '.join(tables)}.", file=sys.stderr)
        before, now = (
            [one for one in values if not excused & {(one.table, one.item), (one.table, NOT_RUN)}]
            for values in (before, now)
        )
        compared += len(before)
        found = [f"{label}/{difference}" for difference in differences(before, now)]
        drifted += found[:MOST_SHOWN] + [f"and {len(found) - MOST_SHOWN} more in {label}"] * (len(found) > MOST_SHOWN)
        if found and without != ",".join(sorted(set(analysis["skipped"]))):
            drifted.append(f"{label} was recorded with other sources: it had 'skip=[{without}]'.")
    if drifted:
        lines = "\n  ".join(drifted)
        raise RemirError(
            f"Results have drifted from {expected}:\n  {lines}\nIf that is intended, run the target `record`."
        )
    print(f"No drift: {compared:,} values agree with {expected}.", file=sys.stderr)


def differences(before: list[Value], now: list[Value]) -> Iterator[str]:
    current = {(one.table, one.item): one.value for one in now}
    for one in before:
        value = current.pop((one.table, one.item), None)
        if value is None:
            yield f"{one.table}, {one.item}: expected {one.value}, but it is gone"
        elif value != one.value and not abs(_as_number(value) - _as_number(one.value)) <= one.tolerance:
            allowed = f" ± {one.tolerance:.2g}" if one.tolerance else ""
            yield f"{one.table}, {one.item}: expected {one.value}{allowed}, found {value}"
    yield from (f"{table}, {item}: found {value}, which is new" for (table, item), value in current.items())


def describe_table(table: pd.DataFrame, name: str, tolerance: float) -> Iterator[Value]:
    """Values that change with any cell, and with a number moving to another row, but not with the order of rows."""
    if list(table.columns) == [NOT_RUN]:
        yield Value(name, NOT_RUN, "")
        return
    yield Value(name, "rows", str(len(table)))
    if table.empty:
        return
    words = table.select_dtypes(exclude="number").astype(str)
    keys = pd.util.hash_pandas_object(words, index=False).to_numpy() if words.shape[1] else np.zeros(1, np.uint64)
    if words.shape[1]:
        yield Value(name, f"digest of {', '.join(words.columns)}", _digest(np.sort(keys)))
    weights = 0.5 + keys / 2.0**64
    for column, series in table.select_dtypes("number").items():
        values, item = series.to_numpy(dtype=float), str(column)
        if P_VALUE.search(item) and not (values < 0).any():
            values, item = np.log10(np.maximum(values, SMALLEST_P)), f"log10 {item}"
        finite = np.isfinite(values)
        if not finite.all():
            yield Value(name, f"missing or infinite in {column}", str((~finite).sum()))
        weighted = np.where(finite, values, 0) * weights
        allowed = float(f"{max(tolerance, 1e-9) * np.abs(weighted).mean() + 1e-12:.2g}")
        yield Value(name, f"weighted mean of {item}", f"{weighted.mean():.11g}", allowed)


def _describe(analysis: dict[str, Any], results: list[Path]) -> Iterator[Value]:
    folder = Path(analysis["folder"])
    for path in sorted(path for path in set(results) if path.is_relative_to(folder)):
        name = path.relative_to(folder).as_posix()
        if path.name == "measurements.tsv":
            relative = max(analysis["tolerance"], MEASUREMENT_TOLERANCE)
            for row in read_result(path, text=["id", "value"]).itertuples():
                size = abs(_as_number(row.value))
                allowed = 0 if row.value.isdigit() or math.isnan(size) else float(f"{relative * size:.2g}")
                yield Value(name, row.id, row.value, allowed)
        elif re.search(r"\.tsv(\.gz)?$", name) and not name.startswith("work/"):
            yield from describe_table(read_result(path), name, analysis["tolerance"])


def _read_expected(path: Path) -> list[Value]:
    table = read_table(path, Value._fields)
    table["tolerance"] = numbers(table["tolerance"], path).fillna(0)
    return [Value(*row) for row in table[list(Value._fields)].itertuples(index=False)]


def _expected_file(expected: str, analysis: dict[str, Any]) -> Path:
    return Path(expected, f"{analysis['study']}.{analysis['name']}.tsv")


def _not_run(values: list[Value]) -> set[tuple[str, str]]:
    return {(one.table, one.item) for one in values if not one.value}


def _as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _digest(keys: np.ndarray) -> str:
    return f"h{hashlib.sha256(keys.astype('<u8').tobytes()).hexdigest()[:12]}"
