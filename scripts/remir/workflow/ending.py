"""The end of a run: which results it vouches for, and a report of those if some job failed."""

from dataclasses import dataclass

from remir.report.run import Run
from remir.steps import load_study
from remir.workflow.analysis import Analysis
from remir.workflow.calls import load
from remir.workflow.layout import record_file
from remir.workflow.outcome import read_run
from remir.workflow.records import is_unchanged, read_record
from remir.workflow.report_task import report_task
from remir.workflow.settings import Settings
from remir.workflow.task_types import WORK
from remir.workflow.tasks import Tasks


@dataclass(frozen=True)
class Failure:
    """A job that failed."""

    cause: str
    outputs: set[str]

    def costs(self, analysis: Analysis) -> bool:
        is_own = any(file.startswith(f"{analysis.folder}/") for file in self.outputs)
        return is_own or not self.outputs.isdisjoint(analysis.files)


@dataclass(frozen=True)
class Ending:
    settings: Settings
    snakemake_version: str
    made: set[str]
    """The outputs of the jobs that the targets needed, and that have finished or were up to date."""
    wanted: set[str]
    """The outputs of all those jobs."""
    failures: list[Failure]

    @property
    def wants_report(self) -> bool:
        return f"{self.settings.results}/{record_file('report')}" in self.wanted

    @property
    def has_report(self) -> bool:
        return self.wants_report and (bool(self.failures) or self.made == self.wanted)

    def close(self) -> Run:
        tasks = Tasks(self.settings, lambda analysis, step: self._is_sound(analysis.record(step)))
        task = report_task(tasks, self.snakemake_version)
        needs_rescue = self.wants_report and bool(self.failures)
        # The analyses that never began come last, and need no more words.
        for analysis, outline in zip(self.settings.analyses(), task["analyses"], strict=False):
            outline["records"] = list(filter(self._is_sound, outline["records"]))
            outline["failures"] = [one.cause for one in self.failures if one.costs(analysis)]
            if needs_rescue:
                outline["records"] += _summarise_findings(tasks, analysis, outline["records"])
        if needs_rescue:
            load(f"{WORK}.report:report")(task=task)
        return read_run(task)

    def _is_sound(self, record: str) -> bool:
        return record in self.made and bool(found := read_record(record)) and is_unchanged(found)


def _summarise_findings(tasks: Tasks, analysis: Analysis, records: list[str]) -> list[str]:
    """If only steps failed that an analysis can do without, its findings still get their summary."""
    summary = load_study(analysis.study).step("summary")
    failed = [
        step
        for step in tasks.steps(analysis)
        if step.name in summary.needs and any(analysis.record(job) not in records for job in analysis.jobs_of(step))
    ]
    if not failed or not all(step.paper or step.when for step in failed):
        return []
    # The paper's steps come all together or not at all.
    if any(step.paper for step in failed):
        failed += [step for step in tasks.steps(analysis) if step.paper]
    task = tasks.step(analysis, summary, failed=[step.name for step in failed])
    load(f"{WORK}.steps:run_step")(task=task, threads=1)
    return [task["record"]]
