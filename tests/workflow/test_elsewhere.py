"""Installed from a wheel or a git URL, and as a module of another workflow."""

import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.workflow.conftest import SNAKEMAKE, copy_project, differing, run, screen_with_a_missing_file, tables

pytestmark = pytest.mark.slow
UV = Path(sys.executable).parent / "uv"
HOST = """
module remir:
    snakefile: {snakefile}
    config: {config}

use rule * from remir as remir_*
"""
ONE_STUDY = {"studies": ["association"], "results": "out"}
FINDINGS = "association/planted/findings.tsv"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("repository"))
    (project / ".gitignore").write_text("__pycache__\n")
    with (project / "scripts/remir/workflow/job.py").open("a") as runner:
        runner.write("print('Loaded', __file__)\n")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Test"], ["tag", "v1"]):
        run(["git", *command], project)
    return project


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_remir_runs_from_any_folder(origin, repository, demo, tmp_path):
    if origin == "wheel":
        run([UV, "build", "--out-dir", tmp_path / "dist"], repository)
        package = next((tmp_path / "dist").glob("*.whl"))
    else:
        package = f"git+{repository.as_uri()}"
    run([UV, "venv", "--python", sys.executable, "venv"], tmp_path)
    run([UV, "pip", "install", "--python", "venv", "--constraint", ROOT / "requirements.lock", package], tmp_path)
    remir = tmp_path / "venv" / "bin" / "remir"
    if origin == "wheel":
        assert "No drift" in run([remir, "--cores", "2", "check", "--config", "studies=[association]"], tmp_path).stdout
    else:
        run([remir, "--cores", "2", f"results/demo/{FINDINGS}"], tmp_path)
    assert (tmp_path / "results/demo" / FINDINGS).read_bytes() == (demo / "results/demo" / FINDINGS).read_bytes()
    assert (
        "fetch_source" in run([remir, "download", "--dry-run", "--configfile", "config/papers.yaml"], tmp_path).stdout
    )


def test_as_a_module_from_a_path(repository, demo, tmp_path):
    (tmp_path / "Snakefile").write_text(
        HOST.format(snakefile=repr(str(repository / "workflow" / "Snakefile")), config=ONE_STUDY)
    )
    run([*SNAKEMAKE, "--cores", "2", "remir_all"], tmp_path)
    assert differing(tables(tmp_path / "out/association"), tables(demo / "results/demo/association")) == []
    assert (tmp_path / "out" / "report.html").exists()


def test_as_a_module_a_failed_experiment_fails_the_run_and_spares_the_report(tmp_path):
    screen_with_a_missing_file(tmp_path)
    config = {"results": "out", "offline": True, "offtarget": {"mine": {"samples": "sheet.csv", "published": False}}}
    (tmp_path / "Snakefile").write_text(HOST.format(snakefile=repr(str(ROOT / "workflow/Snakefile")), config=config))
    failed = run([*SNAKEMAKE, "--cores", "2", "remir_all"], tmp_path, check=False)
    assert failed.returncode == 1
    assert "offtarget/mine: " in failed.stdout.partition("Error: ")[2]
    assert "there is no file" in (tmp_path / "out/report.html").read_text()


def test_as_a_module_from_github(repository, demo, tmp_path):
    (tmp_path / "Snakefile").write_text(
        HOST.format(snakefile='github("test/remir", path="workflow/Snakefile", tag="v1")', config=ONE_STUDY)
    )
    # git rewrites the address to the local repository, and may use no other transport.
    redirect = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{repository.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/test/remir",
        "GIT_ALLOW_PROTOCOL": "file",
        "GITHUB_TOKEN": "",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    done = run([*SNAKEMAKE, "--cores", "2", f"out/{FINDINGS}"], tmp_path, **redirect)
    assert (tmp_path / "out" / FINDINGS).read_bytes() == (demo / "results/demo" / FINDINGS).read_bytes()
    assert f"Loaded {tmp_path}/.snakemake/remir/" in done.stdout
