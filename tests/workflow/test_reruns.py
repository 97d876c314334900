"""Results follow the files that they came from, over days of use and from folder to folder."""

import json
import os
import shutil
import time

import pytest

from remir.formats.results import read_result
from tests.workflow.conftest import planted_cohort, screen_with_a_missing_file

pytestmark = pytest.mark.slow
NOTHING = "Nothing to be done"
FINDINGS = "out/epistasis/mine/findings.tsv"
FILES = {"expression": "expression.tsv", "samples": "samples.tsv", "phenotype": "y", "published": False}
CONFIG = {"results": "out", "offline": True, "epistasis": {"mine": FILES}}


def found(folder, target=FINDINGS):
    return list(read_result(folder / target)["feature_1"])


def backdate(folder):
    for name in ("expression.tsv", "samples.tsv"):
        os.utime(folder / name, (10**9, 10**9))


def test_an_older_file_reruns_and_a_touch_does_not(snakemake, tmp_path):
    planted_cohort(tmp_path, "mir-1")
    snakemake(tmp_path, CONFIG, FINDINGS)
    planted_cohort(tmp_path, "mir-2")
    backdate(tmp_path)
    snakemake(tmp_path, CONFIG, FINDINGS)
    assert found(tmp_path) == ["mir-2"]
    (tmp_path / "samples.tsv").touch()
    assert NOTHING in snakemake(tmp_path, CONFIG, FINDINGS, "--dry-run").stdout


def test_a_project_copied_without_snakemakes_memory(snakemake, tmp_path):
    first, copy = tmp_path / "first", tmp_path / "copy"
    planted_cohort(first, "mir-1")
    snakemake(first, CONFIG, FINDINGS)
    shutil.copytree(first, copy, ignore=shutil.ignore_patterns(".snakemake"))
    assert NOTHING in snakemake(copy, CONFIG, FINDINGS).stdout
    assert "epistasis_findings" in snakemake(copy, CONFIG | {"seed": 2}, FINDINGS, "--dry-run").stdout
    planted_cohort(copy, "mir-2")
    backdate(copy)
    for path in (copy / "out").rglob("*"):  # as if unpacked from another time zone
        os.utime(path, (time.time() + 7200,) * 2)
    snakemake(copy, CONFIG, FINDINGS)
    assert found(copy) == ["mir-2"]


def test_one_results_folder_from_two_working_folders(snakemake, tmp_path):
    config = CONFIG | {"results": str(tmp_path / "work/out")}
    for name in ("mir-1", "mir-2"):
        planted_cohort(tmp_path / name, name)
    for name in ("mir-1", "mir-2", "mir-1"):
        snakemake(tmp_path / name, config, tmp_path / "work" / FINDINGS)
        assert found(tmp_path / "work") == [name]


def test_a_file_of_a_sheet_may_come_and_go(snakemake, tmp_path):
    screen_with_a_missing_file(tmp_path)
    config = {"results": "out", "offline": True, "offtarget": {"mine": {"samples": "sheet.csv"}}}

    def last_line():
        return snakemake(tmp_path, config, "out/offtarget/mine/design.tsv", check=False).stdout.splitlines()[-1]

    assert "experiment 'b': there is no file" in last_line()
    shutil.copy(tmp_path / "a.tsv", tmp_path / "b.tsv")
    assert "Error" not in last_line()
    (tmp_path / "a.tsv").unlink()
    assert "experiment 'a': there is no file" in last_line()


def test_a_moved_mirror_is_found_again(snakemake, tmp_path):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/alldata_v4.txt").write_text("mirna\tdisease\nmir-1\tgout\n")
    planted_cohort(tmp_path, "mir-1")
    link = "out/sources/hmdd_v4/alldata_v4.txt"
    snakemake(tmp_path, CONFIG | {"mirror": "first"}, link)
    (tmp_path / "first").rename(tmp_path / "second")
    snakemake(tmp_path, CONFIG | {"mirror": "second"}, link)
    assert (tmp_path / link).resolve() == tmp_path / "second/alldata_v4.txt"

    (tmp_path / "second/alldata_v4.txt").write_text("mirna\tdisease\nmir-2\tgout\n")
    failed = snakemake(tmp_path, CONFIG | {"mirror": "second"}, link, "--forceall", check=False)
    assert failed.returncode == 1
    assert "to accept a new release" in failed.stdout


def test_provenance_lists_what_was_read_and_what_ran(snakemake, tmp_path):
    planted_cohort(tmp_path, "mir-1")
    snakemake(tmp_path, CONFIG)
    provenance = json.loads((tmp_path / "out/provenance.json").read_text())
    assert {source["file"] for source in provenance["sources"]} == {"expression.tsv", "samples.tsv"}
    assert "statsmodels" in provenance["versions"]
    assert not {"tensorly", "pydeseq2"} & set(provenance["versions"])
    assert not (tmp_path / "out/epistasis/mine/published").exists()
