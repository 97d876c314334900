"""Checks the sheet and lists the files that it names, so that they become inputs of the next step."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from remir.errors import InputError
from remir.formats.archives import open_bytes
from remir.sources.catalogue import GEO
from remir.sources.geo import geo_source
from remir.sources.store import local_path, require_plain
from remir.studies.offtarget.prepare.rows import check_rows
from remir.studies.offtarget.prepare.sheet import VALUES, Sheet, SheetFiles, files_of, read_sheet
from remir.studies.offtarget.results import SheetPlan

START_BYTES = 200_000
"""Of a file: enough to pass its header and see how its rows are named."""
TAR_MARK = slice(257, 262)


def plan(files: SheetFiles, skip: list[str], catalogue: list[str]) -> SheetPlan:
    """An experiment that is skipped, or whose rows are wrong, has nothing fetched for it."""
    sheet = read_sheet(files)
    located: dict[str, str] = {}
    skipped, failed, transfections = {}, {}, 0
    for name, rows in sheet.by_experiment().items():
        if lacking := [one for one in [*files_of(rows, "file"), rows["series"].iloc[0]] if _skips(skip, one)]:
            skipped[name] = lacking[0]
            continue
        try:
            check_rows(rows, sheet)
            named = [one for one in [*files_of(rows, "file"), *files_of(rows, "platform")] if not _skips(skip, one)]
            located |= {
                one: _resolve(one, sheet.path.parent, catalogue) for one in named if one != VALUES or not files.values
            }
            transfections += rows["transfection"].iloc[0] != "no"
        except InputError as error:
            failed[name] = failure(sheet, name, error)
    require_any(transfections, failed, sheet)
    unnamed = files_of(sheet.rows[sheet.rows["platform"] == ""], "file")
    places = [str(files.values) if name == VALUES and files.values else located.get(name) for name in unnamed]
    unneeded = [] if any(map(_may_have_accessions, filter(None, places))) else ["transcripts"]
    written = [local_path(name) for column in ("file", "platform") for name in files_of(sheet.rows, column)]
    looked_for = [str(place) for path in written for place in (sheet.path.parent / path, path)]
    return SheetPlan(files=located, looked_for=looked_for, unneeded=unneeded, skipped=skipped, failed=failed)


def failure(sheet: Sheet, experiment: str, cause: object) -> str:
    text = str(cause).strip().rstrip(".").removeprefix(f"{sheet.path}: ").removeprefix(f"{sheet.path}, ")
    return f"{sheet.path}, experiment {experiment!r}: {text}."


def require_any(transfections: int, failed: Mapping[str, str], sheet: Sheet) -> None:
    """One experiment's failure leaves the others to finish, but there must be others."""
    if not transfections:
        nothing_left = f"{sheet.path} has no transfection experiment whose files are not skipped."
        raise InputError("\n".join(failed.values()) or nothing_left)


def _may_have_accessions(place: str) -> bool:
    """Whether a file may name its rows by RefSeq transcripts, as some of Agilent's do. One of GEO's may."""
    if not Path(place).is_file():
        return place.startswith(GEO)
    with suppress(InputError), open_bytes(Path(place)) as file:
        start = file.read(START_BYTES)
        is_archive = start[TAR_MARK] == b"ustar" or start.startswith(b"PK")
        is_agilent = start.startswith(b"TYPE")
        # UTF-16 has a zero beside each letter.
        return is_archive or is_agilent or b"NM_" in start.replace(b"\0", b"")
    return False


def _skips(skip: Collection[str], name: str) -> bool:
    accession = re.match(rf"{GEO}(G[A-Z]{{2}}\d+)", name)
    return (accession[1] if accession else name) in skip


def _resolve(name: str, folder: Path, sources: Collection[str]) -> str:
    if name.startswith(GEO):
        return GEO + geo_source(name.removeprefix(GEO)).name
    if name in sources:
        return name
    path = local_path(name)
    require_plain(folder / path)
    for place in (folder / path, path):
        if place.is_file():
            return str(place)
    hint = f" For GEO's file of that name, write {GEO}{name}." if re.match(r"G(SE|SM|PL)\d", name) else ""
    raise InputError(f"there is no file {(folder / path).absolute()}.{hint}")
