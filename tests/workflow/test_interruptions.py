"""The documented rerun gives the tables of an undisturbed run."""

import contextlib
import os
import random
import signal
import subprocess
import time

import pytest

from tests.workflow.conftest import SNAKEMAKE, differing, run, tables

pytestmark = pytest.mark.slow


def processes_in(folder):
    for process in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/{process}/cwd") == str(folder):  # noqa: PTH115
                yield int(process)


def test_ten_kills_and_then_one_core(demo, tmp_path):
    command = [*SNAKEMAKE, "--snakefile", str(demo / "Snakefile")]
    moments = random.Random(0)
    for _ in range(10):
        running = subprocess.Popen(
            [*command, "--cores", "2"], cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
        )
        time.sleep(moments.uniform(1, 5))
        running.kill()
        running.wait()
        while jobs := list(processes_in(tmp_path)):
            for job in jobs:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(job, signal.SIGKILL)
        run([*command, "--unlock"], tmp_path)
    run([*command, "--cores", "1"], tmp_path)
    assert differing(tables(tmp_path / "results/demo"), tables(demo / "results/demo")) == []


def test_a_full_disk(demo, tmp_path):
    if run(["unshare", "--map-root-user", "--mount", "true"], tmp_path, check=False).returncode:
        pytest.skip("this user may not mount a private tmpfs")
    script = """
        mkdir disk && mount -t tmpfs -o size=1200k tmpfs disk && cd disk || exit 1
        "$@" && exit 1
        mount -o remount,size=200m "$PWD" && "$@" --unlock && "$@" && cp -r results ..
    """
    command = [*SNAKEMAKE, "--snakefile", demo / "Snakefile", "--cores", "2", "--config", "studies=[association]"]
    done = run(["unshare", "--map-root-user", "--mount", "bash", "-c", script, "bash", *command], tmp_path)
    assert "The disk is full" in done.stdout or "No space left on device" in done.stdout
    assert differing(tables(tmp_path / "results/demo/association"), tables(demo / "results/demo/association")) == []
