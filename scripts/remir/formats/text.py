"""Files as text, whether plain, gzipped, zipped or a workbook."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

from bs4.dammit import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook

from remir.errors import InputError
from remir.formats.archives import MOST_LINES, read_bytes, read_start, require_size

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# What editors and Excel write without a byte order mark. Left to guess, the library garbles short files.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def read_text(path: Path, most_lines: int = MOST_LINES) -> str:
    """The file's text with `\\n` line ends. A workbook gives its first filled sheet, tab-separated."""
    return next(read_texts(path, most_lines), ("", ""))[1]


def read_texts(path: Path, most_lines: int = MOST_LINES) -> Iterator[tuple[str, str]]:
    """The name and text of each filled sheet of a workbook. Any other file is one sheet without a name."""
    # Many tools save tab-separated text under the name .xls.
    if path.suffix.lower() in WORKBOOK_SUFFIXES and read_start(path).startswith((b"PK", b"\xd0\xcf")):
        try:
            yield from ((name, _tidy(text, path)) for name, text in _sheets(read_bytes(path), path))
        except (zipfile.BadZipFile, CalamineError) as error:
            raise InputError(f"{path} cannot be read: {error}") from error
    else:
        yield "", _tidy(decode(read_bytes(path, most_lines)), path)


def decode(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or ""


def _tidy(text: str, path: Path) -> str:
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text or as an .xlsx workbook.")
    # macOS can write "ö" as two characters, which would make it another name.
    text = unicodedata.normalize("NFC", text)
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def _sheets(content: bytes, path: Path) -> Iterator[tuple[str, str]]:
    if content.startswith(b"PK"):
        require_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()), path)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for name in workbook.sheet_names:
        if rows := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False):
            text = io.StringIO()
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row) for row in rows
            )
            yield name, text.getvalue().replace("\0", "")  # a cell may hold one, escaped
