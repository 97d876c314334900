"""A run as the report, the check and the terminal see it, whether or not all of it finished."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from remir.report.summary import Summary
from remir.steps import Exhibit


@dataclass(frozen=True)
class Shown:
    """An exhibit of one analysis. It has neither figure nor table if it was not made."""

    exhibit: Exhibit
    is_of_paper: bool
    figures: dict[str, Path]
    """PNG files, each with its PDF beside it, by label. A lone figure's label is empty."""
    table: Path | None
    not_made: str
    """Why its figure or its table is absent, if so."""


@dataclass(frozen=True)
class Input:
    """All but the first two fields are empty for a file of the user's."""

    name: str
    """As the config or the sheet gives it."""
    path: Path
    url: str = ""
    release: str = ""
    citation: str = ""
    fetched: str = ""
    last_resort: str = ""
    """Why an older release stood in for the wanted one, if it did."""


@dataclass(frozen=True)
class AnalysisRun:
    study: str
    name: str
    folder: Path
    options: dict[str, Any]
    """Its config, with every default and each file's path."""
    summary: Summary | None
    """None if the analysis failed before it had an answer."""
    exhibits: list[Shown]
    """Without the paper's, if that method was left out."""
    tables: list[Path]
    """All tables and texts that this run vouches for. The folder may hold older ones."""
    inputs: list[Input]
    """The files that it read."""
    left_out: str
    """A sentence on why the paper's method did not run, or nothing."""
    missing: dict[str, str]
    """The cause for each source that it did without."""
    not_run: dict[str, str]
    """The reason for each table that could not be made."""
    failures: list[str]
    """The cause for each job or part of the input that failed."""
    libraries: dict[str, str]
    """The version of each library that ran, by the name that it is imported by."""
    lost: list[str] = field(default_factory=list)
    """The tables and figures that could not be made for want of a reference."""

    @property
    def label(self) -> str:
        return f"{self.study}/{self.name}"

    @property
    def data(self) -> str:
        return self.options["data"]


@dataclass(frozen=True)
class Run:
    results: Path
    config_folder: Path
    """Holds `claims/`, `sources.tsv` and `citations.bib`."""
    analyses: list[AnalysisRun]
    absent: dict[str, str]
    """Why each study that has no analysis has none."""
    dropped: dict[str, str] = field(default_factory=dict)
    """Why each analysis that `skip` rules out did not run."""
