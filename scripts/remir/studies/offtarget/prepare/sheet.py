"""The sheet: a row for each sample or finished test, with settings that hold for its whole experiment."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most, require_filled, require_unique
from remir.formats.tables import read_table
from remir.samples.codes import unify_labels

MOST_EXPERIMENTS = 120
MOST_SAMPLES = 1_000
"""In one experiment."""
VALUES = "values"
"""Stands in `file` for the config's table of that name."""
ONLY_EXPERIMENT = "experiment"

GROUP = ("group", "condition", "treatment")
REAGENT = ["mirna", "guide", "passenger", "target"]
PER_SAMPLE = ["column", "accession", "pair", "batch", "arm", "platform", *REAGENT]
CHOICES = {
    "organism": ["human", "mouse", "rat", "other"],
    "scale": ["counts", "intensities", "log2", "ln", "log10"],
    "control_spots": ["drop", "keep"],
    "layout": ["matrix"],
    "transfection": ["yes", "no"],
}
PATTERNS = {
    "gene_components": (r"[1-9]\d*(?:[ +]+[1-9]\d*)*", "numbers from 1, joined by +"),
    "pair_component": (r"[1-9]\d*", "a number from 1"),
    "arm_component": (r"[1-9]\d*", "a number from 1"),
    "expected_shape": (r"\d+(?: ?x ?\d+){1,2}", "a shape such as 62976 x 19 x 2"),
}
PER_EXPERIMENT = [*CHOICES, *PATTERNS, "series", "cells"]
SPELLINGS = {"true": "yes", "false": "no", "homo sapiens": "human", "mus musculus": "mouse", "rattus norvegicus": "rat"}


@dataclass(frozen=True)
class SheetFiles:
    """The keys of the config that lead to the experiments."""

    samples: Path | None
    changes: Path | None = None
    experiments: Path | None = None
    values: Path | None = None


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: pd.DataFrame
    """Text, indexed by line. Every known column is there, and each experiment's settings are on all of its rows."""
    written: list[str]
    """The columns that the file has."""
    is_of_changes: bool
    notes: list[str]

    def by_experiment(self) -> dict[str, pd.DataFrame]:
        return {str(name): rows for name, rows in self.rows.groupby("experiment", sort=False)}


def read_sheet(files: SheetFiles) -> Sheet:
    """The settings may stand in the sheet itself, on any row, or in a table of `experiments` with one row for each."""
    path = files.samples or files.changes
    if path is None or (files.samples and files.changes):
        raise InputError("An off-target analysis needs either `samples` or `changes`, and not both.")
    required = ["file"] if files.changes else ["sample", "group", *([] if files.values else ["file"])]
    optional = [name for name in ("experiment", "group", "file") if name not in required]
    rows, written = _read(path, required, [*optional, *PER_SAMPLE, *PER_EXPERIMENT])
    require_at_least(len(rows), 1 if files.changes else 3, "rows" if files.changes else "samples", path)
    if "experiment" not in written:
        rows["experiment"] = ONLY_EXPERIMENT
    if files.values:
        rows["file"] = rows["file"].replace("", VALUES)
    for column in ["experiment"] if files.changes else ["experiment", "sample", "group", "file"]:
        require_filled(rows[column], path)
    require_at_most(rows["experiment"].nunique(), MOST_EXPERIMENTS, "experiments", path)
    _spread_settings(rows, path, files.experiments)
    notes = []
    for column in ("mirna", "target", "arm"):
        unified = unify_labels(rows[column])
        if (differs := unified != rows[column]).any():
            line = differs.idxmax()
            notes.append(f"In {column!r}, {rows[column][line]!r} was read as {unified[line]!r}.")
        rows[column] = unified
    return Sheet(path, rows, written, files.changes is not None, notes)


def _spread_settings(rows: pd.DataFrame, path: Path, table: Path | None) -> None:
    """Puts each experiment's settings, from any of its rows or from the `table`, on all of its rows."""
    if table:
        settings, _ = _read(table, ["experiment"], PER_EXPERIMENT)
        require_unique(settings["experiment"], table, "experiment")
        if unknown := sorted(set(settings["experiment"]) - set(rows["experiment"])):
            raise InputError(f"{table} names experiments that have no sample in {path}: {examples(unknown)}.")
        given = settings.set_index("experiment").reindex(rows["experiment"], fill_value="").set_axis(rows.index)
        rows[PER_EXPERIMENT] = rows[PER_EXPERIMENT].mask(rows[PER_EXPERIMENT] == "", given)

    for name, own in rows.groupby("experiment", sort=False):
        require_at_most(len(own), MOST_SAMPLES, f"samples in experiment {name!r}", path)
        for column in PER_EXPERIMENT:
            if len(values := set(own[column].tolist()) - {""}) > 1:
                raise InputError(f"{path}: experiment {name!r} needs one {column}, but has {examples(sorted(values))}.")
            if values:
                rows.loc[own.index, column] = values.pop()


def split_files(cell: str) -> list[str]:
    """A cell of `file` or `platform` may list several, with `|` between them."""
    return [name.strip() for name in cell.split("|") if name.strip()]


def files_of(rows: pd.DataFrame, column: str) -> list[str]:
    return list(dict.fromkeys(name for cell in rows[column].unique() for name in split_files(cell)))


def _read(path: Path, required: list[str], optional: list[str]) -> tuple[pd.DataFrame, list[str]]:
    table = read_table(path, [GROUP if name == GROUP[0] else name for name in required], optional)
    written = list(table.columns)
    table = table.reindex(columns=list(dict.fromkeys([*written, *optional])), fill_value="")
    # R writes NA where a value does not apply.
    may_be_empty = [name for name in optional if name != "experiment"]
    table[may_be_empty] = table[may_be_empty].replace({"NA": "", "N/A": "", "#N/A": ""})
    rules = {column: ("|".join(words), " or ".join(words)) for column, words in CHOICES.items()} | PATTERNS
    for column in (name for name in rules if name in written):
        pattern, meaning = rules[column]
        # pandas writes 2.0 in a column of numbers that has gaps.
        values = table[column].str.lower().str.removesuffix(".0").replace(SPELLINGS)
        wrong = (values != "") & ~values.str.fullmatch(pattern)
        if wrong.any():
            line = wrong.idxmax()
            raise InputError(f"{path}, line {line}: {column} is {table[column][line]!r}, but must be {meaning}.")
        table[column] = values
    return table, written
