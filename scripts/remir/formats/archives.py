"""Files that are read as streams or out of a tar archive, as GEO packs its raw data."""

import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from remir.errors import InputError, examples

TABLE_NAME = re.compile(r"\.(txt|tsv|csv|tab|counts?|sf|results|xlsx?)(\.gz)?$", re.IGNORECASE)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The content of a plain or gzipped file."""
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file), 2**18) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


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
                copy = Path(folder, name)
                with copy.open("wb") as target:
                    shutil.copyfileobj(archive.extractfile(files[name]) or io.BytesIO(), target)
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise InputError(f"{path} is cut short or is not a tar archive ({error}). Download it again.") from error
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(folder, str(path))) from error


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
