"""GEO's own formats: series matrices, and the sample and platform records of SOFT and .annot files."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.numbers import MISSING
from remir.formats.text import read_text

_MISSING = sorted({spelling for word in MISSING for spelling in (word, word.upper(), word.title())} | {"NaN"})


@dataclass(frozen=True)
class SeriesMatrix:
    samples: pd.DataFrame
    """The `!Sample_` fields without that prefix, by accession. Repeated fields are joined by `; `."""
    values: pd.DataFrame
    """Probes x accessions, NaN where missing. Sequencing series have no rows."""
    supplements: list[str]
    """The names of the series' supplementary files."""


@dataclass(frozen=True)
class Record:
    """One platform or sample of a SOFT file."""

    kind: str
    name: str
    path: Path
    text: str

    def metadata(self) -> dict[str, list[str]]:
        """The `!` fields, without their prefix."""
        # Imported here because GEOparse brings its whole download stack along.
        from GEOparse.GEOparse import parse_metadata

        return parse_metadata(self.text.partition("_table_begin")[0].split("\n")[:-1])

    def table(self) -> pd.DataFrame:
        """The data table as text. GEOparse would turn probe 007 into 7 and the gene NA into a missing value."""
        _, begun, rest = self.text.partition("_table_begin")
        body, ended = _table_lines(rest, self.kind)
        if begun and not ended:
            raise InputError(f"{self.path} is cut short inside the table of {self.name}. Download it again.")
        if "\n" not in body:
            raise InputError(f"{self.path}: {self.name} has no data table. Use its supplementary files.")
        return _parse(body, self.path, dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)


def read_series_matrix(path: Path) -> SeriesMatrix:
    """A `GSE..._series_matrix.txt` file."""
    head, _, rest = read_text(path).partition("!series_matrix_table_begin")
    body, ended = _table_lines(rest, "series_matrix")
    if not ended:
        raise InputError(f"{path} is cut short or is not a series matrix: its table has no end. Download it again.")
    fields: dict[str, list[list[str]]] = {}
    # Descriptions may hold line breaks and bare quotation marks, so a field runs up to the next "!" line.
    for field in re.split(r'\n(?="?!)', head.strip()):
        name, *cells = (cell.strip().strip('"') for cell in field.replace("\n", " ").split("\t"))
        fields.setdefault(name, []).append(cells)
    if "!Sample_geo_accession" not in fields:
        raise InputError(f"{path} has no !Sample_geo_accession line. Give the whole series matrix, with GEO's tabs.")
    accessions = fields["!Sample_geo_accession"][0]
    samples = {
        name.removeprefix("!Sample_"): ["; ".join(filter(None, cells)) for cells in zip(*rows, strict=True)]
        for name, rows in fields.items()
        if name.startswith("!Sample_") and all(len(row) == len(accessions) for row in rows)
    }
    values = _parse(body, path, dtype={0: str}, keep_default_na=False, na_values=dict.fromkeys(accessions, _MISSING))
    try:
        values = values.set_index(values.columns[0]).astype(float)
    except ValueError as error:
        raise InputError(f"{path} has text among its values ({error}).") from error
    supplements = [row[0].rpartition("/")[2] for row in fields.get("!Series_supplementary_file", [])]
    return SeriesMatrix(pd.DataFrame(samples, index=accessions), values, supplements)


def read_soft(path: Path, kind: str) -> dict[str, Record]:
    """The records of one kind, `sample` or `platform`, by accession. An .annot file holds one platform."""
    records = {}
    for text in re.split(r"\n(?=\^)", read_text(path).lstrip()):
        entity, _, name = (part.strip() for part in text.partition("\n")[0].partition("="))
        if {"^annotation": "^platform"}.get(entity.lower(), entity.lower()) == f"^{kind}":
            records[name or path.name] = Record(kind, name or path.name, path, text + "\n")
    if not records:
        raise InputError(f"{path} holds no {kind} record.")
    return records


def _table_lines(rest: str, kind: str) -> tuple[str, bool]:
    """The lines between those of the markers, which a spreadsheet pads with tabs; and whether the table has an end."""
    end = rest.find(f"!{kind}_table_end")
    header, line_end, rows = rest[rest.find("\n") + 1 : rest.rfind("\n", 0, end)].strip("\n").partition("\n")
    return header.rstrip() + line_end + rows, end >= 0


def _parse(body: str, path: Path, **options: object) -> pd.DataFrame:
    try:
        return pd.read_csv(io.BytesIO(body.encode()), sep="\t", index_col=False, low_memory=False, **options)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path} has a damaged table: {error}") from error
