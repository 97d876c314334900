"""The named sources of `config/sources.tsv`. Further rows of a name are further addresses, to be tried in order."""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

GEO = "geo:"
"""Before the name of one of GEO's files, which are sources without a row."""
GEO_FILES = "https://ftp.ncbi.nlm.nih.gov/geo"
EVERY_MIRNA = "&miRNA=all&"
"""In an address of ENCORI. The service cannot answer that, so it is asked for one miRNA at a time."""


@dataclass(frozen=True)
class Source:
    """A remote file. Without `sha256`, its checksum is recorded at first fetch and checked afterwards."""

    name: str
    file: str
    url: str
    sha256: str = ""
    size: int = 0
    """In bytes, if known. It spares hashing most of a mirror."""
    release: str = ""
    citation: str = ""
    """Keys of config/citations.bib, separated by spaces."""
    others: tuple["Source", ...] = ()
    """Further addresses. One of another release is a last resort: it serves only while this one cannot be had."""
    mirnas: "Source | None" = None
    """The file that lists the miRNAs to ask for, where the address holds `EVERY_MIRNA`."""

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        others = tuple(cls.from_dict(other) for other in fields.get("others", ()))
        mirnas = cls.from_dict(fields["mirnas"]) if fields.get("mirnas") else None
        return replace(cls(**fields), others=others, mirnas=mirnas)

    @property
    def addresses(self) -> list["Source"]:
        return [replace(self, others=()), *self.others]


def read_catalogue(path: Path) -> dict[str, Source]:
    addresses: dict[str, list[Source]] = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            earlier = addresses[row["name"]]
            citation = row["citation"] or (earlier[0].citation if earlier else "")
            size = int(row["bytes"] or 0)
            earlier.append(Source(row["name"], row["file"], row["url"], row["sha256"], size, row["release"], citation))
    sources = {name: replace(first, others=tuple(others)) for name, (first, *others) in addresses.items()}
    return {
        name: replace(source, mirnas=sources["mirbase"]) if EVERY_MIRNA in source.url else source
        for name, source in sources.items()
    }
