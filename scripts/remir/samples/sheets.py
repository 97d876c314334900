"""A sample sheet as text, and the column of it that names a matrix's samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.cells import is_counter, simplify
from remir.formats.clinical import tidy_clinical
from remir.formats.geo import read_series_matrix
from remir.formats.grid import is_series_matrix
from remir.formats.numbers import looks_numeric
from remir.formats.tables import MOST_ROWS, parse_table
from remir.formats.text import read_texts
from remir.identifiers.tcga import parse_barcode
from remir.samples.matching import Match, match_names

# In order of preference.
SAMPLE_COLUMNS = ("sample", "sampleid", "samplename", "samplebarcode", "barcode", "iid", "id")
# A column that names samples has few repeats. This passes over groups, stages and the like without trying them.
LEAST_DISTINCT = 0.4
_CHARACTERISTIC = re.compile(r"(?:^|; )([^:;]+): (.*?)(?=; [^:;]+: |$)")


@dataclass(frozen=True)
class Sheet:
    path: Path
    table: pd.DataFrame
    """Text, indexed by line."""
    name: str = ""
    """In its workbook."""

    @cached_property
    def named(self) -> list[str]:
        """The columns whose headings say that they name samples, likeliest first."""
        headings = {simplify(name): name for name in reversed(self.table.columns)}
        return [headings[name] for name in SAMPLE_COLUMNS if name in headings]

    @cached_property
    def candidates(self) -> list[str]:
        """Those, and then any others that could."""
        others = [name for name, cells in self.table.items() if _could_name(name, cells[cells != ""])]
        return list(dict.fromkeys([*self.named, *others]))

    def match(self, labels: Sequence[str], *, inside: bool) -> tuple[str, Match]:
        """The column that matches most of a matrix's labels.

        One that is named for samples stands unless another matches twice as many, so that a column of patients never
        brings in samples that the sheet does not list.
        """
        if not self.candidates:
            raise InputError(f"{self.path} has no column that names the samples. Add one named 'sample'.")
        best, *others = self.candidates
        match, most = match_names(list(self.table[best]), labels, inside=inside), min(len(self.table), len(labels))
        is_named = best in self.named and not is_counter(list(self.table[best]))
        least = len(match.rows) * (2 if is_named else 1)  # what another column must beat
        if self._repeats(best, match):
            least = len(match.rows) - 1
        elif best in self.named and (least >= most or match.doubt):
            return best, match
        for name in others:
            other = match_names(list(self.table[name]), labels, inside=inside)
            if self._repeats(name, other):
                continue
            if len(other.rows) > least or (other.doubt and not match.pairs and not match.doubt):
                best, match, least = name, other, len(other.rows)
            elif best not in self.named and len(other.rows) == least > 0 and _disagree(match, other):
                return best, Match(doubt=f"Both {best!r} and {name!r} name its samples. Rename the right one 'sample'.")
        return best, match

    def _repeats(self, column: str, match: Match) -> bool:
        return bool(self.table[column].duplicated(keep=False).iloc[list(match.rows)].any())


def read_sheets(path: Path) -> list[Sheet]:
    """The file's table, that of each sheet of a workbook, or the samples' characteristics in a series matrix."""
    sheets, problems = [], []
    for name, text in read_texts(path, MOST_ROWS):
        try:
            table = _characteristics(path) if is_series_matrix(text) else tidy_clinical(parse_table(text, path), path)
            if table.empty:
                raise InputError(f"{path} has a header but no samples.")
            sheets += [Sheet(path, reading, name) for reading in _readings(table)]
        except InputError as error:
            problems.append(error)
    if not sheets:
        raise problems[0] if problems else InputError(f"{path} is empty.")
    return sheets


def _readings(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The tables of samples that a file's table may stand for."""
    if sum(bool(parse_barcode(name)) for name in table.columns) > table.shape[1] / 2:
        # Firehose's clinical tables have a column for each patient.
        facts = table.drop_duplicates(table.columns[0]).set_index(table.columns[0]).rename_axis(None).T
        turned = facts.drop(columns="sample", errors="ignore").rename(index=str.upper).reset_index(names="sample")
        return [turned.set_axis(range(2, len(turned) + 2))]
    library = next((name for name in ("Experiment", "BioSample") if name in table), None)
    if "Run" not in table or library is None or table[library].is_unique:
        return [table]
    # SRA lists a library once for each of its runs, and the matrix may have a column for either.
    agreed = table.groupby(library).transform("nunique").reindex(columns=table.columns, fill_value=1) == 1
    return [table.where(agreed, "").drop_duplicates(library), table]


def _could_name(heading: str, cells: pd.Series) -> bool:
    """Numbers that repeat, as ages do, match only by chance. So do the row numbers that R and pandas save."""
    if cells.empty or (not heading and is_counter(list(cells))):
        return False
    if looks_numeric(cells).all():
        return cells.is_unique and bool(cells.str.isdigit().all())
    return cells.nunique() >= LEAST_DISTINCT * len(cells)


def _disagree(one: Match, other: Match) -> bool:
    ours, theirs = ({(pair.row, pair.column) for pair in match.pairs} for match in (one, other))
    return not (ours <= theirs or theirs <= ours)


def _characteristics(path: Path) -> pd.DataFrame:
    """GEO writes each as `stage: II`, and not always in the same row for every sample."""
    samples = read_series_matrix(path).samples
    stated = samples.get("characteristics_ch1", pd.Series("", index=samples.index))
    facts = pd.DataFrame([dict(_CHARACTERISTIC.findall(text)) for text in stated], index=samples.index)
    table = (
        samples.filter(["title", "source_name_ch1"])
        .drop(columns=facts.columns, errors="ignore")
        .join(facts)
        .rename(columns={"sample": "sample.1"})
    )
    return table.fillna("").reset_index(names="sample").astype(str).set_axis(range(1, len(table) + 1))
