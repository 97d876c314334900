"""P-values of a miRNA's correlations with its listed targets, from its correlations with other genes.

A decoy is a gene that is not listed for the miRNA, but is of the same stratum as one that is: the same type, about as
abundant and about as often a target. Whatever confounds a miRNA with its targets confounds it with its decoys too.
"""

import numpy as np

from remir.stats.correlation import correlation_at, correlation_p

# A weaker pair is no discovery, however many strong ones the false discovery rate would let it hide among.
MAX_PAIR_P = 0.05
# The tail of a miRNA's decoys is their lowest tenth, within these bounds.
MIN_TAIL, MAX_TAIL = 5, 50
# A heavy tail thins further out, as confounding has a limit. In liver tumours, this share of the tail's scale gives
# the lowest of a miRNA's genes a uniform P against the next 50.
TAIL_THINNING = 0.8
# A confounder of a few genes shows as a clump at the end of the tail: among so many genes, a scale this large.
CLUMP_SIZES, CLUMP_SCALE = (5, 15, 50), 2.5


def decoy_p(r: np.ndarray, listed: np.ndarray, strata: np.ndarray, degrees_of_freedom: int) -> np.ndarray:
    """For each listed gene, the share of one miRNA's decoys that fall as much, and never less than the t test's P.

    `r`, the mask `listed` and `strata` each cover all genes. A gene whose t test is above `MAX_PAIR_P` gets 1.
    """
    weakest = correlation_at(MAX_PAIR_P, degrees_of_freedom)
    p, own = np.ones(np.count_nonzero(listed)), r[listed]
    falling = own <= weakest
    p[falling] = by_t_test = correlation_p(own[falling], degrees_of_freedom)

    genes_in = np.bincount(strata)
    targets_in = np.bincount(strata[listed], minlength=len(genes_in))
    decoys_in = np.where(targets_in > 0, genes_in - targets_in, 0)
    tail_size = min(decoys_in.sum() // 10, MAX_TAIL)
    if tail_size < MIN_TAIL or not falling.any():
        return p
    # A stratum's decoys together weigh as much as its share of the targets.
    weights = targets_in / np.maximum(decoys_in, 1) / targets_in[decoys_in > 0].sum()

    # Only the decoys of the tail, and those that fall as much as a target might, need sorting.
    is_decoy = (decoys_in > 0)[strata] & ~listed
    decoys = np.flatnonzero(is_decoy & (r <= max(weakest, np.partition(r[is_decoy], tail_size)[tail_size])))
    decoys = decoys[np.argsort(r[decoys])]
    share_below = np.append(0, np.cumsum(weights[strata[decoys]]))
    counted = share_below[np.searchsorted(r[decoys], own[falling])]

    tail = -np.log(correlation_p(r[decoys[: tail_size + 1]], degrees_of_freedom))
    scale = max(TAIL_THINNING * (tail[:-1] - tail[-1]).mean(), 1)
    extrapolated = share_below[tail_size + 1] * _share_beyond(-np.log(by_t_test) - tail[-1], tail_size, scale)
    p[falling] = np.minimum(np.maximum.reduce([by_t_test, counted, extrapolated]), 1)
    return p


def clump_p(r: np.ndarray, unlisted: np.ndarray, degrees_of_freedom: int) -> np.ndarray:
    """Where a few unlisted genes of any type follow the miRNA closely, the share of all that fall as much as `r`.

    A confounder of so few genes is no component, and may have touched none of a target's own decoys. Otherwise 0.
    """
    p, sizes = np.zeros(len(r)), [size for size in CLUMP_SIZES if size < len(unlisted)]
    if not sizes:
        return p
    lowest = np.sort(np.partition(unlisted, sizes[-1])[: sizes[-1] + 1])
    tail = -np.log(correlation_p(lowest, degrees_of_freedom))
    for size in sizes:
        if (scale := (tail[:size] - tail[size]).mean()) > CLUMP_SCALE:
            excess = -np.log(correlation_p(r, degrees_of_freedom)) - tail[size]
            p = np.maximum(p, (size + 1) / len(unlisted) * _share_beyond(excess, size, scale))
    return p


def _share_beyond(excess: np.ndarray, size: int, scale: float) -> np.ndarray:
    """Of a tail of -log P, which is exponential as under the t test, but with the scale that `size` genes showed.

    Averaging over the doubt in that scale gives Lomax's distribution.
    """
    return (1 + np.maximum(excess, 0) / (size * scale)) ** -size
