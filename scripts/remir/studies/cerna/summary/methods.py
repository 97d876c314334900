"""The paragraph of methods."""

from collections.abc import Iterator

from remir.report.summary import count
from remir.studies.cerna.results import sheet_columns
from remir.studies.cerna.summary.gathered import Options, Results


def describe_methods(results: Results, options: Options) -> Iterator[tuple[str, str]]:
    """Each sentence, and the works that it names."""
    ica = options.ica
    if results["findings/regulators"] is not None:
        known = ", ".join(sheet_columns(results.prepare.cohort.tumour_covariates.columns)) or "no covariates"
        text = (
            "Correlations were those of normal scores of log expression in one tumour of each patient, given "
            f"{known} and {count(results.findings.components, 'principal component')} of the genes. A miRNA's "
            "correlation with the mean of its listed mRNA targets was measured against decoy genes matched for "
            "abundance and for how often they are targets, and against other miRNAs' lists, with weighted "
            f"Benjamini-Hochberg adjustment (Benjamini and Hochberg 1995; FDR {options.fdr:g}). Pairs of those miRNAs, "
            f"and of miRNAs with a target that stands out, were tested against the same decoys "
            f"(FDR {options.fdr_of_targets:g})."
            " Triplets of supported pairs also needed a positive correlation of lncRNA and mRNA that drops when the "
            f"miRNA is held fixed (FDR {options.fdr:g})."
        )
        yield text, "benjamini1995"
    yield f"Modules are consensus components of {ica['runs']} runs of FastICA (Hyvärinen 1999).", "hyvarinen1999"
    if results["findings/differential_expression"] is not None:
        yield "Tumours were compared with normal samples by a linear mixed model of log expression.", ""
    if results["findings/survival"] is not None:
        text = (
            "Survival was tested by likelihood ratios of Cox models (Cox 1972), with five-fold out-of-fold risk groups"
        )
        yield f"{text} and their Kaplan-Meier curves (Kaplan and Meier 1958).", "cox1972 kaplan1958"
    if (published := results.published) is not None:
        wavelet = f"the sparsest node of a {ica['wavelet']} wavelet packet tree of depth {ica['depth']}"
        text = (
            f"For the method of Shi et al. (2023), each RNA type was normalised ({options.normalisation}) and all were "
            f"reduced to {published.facts['components']:.0f} principal components. FastICA ran on "
            f"{wavelet if published.node else 'these'}, and affinity propagation (Frey and Dueck 2007; "
            f"{ica['similarity']} similarity, preference {ica['preference']}) clustered the basis vectors. "
            f"The co-module is the features with P < {ica['member_p']:g} in both clusters that vary most."
        )
        yield text, "shi2023 frey2007"
    if results["published/differential_expression"] is not None:
        cut = f"P < {options.de_p:g}, |log2 fold change| > {options.de_log2_fold_change:g}"
        yield (
            f"Its RNAs were selected by PyDESeq2 (Love et al. 2014; Muzellec et al. 2023; {cut}).",
            "love2014 muzellec2023",
        )
