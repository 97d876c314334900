"""The task of the one job that spans all analyses."""

from remir.workflow.analysis import Analysis
from remir.workflow.code import PACKAGE, digest_of_files, package_digest
from remir.workflow.files import files_in
from remir.workflow.layout import record_file
from remir.workflow.task_types import Outline, ReportTask
from remir.workflow.tasks import Tasks


def report_task(tasks: Tasks, snakemake_version: str) -> ReportTask:
    """The analyses that never began come last."""
    settings, config_folder = tasks.settings, tasks.settings.root / "config"
    analyses = [_outline(tasks, analysis) for analysis in settings.analyses()]
    analyses += [_never_begun(study, name, cause, settings.results) for (study, name), cause in settings.broken.items()]
    stated = [*config_folder.glob("claims/*"), *config_folder.glob("*.bib"), config_folder / "sources.tsv"]
    templates = [path for path in PACKAGE.glob("report/templates/**/*") if path.is_file()]
    return ReportTask(
        code=digest_of_files([*stated, *templates]),
        record=f"{settings.results}/{record_file('report')}",
        stamped=[record for analysis in analyses for record in analysis["records"]],
        read=[],
        analyses=analyses,
        absent=settings.absent_studies(),
        dropped=settings.dropped(),
        config=settings.describe(),
        config_folder=str(config_folder),
        versions={"code": package_digest(), "snakemake": snakemake_version},
    )


def _outline(tasks: Tasks, analysis: Analysis) -> Outline:
    files = [*files_in(analysis.values), *tasks.named_files(analysis).values()]
    steps = tasks.steps(analysis)
    unneeded = tasks.unneeded(analysis, steps[-1])
    skipped = {
        analysis.record(step.name): {name: tasks.settings.why_skipped(name) for name in analysis.misses(step, unneeded)}
        for step in steps
    }
    return Outline(
        study=analysis.study,
        name=analysis.name,
        folder=analysis.folder,
        records=list(tasks.jobs(analysis)),
        inputs={file["reference"]: file["path"] for file in files},
        left_out=tasks.left_out(analysis),
        skipped=skipped,
        failures=[],
    )


def _never_begun(study: str, name: str, cause: str, results: str) -> Outline:
    folder = f"{results}/{study}/{name}"
    return Outline(
        study=study, name=name, folder=folder, records=[], inputs={}, left_out="", skipped={}, failures=[cause]
    )
