"""Disease names as MeSH headings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from remir.formats.checks import require_filled
from remir.formats.mesh import Mesh
from remir.formats.tables import read_table

_SAME_WORD = {"cancer": "neoplasm", "tumor": "neoplasm", "tumour": "neoplasm"}


def read_synonyms(path: Path) -> dict[str, list[str]]:
    """A table of `name` and `heading`. A name that stands for two headings has them joined by `|`."""
    table = read_table(path, ["name", "heading"])
    for column in ("name", "heading"):
        require_filled(table[column], path)
    return {
        name: [part.strip() for part in heading.split("|")]
        for name, heading in zip(table["name"], table["heading"], strict=True)
    }


def fold(name: str) -> str:
    """A name without its letter case, extra spaces and final full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


class DiseaseNames:
    """Finds the heading for a heading, descriptor id, entry term or synonym, in any letter case.

    Failing that, word order, punctuation, plurals and "cancer" for "neoplasms" are ignored, if only one heading fits.
    """

    def __init__(self, mesh: Mesh, synonyms: Mapping[str, list[str]]) -> None:
        known = set(mesh.headings.values())
        named: dict[str, tuple[str, ...]] = {
            name: (heading,) for name, heading in mesh.aliases.items() if heading in known
        }
        spellings = {fold(heading): heading for heading in sorted(known)}
        for name, written in synonyms.items():
            if all(fold(heading) in spellings for heading in written):
                named[name] = tuple(spellings[fold(heading)] for heading in written)
        named |= {heading: (heading,) for heading in sorted(known)}
        self._exact = {fold(name): headings for name, headings in named.items()}
        self._loose = defaultdict(set)
        for name, headings in named.items():
            self._loose[_words(name)].add(headings)

    def headings(self, name: str) -> tuple[str, ...]:
        """Usually one heading, and none if MeSH lacks the name."""
        if fold(name) in self._exact:
            return self._exact[fold(name)]
        candidates = self._loose.get(_words(name), set())
        return next(iter(candidates)) if len(candidates) == 1 else ()


def _words(name: str) -> tuple[str, ...]:
    # + and - at a word's end carry meaning, as in ER+ and ER-. HMDD marks broad headings as [unspecific].
    words = re.findall(r"\w+(?:\+|-(?!\w))?", re.sub(r"['’]s\b|\[unspecific\]", "", fold(name)))
    singular = (word.removesuffix("s") if len(word) > 4 else word for word in words)
    return tuple(sorted(_SAME_WORD.get(word, word) for word in singular))
