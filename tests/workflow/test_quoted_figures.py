"""The figures that the manual quotes from the run of tests/configs, which `check` holds to its expected values."""

import json
import re

import pandas as pd
import pytest

from tests.conftest import ROOT
from tests.manual import assert_page_says
from tests.workflow.conftest import SNAKEMAKE, run

pytestmark = [pytest.mark.slow, pytest.mark.real_data, pytest.mark.xdist_group("the real run")]


class Analysis:
    def __init__(self, folder):
        self.folder = folder
        self.summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        self.facts = self.summary["facts"]

    def __getitem__(self, name):
        return pd.read_table(self.folder / f"{name}.tsv")

    @property
    def measured(self):
        return self["published/measurements"].set_index("id")["value"]


@pytest.fixture(scope="module")
def results(data):
    """It runs in the checkout, so that it finds nothing to do after `check` on the same configs."""
    run([*SNAKEMAKE, "--cores", "2", "--configfile", *sorted(ROOT.glob("tests/configs/*.yaml"))], ROOT)
    return ROOT / "results/real"


@pytest.fixture(scope="module")
def epistasis(results):
    return Analysis(results / "epistasis/colon")


@pytest.fixture(scope="module")
def offtarget(results):
    return Analysis(results / "offtarget/public")


@pytest.fixture(scope="module")
def association(results):
    return Analysis(results / "association/hmdd2")


@pytest.fixture(scope="module")
def cerna(results):
    return Analysis(results / "cerna/lihc")


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def with_interval(measures, column, digits):
    value, low, high = (f"{measures[column + end]:z.{digits}f}" for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})".replace("-", "\N{MINUS SIGN}")


def test_the_readmes_verdicts(results, cerna):
    verdicts = pd.read_table(results / "verdicts.tsv")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\| \[.*?\]\(docs/([a-z]+).*?\| \*\*(.*?)\*\*", readme, re.MULTILINE)
    assert stated == list(zip(verdicts["study"], verdicts["verdict"].str.capitalize(), strict=True))
    assert_page_says("README.md", f"{cerna.measured['samples']} of its samples")


def test_the_controls_of_eben(epistasis):
    assert_page_says(
        "docs/epistasis.md",
        *(
            phrase.format_map(epistasis.facts)
            for phrase in (
                "A median of {permuted_main_effects:g} main effects and {permuted_pairs:g} pairs",
                "A squared error of {nested_error:.3f}, against {baseline_error:.3f}",
                "{main_effects_second_kept_sign:g} of {main_effects_second_terms:g} main effects keep their sign",
                "(P = {main_effects_second_p:.2f}), and {pairs_second_kept_sign:g} of {pairs_second_terms:g} pairs",
                "pairs (P = {pairs_second_p:.2f})",
            )
        ),
    )


def test_the_overlaps_of_taguchis_lists(offtarget):
    labels = {
        "true labels": "True labels",
        "scrambled labels": "Scrambled labels, mean of 10 runs",
        "against no transfection": "Against no transfection",
        "top-expressed genes": "The best expressed genes, with no decomposition",
        "log scale": "True labels, on the log scale",
    }
    for lists in offtarget["controls/overlaps"].itertuples():
        genes = (round(count) for count in (lists.shared, lists.expected, lists.expected_matched))
        assert_page_says(
            "docs/offtarget-paper.md", row(labels[lists.comparison], f"{lists.pairs_significant:g}", *genes)
        )


def test_what_transfections_share(offtarget):
    shared = offtarget["findings/shared"].set_index(["scope", "experiment_1", "experiment_2"])
    assert offtarget.facts["pairs_sharing"] == 0
    assert_page_says(
        "docs/offtarget-paper.md",
        "share {responses_shared:,.0f} responding genes".format_map(offtarget.facts),
        "{responses_left:,.0f} are left, where expression level predicts {responses_expected:,.0f}, and "
        "{responses_same_way:.0%} of them".format_map(offtarget.facts),
        f"beyond chance (P = {shared.loc[('off-target', 'siHOXA1', 'siMOV10'), 'p_direction']:.0e})",
        f"counts the {offtarget.facts['pairs']:g} pairs",
    )


def test_the_example_of_heart_failure(association):
    rankings = association["findings/rankings"].query("disease == 'Heart Failure' and place == 1")
    [most_specific] = rankings["mirna"][rankings["ranking"] == "specificity"]
    [evidence] = association["evidence"].query("disease == 'Heart Failure' and mirna == @most_specific").itertuples()
    *others, last = re.findall(r"([A-Z][\w ]+) \(", evidence.related_diseases)
    assert_page_says(
        "docs/association.md",
        f"{most_specific.removeprefix('hsa-')} ranks {evidence.rank_in_disease}st by score and first by specificity",
        f"it is linked to {', '.join(others)} and {last}".lower(),
        f"its relative {evidence.family.removeprefix('hsa-')} is linked",
    )


@pytest.mark.parametrize(
    ("protocol", "label"),
    {
        "paper's folds": "The paper's folds",
        "twin loci together": "Twin loci together",
        "later release": "Links new in HMDD 3.2",
        "later release, twins as one": "**The same, twins as one**",
        "later papers, twins as one": "The last 30% of reports, twins as one",
        "unseen diseases": "Diseases with all links removed",
    }.items(),
)
def test_the_accuracy_of_the_predictors(association, protocol, label):
    models = association["controls/protocols"].set_index(["protocol", "model"]).sort_index().loc[protocol]
    ours, others = (
        models.loc["predictor"],
        models.reindex(["count of other diseases", "MiRAI as printed", "MiRAI recipe"]),
    )
    aucs, crossed = others["auc"].map("{:.3f}".format), others["crossed_pairs"].map("{:.2f}".format)
    rows = [
        row(label, int(ours["diseases"]), *aucs, f"{ours['auc']:.3f}", with_interval(ours, "auc_gain_over_count", 3)),
        row(label, *crossed, with_interval(ours, "crossed_pairs", 2)),
    ]
    assert_page_says("docs/association.md", *(one.replace(" nan", "") for one in rows))


def test_the_first_ten_and_the_benchmark(association):
    first_ten = association["controls/protocols"].set_index(["protocol", "model"])["top10_precision"].sort_index()
    later, unseen = first_ten["later release, twins as one"], first_ten["unseen diseases"]
    count, specificity = "count of other diseases", "predictor's specificity"
    degrees, ours, best = association["controls/benchmark"].itertuples()
    assert_page_says(
        "docs/association.md",
        f"{later['predictor']:.0%} are in HMDD 3.2 (count: {later[count]:.0%})",
        f"by specificity, {later[specificity]:.0%} are",
        f"{unseen['predictor']:.0%} of the first ten are right (count: {unseen[count]:.0%})",
        f"precision is {ours.pooled_average_precision:.3f}",
        f"degrees gives {degrees.pooled_average_precision:.3f}",
        f"36 methods {best.pooled_average_precision:.3f}",
        f"all {ours.candidates:,.0f} pairs",
    )


def test_how_mirais_lists_differ(association):
    measured, readings = association.measured, association["published/readings"]
    counts = {
        row(f"{one.new_links:,}", one.diseases, one.of_case_study, one.of_table3) for one in readings.itertuples()
    }
    page = (ROOT / "docs/association.md").read_text(encoding="utf-8")
    quoted = re.findall(r"^\| (?:True|Precision).*?(\|(?: [\d,]+ \|){4})$", page, re.MULTILINE)
    assert len(quoted) == 6
    assert set(quoted) <= counts
    assert_page_says(
        "docs/association.md",
        f"{measured['mirnas']} miRNAs and {measured['tested_diseases']} testable diseases",
        f"{int(measured['associations']):,} usable rows",
        f"{measured['doubtful']} doubtful links against 144, and among them {measured['table2']} of the 11",
    )


def test_the_example_of_liver_tumours(cerna):
    [detectable] = re.findall(r"shown a sponge whose miRNA correlates \S+", " ".join(cerna.summary["details"]))
    [risk] = cerna["findings/risk_test"].itertuples()
    assert cerna["findings"].empty
    assert "targets rise" not in set(cerna["findings/mirnas"]["result"])
    assert not (cerna["findings/mirnas"]["lncrna_p_adjusted"] <= 0.05).any()
    assert len(cerna["findings/targets"].query("mirna == 'hsa-let-7g-5p' and gene == 'ARID3B'")) == 1
    assert_page_says(
        "docs/cerna.md",
        f"For {risk.patients} liver tumours",
        f"targets of {len(cerna['findings/regulators'])} miRNAs fall",
        f"the {len(cerna['findings/targets'])} pairs that stand out",
        detectable,
        f"In the liver it is {risk.concordance:.2f}",
    )


def test_the_published_sponges(cerna):
    sizes = cerna["findings/hypotheses"]["source"].value_counts()
    conditions = cerna["controls/hypotheses"].query("not condition.str.contains('explains')").groupby("source")
    paper, lnctard = (conditions.get_group(source) for source in ("cerna_triplets.tsv", "lnctard_v1.tsv.gz"))
    tested = lnctard["tested"].max()
    assert_page_says(
        "docs/cerna.md",
        row(f"The paper's {sizes['cerna_triplets.tsv']}", paper["tested"].max(), *paper["met"]),
        row(f"LncTarD's {sizes['lnctard_v1.tsv.gz']} in liver disease", tested, *lnctard["met"]),
        f"| {tested} matched random ones | {row(*lnctard['met_by_random'].round(1))}",
    )


def test_the_named_modules(cerna):
    modules = cerna["findings/modules"].set_index("name")
    table = (ROOT / "docs/cerna.md").read_text(encoding="utf-8").partition("A reader's gloss |")[2].partition("\n\n")[0]
    for line in table.splitlines()[2:]:
        name, members, mirnas, _ = (cell.strip() for cell in line.strip("|").split("|"))
        leading = f"{modules['leading_members'][name]}; {modules['leading_mirnas'][name]}"
        assert [rna for rna in f"{members}, {mirnas}".split(", ") if rna not in leading] == []
    assert len(table.splitlines()) > 2


def test_how_the_cerna_paper_fares(cerna):
    measured, r = cerna.measured, cerna["controls/reconstruction"].set_index("method").mean(axis="columns")
    planted = cerna["controls/planted_modules"].groupby("method")["jaccard"].median()
    log_rank = measured.filter(like="log_rank_").astype(float)
    assert set(log_rank.index[log_rank < 0.05]) == {"log_rank_MEG3", "log_rank_ceRNA2"}
    assert r["sparse ICA"] == pytest.approx(r["plain PCA"])
    assert_page_says(
        "docs/cerna-paper.md",
        f"the {measured['samples']} samples",
        "{gene_order_jaccard:.2f} when the genes are listed in another order, and {seed_jaccard:.2f}".format(
            **cerna.facts
        ),
        f"give {measured['clusters']} clusters",
        f"takes {measured['components_for_90_percent']} components",
        "has {module_mrna} mRNAs, {module_mirna} miRNAs and {module_lncrna} lncRNAs".format_map(measured),
        f"network has {len(cerna['published/network_nodes'])} nodes",
        f"(mean r {r['sparse ICA']:.2f})",
        f"alone reaches {r['mean profile']:.2f}",
        f"passes {cerna['controls/survival_permutation']['share_below_0.05'][0]:.0%} of permuted",
        f"is {planted['stable modules']:.2f} for remir's stable modules, {planted['published clusters']:.2f} for the",
        f"{planted['published co-module']:.2f} for its co-module and {planted['joint NMF']:.2f} for joint NMF",
    )
