"""What an analysis hands to the report and the terminal. All text is plain, and is built from the results."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from remir.results import Result


@dataclass(frozen=True)
class MirnaEvidence:
    """One row of `mirnas.tsv`."""

    mirna: str
    """As the analysis names it; the report brings all names under one naming."""
    kind: str
    """`finding`; `published` if from the paper's method; `tested` if it showed nothing; else `input`."""
    evidence: str
    """A short phrase: "main effect on stage, adjusted P 0.003"."""


@dataclass(frozen=True, kw_only=True)
class Summary(Result):
    """The result of the step `summary`. Its `notes` say what was substituted or left out, and why."""

    answer: str
    """One sentence, which the terminal prints: what was found, or that nothing was."""
    details: list[str] = field(default_factory=list)
    """The further sentences of the answer. With no finding: the best candidates, and what would have been seen."""
    data: list[str]
    """What went in: sizes, the design, the rules by which the files were read, and what was dropped."""
    quality: list[str] = field(default_factory=list)
    """What the checks of the samples found, the gravest first."""
    control: str = ""
    """One or two sentences: what the controls say about the paper's method. Empty if that was left out."""
    remarks: dict[str, str] = field(default_factory=dict)
    """By exhibit, sentences with this run's numbers, which follow its caption."""
    facts: dict[str, float] = field(default_factory=dict)
    """The numbers from which `config/claims/<study>.yaml` computes the paper's verdict."""
    methods: str
    """A paragraph that could go in a paper, with the settings that were used."""
    datasets: list[str] = field(default_factory=list)
    """The accessions of the public data sets that were used, such as GSE37704 or TCGA-LIHC."""
    citations: list[str] = field(default_factory=list)
    """The keys in `config/citations.bib` of all that `methods` names."""
    mirnas: list[MirnaEvidence] = field(default_factory=list)

    def write(self, path: Path) -> None:
        fields = {key: value for key, value in vars(self).items() if key not in {"tables", "texts"}}
        fields |= {"mirnas": list(map(asdict, self.mirnas)), "facts": {k: float(v) for k, v in self.facts.items()}}
        path.write_text(json.dumps(fields, indent=1), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Summary":
        fields = json.loads(path.read_bytes())
        return cls(**fields | {"mirnas": [MirnaEvidence(**row) for row in fields["mirnas"]]})


def count(number: int, noun: str, plural: str = "") -> str:
    """For sentences: "no pairs", "1 pair", "1,200 pairs"."""
    plural = plural or f"{noun}s"
    if number == 0:
        return f"no {plural}"
    return f"{number:,} {noun if number == 1 else plural}"
