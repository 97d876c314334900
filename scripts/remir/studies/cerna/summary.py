"""The analysis in sentences and captions, for the report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from remir.report.claims import write_measurements
from remir.report.summary import Exhibit, MirnaEvidence, Summary, count
from remir.studies.cerna.cohort import MIRNA, Cohort, Targets
from remir.studies.cerna.measurements import measure
from remir.studies.cerna.results import Results
from remir.studies.cerna.triplets import OBSERVED, PERMUTED, SHUFFLED

STABLE = 0.9
OPTIONAL_TABLES = (
    "findings",
    "findings/survival",
    "published/differential_expression",
    "published/enrichment",
    "published/lncrna_diseases",
)


def run(
    *,
    cohort: Path,
    targets: Path,
    normalisation: str,
    ica: dict[str, Any],
    de_p: float,
    de_log2_fold_change: float,
    fdr: float,
    summary: Path,
    measurements: Path,
    **_tables: Any,
) -> None:
    results = Results(Cohort.read(cohort), summary.parent)
    write_measurements(measure(results), measurements)
    data = results.cohort
    sizes = ", ".join(count(int(data.is_type(name).sum()), name) for name in data.blocks)
    tumours, normals = count(int(data.tumour.sum()), "tumour"), count(int((~data.tumour).sum()), "normal sample")
    Summary(
        data=f"{tumours} and {normals}: {sizes}.",
        finding=" ".join(_finding(results, fdr)),
        control=" ".join(_control(results)),
        findings=_finding_exhibits(fdr),
        published=_published_exhibits(),
        methods=" ".join(_methods(results, normalisation, ica, de_p, de_log2_fold_change, fdr)),
        mirnas=list(_mirnas(results)),
        notes=[*data.notes, *Targets.read(targets).notes, *_notes(results, ica["runs"])],
    ).write(summary)


def _methods(
    results: Results, normalisation: str, ica: dict[str, Any], de_p: float, de_log2_fold_change: float, fdr: float
) -> Iterator[str]:
    facts = results.decomposition
    wavelet = f"the sparsest node of a {ica['wavelet']} wavelet packet tree of depth {ica['depth']}"
    yield (
        f"Counts of each RNA type were normalised ({normalisation}) and reduced to {facts['components']} "
        f"principal components. FastICA ran {ica['runs']} times on {wavelet if facts['node'] else 'these'}, and "
        f"affinity propagation ({ica['similarity']} similarity, preference {ica['preference']}) clustered the "
        f"basis vectors. The co-module is the features with P < {ica['member_p']:g} in both of the two clusters "
        "that vary most over samples. Stable modules are consensus components of repeated ICA."
    )
    if not results.cohort.why_no_comparison:
        yield f"Differential expression was by PyDESeq2 (P < {de_p:g}, |log2 fold change| > {de_log2_fold_change:g})."
    if not results.why_not("findings"):
        yield (
            "Triplets were tested in one tumour of each patient, on normal scores of log expression, for negative "
            "correlation of the miRNA with both targets, positive correlation of the targets and a positive "
            "sensitivity correlation; the largest P-value was adjusted by Benjamini-Hochberg over all candidates "
            f"(FDR {fdr:g})."
        )
    if not results.why_not("findings/survival"):
        yield (
            "Survival was tested by Cox likelihood ratios given age and stage where known, with risk groups from "
            "five-fold out-of-fold scores."
        )


def _finding(results: Results, fdr: float) -> Iterator[str]:
    if (nulls := results["controls/triplet_nulls"]) is None:
        yield f"Triplets were not tested. {results.why_not('findings')}"
    else:
        found, tested = nulls.set_index("data").loc[OBSERVED, ["triplets", "candidates"]]
        shuffled = nulls.loc[nulls["data"] == SHUFFLED, "triplets"].median()
        sentence = (
            f"Of {count(tested, 'candidate')}, {count(found, 'triplet')} passed a false discovery rate of {fdr:g}"
        )
        if found:
            beyond = results.table("findings")["beyond_modules"].sum()
            sentence += f" (shuffled target lists give {shuffled:,.0f}); with the co-expression modules held fixed, "
            sentence += f"{beyond:,} remain" if beyond else "none remains, so none is evidence of sponging by itself"
        yield f"{sentence}."
    modules = results.table("findings/modules")
    sentence = f"There {'is' if len(modules) == 1 else 'are'} {count(len(modules), 'module')}"
    if len(modules):
        sentence += f", {(modules['stability'] >= STABLE).sum()} with a stability of {STABLE} or more"
    if (tests := results["findings/survival"]) is not None:
        passed, p = (tests["p_adjusted"] < 0.05).sum(), results.table("findings/risk_test")["permutation_p"][0]
        sentence += (
            f"; {passed} of {count(len(tests), 'survival test')} pass an adjusted P of 0.05, "
            f"and out-of-fold risk groups have a permutation P of {p:.2g}"
        )
    yield f"{sentence}."


def _control(results: Results) -> Iterator[str]:
    kept = results.table("controls/gene_order").query("module == 'co-module'").set_index("variant")["jaccard"]
    r = results.table("controls/reconstruction").set_index("method").mean(axis="columns")
    yield (
        f"The co-module returns with a Jaccard index of {kept['shuffled gene order']:.2f} after shuffling the gene "
        f"order and {kept['another seed']:.2f} with another seed."
        if len(results.table("published/co_module"))
        else "The co-module is empty: the two leading clusters share no member."
    )
    yield (
        f"Reconstruction has r {r['sparse ICA']:.2f}, against {r['plain PCA']:.2f} for plain PCA and "
        f"{r['mean profile']:.2f} for the mean profile."
    )
    if (rates := results["controls/survival_permutation"]) is not None:
        share = rates["share_below_0.05"][0]
        yield f"The published log-rank test calls {share:.0%} of permuted signatures significant."


def _notes(results: Results, runs: int) -> Iterator[str]:
    yield from filter(None, map(results.why_not, OPTIONAL_TABLES))
    patients, followed = int(results.cohort.samples["independent"].sum()), len(results.cohort.followed)
    if 0 < followed < patients:
        yield f"Survival leaves out {count(patients - followed, 'patient')} with an unknown outcome or a time of 0."
    if results.cohort.why_no_comparison:
        yield "Figures 3 to 5 therefore use the whole co-module, not only its differentially expressed RNAs."
    if (clusters := len(results.table("published/clusters"))) != 2:
        yield (
            f"Affinity propagation gave {count(clusters, 'cluster')} where the paper has two. "
            "The co-module is what the two that vary most between samples share."
        )
    nodes = results["published/network_nodes"]
    if nodes is not None and not nodes["in_module"].all():
        yield "No miRNA of the co-module links its lncRNAs and mRNAs, so the network takes any miRNA that does."
    if unsettled := runs - results.decomposition["converged_runs"]:
        yield f"{unsettled} of the {runs} runs of the published ICA stopped at the limit of iterations."
    if (nulls := results["controls/triplet_nulls"]) is not None:
        permuted = nulls.loc[nulls["data"] == PERMUTED, "triplets"]
        yield f"With the miRNA samples permuted, {(permuted > 0).sum()} of {len(permuted)} searches found a triplet."


def _mirnas(results: Results) -> Iterator[MirnaEvidence]:
    if (triplets := results["findings"]) is not None:
        for mirna, rows in triplets.groupby("mirna", sort=False):
            found = f"in {count(len(rows), 'triplet')} ({rows['beyond_modules'].sum():,} beyond the modules)"
            yield MirnaEvidence(str(mirna), "finding", f"{found}, best adjusted P {rows['p_adjusted'].min():.2g}")
    members = results.table("published/co_module")
    for mirna in members.loc[members["type"] == MIRNA, "name"]:
        yield MirnaEvidence(mirna, "published", "member of the co-module")
    if (nodes := results["published/network_nodes"]) is not None:
        for mirna in nodes.loc[nodes["type"] == MIRNA, "name"]:
            yield MirnaEvidence(mirna, "published", "node of the ceRNA network")


def _finding_exhibits(fdr: float) -> list[Exhibit]:
    return [
        Exhibit.of_both(
            "lncRNA-miRNA-mRNA triplets",
            f"Triplets at a false discovery rate of {fdr:g}. The effect is the drop in the correlation of lncRNA and "
            "mRNA when the miRNA is held fixed. Those that the modules do not explain (beyond_modules) come first.",
            "findings",
            Exhibit.of_both(
                "Triplets under two nulls",
                "Permuting the miRNAs' samples should leave none. Shuffling the target lists keeps all co-expression: "
                "what it still finds does not depend on binding sites.",
                "controls/triplet_nulls",
            ),
        ),
        Exhibit.of_both(
            "Stable modules",
            "Stability is a component's mean absolute correlation with its match in the other ICA runs. The members "
            "are listed in module_members.tsv.",
            "findings/modules",
            Exhibit.of_both(
                "Planted modules (simulated data)",
                "How well each method recovers the modules planted in simulated cohorts.",
                "controls/planted_modules",
            ),
        ),
        Exhibit.of_both(
            "Survival",
            "Modules, the leading triplets and their RNAs, given age and stage where known. Each patient's risk group "
            "comes from a score chosen and fitted without that patient.",
            "findings/survival",
        ),
    ]


def _published_exhibits() -> list[Exhibit]:
    samples = "Samples with both assays. The paper prints its two columns under each other's headings."
    return [
        Exhibit("Table 1: the samples", samples, table="published/table1"),
        Exhibit(
            "Figure 2 and Table 2: reconstruction",
            "A: each sample's correlation with its reconstruction, with mean and SD in red. B: random samples.",
            "published/figure2",
            "published/table2",
            [
                Exhibit.of_both(
                    "Reconstruction without ICA",
                    "ICA only rotates the principal components, so plain PCA reconstructs exactly as well. "
                    "The mean profile uses nothing of the sample.",
                    "controls/reconstruction",
                )
            ],
        ),
        Exhibit(
            "The co-module",
            "The RNAs that are members of both of the two leading clusters.",
            table="published/co_module",
            controls=[
                Exhibit.of_both(
                    "Gene order",
                    "The order of genes is arbitrary, yet the wavelet runs along it.",
                    "controls/gene_order",
                ),
                Exhibit.of_both(
                    "The wavelet step",
                    "The step is meant to give coefficients sparser than the data.",
                    "controls/wavelet",
                ),
            ],
        ),
        Exhibit(
            "Figure 3: enrichment",
            "Selected RNAs are the co-module's differentially expressed ones. P-values are unadjusted, "
            "as in the paper, and against all expressed mRNAs. Larger marks hold more genes.",
            "published/figure3",
            "published/enrichment",
        ),
        Exhibit(
            "Figure 4: the ceRNA network",
            "The selected lncRNAs and mRNAs, and the miRNAs that link them. network.graphml opens in Cytoscape.",
            "published/figure4",
            "published/network_edges",
        ),
        Exhibit(
            "Figure 5: survival",
            "Unadjusted Cox models, and patients split at the median of a score fitted to those same patients.",
            "published/figure5",
            "published/survival",
            [
                Exhibit.of_both(
                    "Survival under permutation",
                    "Random sets of RNAs, permuted against the patients. A valid test follows the dashed line.",
                    "controls/survival_permutation",
                )
            ],
        ),
    ]
