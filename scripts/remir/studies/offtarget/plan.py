"""Checks a sample sheet and lists the files that it names, so that they become inputs of the next rule."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from remir.errors import InputError
from remir.sources.geo import geo_source
from remir.sources.store import local_path
from remir.studies.offtarget.sheet import read_sheet, split_files

GEO = "geo:"


def run(*, samples: Path, experiments: Path | None, sources: list[str], skip: list[str], plan: Path) -> None:
    """`plan` gives each name in the sheet as a GEO file, a source or a path, and leaves out what is skipped."""
    sheet = read_sheet(samples, experiments)
    skipped = {
        name for cell in {*sheet["file"], *sheet["platform"]} for name in split_files(cell) if _skips(skip, name)
    }
    lacking = sheet["file"].map(lambda cell: not skipped.isdisjoint(split_files(cell))) | sheet["series"].isin(skip)
    sheet = sheet[~lacking.groupby(sheet["experiment"]).transform("any")]
    if (sheet["transfection"] == "no").all():
        raise InputError(f"{samples} has no transfection experiment whose files are not skipped.")
    files: dict[str, str] = {}
    for line, row in sheet.iterrows():
        names, platforms = split_files(row["file"]), split_files(row["platform"])
        if len(platforms) not in {0, len(names)}:
            raise InputError(f"{samples}, line {line}: give one platform for each of the {len(names)} files.")
        try:
            for name in sorted({*names, *platforms} - skipped - set(files)):
                files[name] = _resolve(name, samples.parent, sources)
        except InputError as error:
            raise InputError(f"{samples}, line {line}: {error}") from error
    transfections = sheet.loc[sheet["transfection"] != "no", "experiment"].nunique()
    names_mirnas = bool((sheet["mirna"] != "").any())
    plan.write_text(json.dumps({"files": files, "transfections": transfections, "names_mirnas": names_mirnas}))


def _skips(skip: Collection[str], name: str) -> bool:
    accession = re.match(rf"{GEO}(G[A-Z]{{2}}\d+)", name)
    return (accession[1] if accession else name) in skip


def _resolve(name: str, folder: Path, sources: Collection[str]) -> str:
    if name.startswith(GEO):
        return GEO + geo_source(name.removeprefix(GEO)).name
    if name in sources:
        return name
    path = local_path(name)
    if re.search("[{}]", str(folder / path)):
        raise InputError(f"Snakemake would read the braces in {folder / path} as a pattern. Rename it or link to it.")
    for place in (folder / path, path):
        if place.is_file():
            return str(place)
    hint = f" For GEO's file of that name, write {GEO}{name}." if re.match(r"G(SE|SM|PL)\d", name) else ""
    raise InputError(f"there is no file {(folder / path).absolute()}.{hint}")
