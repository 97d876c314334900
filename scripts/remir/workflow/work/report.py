"""The job that writes the files at the top of the results folder, and the one that ends a module's run."""

from pathlib import Path

from remir.errors import RemirError
from remir.report.assemble import write_report
from remir.report.provenance import write_provenance
from remir.workflow.outcome import read_run
from remir.workflow.records import origin, read_record, write_record
from remir.workflow.task_types import ReportTask


def report(*, task: ReportTask) -> None:
    record = origin(task)
    run = read_run(task)
    # After a failure this runs outside Snakemake, which otherwise makes the folder.
    (run.results / "work").mkdir(parents=True, exist_ok=True)
    write_provenance(run, task["config"], task["versions"])
    write_report(run)
    write_record(task, record | {"task": task})


def require_complete(*, report_record: Path, complete: Path) -> None:
    """Fails if a job had to leave out a part of the user's input. Outside a module, the terminal does that."""
    run = read_run(read_record(str(report_record))["task"])
    if causes := [f"{one.label}: {cause}" for one in run.analyses for cause in one.failures]:
        raise RemirError("\n".join([*causes, f"The rest is in {run.results / 'report.html'}."]))
    complete.touch()
