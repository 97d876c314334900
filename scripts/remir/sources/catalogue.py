"""The named sources of `config/sources.tsv`."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A remote file. Without `sha256`, its checksum is recorded at first fetch and checked afterwards."""

    name: str
    file: str
    url: str
    sha256: str = ""
    size: int = 0
    """In bytes, if known. It spares hashing most of a mirror."""


def read_catalogue(path: Path) -> dict[str, Source]:
    with path.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {
        row["name"]: Source(row["name"], row["file"], row["url"], row["sha256"], int(row.get("bytes") or 0))
        for row in rows
    }
