"""Reads the jobs' records into one account of the run."""

from pathlib import Path
from typing import Any

from remir.report.run import AnalysisRun, Input, Run, Shown
from remir.report.summary import Summary
from remir.steps import Exhibit, Study, load_study, table_name
from remir.workflow.files import is_unavailable, read_note
from remir.workflow.layout import record_file, result_file
from remir.workflow.records import read_record
from remir.workflow.task_types import Outline, ReportTask


def read_run(task: ReportTask) -> Run:
    analyses = [_read_analysis(one, task["config"][one["study"]][one["name"]]) for one in task["analyses"]]
    return Run(Path(task["config"]["results"]), Path(task["config_folder"]), analyses, task["absent"], task["dropped"])


def _read_analysis(outline: Outline, options: dict[str, Any]) -> AnalysisRun:
    study, folder = load_study(outline["study"]), Path(outline["folder"])
    records = list(map(read_record, outline["records"]))

    def merged(key: str) -> dict[str, Any]:
        return {name: value for record in records for name, value in record.get(key, {}).items()}

    def joined(key: str) -> list[str]:
        return list(dict.fromkeys(item for record in records for item in record.get(key, [])))

    tables = [
        path
        for file in joined("tables")
        for path in (sorted((folder / file).rglob("*.*")) if file.endswith("/") else [folder / file])
    ]
    not_run = merged("not_run")
    for step in (step for step in study.steps if step.borrows and records):
        unmade = [table_name(file) for file in step.tables if file not in joined("tables")]
        not_run |= dict.fromkeys(unmade, f"it needs a finished {' or '.join(step.borrows)} analysis in the same run")
    made = {name: path for path in tables if (name := table_name(path.relative_to(folder).as_posix())) not in not_run}
    reasons = merged("not_drawn") | not_run
    shown = [_show(study, exhibit, records, made, reasons) for exhibit in study.exhibits]
    has_summary = folder / record_file("summary") in map(Path, outline["records"])
    skipped = {name: why for path in outline["records"] for name, why in outline["skipped"].get(path, {}).items()}
    read = {path for record in records for path in record.get("stamps", {}) if not is_unavailable(path)}
    return AnalysisRun(
        study=study.name,
        name=outline["name"],
        folder=folder,
        options=options,
        summary=Summary.read(folder / result_file("summary")) if has_summary else None,
        exhibits=[one for one in shown if one.figures or one.table or one.not_made],
        tables=tables,
        inputs=[_input(name, path) for name, path in outline["inputs"].items() if path in read],
        left_out=outline["left_out"],
        missing=skipped | merged("missing"),
        not_run=not_run,
        failures=list(dict.fromkeys([*outline["failures"], *joined("failures")])),
        libraries=merged("libraries"),
        lost=joined("lost"),
    )


def _input(name: str, path: str) -> Input:
    note = read_note(path)
    return Input(name, Path(path), **{key: note[key] for key in Input.__annotations__ if key in note})


def _show(
    study: Study, exhibit: Exhibit, records: list[dict[str, Any]], tables: dict[str, Path], reasons: dict[str, str]
) -> Shown:
    drawn = [record.get("drawn", {}).get(exhibit.name, {}) for record in records]
    figures = {label: Path(path) for some in drawn for label, path in some.items()}
    reason = reasons.get(exhibit.table_name) or reasons.get(exhibit.name, "")
    return Shown(exhibit, study.is_of_paper(exhibit), figures, tables.get(exhibit.table_name), reason)
