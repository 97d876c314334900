"""The job that draws and saves figures."""

import re
from pathlib import Path

import matplotlib.backends.backend_pdf  # noqa: F401  # here, so that forked jobs share one import of it
from matplotlib.figure import Figure

from remir.report import style
from remir.results import NotRun
from remir.steps import load_study
from remir.workflow.code import libraries_in_use
from remir.workflow.drawing import draw
from remir.workflow.files import follow, open_files
from remir.workflow.records import describe_absent, origin, write_record
from remir.workflow.task_types import FiguresTask
from remir.workflow.work.steps import restored


def draw_figures(*, task: FiguresTask) -> None:
    record = origin(task)
    study, folder = load_study(task["study"]), Path(task["folder"])
    offered = open_files(task["values"], follow)[0] | restored(task["needs"])
    figures: dict[str, dict[str, str]] = {}
    not_drawn = {}
    for exhibit in (one for one in study.exhibits if one.name in task["exhibits"]):
        name = exhibit.name.format_map(task["values"])
        drawn = draw(study, exhibit, offered)
        if exhibit.many:
            (folder / name).mkdir(parents=True, exist_ok=True)
        if isinstance(drawn, NotRun):
            not_drawn[name] = drawn
            # Snakemake needs every file that a rule declares. The report leaves these out.
            if not exhibit.many:
                _save(style.message_figure(f"Not drawn: {drawn.reason.removesuffix('.')}."), folder / name)
        elif isinstance(drawn, dict):
            stems = _file_names(list(drawn))
            figures[exhibit.name] = {key: _save(one, folder / name / stems[key]) for key, one in drawn.items()}
        else:
            figures[exhibit.name] = {task["values"].get(exhibit.wildcard, ""): _save(drawn, folder / name)}
    record |= describe_absent(not_drawn, "not_drawn")
    write_record(task, record | {"drawn": figures, "libraries": libraries_in_use()})


def _save(figure: Figure, stem: Path) -> str:
    style.save(figure, [Path(f"{stem}.png"), Path(f"{stem}.pdf")])
    return f"{stem}.png"


def _file_names(labels: list[str]) -> dict[str, str]:
    """Labels are users' text, so each becomes a safe name of its own."""
    names: dict[str, str] = {}
    for number, label in enumerate(labels, 1):
        safe = re.sub(r"[^\w.-]+", "_", label).strip("._")[:100]
        is_free = safe and safe.casefold() not in map(str.casefold, names.values())
        names[label] = safe if is_free else f"{safe}~{number}"
    return names
