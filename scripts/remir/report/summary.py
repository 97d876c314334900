"""What an analysis hands to the report. All text is plain, and sentences are built from the results."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Exhibit:
    """A figure, a table or both, under one caption. The report shows a table's first rows and links to the rest."""

    title: str
    caption: str
    figure: str = ""
    """Like `table`, a path within the analysis's folder, without its suffix."""
    table: str = ""
    controls: list["Exhibit"] = field(default_factory=list)
    """For a published result, the controls to read it with. Give each control once."""

    @classmethod
    def of_both(cls, title: str, caption: str, stem: str, *controls: "Exhibit") -> "Exhibit":
        """A figure and the table of the same name."""
        return cls(title, caption, stem, stem, list(controls))


@dataclass(frozen=True)
class MirnaEvidence:
    """One row of `mirnas.tsv`."""

    mirna: str
    """As the analysis names it; the report brings all names under one naming."""
    kind: str
    """`finding` if it comes from `findings.tsv`, `published` if from the paper's method, else `input`."""
    evidence: str
    """A short phrase: "main effect on stage, adjusted P 0.003"."""


@dataclass(frozen=True)
class Summary:
    data: str
    """One sentence on what went in: sizes, and what was dropped."""
    finding: str
    """One or two sentences: the answer that a user can act on, or that nothing was found."""
    control: str
    """One or two sentences for the scorecard: what the controls say about the published method."""
    findings: list[Exhibit]
    published: list[Exhibit]
    methods: str
    """A paragraph that could go in a paper, with the settings that were used."""
    mirnas: list[MirnaEvidence] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was not run and why, substitutes, and shapes that differ from the paper's."""

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Summary":
        def exhibit(fields: dict[str, Any]) -> Exhibit:
            controls = list(map(exhibit, fields.pop("controls")))
            return Exhibit(**fields, controls=controls)

        fields = json.loads(path.read_bytes())
        exhibits = {key: list(map(exhibit, fields[key])) for key in ("findings", "published")}
        return cls(**fields | exhibits | {"mirnas": [MirnaEvidence(**row) for row in fields["mirnas"]]})


def count(number: int, noun: str, plural: str = "") -> str:
    """For sentences: "no pairs", "1 pair", "1,200 pairs"."""
    return f"1 {noun}" if number == 1 else f"{f'{number:,}' if number else 'no'} {plural or f'{noun}s'}"
