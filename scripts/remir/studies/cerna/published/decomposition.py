"""Sparse ICA, its co-module, and Table 2."""

import logging
import time
from typing import Any

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.methods.count_scaling import normalise
from remir.methods.ica import components_for, principal_variances, whiten
from remir.methods.joint_nmf import floors, joint_nmf
from remir.methods.sparse_ica import (
    ClusteringError,
    Clusters,
    Decomposition,
    Settings,
    cluster,
    co_module,
    decompose_reduced,
    members,
)
from remir.methods.stable_modules import best_jaccard
from remir.studies.cerna.results import Cohort, Inputs, Published

logger = logging.getLogger(__name__)


def find_co_module(prepare: Inputs, normalisation: str, ica: dict[str, Any], seed: int) -> Published:
    cohort, settings = prepare.cohort, Settings(**ica)
    x = _normalised(cohort, normalisation)
    start = time.process_time()
    pca = whiten(x, settings.components)
    decomposition = decompose_reduced(pca, settings, seed=seed)
    middle = time.process_time()
    w, h = joint_nmf(x, len(pca.signals), seed=seed)
    seconds = (middle - start) / settings.runs, time.process_time() - middle
    logger.info("Table 2's times, in CPU seconds: %.2g for one run of sparse ICA, %.2g for joint NMF", *seconds)

    ones = np.ones((len(x), 1))
    factors = {
        "sparse ICA": (decomposition.basis[0], decomposition.sources(0)),
        "joint NMF": (np.hstack([w, ones]), np.vstack([h, floors(x)])),
        "plain PCA": (pca.axes, pca.signals),
        "mean profile": (ones, x.mean(axis=0, keepdims=True)),
    }
    fits = {method: _sample_correlations(cohort, x, *pair) for method, pair in factors.items()}
    means = pd.DataFrame({method: fit.mean() for method, fit in fits.items()}).T.rename_axis("method")

    found = find_clusters(decomposition, settings, seed)
    marked = members(found.sources, settings.member_p)
    sizes = {name: marked[:, block].sum(axis=1) for name, block in cohort.blocks.items()}
    chosen = co_module(marked)
    z = {f"z_cluster_{n + 1}": ((row - row.mean()) / row.std())[chosen] for n, row in enumerate(found.sources[:2])}
    by_type = np.hstack([members(found.sources[:, block], settings.member_p) for block in cohort.blocks.values()])
    return Published(
        tables={
            "published/table2": means.loc[["joint NMF", "sparse ICA"]].reset_index(),
            "published/clusters": pd.DataFrame({"cluster": np.arange(len(marked)) + 1, "vectors": found.sizes} | sizes),
            "published/co_module": cohort.features[chosen].assign(**z),
            "controls/reconstruction": means.reset_index(),
        },
        facts={
            "components": len(pca.signals),
            "components_for_90_percent": components_for(principal_variances(x - x.mean(axis=0)), 0.9),
            "unconverged_runs": int((~decomposition.converged).sum()),
            "joint_and_separate_z": float(best_jaccard(chosen[None], co_module(by_type)[None])[0]),
        },
        axes=pca.axes,
        signals=pca.signals,
        members=marked,
        in_co_module=chosen,
        fits=fits,
        examples=_examples(cohort, x, decomposition, seed),
        sparsity=decomposition.sparsity,
        node=decomposition.node,
    )


def _normalised(cohort: Cohort, kind: str) -> np.ndarray:
    if kind in ("cpm", "size_factor"):
        return np.hstack([normalise(cohort.values[:, block], kind) for block in cohort.blocks.values()])
    x = cohort.logs()
    return x if kind == "log2" else (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)


def _sample_correlations(cohort: Cohort, x: np.ndarray, left: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """Pearson's r between each sample's data and its row of `left @ right`, in a column for each type of RNA.

    The product is as large as the data, so r is taken from its factors.
    """
    columns, left = {}, left.astype(float)
    for name, block in cohort.blocks.items():
        patterns = right[:, block] - right[:, block].mean(axis=1, keepdims=True, dtype=float)
        own = x[:, block]
        squares = np.einsum("ij,ij->i", own, own) - own.sum(axis=1) ** 2 / own.shape[1]
        scale = np.sqrt(np.maximum(squares * np.vecdot(left @ (patterns @ patterns.T), left), 0))
        columns[name] = np.vecdot(own @ patterns.T, left) / np.where(scale > 1e-9, scale, np.inf)
    return pd.DataFrame(columns)


def _examples(
    cohort: Cohort, x: np.ndarray, decomposition: Decomposition, seed: int
) -> dict[str, tuple[int, np.ndarray, np.ndarray]]:
    drawn = np.random.default_rng(seed).choice(len(x), len(cohort.blocks), replace=False)
    rebuilt = decomposition.basis[0][drawn] @ decomposition.sources(0) + x[drawn].mean(axis=1, keepdims=True)
    return {
        name: (int(sample), x[sample, block].copy(), own[block])
        for (name, block), sample, own in zip(cohort.blocks.items(), drawn, rebuilt, strict=True)
    }


def find_clusters(decomposition: Decomposition, settings: Settings, seed: int) -> Clusters:
    try:
        return cluster(decomposition, settings, seed=seed)
    except ClusteringError as error:
        raise InputError(f"In the ceRNA study, {error}. Raise `ica.damping` or change `ica.preference`.") from error
