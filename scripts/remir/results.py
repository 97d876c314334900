"""What a step returns. A study derives frozen dataclasses from these, and adds what its later steps need."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class NotRun:
    """Stands for a table or figure that could not be made. An empty one would read as "nothing was found"."""

    reason: str
    lacks_reference: bool = False
    """Whether a reference file would have let it be made, so that a missing source can be told with what it cost."""


@dataclass(frozen=True)
class Unavailable:
    """Stands for a file that could not be fetched."""

    cause: str


@dataclass(frozen=True, kw_only=True)
class Result:
    tables: dict[str, "pd.DataFrame | NotRun"] = field(default_factory=dict)
    """By path within the analysis's folder, without `.tsv` or `.tsv.gz`."""
    texts: dict[str, str] = field(default_factory=dict)
    """Files that are not tables, by path with its suffix."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the summary to pass on."""
    failures: list[str] = field(default_factory=list)
    """Each part of the user's input that was left out because it failed, with the cause. The run then exits with 1."""

    def table(self, name: str) -> "pd.DataFrame":
        """A table that was made. Read `tables` where it may be `NotRun`."""
        table = self.tables[name]
        if isinstance(table, NotRun):
            raise LookupError(f"{name} was not run: {table.reason}")
        return table


@dataclass(frozen=True, kw_only=True)
class Plan(Result):
    """Of the step `plan`, in a study whose sample sheet names further files."""

    files: dict[str, str]
    """By the sheet's name for it: a path, a source or `geo:FILE`. `prepare` gets each in `named_files`."""
    looked_for: list[str] = field(default_factory=list)
    """Paths, found or not. The plan is made again if one appears, changes or vanishes."""
    unneeded: list[str] = field(default_factory=list)
    """Keys or sources that this analysis has no use for. See `Step.may_spare`."""


@dataclass(frozen=True, kw_only=True)
class Prepared(Result):
    """Of the step `prepare`."""

    understood: list[str]
    """One to three sentences on the inputs and the design, which the terminal shows before any long job."""
    paper_minutes: float
    """CPU minutes for the paper's method and its controls, estimated from the input's size alone."""
    paper_obstacle: str = ""
    """Why the paper's method has no form for these data, if so: a clause such as "it has no form for paired data"."""
    unneeded: list[str] = field(default_factory=list)
    """Keys or sources that this analysis has no use for. See `Step.may_spare`."""
    figures: list[str] = field(default_factory=list)
    """Those figures of exhibits with a wildcard that a whole run draws."""


@dataclass(frozen=True)
class Borrowed:
    """What a step asked for of another analysis of the run."""

    study: str
    name: str
    options: dict[str, Any]
    tables: dict[str, "pd.DataFrame | NotRun"]
