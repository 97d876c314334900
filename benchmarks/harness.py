"""Timing for the benchmarks. Each module has `speed()` and may have `scale()`, both yielding `Result`s.

All benchmark inputs are simulated, unless REMIR_DATA names the real ones.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ["REMIR_DATA"]).resolve() if os.environ.get("REMIR_DATA") else None
FIRST_RELEASE = "594be68"
MEMORY_CAP_GB = 12
SLOWEST_SHOWN = 3
# A process starts with its parent's memory as its peak, so a small one stands between the benchmarks and a command.
_LAUNCHER = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP_GB} << 30,) * 2)
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float | None = None
    slowest: str = ""
    """Of a whole run: its slowest jobs, with their seconds."""


@dataclass(frozen=True)
class Result:
    task: str
    size: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    agreement: str = ""
    """How closely the two answers agree."""


def time_call(function: Callable[[], Any], repeats: int = 3) -> tuple[Timing, Any]:
    """The best of several calls, and what the last returned."""
    timings = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        value = function()
        timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
    return min(timings, key=lambda timing: timing.seconds), value


def time_command(command: Sequence[str], folder: Path = ROOT) -> Timing:
    """A command under the memory cap. The peak is that of its largest process."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
    return Timing(seconds, *map(float, done.stdout.split()[-2:]))


def time_code(code: str) -> Timing:
    """Python code in a new process, for its peak memory. The time includes imports."""
    return time_command([sys.executable, "-c", code])


def time_workflow(folder: Path, config: dict[str, Any], *arguments: str) -> Timing:
    """Snakemake on 2 cores in `folder`. `arguments` are targets, then options."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    options = ["--cores", "2", "--snakefile", str(ROOT / "Snakefile"), "--configfile", "config.yaml"]
    timing = time_command([sys.executable, "-m", "snakemake", *arguments, *options], folder)
    return replace(timing, slowest=slowest_jobs(folder))


@contextmanager
def first_release() -> Iterator[Path]:
    """A checkout of version 0.1.0. Its own `./run` installs it at the first call."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "remir")
        subprocess.run(["git", "clone", "--quiet", ROOT, project], check=True)
        subprocess.run(["git", "checkout", "--quiet", FIRST_RELEASE], cwd=project, check=True)
        if DATA:
            Path(scratch, "shared").symlink_to(DATA.parent)
        yield project


def slowest_jobs(folder: Path) -> str:
    """From the line that ends each job's log."""
    logs = "".join(path.read_text() for path in folder.glob("**/logs/**/*.log"))
    jobs = sorted((-float(seconds), rule) for rule, seconds in re.findall(r"(\w+) took ([\d.]+) s, ", logs))
    return ", ".join(f"{rule} {-seconds:.0f}" for seconds, rule in jobs[:SLOWEST_SHOWN])


def print_tables(results: Iterable[Result]) -> None:
    """The results that have a peer, as they come, and then the others, which show on stderr meanwhile."""
    alone = []
    header = (
        "| Task | Size | Seconds | Peer | Peer's seconds | Times faster | Agreement |\n|---|---|--:|---|--:|--:|---|\n"
    )
    for one in results:
        if one.theirs:
            ours, theirs = one.ours.seconds, one.theirs.seconds
            cells = [one.task, one.size, _rounded(ours), one.peer, _rounded(theirs), f"{theirs / ours:.1f}"]
            print(header + _row(*cells, one.agreement), flush=True)
            header = ""
        else:
            peak = f"{one.ours.peak_mb:,.0f}" if one.ours.peak_mb else ""
            times = map(_rounded, (one.ours.seconds, one.ours.cpu_seconds))
            alone.append(_row(one.task, one.size, *times, peak, one.ours.slowest))
            print(alone[-1], file=sys.stderr)
    print("\n| Task | Size | Seconds | CPU seconds | Peak MB | Slowest jobs, in seconds |\n|---|---|--:|--:|--:|---|")
    print(*alone, sep="\n")


def _rounded(seconds: float) -> str:
    return f"{seconds:,.0f}" if seconds >= 100 else f"{seconds:.3g}"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
