"""Results follow the files that they came from, over days of use."""

import json
import os

import pytest

from tests.offtarget.builders import counts_and_sheet, write

pytestmark = pytest.mark.slow
NOTHING = "Nothing to be done"


def test_an_older_file_or_swapped_keys_rerun_and_a_touch_does_not(snakemake, tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.gmt").write_text(f"{name}\t\tTP53\n")
    (tmp_path / "any.tsv").touch()
    analysis = dict.fromkeys(["genes", "mirnas", "samples"], "any.tsv") | {"kegg": "a.gmt", "go": "b.gmt"}
    config = {"results": "out", "offline": True, "cerna": {"mine": analysis}}
    target = "out/cerna/mine/work/libraries.json"

    def kegg_terms():
        snakemake(tmp_path, config, target)
        return list(json.loads((tmp_path / target).read_text())["gene_sets"]["KEGG"])

    assert kegg_terms() == ["a"]
    analysis |= {"kegg": "b.gmt", "go": "a.gmt"}
    assert kegg_terms() == ["b"]
    (tmp_path / "b.gmt").write_text("c\t\tTP53\n")
    os.utime(tmp_path / "b.gmt", (10**9, 10**9))
    assert kegg_terms() == ["c"]
    (tmp_path / "b.gmt").touch()
    assert NOTHING in snakemake(tmp_path, config, target, "--dry-run").stdout


def test_a_moved_mirror_is_found_again(snakemake, tmp_path):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/alldata_v4.txt").write_text("mirna\tdisease\n")
    config = {"results": "out", "offline": True, "association": {"mine": {"associations": "hmdd_v4"}}}
    snakemake(tmp_path, config | {"mirror": "first"}, "download")
    (tmp_path / "first").rename(tmp_path / "second")
    snakemake(tmp_path, config | {"mirror": "second"}, "download")
    assert (tmp_path / "out/sources/hmdd_v4/alldata_v4.txt").resolve() == tmp_path / "second/alldata_v4.txt"

    (tmp_path / "second/alldata_v4.txt").write_text("a later release")
    failed = snakemake(tmp_path, config | {"mirror": "second"}, "download", "--forceall", check=False)
    assert "delete that to accept a new release" in failed.stdout


def test_provenance_lists_the_files_of_a_sample_sheet(snakemake, tmp_path):
    sheet = write(tmp_path, *counts_and_sheet()[:2])
    config = {"results": "out", "offline": True, "offtarget": {"mine": {"samples": sheet.name}}}
    snakemake(tmp_path, config, "out/provenance.json")
    sources = json.loads((tmp_path / "out/provenance.json").read_text())["sources"]
    assert {source["file"] for source in sources} == {"counts.tsv", sheet.name}
    assert NOTHING in snakemake(tmp_path, config, "out/provenance.json").stdout
