"""The jobs that run a step or a simulation: the one place where results are written."""

from pathlib import Path
from typing import Any

from remir.formats.results import NOT_RUN, read_result, write_not_run, write_table
from remir.report.summary import Summary
from remir.results import Borrowed, NotRun, Plan, Prepared, Result
from remir.steps import Step, load_study, table_name
from remir.store import restore, store
from remir.workflow.calls import call_step
from remir.workflow.code import libraries_in_use
from remir.workflow.files import follow, open_files
from remir.workflow.records import describe_absent, origin, stamps, write_record
from remir.workflow.task_types import Lender, SimulationTask, StepTask

# What the rules must know of `plan` and `prepare`, without loading a numerical library.
DECISIONS = ("files", "unneeded", "understood", "paper_minutes", "paper_obstacle", "figures")


def run_step(*, task: StepTask, threads: int) -> None:
    record = origin(task)
    study = load_study(task["study"])
    step = study.step(task["step"])
    offered, missing = open_files(task["values"], follow)
    offered |= restored(task["needs"]) | {
        "threads": threads,
        "named_files": {name: follow(file) for name, file in task["named_files"].items()},
        "borrowed": list(map(_borrow, task["borrowed"])),
    }
    result = call_step(study, step, offered)
    write_files(result, step, Path(task["folder"]))
    if isinstance(result, Summary):
        result.write(Path(task["result"]))
    else:
        store(result, Path(task["result"]))

    if isinstance(result, Plan | Prepared):
        record |= {name: value for name, value in vars(result).items() if name in DECISIONS}
    if isinstance(result, Plan):
        record["stamps"] |= stamps(result.looked_for)
    record |= describe_absent({name: one for name, one in result.tables.items() if isinstance(one, NotRun)}, "not_run")
    record |= {"tables": list(step.tables), "missing": missing, "failures": result.failures}
    write_record(task, record | {"libraries": libraries_in_use()})


def simulate(*, task: SimulationTask) -> None:
    record = origin(task)
    simulate_into(Path(task["folder"]), task["study"], task["seed"])
    write_record(task, record)


def simulate_into(folder: Path, study_name: str, seed: int) -> None:
    study = load_study(study_name)
    step = Step("simulate", "simulate:simulate", tables=study.simulated)
    write_files(call_step(study, step, {"seed": seed}), step, folder)


def restored(needs: dict[str, str | list[str] | None]) -> dict[str, Any]:
    return {
        name: list(map(restore, paths)) if isinstance(paths, list) else paths and restore(paths)
        for name, paths in needs.items()
    }


def write_files(result: Result, step: Step, folder: Path) -> None:
    declared = {table_name(file): file for file in step.tables}
    for file in step.tables:
        if file.endswith("/"):
            (folder / file).mkdir(parents=True, exist_ok=True)
    for name, content in [*result.tables.items(), *result.texts.items()]:
        path = folder / declared.get(name, name if name in result.texts else f"{name}.tsv")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        elif isinstance(content, NotRun):
            write_not_run(content.reason, path)
        else:
            write_table(content, path)


def _borrow(lender: Lender) -> Borrowed:
    tables = {name: read_result(Path(path)) for name, path in lender["tables"].items()}
    made = {name: NotRun(one.iloc[0, 0]) if list(one.columns) == [NOT_RUN] else one for name, one in tables.items()}
    return Borrowed(lender["study"], lender["name"], lender["options"], made)
