"""Whole runs of a private copy of the project, as a user would make them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

PROJECT_FILES = ["Snakefile", "pyproject.toml", "README.md", "LICENSE"]
PROJECT_FOLDERS = ["config", "envs", "profiles", "results/expected", "scripts", "workflow"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]


def copy_project(folder):
    for name in PROJECT_FOLDERS:
        shutil.copytree(ROOT / name, folder / name)
    for name in PROJECT_FILES:
        shutil.copy2(ROOT / name, folder)
    return folder


def run(command, folder, check=True, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert not check or done.returncode == 0, done.stdout[-6000:]
    return done


def tables(results):
    """The bytes of every result table, by its path under `results`."""
    found = {str(path.relative_to(results)): path.read_bytes() for path in Path(results).rglob("*.tsv")}
    assert any(name.endswith("findings.tsv") for name in found)
    return found


def differing(ours, theirs):
    return sorted(name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A project in which the README's command has run. Tests only read it."""
    project = copy_project(tmp_path_factory.mktemp("demo"))
    run([*SNAKEMAKE, "--cores", "2"], project)
    return project


@pytest.fixture
def finished(demo, tmp_path):
    """The same for a test that changes it. It keeps its path, which Snakemake's records hold."""
    shutil.copytree(demo, tmp_path / "saved", symlinks=True)
    yield demo
    shutil.rmtree(demo)
    shutil.move(tmp_path / "saved", demo)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With several workers, the tests that need the demo go to one of them, so that it runs once."""
    for item in items:
        if "demo" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("demo"))
