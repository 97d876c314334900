import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from tests.loopback import Loopback

ROOT = Path(__file__).parent.parent

settings.register_profile("remir", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("remir")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run whole workflows and long simulations")
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real inputs and reference outputs."""
    if not os.environ.get("REMIR_DATA"):
        pytest.skip("REMIR_DATA is not set")
    return Path(os.environ["REMIR_DATA"]).resolve()


@pytest.fixture(scope="session")
def snakemake():
    """Runs the workflow in `folder` as a user would, and gives its exit code and terminal output."""

    def run(folder, config=None, *arguments, cores=1, check=True, root=ROOT):
        command = [sys.executable, "-m", "snakemake", *map(str, arguments), "--cores", str(cores)]
        command += ["--snakefile", str(root / "Snakefile")]
        if config is not None:
            (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
            command += ["--configfile", "config.yaml"]
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900
        )
        assert not check or done.returncode == 0, done.stdout[-6000:]
        return done

    return run


@pytest.fixture
def server():
    with Loopback() as running:
        yield running
