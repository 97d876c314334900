"""The triplets of a cohort's tumours, and the same search under two nulls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from remir.methods.progress import shown
from remir.methods.stable_modules import Modules
from remir.methods.triplets import Triplets, find_triplets, hold_fixed, unit_scores
from remir.stats.overlap import log_upper_tail
from remir.studies.cerna.cohort import LNCRNA, MRNA, Cohort, Targets

OBSERVED, PERMUTED, SHUFFLED = "observed", "miRNA samples permuted", "target lists shuffled"
TARGET_SHUFFLES = 3
# A smaller module may be no more than a miRNA and its targets.
BROAD_MODULE = 20


@dataclass(frozen=True)
class Search:
    """Only RNAs detected in at least half of the tumours take part, since ranks of the others are mostly ties."""

    cohort: Cohort
    known: Targets
    lncrnas: np.ndarray  # columns of the cohort
    mirnas: np.ndarray  # rows of the targets
    mrnas: np.ndarray
    scores: tuple[np.ndarray, np.ndarray, np.ndarray]
    targets: tuple[np.ndarray, np.ndarray]


def prepare_search(cohort: Cohort, known: Targets) -> Search:
    tumours = cohort.samples["independent"].to_numpy()

    def detected(rnas: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        x = cohort.expression(rnas)[tumours]
        kept = np.flatnonzero((x > 0).mean(axis=0) >= 0.5)
        return kept, unit_scores(x[:, kept])

    def targeted(kind: str) -> tuple[np.ndarray, np.ndarray]:
        columns = np.flatnonzero(cohort.is_type(kind) & known.targets[mirnas].any(axis=0))
        kept, scores = detected(columns[:, None].tolist())
        return columns[kept], scores

    mirnas, mirna_scores = detected(known.columns)
    (lncrnas, lncrna_scores), (mrnas, mrna_scores) = targeted(LNCRNA), targeted(MRNA)
    targets = known.targets[np.ix_(mirnas, lncrnas)], known.targets[np.ix_(mirnas, mrnas)]
    return Search(cohort, known, lncrnas, mirnas, mrnas, (lncrna_scores, mirna_scores, mrna_scores), targets)


def beyond_modules(search: Search, found: Triplets, modules: Modules, fdr: float) -> np.ndarray:
    """Which triplets are found again with the activity of the broad modules held fixed.

    Any three members of a co-expression module can show the pattern, with no regulation among them.
    """
    activity = modules.activity[search.cohort.samples["independent"]][:, modules.members.sum(axis=1) >= BROAD_MODULE]
    activity = activity[:, : len(activity) // 3]
    lncrnas, mirnas, mrnas = (hold_fixed(scores, activity) for scores in search.scores)
    again = find_triplets(lncrnas, mirnas, mrnas, *search.targets, fdr=fdr, covariates=activity.shape[1])
    shape = [scores.shape[1] for scores in search.scores]
    first, second = (np.ravel_multi_index((one.lncrna, one.mirna, one.mrna), shape) for one in (found, again))
    return np.isin(first, second)


def describe(search: Search, found: Triplets, beyond: np.ndarray) -> pd.DataFrame:
    """The rows of findings.tsv. `shared_p` is GDCRNATools' hypergeometric test of the miRNAs that a pair shares."""
    lncrna_sites, mrna_sites = (np.packbits(targets.T, axis=1) for targets in search.targets)
    ours, theirs = lncrna_sites[found.lncrna], mrna_sites[found.mrna]
    shared, *sizes = (np.bitwise_count(bits).sum(axis=1) for bits in (ours & theirs, ours, theirs))
    lncrnas, mrnas = (
        search.cohort.features.iloc[columns] for columns in (search.lncrnas[found.lncrna], search.mrnas[found.mrna])
    )
    return pd.DataFrame(
        {
            "lncrna": lncrnas["name"].array,
            "mirna": np.array(search.known.mirnas, dtype=object)[search.mirnas[found.mirna]],
            "mrna": mrnas["name"].array,
            "effect": found.effect,
            "p": found.p,
            "p_adjusted": found.p_adjusted,
            "beyond_modules": beyond,
            "r_lncrna_mrna": found.r_lncrna_mrna,
            "r_lncrna_mirna": found.r_lncrna_mirna,
            "r_mrna_mirna": found.r_mrna_mirna,
            "shared_mirnas": shared,
            "shared_p": np.exp(log_upper_tail(shared, sizes[0], sizes[1], len(search.mirnas))),
            "lncrna_id": lncrnas["feature"].array,
            "mrna_id": mrnas["feature"].array,
        }
    )


def null_counts(search: Search, found: Triplets, *, fdr: float, permutations: int, seed: int) -> pd.DataFrame:
    """Discoveries with the miRNAs' samples permuted, and with each miRNA given as many random targets as it has.

    The first should find nothing. The second keeps all co-expression, so it shows how much of the result needs
    the target tables at all.
    """
    rng = np.random.default_rng(seed)
    lncrnas, mirnas, mrnas = search.scores
    rows = [(OBSERVED, 1, found.tested, len(found.p))]
    runs = [(PERMUTED, run) for run in range(permutations)] + [(SHUFFLED, run) for run in range(TARGET_SHUFFLES)]
    for null, run in shown(runs, "Triplet controls"):
        targets = search.targets if null == PERMUTED else [rng.permuted(one, axis=1) for one in search.targets]
        again = find_triplets(
            lncrnas, rng.permutation(mirnas) if null == PERMUTED else mirnas, mrnas, *targets, fdr=fdr
        )
        rows.append((null, run + 1, again.tested, len(again.p)))
    return pd.DataFrame(rows, columns=["data", "run", "candidates", "triplets"])
