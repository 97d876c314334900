"""Whole runs, as a user starts them."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import DATA, ROOT, Result, slowest_jobs, time_command, time_workflow


def speed() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield Result("The demo", "four studies, simulated", time_workflow(Path(folder), {"seed": 1}))
        again = time_workflow(Path(folder), {"seed": 1})
        yield Result("A rerun with nothing to do", "the demo", replace(again, slowest=""))
    if DATA:
        with tempfile.TemporaryDirectory() as folder:
            configs = sorted(map(str, ROOT.glob("tests/configs/*.yaml")))
            command = ["./run", "snakemake", "--cores", "2", "--configfile", *configs, "--config", f"results={folder}"]
            timing = replace(time_command(command), slowest=slowest_jobs(Path(folder)))
            yield Result("All four studies", "the real data", timing)
