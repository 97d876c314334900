import json

import pytest
import yaml

from remir.formats.results import NOT_RUN, read_result
from tests.cerna.gdc_stand_in import GdcStandIn, serve_real_cohort
from tests.conftest import ROOT

pytestmark = pytest.mark.slow
FILES = {name: f"{name}.tsv" for name in ("genes", "mirnas", "samples")}


def run_summary(snakemake, inputs, **settings):
    config = {"results": "out", "offline": True, "cerna": {"mine": FILES | {"ica": {"components": 4}} | settings}}
    snakemake(inputs.folder, config, "out/cerna/mine/summary.json")
    folder = inputs.folder / "out/cerna/mine"
    return folder, json.loads((folder / "summary.json").read_bytes())


def test_a_cohort_without_normals_gets_triplets_modules_and_survival(snakemake, inputs):
    inputs.edit("samples", lambda table: table[table["group"] == "tumour"])
    folder, summary = run_summary(snakemake, inputs, annotation="annotation.tsv", interactions=["interactions.tsv"])
    found = read_result(folder / "findings.tsv")
    assert list(found.columns[:6]) == ["lncrna", "mirna", "mrna", "effect", "p", "p_adjusted"]
    assert len(found.merge(read_result(inputs.folder / "planted_triplets.tsv"))) >= max(0.8 * len(found), 10)
    assert NOT_RUN in read_result(folder / "published/differential_expression.tsv")
    assert len(read_result(folder / "findings/modules.tsv")) >= 2
    assert read_result(folder / "findings/survival.tsv")["p_adjusted"].min() < 0.05
    assert "at least 2 normal samples" in " ".join(summary["notes"])


def test_the_findings_wait_for_nothing_that_they_do_not_need(snakemake, inputs):
    analysis = FILES | {"annotation": "annotation.tsv", "interactions": ["interactions.tsv"]}
    snakemake(
        inputs.folder, {"results": "out", "offline": True, "cerna": {"mine": analysis}}, "out/cerna/mine/findings.tsv"
    )
    assert {path.stem for path in (inputs.folder / "out/cerna/mine/work").glob("*.npz")} == {
        "plan",
        "prepare",
        "targets",
        "findings",
    }


def test_the_example_for_all_cohorts_plans(snakemake, tmp_path):
    config = yaml.safe_load((ROOT / "config/tcga.yaml").read_text()) | {"offline": True}
    done = snakemake(tmp_path, config, "-n", "-q", "rules")
    assert ["cerna_prepare", "33"] in [line.split() for line in done.stdout.splitlines()]


@pytest.mark.real_data
def test_the_papers_config_downloads_from_gdc_and_then_runs_offline(snakemake, server, data, tmp_path):
    gdc = GdcStandIn(server)
    serve_real_cohort(gdc, data)
    papers = yaml.safe_load((ROOT / "config/papers.yaml").read_text())
    tables = data / "cerna" / "interactions"
    local = {"mircode": tables / "mircode_lncrna_mirna.tsv.gz", "encori_mrna": tables / "starbase_mrna_mirna.tsv.gz"}
    local["lncrnadisease"] = data / "cerna/disease/lncrnadisease_v2_experimental.tsv.gz"
    absent = [
        "encori_lncrna",
        "mirdb",
        "refseq_transcripts",
        "mirtarbase_strong",
        "targetscan",
        "targetscan_families",
        "hgnc",
    ]
    config = {"results": "out", "cerna": papers["cerna"], "mirror": str(data), "skip": absent} | gdc.config
    config["sources"] = {name: str(path) for name, path in local.items()}
    # Whatever the mirror lacked would be asked of the stand-in, too.
    config["base_urls"] |= {"http://": f"{server.url}/other", "https://": f"{server.url}/other"}
    snakemake(tmp_path, config, "download")
    assert len(gdc.requested_files()) == 179 + 424  # of 425 miRNA files, one is a second vial
    server.requests.clear()
    snakemake(tmp_path, config | {"offline": True}, "out/cerna/lihc/findings/regulators.tsv")
    assert not server.requests
    assert len(read_result(tmp_path / "out/cerna/lihc/quality.tsv")) == 2 * 177
    assert "hsa-miR-17-5p" in set(read_result(tmp_path / "out/cerna/lihc/findings/regulators.tsv")["mirna"])
