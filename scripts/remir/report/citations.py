"""The works of `config/citations.bib`, as a text names them, as a reference list prints them, and as BibTeX."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

from remir.report.names import fold

UNNAMED_AUTHORS = "others"


@dataclass(frozen=True)
class Citation:
    key: str
    fields: dict[str, str]
    bibtex: str
    letter: str = ""
    """Tells apart two works that a text would name alike."""

    @property
    def year(self) -> str:
        return self.fields["year"] + self.letter

    @property
    def short(self) -> str:
        """As in "Wen et al. 2017"."""
        surnames = [author.partition(",")[0] for author in self.fields["author"].split(" and ")]
        if len(surnames) > 2 or UNNAMED_AUTHORS in surnames:
            return f"{surnames[0]} et al. {self.year}"
        return f"{' and '.join(surnames)} {self.year}"

    @property
    def full(self) -> str:
        fields = self.fields
        authors = ", ".join(map(_with_initials, fields["author"].split(" and ")))
        issue = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
        pages = fields.get("pages", "").replace("--", "–")
        outlet = fields.get("journal") or fields.get("booktitle") or fields["publisher"]
        if place := ":".join(filter(None, [issue, pages])):
            outlet += f" {place}"
        doi = f" doi:{fields['doi']}" if "doi" in fields else ""
        return f"{authors} ({self.year}). {fields['title']}. {outlet}.{doi}"


def read_citations(path: Path) -> dict[str, Citation]:
    citations = {}
    for entry in re.finditer(r"^@\w+\{(\w+),$.*?^\}$", path.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
        fields = {name: value.strip("{}") for name, value in re.findall(r"^  (\w+) = (.*),$", entry[0], re.MULTILINE)}
        citations[entry[1]] = Citation(entry[1], fields, entry[0])
    return citations


def told_apart(works: list[Citation]) -> dict[str, Citation]:
    """By key and in the order of a reference list, as 2019a and 2019b where needed."""
    ordered = sorted(works, key=lambda work: fold(work.full))
    lettered = {}
    for work in ordered:
        alike = [other for other in ordered if other.short == work.short]
        lettered[work.key] = replace(work, letter=ascii_lowercase[alike.index(work)]) if len(alike) > 1 else work
    return lettered


def _with_initials(author: str) -> str:
    if author == UNNAMED_AUTHORS:
        return "et al."
    surname, _, initials = author.partition(",")
    return f"{surname} {re.sub('[. ]', '', initials)}".strip()
