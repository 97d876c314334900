"""The bytes of plain, gzipped and zipped files, and the members of a tar archive, as GEO packs its raw data."""

import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from remir.errors import InputError, examples

MOST_BYTES = 2_000_000_000
"""Of one file, unpacked."""
MOST_LINES = 50_000_000
TABLE_NAME = re.compile(r"\.(txt|tsv|csv|tab|counts?|sf|results|xlsx?)(\.gz)?$", re.IGNORECASE)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a plain or gzipped file, or of a zip of one file."""
    try:
        with path.open("rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                yield io.BufferedReader(gzip.GzipFile(fileobj=file), 2**18)
            else:
                yield _only_member(zipfile.ZipFile(file), path) if path.suffix.lower() == ".zip" else file
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def read_start(path: Path) -> bytes:
    """Enough of the content to tell its format."""
    with open_bytes(path) as file:
        return file.read(512)


def read_bytes(path: Path, most_lines: int = MOST_LINES) -> bytes:
    """The whole content. Reading stops at a limit, since a small archive may unpack to any size."""
    content, lines = io.BytesIO(), 0
    with open_bytes(path) as file:
        require_size(path.stat().st_size, path)
        while piece := file.read(2**20):
            content.write(piece)
            require_size(content.tell(), path)
            if (lines := lines + piece.count(b"\n")) > most_lines:
                raise InputError(f"{path} has more lines than the limit of {most_lines:,}. Filter or split it.")
    return content.getvalue()


def require_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} holds more than the limit of {MOST_BYTES / 1e9:g} GB, unpacked. Filter or split it.")


@contextmanager
def archive_member(path: Path, accession: str) -> Iterator[Path]:
    """A temporary copy of the archive's table whose name starts with the accession, or is that name."""
    starts = re.compile(rf"{re.escape(accession)}(?![0-9A-Za-z])", re.IGNORECASE)
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tarfile.open(path) as archive:
                # Only the last part of a name is used, so that no member can be written outside the folder.
                files = {PurePosixPath(member.name).name: member for member in archive if member.isfile()}
                name = _choose([name for name in files if starts.match(name)], accession, list(files), path)
                require_size(files[name].size, path / name)
                copy = Path(folder, name)
                with copy.open("wb") as target:
                    shutil.copyfileobj(archive.extractfile(files[name]) or io.BytesIO(), target)
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise InputError(f"{path} is cut short or is not a tar archive ({error}). Download it again.") from error
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(folder, str(path))) from error


def _only_member(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files ({examples(members)}). Unpack it and name the table.")
    require_size(archive.getinfo(members[0]).file_size, path)
    try:
        return archive.open(members[0])
    except RuntimeError as error:  # a password, or Windows' Deflate64
        raise InputError(f"{path} cannot be read: {error}. Unpack it and name the table.") from error


def _choose(names: list[str], accession: str, everything: list[str], path: Path) -> str:
    tables = [name for name in names if TABLE_NAME.search(name)]
    if len(tables) == 1:
        return tables[0]
    if not names:
        raise InputError(f"{path} has no file for {accession!r}. It holds {examples(everything)}.")
    if not tables:
        raise InputError(
            f"{path} has no table for {accession!r}, only {examples(names)}. Use the series matrix for such arrays."
        )
    raise InputError(f"{path} has several tables for {accession!r}: {examples(tables)}. Give one as the accession.")
