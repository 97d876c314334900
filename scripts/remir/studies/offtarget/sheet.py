"""The sample sheet: one row for each sample, with settings that hold for its whole experiment."""

import re
from pathlib import Path

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most, require_filled, require_unique
from remir.formats.tables import read_table

MOST_EXPERIMENTS = 120
MOST_SAMPLES = 1_000
"""In one experiment."""

REQUIRED = ["experiment", "sample", "group", "file"]
PER_SAMPLE = ["column", "accession", "pair", "batch", "mirna", "arm", "platform"]
CHOICES = {
    "group": ["control", "treated"],
    "organism": ["human", "mouse", "rat"],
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
PER_EXPERIMENT = [*list(CHOICES)[1:], *PATTERNS, "series", "cells"]
SPELLINGS = {"true": "yes", "false": "no", "homo sapiens": "human", "mus musculus": "mouse", "rattus norvegicus": "rat"}


def read_sheet(samples: Path, experiments: Path | None = None) -> pd.DataFrame:
    """Every known column as text, indexed by line, with each experiment's settings on all of its rows.

    The settings may stand in the sheet itself, on any row, or in a table of `experiments` with one row for each.
    """
    sheet = _read(samples, REQUIRED, [*PER_SAMPLE, *PER_EXPERIMENT])
    require_at_least(len(sheet), 3, "samples", samples)
    require_at_most(sheet["experiment"].nunique(), MOST_EXPERIMENTS, "experiments", samples)
    if experiments:
        settings = _read(experiments, ["experiment"], PER_EXPERIMENT)
        require_unique(settings["experiment"], experiments, "experiment")
        if unknown := sorted(set(settings["experiment"]) - set(sheet["experiment"])):
            raise InputError(f"{experiments} names experiments that have no sample in {samples}: {examples(unknown)}.")
        given = settings.set_index("experiment").reindex(sheet["experiment"], fill_value="").set_axis(sheet.index)
        sheet[PER_EXPERIMENT] = sheet[PER_EXPERIMENT].mask(sheet[PER_EXPERIMENT] == "", given)

    for name, rows in sheet.groupby("experiment", sort=False):
        _check_samples(rows, f"{samples}, experiment {name!r}")
        require_at_most(len(rows), MOST_SAMPLES, f"samples in experiment {name!r}", samples)
        for column in PER_EXPERIMENT:
            values = rows[column][rows[column] != ""].unique()
            if len(values) > 1:
                raise InputError(f"{samples}: experiment {name!r} needs one {column}, but has {examples(values)}.")
            sheet.loc[rows.index, column] = next(iter(values), "")
    return sheet


def split_files(cell: str) -> list[str]:
    """A cell of `file` or `platform` may list several, with `|` between them."""
    return [name.strip() for name in cell.split("|") if name.strip()]


def _read(path: Path, required: list[str], optional: list[str]) -> pd.DataFrame:
    table = read_table(path, required, optional).reindex(columns=[*required, *optional], fill_value="")
    # R writes NA where a value does not apply.
    table[optional] = table[optional].replace({"NA": "", "N/A": "", "#N/A": ""})
    for column in required:
        require_filled(table[column], path)
    rules = {column: ("|".join(words), " or ".join(words)) for column, words in CHOICES.items()} | PATTERNS
    for column in table.columns.intersection(list(rules)):
        pattern, meaning = rules[column]
        # pandas writes 2.0 in a column of numbers that has gaps.
        values = table[column].str.lower().str.removesuffix(".0").replace(SPELLINGS)
        wrong = (values != "") & ~values.map(lambda value, pattern=pattern: bool(re.fullmatch(pattern, value)))
        if wrong.any():
            line = wrong.idxmax()
            raise InputError(f"{path}, line {line}: {column} is {table[column][line]!r}, but must be {meaning}.")
        table[column] = values
    return table


def _check_samples(rows: pd.DataFrame, place: str) -> None:
    for group in CHOICES["group"]:
        if group not in rows["group"].to_numpy():
            raise InputError(f"{place} has no {group} sample.")
    if len(rows) < 3:
        raise InputError(f"{place} has too few samples: one control and one treated sample cannot show the noise.")
    treated = rows[rows["group"] == "treated"]
    for column, part in [("pair", rows), ("batch", rows), ("mirna", treated), ("arm", treated)]:
        empty = part[column] == ""
        if empty.any() and not empty.all():
            raise InputError(f"{place}, line {empty.idxmax()}: {column} is empty, but other samples have one.")
    alone = rows["pair"][(rows["pair"] != "") & ~rows["pair"].duplicated(keep=False)]
    if len(alone):
        raise InputError(
            f"{place}, line {alone.index[0]}: no other sample has the pair {alone.iloc[0]!r}, so this one would count "
            "for nothing. Correct or remove it, or leave out the pairs."
        )
