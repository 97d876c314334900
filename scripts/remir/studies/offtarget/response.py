"""Which genes respond to transfection, and whether through a seed match or whatever the reagent."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from remir.methods.count_scaling import size_factors
from remir.methods.normalisation import expressed_logs
from remir.stats.multiple import benjamini_hochberg
from remir.stats.weighted import fit_weighted
from remir.studies.offtarget.design import Model, build_model
from remir.studies.offtarget.results import COMMON, SEED_MATCHED, SPECIFIC, UNDETERMINED, Experiment, Response

FDR = 0.05
LEAST_GENES = 25


@dataclass(frozen=True)
class Matches:
    """What the sequences lead one to expect of each gene."""

    expected: np.ndarray
    """Genes x reagents: -1 where a site should make it fall, 1 for an inhibitor's site, and else 0."""
    families: np.ndarray
    """Labels the reagents. Those with one seed or one target are not independent, and have one label."""
    control: np.ndarray
    """The name of the control duplex that has a 7mer or 8mer site in the gene, or an empty one."""
    near_control: np.ndarray
    """Marks the genes that may have any site of a control duplex, 6mers included."""


def measure_response(
    experiment: Experiment, targets: Mapping[str, Collection[str]] | None = None, fdr: float = FDR
) -> Response:
    """Tests every expressed gene of one experiment. The table is the result's `genes`.

    Parameters
    ----------
    experiment
        One of `remir.studies.offtarget.prepare.read_experiments`.
    targets
        For each transfected miRNA, the human genes with a seed match.
    fdr
        The false discovery rate at which responses are told apart.
    """
    response = fit_experiment(experiment)
    human, count = response.genes["human"], len(response.mirnas)
    listed = np.column_stack([human.isin((targets or {}).get(mirna, ())) for mirna in response.mirnas])
    matches = Matches(-listed.astype(int), np.arange(count), np.full(len(human), ""), np.zeros(len(human), dtype=bool))
    return label_genes(response, matches, fdr)


def fit_experiment(experiment: Experiment) -> Response:
    model = build_model(experiment.samples, experiment.covariates)
    return fit_genes(*expressed_genes(experiment), model, depths_of(experiment))


def fit_genes(genes: pd.DataFrame, logs: np.ndarray, model: Model, depths: np.ndarray | None) -> Response:
    fit = fit_weighted(logs, model.design, len(model.mirnas), depths)
    return Response(genes, model.mirnas, fit.contrasts, residuals=fit.residuals, residual_freedom=fit.residual_freedom)


def depths_of(experiment: Experiment) -> np.ndarray | None:
    """Only counts show how deeply each sample was sequenced."""
    return size_factors(experiment.values.T) if experiment.scale == "counts" else None


def expressed_genes(experiment: Experiment) -> tuple[pd.DataFrame, np.ndarray]:
    """Each gene is represented by its best expressed row, which is chosen without regard to the groups."""
    # A gene that is on in the controls alone, or under one reagent alone, must pass.
    smallest_group = int(experiment.samples.groupby(["treated", "mirna"]).size().min())
    kept, logs = expressed_logs(experiment.values, experiment.scale, max(smallest_group, 2))
    genes = best_rows(experiment.features[kept].reset_index(drop=True).assign(mean_log2=logs.mean(axis=1)))
    return genes.reset_index(drop=True), logs[genes.index]


def best_rows(features: pd.DataFrame) -> pd.DataFrame:
    genes = features[features["gene"] != ""].sort_values("mean_log2", key=lambda level: -level.round(9), kind="stable")
    return genes.drop_duplicates("gene").sort_index()


def label_genes(response: Response, matches: Matches, fdr: float) -> Response:
    """Adds each gene's test, and the kind of its response.

    With several reagents, a gene's P-value is for "none of them changes it", and its change is that of the strongest
    reagent, or their mean where that is surer.
    """
    contrasts, count = response.contrasts, len(response.mirnas)
    rows, best = np.arange(len(response.genes)), np.abs(contrasts.scores).argmax(axis=1)
    change, mirna = contrasts.changes[rows, best], np.array(response.mirnas, dtype=object)[best]
    is_seeded = matches.expected[rows, best] * change > 0
    p = contrasts.p_of_any()
    is_shared = is_specific = np.zeros(len(rows), dtype=bool)
    if count > 1:
        responds = benjamini_hochberg(p) <= fdr
        shared_change, shared_p = contrasts.shared(matches.expected == 0, matches.families)
        is_shared = holds_among(responds, shared_p, fdr)
        # The strongest reagent was picked for being so, which its P-value must pay for.
        is_specific = holds_among(responds, np.minimum(contrasts.p_of_difference(best) * count, 1), fdr) & ~is_shared
        is_seeded &= ~is_shared
        mean_leads = contrasts.p_of_mean() < contrasts.p_of_strongest()
        of_all = is_shared | (mean_leads & ~is_seeded & ~is_specific)
        change = np.select([is_shared, of_all], [shared_change, contrasts.changes.mean(axis=1)], change)
        mirna = np.where(of_all, "", mirna)
    # What a control duplex silences seems to rise under every other reagent.
    by_control = (matches.control != "") & (change > 0) & ~is_specific & ~is_seeded
    is_common = is_shared & ~(matches.near_control & (change > 0))
    kinds = np.select([by_control | is_seeded, is_common, is_specific], [SEED_MATCHED, COMMON, SPECIFIC], UNDETERMINED)
    p = p if response.has_p else np.full(len(rows), np.nan)
    labels = {
        "p_adjusted": benjamini_hochberg(p),
        "response": kinds,
        "mirna": np.where(by_control, matches.control, mirna),
    }
    return replace(response, genes=response.genes.assign(log2_fold_change=change, p=p, **labels))


def holds_among(responds: np.ndarray, p: np.ndarray, fdr: float) -> np.ndarray:
    """A label has its own test over all genes. Else the few false responses would gather under the rarest label."""
    return responds & (benjamini_hochberg(p) <= fdr)


def screen_factor(least_adjusted: Collection[float], fdr: float) -> float:
    """What adjusted P-values are multiplied by, given the least of each experiment or contrast.

    It is one over the share of them that show anything, and keeps a screen of many empty experiments from reporting
    discoveries in some (Benjamini and Bogomolov 2014).
    """
    adjusted = benjamini_hochberg(list(least_adjusted))
    return max(int(np.isfinite(adjusted).sum()), 1) / max(int((adjusted <= fdr).sum()), 1)
