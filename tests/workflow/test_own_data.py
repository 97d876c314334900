"""A new user's project, made by `remir init`, with awkward names and files."""

import csv
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from remir.formats.results import read_result
from remir.sources.verify import checksum
from remir.steps import STUDIES
from tests.workflow.conftest import HOSTS, run

pytestmark = pytest.mark.slow
REMIR = Path(sys.executable).parent / "remir"
AWKWARD = "=1+1 <script>$(touch gotcha) $x^$ {y} 'é"


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    run([REMIR, "init"], folder)
    return folder


@pytest.fixture
def project(starter, tmp_path):
    return Path(shutil.copytree(starter, tmp_path / "mes données"))


def test_init_keeps_existing_files(project):
    (project / "config.yaml").write_text("mine")
    assert "already exists" in run([REMIR, "init"], project, check=False).stdout
    assert (project / "config.yaml").read_text() == "mine"


def test_the_commented_defaults_are_valid(project):
    config = project / "config.yaml"
    config.write_text(re.sub(r"(?m)^( *)# (\w+: .+)$", r"\1\2", config.read_text()))
    assert yaml.safe_load(config.read_text())["downloads"] == "resources"
    run([REMIR, "--dry-run", "--configfile", config], project)


def test_awkward_names_paths_and_formats(project, demo):
    """Each study's top finding is renamed, and every table is saved as a German spreadsheet would save it."""
    names = {
        study: read_result(demo / "results/demo" / study / "planted/findings.tsv")[column][0]
        for study, column in zip(STUDIES, ["feature_1", "gene", "disease", "lncrna"], strict=True)
    }
    examples = (project / "examples").rename(project / "it's $(a) dossier é")
    for table in examples.rglob("*.tsv"):
        name = names[table.parent.name]
        rows = list(csv.reader(table.read_text().splitlines(), delimiter="\t"))
        with table.open("w", encoding="utf-8-sig", newline="") as saved:
            csv.writer(saved, delimiter=";").writerows(
                [AWKWARD if cell == name else re.sub(r"^(-?\d+)\.(\d+(e-?\d+)?)$", r"\1,\2", cell) for cell in row]
                for row in rows
            )
    config = project / "config.yaml"
    config.write_text(
        config.read_text().replace("examples/", f"{examples.name}/").replace("results/mine", "mes résultats")
    )
    inputs = {path: (checksum(path), path.stat().st_mtime_ns) for path in examples.rglob("*.*")}

    run([REMIR, "--cores", "2", "--configfile", config], project)

    results = project / "mes résultats"
    for study in STUDIES:
        findings = read_result(results / study / "example/findings.tsv")
        assert len(findings) == len(read_result(demo / "results/demo" / study / "planted/findings.tsv"))
        assert (findings == AWKWARD).any(axis=None), study
    for table in results.rglob("*.tsv"):
        assert not re.search(r'(?m)(^|\t)"?=', table.read_text()), table
    assert (results / "report.html").read_text().count("<script>") == 1
    assert not list(project.rglob("gotcha"))
    assert inputs == {path: (checksum(path), path.stat().st_mtime_ns) for path in inputs}


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("cerna/genes.tsv", lambda text: text + text.splitlines(keepends=True)[1], "duplicate feature names"),
        (
            "epistasis/expression.tsv",
            lambda text: text + "2-Sep" + "\t1" * text.split("\n")[0].count("\t"),
            "into dates",
        ),
        ("association/associations.tsv", lambda text: text.replace("disease", "what", 1), "no column 'disease'"),
        ("offtarget/samples.tsv", lambda text: re.sub("\t(treated|control)\t", "\tmaybe\t", text), "'maybe'"),
    ],
)
def test_a_bad_file_stops_the_run_before_any_long_job(project, file, spoil, message):
    path = project / "examples" / file
    path.write_text(spoil(path.read_text()))
    only = f"studies=[{Path(file).parent}]"
    failed = run([REMIR, "--cores", "2", "--configfile", "config.yaml", "--config", only], project, check=False)
    assert failed.returncode == 1
    assert re.search(f"{re.escape(file)}.*{message}", failed.stdout.partition("\nError: ")[2].splitlines()[-1])
    assert "Traceback" not in failed.stdout
    assert {log.stem for log in project.glob("results/*/logs/*/example/*")} <= {"plan", "prepare"}


@pytest.mark.parametrize(("study", "file"), [("cerna", "genes.tsv"), ("association", "associations.tsv")])
def test_a_bad_file_is_reported_before_references_are_downloaded(project, server, study, file):
    (project / "examples" / study / file).write_text("")
    given = yaml.safe_load((project / "config.yaml").read_text())[study]["example"]
    own = {key: given[key] for key in given.keys() & {"genes", "mirnas", "samples", "annotation", "associations"}}
    own |= {"hgnc": []} if study == "cerna" else {}
    config = {study: {"mine": own}, "base_urls": dict.fromkeys(HOSTS, server.url)}
    (project / "config.yaml").write_text(yaml.safe_dump(config))
    failed = run([REMIR, "--cores", "1", "--configfile", "config.yaml"], project, check=False)
    assert f"{file} is empty" in failed.stdout
    assert not server.requests
