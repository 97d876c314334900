"""The files among an analysis's config values, and what a step gets in their place."""

import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypedDict

from remir.errors import DownloadError
from remir.results import Unavailable

# Neither file of a pair can be read without the other.
COMPANIONS = ({"targetscan", "targetscan_families"}, {"mirdb", "refseq_transcripts"}, {"string_links", "string_info"})
# Beside each fetched file's link lies a note on where it came from. If it could not be had, the link leads there.
NOTE = ".origin.json"


class File(TypedDict):
    """A plain dictionary, since it travels to its job among Snakemake's params."""

    reference: str
    """As the config or the sheet has it."""
    path: str
    required: bool
    """False for a default reference, which an analysis can do without."""


def is_file(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == File.__required_keys__


def files_in(value: Any) -> Iterator[File]:
    if is_file(value):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from files_in(part)


def replace_files(value: Any, replacement: Callable[[File], Any]) -> Any:
    """A file whose replacement is None leaves its list, and a list that loses all its files becomes None."""
    if is_file(value):
        return replacement(value)
    if isinstance(value, dict):
        return {key: replace_files(part, replacement) for key, part in value.items()}
    if isinstance(value, list) and any(map(is_file, value)):
        return [new for file in value if (new := replacement(file)) is not None] or None
    return value


def without(values: dict[str, Any], unneeded: Collection[str], keys: Collection[str]) -> dict[str, Any]:
    """`values` less the unneeded references of those `keys`. `unneeded` holds keys and sources."""

    def spare(key: str) -> Any:
        return replace_files(values[key], lambda file: None if {key, file["reference"]} & set(unneeded) else file)

    return values | {key: spare(key) for key in keys}


def with_companions(lost: set[str], listed: set[str]) -> set[str]:
    return lost.union(*(pair for pair in COMPANIONS if pair <= listed and pair & lost))


def follow(file: File) -> Path | Unavailable:
    path = Path(file["path"])
    return Unavailable(read_note(path)["cause"]) if is_unavailable(path) else path


def is_unavailable(link: Path | str) -> bool:
    return Path(link).is_symlink() and Path(link).readlink().name.endswith(NOTE)


def read_note(link: Path | str) -> dict[str, Any]:
    note = Path(f"{link}{NOTE}")
    return json.loads(note.read_bytes()) if note.exists() else {}


def open_files(
    values: dict[str, Any], get: Callable[[File], Path | Unavailable]
) -> tuple[dict[str, Any], dict[str, str]]:
    """`values` with a path for each file, and the cause for each default reference that is missing."""
    opened, missing = {}, {}
    for key, value in values.items():
        found: dict[str, Path | None] = {}
        lost = set()
        for file in files_in(value):
            path = get(file)
            if not isinstance(path, Unavailable):
                found[file["reference"]] = path
            elif file["required"]:
                raise DownloadError(path.cause)
            else:
                missing[file["reference"]] = path.cause
                lost.add(file["reference"])
        found |= dict.fromkeys(with_companions(lost, lost | set(found)))
        opened[key] = replace_files(value, lambda file: found[file["reference"]])  # noqa: B023
    return opened, missing
