"""The reproduction check: has one of our own results changed since it was recorded?

Whole tables are too large to keep and too exact to compare, so each is reduced to its number of rows and one value a
column. The values behind the claims are kept one by one.
"""

import hashlib
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from remir import __version__
from remir.errors import RemirError, examples
from remir.formats.numbers import numbers
from remir.formats.results import NOT_RUN, read_result, write_table
from remir.formats.tables import read_table
from remir.report.changes import Change, changes_since
from remir.report.run import AnalysisRun, Run
from remir.steps import table_name

P_VALUE = re.compile(r"(^|_)(p|padj|pvalue)(_|$)")
# Smaller P-values may be rounding noise, as in 1 - F(t).
SMALLEST_P = 1e-12
# Measurements are written to six digits, and the last may round either way.
MEASUREMENT_TOLERANCE = 2e-5
MOST_SHOWN = 15
VERSION, SKIPPED = ("config", "remir"), ("config", "skipped sources")
# Its files of expected values name no version.
FIRST_VERSION = "0.1.0"


class Value(NamedTuple):
    table: str
    item: str
    value: str
    tolerance: float = 0
    """The absolute difference allowed."""


def record(run: Run, expected: Path) -> list[str]:
    """Write the expected values. Like `check`, it returns what to tell the user."""
    expected.mkdir(parents=True, exist_ok=True)
    for analysis in run.analyses:
        if analysis.failures:
            raise RemirError(f"Nothing was recorded, as part of {analysis.label} failed.")
    for analysis in run.analyses:
        header = [Value(*VERSION, __version__), Value(*SKIPPED, ",".join(sorted(analysis.missing)))]
        write_table(pd.DataFrame([*header, *_describe(analysis)]), _expected_file(expected, analysis))
    return [f"Recorded {_expected_file(expected, analysis)}" for analysis in run.analyses]


def check(run: Run, expected: Path) -> list[str]:
    if not any(_expected_file(expected, analysis).exists() for analysis in run.analyses):
        raise RemirError(f"{expected} has no expected values for this config. Write them with the target `record`.")
    uncompared = [f"Not compared: {label} did not run, as {reason}." for label, reason in run.dropped.items()]
    drifted, compared = [], 0
    for analysis in run.analyses:
        path = _expected_file(expected, analysis)
        if not path.exists():
            uncompared.append(f"Not compared: {analysis.label} has no expected values in {expected}.")
            continue
        recorded, now = _read_expected(path), list(_describe(analysis))
        header = {(one.table, one.item): one.value for one in recorded if one.table == VERSION[0]}
        excused = _excused(analysis, recorded, now)
        if tables := sorted(table for table, item in excused if item == NOT_RUN):
            uncompared.append(f"Not compared in {analysis.label}, as not run: {', '.join(tables)}.")
        if values := sorted(item for _, item in excused if item != NOT_RUN):
            uncompared.append(f"Not compared in {analysis.label}, as not measured: {examples(values, 8)}.")
        before, now = (
            [one for one in some if not {*excused, *header} & {(one.table, one.item), (one.table, NOT_RUN)}]
            for some in (recorded, now)
        )
        compared += len(before)
        changes = changes_since(header.get(VERSION, FIRST_VERSION), analysis.study, analysis.data, run.config_folder)
        found = _explain(list(differences(before, now)), changes, analysis.label)
        if found and (skipped := header.get(SKIPPED, "")) != ",".join(sorted(analysis.missing)):
            found.append(f"{analysis.label} was recorded with other sources: it had 'skip=[{skipped}]'.")
        drifted += found
    if drifted:
        lines = "\n  ".join([f"Results have drifted from {expected}:", *drifted, *uncompared])
        raise RemirError(f"{lines}\nIf that is intended, run the target `record`.")
    if not compared:
        raise RemirError("\n".join([f"Nothing could be compared with {expected}.", *uncompared]))
    return [*uncompared, f"No drift: {compared:,} values agree with {expected}."]


def _excused(analysis: AnalysisRun, recorded: list[Value], now: list[Value]) -> set[tuple[str, str]]:
    """What needed a missing source then or needs one now has not drifted, nor has a method that was left out."""
    excused = _not_run(recorded) | (_not_run(now) if analysis.missing else set())
    tables_then, tables_now = {one.table for one in recorded}, {one.table for one in now}
    excused |= {(table, NOT_RUN) for table in tables_then - tables_now if analysis.left_out}
    excused |= {(table, NOT_RUN) for table in tables_then ^ tables_now if table_name(table) in analysis.not_run}
    return {(table, item) for table, item in excused if table != VERSION[0]}


def _explain(found: list[tuple[str, str]], changes: list[Change], label: str) -> list[str]:
    """A line for each change of remir that accounts for some differences, and one for each other difference."""
    explained: dict[Change, dict[str, None]] = {}
    others = []
    for table, difference in found:
        if change := next((change for change in changes if change.covers(table)), None):
            explained.setdefault(change, {})[table] = None
        else:
            others.append(f"{label}/{table}, {difference}")
    lines = [
        f"{label}: the changelog of {change.version} explains {examples(tables, 4)}: {change.reason}"
        for change, tables in explained.items()
    ]
    if explained and others:
        lines.append(f"{label}: the changelog does not explain these:")
    if len(others) > MOST_SHOWN:
        others[MOST_SHOWN:] = [f"and {len(others) - MOST_SHOWN} more in {label}"]
    return lines + others


def differences(before: list[Value], now: list[Value]) -> Iterator[tuple[str, str]]:
    """Each with its table."""
    current = {(one.table, one.item): one.value for one in now}
    for one in before:
        value = current.pop((one.table, one.item), None)
        if value is None:
            yield one.table, f"{one.item}: expected {one.value}, but it is gone"
        elif value != one.value and not abs(_as_number(value) - _as_number(one.value)) <= one.tolerance:
            allowed = f" ± {one.tolerance:.2g}" if one.tolerance else ""
            yield one.table, f"{one.item}: expected {one.value}{allowed}, found {value}"
    yield from ((table, f"{item}: found {value}, which is new") for (table, item), value in current.items())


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


def _describe(analysis: AnalysisRun) -> Iterator[Value]:
    tolerance = analysis.options["tolerance"]
    for path in sorted(analysis.tables):
        name = path.relative_to(analysis.folder).as_posix()
        if path.name == "measurements.tsv":
            relative = max(tolerance, MEASUREMENT_TOLERANCE)
            for row in read_result(path, text=["id", "value"]).itertuples():
                size = abs(_as_number(row.value))
                allowed = 0 if row.value.isdigit() or math.isnan(size) else float(f"{relative * size:.2g}")
                yield Value(name, row.id, row.value, allowed)
        elif re.search(r"\.tsv(\.gz)?$", name):
            yield from describe_table(read_result(path), name, tolerance)


def _read_expected(path: Path) -> list[Value]:
    table = read_table(path, Value._fields)
    table["tolerance"] = numbers(table["tolerance"], path).fillna(0)
    return [Value(*row) for row in table[list(Value._fields)].itertuples(index=False)]


def _expected_file(expected: Path, analysis: AnalysisRun) -> Path:
    return expected / f"{analysis.study}.{analysis.name}.tsv"


def _not_run(values: list[Value]) -> set[tuple[str, str]]:
    return {(one.table, one.item) for one in values if not one.value}


def _as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _digest(keys: np.ndarray) -> str:
    return f"h{hashlib.sha256(keys.astype('<u8').tobytes()).hexdigest()[:12]}"
