"""Whole runs as a user starts them, beside the first release's, and the four functions from a cold start."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml

from benchmarks.harness import (
    DATA,
    ROOT,
    Result,
    Timing,
    first_release,
    slowest_jobs,
    time_code,
    time_command,
    time_workflow,
)
from remir.steps import STUDIES

DEMO_REPEATS, REAL_REPEATS = 3, 2


def speed() -> Iterator[Result]:
    with first_release() as earlier:
        # The first run of each installs and compiles.
        for project in (ROOT, earlier):
            _time_run(project)
        runs = {"The demo": ("four studies, simulated", [], DEMO_REPEATS)}
        if DATA:
            runs["All four studies"] = ("the real data", ["--configfile", *_real_configs()], REAL_REPEATS)
        for task, (size, arguments, repeats) in runs.items():
            # In turns, since a machine's speed drifts.
            turns = [[_time_run(project, *arguments) for project in (ROOT, earlier)] for _ in range(repeats)]
            ours, theirs = (min(some, key=lambda timing: timing.seconds) for some in zip(*turns, strict=True))
            yield Result(task, size, ours, "remir 0.1.0", theirs, "more methods and figures now")
            yield Result(task, size, ours)

    with tempfile.TemporaryDirectory() as folder:
        time_workflow(Path(folder), {"seed": 1})
        again = time_workflow(Path(folder), {"seed": 1})
        yield Result("A rerun with nothing to do", "the demo", replace(again, slowest=""))

    demo = yaml.safe_load((ROOT / "config/demo.yaml").read_text())
    for study in STUDIES:
        code = f"import remir; remir.{study}(**{demo[study]['planted']!r}, offline=True)"
        yield Result(f"`remir.{study}()`, imports included", "the demo's data", time_code(code))


def _real_configs() -> list[str]:
    return [f"tests/configs/{study}.yaml" for study in STUDIES]


def _time_run(project: Path, *arguments: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        command = ["./run", "snakemake", "--cores", "2", *arguments, "--config", f"results={folder}"]
        return replace(time_command(command, project), slowest=slowest_jobs(Path(folder)))
