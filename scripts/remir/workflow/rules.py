"""A study's declarations as rules, for the template in `workflow/rules/studies.smk`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from remir.steps import Cost, Exhibit, Step, Study
from remir.workflow.layout import figure_files, record_file, result_file
from remir.workflow.settings import Settings
from remir.workflow.task_types import WORK, Task
from remir.workflow.tasks import Tasks

# Users' files are checked before the large downloads, and the findings come before the paper's long jobs.
USERS_FILES, NEEDED_TO_CHECK, REFERENCES, FINDINGS = 400, 300, 200, 100
FIGURES = Cost(megabytes=1000, megabytes_per_mb=5, minutes_per_mb=0.02)


@dataclass(frozen=True)
class Rule:
    name: str
    study: str
    call: str
    task: Callable[[Tasks, Any], Task]
    """Of the job with those wildcards."""
    outputs: list[str]
    """Patterns. One that ends in a slash is a folder."""
    log: str
    constraints: dict[str, str] = field(default_factory=dict)
    cost: Cost = field(default_factory=Cost)
    priority: int = 0
    is_local: bool = False
    """Jobs of a few seconds are not worth a place in a cluster's queue."""
    is_checkpoint: bool = False


def rules_of(study: Study, settings: Settings) -> Iterator[Rule]:
    yield _simulation_rule(study)
    for step in study.steps:
        yield _step_rule(study, step, settings)
    for job, exhibits in study.figure_jobs().items():
        yield _figures_rule(study, job, exhibits, settings)
    for exhibit in study.exhibits:
        if exhibit.wildcard:
            yield _figures_rule(study, f"figures/{exhibit.name}", [exhibit], settings)


def _step_rule(study: Study, step: Step, settings: Settings) -> Rule:
    def task(tasks: Tasks, wildcards: Any) -> Task:
        return tasks.step(settings.configured[study.name, wildcards.analysis], step, int(wildcards.get("part", 1)))

    job = f"{step.name}/{{part}}_of_{{parts}}" if step.parts else step.name
    priority = USERS_FILES if step.decides else FINDINGS
    return Rule(
        name=f"{study.name}_{step.name}",
        study=study.name,
        call=f"{WORK}.steps:run_step",
        task=task,
        outputs=_within(study, [record_file(job), result_file(job), *step.tables]),
        log=f"<logs>/{study.name}/{{analysis}}/{job}.log",
        constraints={"analysis": settings.names(study.name), "part": r"\d+", "parts": r"\d+"},
        cost=step.cost,
        priority=0 if step.paper else priority,
        is_local=step.name in {"plan", "summary"},
        is_checkpoint=step.decides,
    )


def _figures_rule(study: Study, job: str, exhibits: list[Exhibit], settings: Settings) -> Rule:
    wildcard = exhibits[0].wildcard

    def task(tasks: Tasks, wildcards: Any) -> Task:
        values = {wildcard: wildcards[wildcard]} if wildcard else {}
        analysis = settings.configured[study.name, wildcards.analysis]
        return tasks.figures(analysis, job.format_map(values), exhibits, **values)

    # A figure that is drawn on request names its rule: `roc/{disease}` gives `roc`.
    stem = exhibits[0].name.replace(f"{{{wildcard}}}", "").strip("/").rpartition("/")[2]
    return Rule(
        name=f"{study.name}_{stem if wildcard else job}",
        study=study.name,
        call=f"{WORK}.figures:draw_figures",
        task=task,
        outputs=_within(study, [record_file(job), *(file for one in exhibits for file in figure_files(one, one.name))]),
        log=f"<logs>/{study.name}/{{analysis}}/{job}.log",
        constraints={"analysis": settings.names(study.name)} | ({wildcard: "[^/]+"} if wildcard else {}),
        cost=FIGURES,
        is_local=bool(wildcard),
    )


def _simulation_rule(study: Study) -> Rule:
    files = [f"<results>/simulated/{study.name}/{file}" for file in study.simulated]
    return Rule(
        name=f"{study.name}_simulate",
        study=study.name,
        call=f"{WORK}.steps:simulate",
        task=lambda tasks, wildcards: tasks.simulation(study.name),
        outputs=[f"<results>/{record_file(f'simulate_{study.name}')}", *files],
        log=f"<logs>/{study.name}/simulate.log",
        priority=USERS_FILES,
        is_local=True,
    )


def _within(study: Study, files: list[str]) -> list[str]:
    return [f"<results>/{study.name}/{{analysis}}/{file}" for file in files]
