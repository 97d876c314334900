"""Whole runs, as a user starts them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import DATA, ROOT, Result, time_workflow


def speed() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield Result("The demo", "four studies, simulated", time_workflow(Path(folder), {"seed": 1}))
        yield Result("A rerun with nothing to do", "the demo", time_workflow(Path(folder), {"seed": 1}))
    if DATA:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "data").symlink_to(DATA)
            config = yaml.safe_load((ROOT / "tests" / "configs" / "real.yaml").read_text())
            yield Result("All four studies", "the real data", time_workflow(Path(folder), config))
