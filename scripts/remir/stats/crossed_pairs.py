"""A measure of a link predictor that popularity cannot win.

Take two hidden links, (m1, d1) and (m2, d2), whose crossed pairs (m1, d2) and (m2, d1) are candidates that stay
unreported. Both pairings hold the same miRNAs and diseases, so only knowledge of which goes with which tells them
apart. Scores are compared as ranks among the candidates that the two diseases share. A model that orders the miRNAs
alike for every disease then ties every time, whatever the scale of its scores.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from remir.stats.roc import RESAMPLES

# Twice a rank must fit in 16 bits.
MOST_MIRNAS = 2**15 - 1


class Tally(NamedTuple):
    """For each two diseases: the crossings that were compared, and those won, with a tie as half."""

    won: np.ndarray
    compared: np.ndarray


def tally(truth: np.ndarray, candidates: np.ndarray, scores: np.ndarray, degrees: np.ndarray | None = None) -> Tally:
    """Compare every crossing in matrices of miRNAs x diseases. A pairing wins by the larger sum of ranks.

    Give the miRNAs' numbers of links as `degrees` if each disease was scored with the others' hidden links in view.
    The crossed pairs were then scored with one link more, which a sum would pick up. So a pairing wins only if both
    diseases prefer it, and miRNAs whose degrees that one link could reorder are not compared.
    """
    if len(truth) > MOST_MIRNAS:
        raise ValueError(f"truth has {len(truth):,} rows, over the limit of {MOST_MIRNAS:,}")
    diseases = truth.shape[1]
    disease, mirna = np.nonzero((truth & candidates).T)
    starts = np.searchsorted(disease, np.arange(diseases + 1))
    own, crossed = _ranks(mirna, disease, candidates, scores)
    crossed[~(candidates & ~truth)[mirna]] = np.nan
    won, compared = np.zeros((2, diseases, diseases))
    for first in np.unique(disease)[:-1]:
        these, later = slice(*starts[first : first + 2]), slice(starts[first + 1], None)
        second = disease[later]
        # This disease's links x those of later diseases: by how much each disease prefers its own miRNA.
        by_first = own[these][:, second] - crossed[later, first]
        by_second = own[later, first] - crossed[these][:, second]
        if degrees is None:
            margin = by_first + by_second
        else:
            margin = np.sign(by_first) + np.sign(by_second)
            margin[np.abs(degrees[mirna[these], None] - degrees[mirna[later]]) <= 1] = np.nan
        wins, losses, void = (one.sum(axis=0, dtype=np.uint16) for one in (margin > 0, margin < 0, np.isnan(margin)))
        compared[first] = np.bincount(second, len(margin) - void, diseases)
        won[first] = (compared[first] + np.bincount(second, wins, diseases) - np.bincount(second, losses, diseases)) / 2
    return Tally(won, compared)


def share_won(counts: Tally, *, seed: int) -> tuple[float, np.ndarray]:
    """The share of crossings won, and that share in bootstrap samples of the diseases. NaN if there are none."""
    if not counts.compared.any():
        return np.nan, np.full(1, np.nan)
    drawn = _resampled(len(counts.won), seed)
    won, compared = (np.vecdot(drawn @ matrix, drawn) for matrix in counts)
    share = counts.won.sum(dtype=float) / counts.compared.sum(dtype=float)
    return float(share), won[compared > 0] / compared[compared > 0]


@lru_cache(maxsize=1)
def _resampled(diseases: int, seed: int) -> np.ndarray:
    """How often each disease is drawn in each sample. All models of a protocol use the same samples."""
    return np.random.default_rng(seed).multinomial(diseases, np.full(diseases, 1 / diseases), RESAMPLES).astype(float)


def _ranks(
    mirna: np.ndarray, disease: np.ndarray, candidates: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Links x diseases: twice the rank of the link's miRNA, in its own disease and in the other one."""
    own, crossed = np.zeros((2, len(mirna), candidates.shape[1]), np.float32)
    # Four counts of 16 bits are summed as one number of 64, which is four times as fast.
    packed = np.pad(candidates, [(0, 0), (0, -candidates.shape[1] % 4)]).astype(np.uint16, order="C").view(np.uint64)
    sums = np.zeros((len(scores) + 1, packed.shape[1]), np.uint64)
    below = sums.view(np.uint16)[:, : candidates.shape[1]]
    for column in np.unique(disease):
        rows = np.flatnonzero(candidates[:, column])
        order = rows[np.argsort(scores[rows, column])]
        np.cumsum(packed[order], axis=0, out=sums[1 : len(order) + 1])
        ranked = scores[order, column]
        lower, upper = (np.searchsorted(ranked, scores[:, column], side)[mirna] for side in ("left", "right"))
        crossed[:, column] = below[lower, disease] + below[upper, disease]
        its_own = disease == column
        own[its_own] = below[lower[its_own]] + below[upper[its_own]]
    return own, crossed
