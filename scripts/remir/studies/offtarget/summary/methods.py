"""The paragraph of methods."""

from remir.report.summary import count
from remir.results import Result
from remir.studies.offtarget.results import Experiments, Findings
from remir.studies.offtarget.summary.answer import was_made


def methods(
    prepare: Experiments, findings: Findings, followup: Result, fdr: float, scrambles: int
) -> tuple[str, list[str]]:
    """Only what was run. Each sentence comes with the works that it names."""
    has_counts = any(one.scale == "counts" for one in prepare.experiments)
    parts = [
        (has_counts, "Counts were scaled by median ratios (Love et al. 2014).", ["love2014"]),
        (
            bool(prepare.experiments),
            "Values were put on the log2 scale and corrected for each sample's trend with expression. Each gene was "
            "fitted to a linear model with terms for any pairs, batches, platforms and covariates, weighting samples "
            "by their precision (Ritchie et al. 2006), and tested by a moderated t test whose prior variance follows "
            "expression (Smyth 2004; Law et al. 2014).",
            ["ritchie2006", "smyth2004", "law2014"],
        ),
        (
            True,
            f"The false discovery rate was held at {fdr:g} within and across experiments (Benjamini and Hochberg "
            "1995; Benjamini and Bogomolov 2014). "
            "A response was called common if it held among the reagents without a site in the gene, whichever "
            "group of those with one seed or target was left out.",
            ["benjamini1995", "benjamini2014"],
        ),
        (
            bool(findings.landscapes),
            "All 16,384 seeds were tested by regressing the ranks of the changes on 3' UTR sites, weighted by their "
            "kind (Grimson et al. 2007) and adjusted for expression and for the UTR's length and dinucleotide "
            f"composition. Scores were scaled by their empirical null and held to a family-wise error rate of {fdr:g}.",
            ["grimson2007"],
        ),
        (
            was_made(findings, "findings/targets"),
            "Direct targets were genes with a site whose statistic was extreme among those of matched genes without "
            "one, at a false discovery rate of 0.1, weighted by the strength of the sites (Genovese et al. 2006).",
            ["genovese2006"],
        ),
        (
            was_made(followup, "findings/pathways"),
            "Gene sets were tested by rank, allowing for the correlation of their genes (Wu and Smyth 2012).",
            ["wu2012"],
        ),
        (
            scrambles > 0,
            "The published method (Taguchi 2018) standardised each sample, applied the higher-order singular value "
            "decomposition (De Lathauwer et al. 2000) and kept outlying genes at an adjusted chi-squared P below "
            f"0.01; it was repeated with {count(scrambles, 'set')} of scrambled labels.",
            ["taguchi2018", "delathauwer2000"],
        ),
    ]
    return " ".join(text for ran, text, _ in parts if ran), [key for ran, _, keys in parts if ran for key in keys]
