"""What a run prints: progress, what it understood, each answer, what was left out, and last of all any error.

Snakemake's own account of each job still goes to its log file, and `--verbose` prints it too.
"""

import logging
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from remir.errors import examples
from remir.report.run import AnalysisRun, Run
from remir.workflow import messages
from remir.workflow.ending import Ending, Failure
from remir.workflow.files import is_unavailable, read_note
from remir.workflow.job import FULL_DISK
from remir.workflow.records import read_record
from remir.workflow.settings import Settings
from remir.workflow.tasks import Tasks

PROGRESS_LINES = 10
MOST_CAUSES = 12
# Bytes. A failed job's outputs have been deleted by the time that the disk is looked at.
NEARLY_FULL = 100_000_000
# Snakemake's words for a failed job, whose cause is printed at the end.
_OF_A_FAILED_JOB = ("RuleException", "Error in rule", "Exiting because a job", "Shutting down", "Job failed, going on")
_OF_THE_PREAMBLE = ("Using shell", "Conda environments: ignored", "Updating checkpoint")


class Terminal(logging.Handler):
    def __init__(self, settings: Settings, snakemake_version: str) -> None:
        super().__init__()
        self._settings, self._snakemake_version = settings, snakemake_version
        self._workflow: Any = None
        self._is_verbose = self._has_started = self._has_ended = False
        self._jobs: dict[int, list[str]] = {}
        self._tenths_shown = 0

    def attach(self, workflow: Any, logger: logging.Logger) -> None:
        self._workflow, self._is_verbose = workflow, workflow.output_settings.verbose
        if workflow.output_settings.dryrun:
            return
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self._lets_through)
        logger.addHandler(self)

    def start(self) -> None:
        self._has_started = True
        _print(*(f"{study}/{name} cannot run. {cause}" for (study, name), cause in self._settings.broken.items()))

    def finish(self, workflow: Any) -> None:
        """Exits with 1 if anything that the user asked for failed."""
        if workflow.touch:
            sys.exit("Error: --touch changes nothing here, as results follow the content of their inputs.")
        dag = workflow.dag
        wanted = {str(file) for job in dag.jobs for file in job.output}
        pending = {str(file) for job in dag.needrun_jobs() for file in job.output}
        failures = sorted(map(_failure, workflow.scheduler.failed), key=lambda failure: failure.cause)
        ending = Ending(self._settings, self._snakemake_version, wanted - pending, wanted, failures)
        errors = [one.cause for one in failures if not any(map(one.costs, self._settings.analyses()))]
        # `download` lists its failures itself, unless another job's failure kept it from running.
        is_unlisted = any(job.rule.name == "download" for job in set(dag.needrun_jobs()) - workflow.scheduler.failed)
        asked_for = sorted(wanted) if is_unlisted else map(str, dag.targetfiles)
        errors += [read_note(file)["cause"] for file in asked_for if is_unavailable(file)]
        if pending and not failures:
            errors.append("The run was interrupted. The same command takes it up again.")
        try:
            run = ending.close()
        except Exception as error:
            # Whatever keeps the partial report from being written, the causes matter more.
            if not failures:
                raise
            _print(f"No report could be written ({error!r}).")
            errors = [one.cause for one in failures]
        else:
            _print(*_account(run, has_report=ending.has_report))
            errors = [f"{one.label}: {cause}" for one in run.analyses for cause in one.failures] + errors
        _print(*filter(None, (messages.left_in(job.log[0], messages.NEWS) for job in dag.finished_jobs if job.log)))
        self._has_ended = True
        if errors:
            sys.exit("\n" + "\n".join(f"Error: {error}" for error in errors))

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case "job_info":
                self._jobs[fields["jobid"]] = list(map(str, fields["output"]))
            case "job_finished":
                _print(*self._understood(self._jobs.get(fields["job_id"], [])))
            case "job_error":
                _print(f"{fields['rule_name']} failed ({', '.join(map(str, fields['log']))}).")
            case "progress" if (tenths := PROGRESS_LINES * fields["done"] // fields["total"]) > self._tenths_shown:
                self._tenths_shown = tenths
                if not self._is_verbose and not self._workflow.output_settings.quiet:
                    _print(f"{fields['done']} of {fields['total']} jobs done")
            case None if record.getMessage().startswith("Nothing to be done") and self._workflow.scheduler:
                self.finish(self._workflow)

    def _lets_through(self, record: logging.LogRecord) -> bool:
        if self._is_verbose or self._has_ended:
            return not self._has_ended
        if not self._has_started:
            # Other commands, such as --unlock and --report, never start a run and keep their output.
            is_preamble = vars(record).get("event") in {"workflow_started", "run_info", "resources_info"}
            return not is_preamble and not record.getMessage().startswith(_OF_THE_PREAMBLE)
        is_of_a_job = vars(record).get("event") == "job_error" or record.getMessage().startswith(_OF_A_FAILED_JOB)
        return record.levelno >= logging.WARNING and not is_of_a_job

    def _understood(self, outputs: list[str]) -> Iterator[str]:
        for analysis in self._settings.analyses():
            if (path := analysis.record("prepare")) in outputs:
                left_out = Tasks(self._settings, lambda *_: True).left_out(analysis)
                yield " ".join([f"{analysis.label}:", *read_record(path)["understood"], left_out]).strip()


def _failure(job: Any) -> Failure:
    logs = list(map(str, job.log))
    cause = messages.left_in(logs[0], messages.ERROR) if logs else ""
    unexplained = (
        f"{job.rule.name} stopped without a word, as when it is killed for its memory or time. See {examples(logs)}."
    )
    if not cause and logs and shutil.disk_usage(Path(logs[0]).parent).free < NEARLY_FULL:
        cause = FULL_DISK
    return Failure(cause or unexplained, set(map(str, job.output)))


def _account(run: Run, *, has_report: bool) -> Iterator[str]:
    answered = [analysis for analysis in run.analyses if analysis.summary]
    yield from [""] if answered else []
    for analysis in answered:
        yield from _answer(analysis)
    yield from (f"{label} did not run, as {reason}." for label, reason in run.dropped.items())
    yield from _losses(run)
    if has_report:
        yield f"\nReport: {run.results / 'report.html'}"


def _answer(analysis: AnalysisRun) -> Iterator[str]:
    assert analysis.summary
    label = f"{analysis.label} (simulated data)" if analysis.data == "simulated" else analysis.label
    yield f"{label}: {analysis.summary.answer}"
    if analysis.left_out:
        older = Path(analysis.folder, "published", "measurements.tsv").exists()
        yield f"  {analysis.left_out}" + (" The files in published/ are from an earlier run." if older else "")


def _losses(run: Run) -> Iterator[str]:
    """Each source that could not be had, and what that cost."""
    sources_by_cause: dict[str, dict[str, None]] = {}
    for analysis in run.analyses:
        for name, cause in analysis.missing.items():
            sources_by_cause.setdefault(cause.splitlines()[0], {})[name] = None
        for file in (file for file in analysis.inputs if file.last_resort):
            cause = f"Release {file.release} stood in. {file.last_resort.splitlines()[0]}"
            sources_by_cause.setdefault(cause, {})[file.name] = None
    if sources_by_cause:
        yield "\nMissing sources, which the next run tries again unless they are skipped:"
    causes = list(sources_by_cause.items())
    yield from (f"  {', '.join(names)}: {cause}" for cause, names in causes[:MOST_CAUSES])
    if others := [name for _, names in causes[MOST_CAUSES:] for name in names]:
        yield f"  {', '.join(others)}: the report gives the causes."
    for analysis in (one for one in run.analyses if one.missing and one.tables):
        lost = [name for name in analysis.lost if name in analysis.not_run]
        cost = f"Not run: {', '.join(lost)}." if lost else "Its tables rest on the others."
        yield f"  {analysis.label} did without {', '.join(analysis.missing)}. {cost}"


def _print(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
