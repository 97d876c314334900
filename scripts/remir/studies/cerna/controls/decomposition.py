"""The published sparse ICA after one change, and on planted modules."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from remir.methods.count_scaling import normalise
from remir.methods.ica import Whitened
from remir.methods.joint_nmf import joint_nmf
from remir.methods.sparse_ica import Settings, cluster, co_module, decompose, decompose_reduced, members
from remir.methods.stable_modules import best_jaccard, stable_modules
from remir.studies.cerna.published.decomposition import find_clusters
from remir.studies.cerna.results import NO_WAVELET, REORDERED, RESTARTED, Published, Variants
from remir.studies.cerna.simulate import simulate_cohort

PLANTED_COHORTS = 3
PLANTED_COMPONENTS = 10  # more than the simulation's six modules, as a user would not know their number


def vary(published: Published, ica: dict[str, Any], seed: int, threads: int) -> Variants:
    """How well the clusters and the co-module return after one change. Another seed shows what chance alone does."""
    settings, as_listed = Settings(**ica), slice(None)
    shuffled = np.random.default_rng(seed).permutation(published.signals.shape[1])
    agreement = {
        RESTARTED: _agreement(published, as_listed, settings, seed + 1, threads),
        REORDERED: _agreement(published, shuffled, settings, seed, threads),
        NO_WAVELET: _agreement(published, as_listed, replace(settings, wavelet="none"), seed, threads),
    }
    rows = [(variant, *row) for variant, jaccard in agreement.items() for row in jaccard.items()]
    table = pd.DataFrame(rows, columns=["variant", "module", "jaccard"])
    return Variants(
        tables={
            "controls/gene_order": table[table["variant"] != NO_WAVELET],
            "controls/wavelet": table[table["variant"] != REORDERED],
            "controls/planted_modules": recover_planted(seed),
        },
        facts={
            "gene_order_jaccard": agreement[REORDERED]["co-module"],
            "seed_jaccard": agreement[RESTARTED]["co-module"],
        },
    )


def _agreement(
    published: Published, order: np.ndarray | slice, settings: Settings, seed: int, threads: int
) -> dict[str, float]:
    """The Jaccard index of the co-module and of each cluster with its best match, with the features in `order`."""
    reduced = Whitened(published.axes, published.signals[:, order])
    found = find_clusters(decompose_reduced(reduced, settings, seed=seed, threads=threads), settings, seed)
    before, after = published.members[:, order], members(found.sources, settings.member_p)
    clusters = {f"cluster {number + 1}": value for number, value in enumerate(best_jaccard(before, after))}
    return {"co-module": best_jaccard(co_module(before)[None], co_module(after)[None])[0]} | clusters


def recover_planted(seed: int, cohorts: int = PLANTED_COHORTS) -> pd.DataFrame:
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
