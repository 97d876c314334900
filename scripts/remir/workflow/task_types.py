"""What each kind of job is told. Tasks are plain dictionaries, since they travel among Snakemake's params."""

from typing import Any, TypedDict

from remir.workflow.files import File

WORK = "remir.workflow.work"
"""The package of the functions that carry tasks out."""


class Task(TypedDict):
    """A job runs again when any part of its task has changed."""

    code: str
    """A digest of the code that it runs."""
    record: str
    """Where it writes what its result was made from."""
    stamped: list[str]
    """Inputs whose content decides whether its result is current."""
    read: list[str]
    """Its other inputs: results of earlier steps, whose records are stamped in their place, as they may be large."""


class StudyTask(Task):
    study: str
    folder: str
    functions: list[str]
    """As `module:function`. The launcher imports them before it forks."""


class SimulationTask(StudyTask):
    seed: int


class AnalysisTask(StudyTask):
    values: dict[str, Any]
    """Of the config keys that it uses."""
    needs: dict[str, str | list[str] | None]
    """The result of each earlier step: a list for one in parts, and None for one that was left out."""


class Lender(TypedDict):
    """Another analysis, whose tables a step borrows."""

    study: str
    name: str
    options: dict[str, Any]
    tables: dict[str, str]


class StepTask(AnalysisTask):
    step: str
    result: str
    named_files: dict[str, File]
    borrowed: list[Lender]


class FiguresTask(AnalysisTask):
    exhibits: dict[str, tuple[str, bool]]
    """By name, what decides how each looks: its function, and whether it is always labelled as simulated."""


class Outline(TypedDict):
    """What the report is told of an analysis. The rest is in its records."""

    study: str
    name: str
    folder: str
    records: list[str]
    """Of the jobs whose results the run vouches for."""
    inputs: dict[str, str]
    """The path of each file, by the name that the config or the sheet gives it."""
    left_out: str
    skipped: dict[str, dict[str, str]]
    """By a step's record, the cause for each source that it had to do without."""
    failures: list[str]


class ReportTask(Task):
    analyses: list[Outline]
    absent: dict[str, str]
    dropped: dict[str, str]
    config: dict[str, Any]
    config_folder: str
    versions: dict[str, str]
