"""The published co-module, Table 2 and Figure 2, with the controls that vary the decomposition."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.results import write_table
from remir.methods.count_scaling import normalise
from remir.methods.ica import Whitened, components_for, principal_variances, whiten
from remir.methods.joint_nmf import joint_nmf, lift
from remir.methods.sparse_ica import (
    ClusteringError,
    Clusters,
    Decomposition,
    Settings,
    cluster,
    co_module,
    decompose,
    decompose_reduced,
    members,
)
from remir.methods.stable_modules import best_jaccard, stable_modules
from remir.studies.cerna import decomposition_figures as figures
from remir.studies.cerna.cohort import Cohort
from remir.studies.cerna.cohort_simulation import simulate_cohort

PLANTED_COHORTS = 3
PLANTED_COMPONENTS = 10


def run(
    *,
    cohort: Path,
    normalisation: str,
    ica: dict[str, Any],
    seed: int,
    simulated: bool,
    table2: Path,
    figure2: list[Path],
    clusters: Path,
    module: Path,
    facts: Path,
    reconstruction: Path,
    reconstruction_figure: list[Path],
    gene_order: Path,
    gene_order_figure: list[Path],
    wavelet: Path,
    wavelet_figure: list[Path],
    planted: Path,
    planted_figure: list[Path],
) -> None:
    data = Cohort.read(cohort)
    x = data.normalised(normalisation)
    settings = Settings(**ica)

    start = time.process_time()
    pca = whiten(x, settings.components)
    decomposition = decompose_reduced(pca, settings, seed=seed)
    ica_seconds = (time.process_time() - start) / settings.runs
    components = len(decomposition.signals)
    start = time.process_time()
    w, h = joint_nmf(x, components, seed=seed)
    nmf_seconds = time.process_time() - start

    rebuilt = decomposition.basis[0] @ decomposition.sources(0) + x.mean(axis=1, keepdims=True)
    fits = {"sparse ICA": sample_correlations(data, x, rebuilt)}
    figures.figure2(data, x, rebuilt, fits["sparse ICA"], seed, figure2, simulated=simulated)
    del rebuilt
    fits["joint NMF"] = sample_correlations(data, x, w @ h + (x[0] - lift(x)[0]))
    fits["plain PCA"] = sample_correlations(data, x, pca.axes @ pca.signals)
    fits["mean profile"] = sample_correlations(data, x, np.broadcast_to(x.mean(axis=0), x.shape))
    means = pd.DataFrame({method: fit.mean() for method, fit in fits.items()}).T.rename_axis("method").reset_index()
    write_table(means.iloc[[1, 0]], table2)
    write_table(means, reconstruction)
    figures.reconstruction(fits, reconstruction_figure, simulated=simulated)

    found = _cluster(decomposition, settings, seed)
    marked = members(found.sources, settings.member_p)
    sizes = {name: marked[:, block].sum(axis=1) for name, block in data.blocks.items()}
    write_table(pd.DataFrame({"cluster": np.arange(len(marked)) + 1, "vectors": found.sizes} | sizes), clusters)
    chosen = co_module(marked)
    z = {f"z_cluster_{n + 1}": ((row - row.mean()) / row.std())[chosen] for n, row in enumerate(found.sources[:2])}
    write_table(data.features[chosen].assign(**z), module)

    variants = _vary(pca, settings, seed, marked)
    write_table(variants.query("variant != 'no wavelet step'"), gene_order)
    figures.variants(variants, "shuffled gene order", gene_order_figure, simulated=simulated)
    write_table(variants.query("variant != 'shuffled gene order'"), wavelet)
    figures.wavelet(variants, decomposition.sparsity, decomposition.node, wavelet_figure, simulated=simulated)
    recovery = recover_planted(seed, PLANTED_COHORTS)
    write_table(recovery, planted)
    figures.planted(recovery, planted_figure)

    by_type = np.hstack([members(found.sources[:, block], settings.member_p) for block in data.blocks.values()])
    measured = {
        "components": components,
        "components_for_90_percent": components_for(principal_variances(x - x.mean(axis=0)), 0.9),
        "converged_runs": int(decomposition.converged.sum()),
        "node": decomposition.node,
        "sparsity": decomposition.sparsity,
        "joint_and_separate_z": float(best_jaccard(chosen[None], co_module(by_type)[None])[0]),
        "ica_seconds": ica_seconds,
        "nmf_seconds": nmf_seconds,
    }
    facts.write_text(json.dumps(measured))


def sample_correlations(cohort: Cohort, x: np.ndarray, rebuilt: np.ndarray) -> pd.DataFrame:
    """Pearson's r between each sample's data and its reconstruction, in a column for each type of RNA."""
    columns = {}
    for name, block in cohort.blocks.items():
        a, b = (values[:, block] - values[:, block].mean(axis=1, keepdims=True) for values in (x, rebuilt))
        scale = np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
        columns[name] = np.vecdot(a, b) / np.where(scale > 1e-9, scale, np.inf)
    return pd.DataFrame(columns)


def recover_planted(seed: int, cohorts: int) -> pd.DataFrame:
    """Each method's best Jaccard index with each module planted in simulated cohorts."""
    settings = Settings(components=PLANTED_COMPONENTS)
    rows = []
    for number in range(cohorts):
        truth = simulate_cohort(seed + number)
        x = np.hstack([normalise(truth.counts[:, truth.kind == kind]) for kind in dict.fromkeys(truth.kind)])
        exemplars = cluster(decompose(x, settings, seed=seed), settings, seed=seed).sources
        found = {
            "stable modules": stable_modules(x, components=settings.components, seed=seed).members,
            "published clusters": members(exemplars, settings.member_p),
            "published co-module": co_module(members(exemplars, settings.member_p))[None],
            "joint NMF": members(joint_nmf(x, PLANTED_COMPONENTS, seed=seed)[1], settings.member_p),
        }
        for method, marked in found.items():
            jaccard = best_jaccard(truth.modules, marked)
            rows += [(method, number + 1, module + 1, value) for module, value in enumerate(jaccard)]
    return pd.DataFrame(rows, columns=["method", "simulated_cohort", "module", "jaccard"])


def _cluster(decomposition: Decomposition, settings: Settings, seed: int) -> Clusters:
    try:
        return cluster(decomposition, settings, seed=seed)
    except ClusteringError as error:
        raise InputError(f"In the ceRNA study, {error}. Raise `ica.damping` or change `ica.preference`.") from error


def _vary(pca: Whitened, settings: Settings, seed: int, marked: np.ndarray) -> pd.DataFrame:
    """How well the clusters and the co-module return after one change. Another seed shows what chance alone does."""
    order = np.random.default_rng(seed).permutation(pca.signals.shape[1])
    changes: dict[str, tuple[Any, Settings, int]] = {
        "another seed": (slice(None), settings, seed + 1),
        "shuffled gene order": (order, settings, seed),
        "no wavelet step": (slice(None), replace(settings, wavelet="none"), seed),
    }
    rows = []
    for variant, (columns, changed, start) in changes.items():
        varied = decompose_reduced(replace(pca, signals=pca.signals[:, columns]), changed, seed=start)
        again = members(_cluster(varied, changed, start).sources, changed.member_p)
        before = marked[:, columns]
        rows.append((variant, "co-module", best_jaccard(co_module(before)[None], co_module(again)[None])[0]))
        rows += [(variant, f"cluster {n + 1}", value) for n, value in enumerate(best_jaccard(before, again))]
    return pd.DataFrame(rows, columns=["variant", "module", "jaccard"])
