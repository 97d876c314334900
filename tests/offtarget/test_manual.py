"""The figures that the study's two pages quote."""

import pandas as pd
import pytest

import remir
from remir.studies.offtarget.findings.effects import LEAST_SHIFT
from remir.studies.offtarget.findings.targets import TARGET_FDR
from remir.studies.offtarget.prepare.experiments import MOST_VALUES
from remir.studies.offtarget.prepare.sheet import MOST_EXPERIMENTS, MOST_SAMPLES
from remir.studies.offtarget.prepare.values import MOST_FEATURES
from tests.manual import assert_page_says, expected


@pytest.mark.slow
@pytest.mark.real_data
def test_the_worked_example(data):
    """With approximate UTRs for GENCODE's, and copies of the other default references."""
    sheet = pd.DataFrame({"sample": ["neg.1", "neg.2", "day1.1", "day1.2"], "group": ["control"] * 2 + ["treated"] * 2})
    sheet = sheet.assign(
        mirna=["", "", "let-7a", "let-7a"], platform=str(data / "offtarget/let7a_accession_to_symbol.tsv.gz")
    )
    answer = remir.offtarget(
        data / "offtarget/let7a_lung_agilent.tsv",
        sheet,
        utrs=data / "offtarget/human_3utr.fa.gz",
        symbols=data / "genesets/hgnc_symbol_aliases.tsv.gz",
        targets=[data / f"cerna/interactions/targetscan_{name}.tsv.gz" for name in ("conserved", "families")],
        mirror=data,
        offline=True,
    )
    targets, by_site = answer.tables["findings/targets"], answer.tables["findings/site_types"]
    assert list(answer.tables["findings/seeds"]["seed"]) == ["GAGGUAG"]
    assert list(by_site.sort_values("effect")["site"].iloc[[0, -1]]) == ["8mer", "6mer"]
    assert_page_says(
        "docs/offtarget.md",
        f"only {len(answer.findings)} genes",
        f"{len(targets)} direct targets stand out, led by {targets['gene'][0]} and {targets['gene'][1]}",
    )


def test_the_limits_and_thresholds():
    assert_page_says(
        "docs/offtarget.md",
        f"{MOST_EXPERIMENTS} experiments, each of at most {MOST_SAMPLES:,} samples and {MOST_FEATURES:,} features",
        f"{MOST_VALUES // 10**6} million values",
        f"Direct targets are always at {TARGET_FDR}",
        f"a shift of {LEAST_SHIFT} is ruled out",
    )


def test_the_real_runs_strands_have_no_target_in_the_opposite_direction():
    decoys = expected("real", "offtarget")["controls/target_decoys"]
    assert decoys["weighted mean of opposite_direction"] == 0
    assert_page_says("docs/offtarget.md", f"None of its {decoys['rows']} strands")


@pytest.mark.parametrize("recipe", ["inferred", "printed"])
def test_the_rates_of_the_papers_simulation(recipe):
    measured = expected("real", "offtarget")["published/measurements"]
    rates = [f"{measured[f'simulation.{recipe}.{method}.planted']:.2f}" for method in ("td", "ttest", "sam")]
    assert_page_says("docs/offtarget-paper.md", f"| {recipe.title()} recipe | {' | '.join(rates)} |")
