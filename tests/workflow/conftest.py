"""Whole runs of a private copy of the project, as a user would make them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from remir.sources.catalogue import read_catalogue
from tests.conftest import ROOT

PROJECT_FILES = ["Snakefile", "pyproject.toml", "README.md", "LICENSE"]
PROJECT_FOLDERS = ["config", "envs", "profiles", "results/expected", "scripts", "workflow"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
GROUPS = ["control", "control", "treated", "treated"]
CATALOGUE = read_catalogue(ROOT / "config/sources.tsv")
HOSTS = {"/".join(address.url.split("/")[:3]) for source in CATALOGUE.values() for address in source.addresses}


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


def planted_cohort(folder, cause, features=6):
    """Writes and returns a matrix and a sheet whose `y` follows the feature `cause`."""
    random = np.random.default_rng(0)
    names, samples = [f"mir-{number + 1}" for number in range(features)], [f"s{number}" for number in range(100)]
    logs = pd.DataFrame(random.normal(size=(features, 100)), pd.Index(names, name="mirna"), samples)
    expression = np.exp(logs + 5).round(2)
    sheet = pd.DataFrame({"y": 2 * logs.loc[cause] + random.normal(size=100)}).round(3).rename_axis("sample")
    folder.mkdir(exist_ok=True)
    expression.to_csv(folder / "expression.tsv", sep="\t")
    sheet.to_csv(folder / "samples.tsv", sep="\t")
    return expression, sheet


def screen_with_a_missing_file(folder):
    """Writes sheet.csv with the experiments a and b, and only the counts of a."""
    random = np.random.default_rng(0)
    counts = pd.DataFrame(random.negative_binomial(20, 0.1, (300, 4)), columns=list("wxyz")).add_prefix("G", axis=0)
    counts.to_csv(folder / "a.tsv", sep="\t", index_label="gene")
    rows = [(name, sample, group, f"{name}.tsv") for name in "ab" for sample, group in zip("wxyz", GROUPS, strict=True)]
    pd.DataFrame(rows, columns=["experiment", "sample", "group", "file"]).to_csv(folder / "sheet.csv", index=False)


def tables(results):
    """The bytes of every result table, by its path under `results`, but for the one that joins several studies."""
    paths = [path for path in Path(results).rglob("*.tsv") if path.name != "own_evidence.tsv"]
    found = {str(path.relative_to(results)): path.read_bytes() for path in paths}
    assert any(name.endswith("findings.tsv") for name in found)
    return found


def differing(ours, theirs):
    return sorted(name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A project in which the README's command has run. Tests only read it."""
    project = copy_project(tmp_path_factory.mktemp("demo"))
    (project / "terminal.txt").write_text(run([*SNAKEMAKE, "--cores", "2"], project).stdout)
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
