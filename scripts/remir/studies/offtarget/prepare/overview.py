"""What was read and understood, as tables and sentences for the user."""

from collections.abc import Mapping

import pandas as pd

from remir.errors import examples
from remir.report.summary import count
from remir.studies.offtarget.prepare.rows import ROLES
from remir.studies.offtarget.prepare.sheet import Sheet
from remir.studies.offtarget.prepare.values import Read
from remir.studies.offtarget.results import Reagent

_LOOKED_UP = {"Numbers": r"\d+", "RefSeq accessions": r"[NX][MR]_[\d.]+"}


def inputs_table(
    sheet: Sheet, read: Mapping[str, Read], skipped: Mapping[str, str], failed: Mapping[str, str]
) -> pd.DataFrame:
    """Every experiment keeps its place, by which it is matched with the paper's."""
    names = sheet.rows["experiment"].unique()
    table = pd.DataFrame([{"experiment": name} | (read[name].record if name in read else {}) for name in names])
    left_out = [skipped.get(name, "failed" if name in failed else "") for name in names]
    return table.assign(skipped=left_out).convert_dtypes()


def design_table(sheet: Sheet, read: Mapping[str, Read]) -> pd.DataFrame:
    """A row for each column of the sheet, or several if its role differs between `experiments`."""
    tables = [one.assay.design.table.assign(experiments=name) for name, one in read.items() if one.assay]
    if not tables:
        roles = ROLES | {"group": ("group", "Marks the rows that only name a control duplex.")}
        unused = ("unused", "Finished tests cannot be adjusted.")
        rows = [(name, *roles.get(name, unused), "") for name in sheet.written]
        return pd.DataFrame(rows, columns=["column", "role", "reason", "experiments"])
    table = pd.concat(tables)
    table = table[table["column"].isin(sheet.written)]
    # A column that any experiment uses is not called unused for the others.
    has_role = table["role"] != "unused"
    table = table[has_role | ~table["column"].isin(table["column"][has_role])]
    grouped = table.groupby(["column", "role", "reason"], sort=False)["experiments"]
    table = grouped.agg(lambda names: "" if len(names) == len(tables) else ", ".join(names)).reset_index()
    return table.sort_values("column", key=lambda names: names.map(sheet.written.index), kind="stable")


def understood(read: Mapping[str, Read], reagents: Mapping[str, list[Reagent]], design: pd.DataFrame) -> str:
    experiments, assays = count(len(read), "experiment"), [one.assay for one in read.values() if one.assay]
    if assays:
        samples = sum(len(one.design.samples) for one in assays)
        scales = (one.scale if one.scale in {"counts", "intensities"} else f"{one.scale} values" for one in assays)
        clauses = [f"{experiments} with {samples:,} samples ({', '.join(dict.fromkeys(scales))})"]
    else:
        clauses = [f"{experiments} from finished tests"]
    named = dict.fromkeys(one.name for some in reagents.values() for one in some if one.name and not one.is_control)
    clauses.append(f"reagents {examples(named, 4)}" if named else "no reagent is named")
    for role in ("pair", "patient", "batch", "covariate", "unused"):
        if len(columns := design["column"][design["role"] == role].unique()):
            clauses.append(f"{role} {examples(columns)}")
    return f"{'; '.join(clauses)}."


def reading_notes(read: Mapping[str, Read]) -> list[str]:
    """A rule that several experiments needed is told once."""
    needing: dict[str, list[str]] = {}
    for name, one in read.items():
        for note in dict.fromkeys([*one.notes, *_lookups(one.tested)]):
            needing.setdefault(note, []).append(name)
    return [note if len(names) == len(read) else f"{', '.join(names)}: {note}" for note, names in needing.items()]


def _lookups(genes: pd.DataFrame) -> list[str]:
    renamed = genes["feature"][genes["feature"] != genes["gene"]]
    return [
        f"{kind} such as {renamed[matches].iloc[0]!r} were looked up, and are shown as their genes' symbols."
        for kind, pattern in _LOOKED_UP.items()
        if (matches := renamed.str.fullmatch(pattern)).sum() > len(genes) / 2
    ]
