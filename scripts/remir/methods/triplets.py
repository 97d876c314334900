"""Test lncRNA-miRNA-mRNA triplets for the pattern that competition for a miRNA predicts.

A triplet is a candidate if the miRNA targets both RNAs. It is a discovery if both fall as the miRNA rises, they
rise together, and their correlation drops when the miRNA is partialled out (the sensitivity correlation). All must
hold, so its P-value is the largest of theirs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from remir.methods.columns import normal_scores, outside, unit_columns

TRIPLETS_PER_BLOCK = 100_000
MIRNAS_PER_BLOCK = 32


@dataclass(frozen=True)
class Triplets:
    """The discoveries among `tested` candidates, by rising P-value. The first three arrays are column numbers."""

    lncrna: np.ndarray
    mirna: np.ndarray
    mrna: np.ndarray
    r_lncrna_mirna: np.ndarray
    r_mrna_mirna: np.ndarray
    r_lncrna_mrna: np.ndarray
    p: np.ndarray
    p_adjusted: np.ndarray
    tested: int

    @property
    def effect(self) -> np.ndarray:
        return sensitivity(self.r_lncrna_mirna, self.r_mrna_mirna, self.r_lncrna_mrna)


def unit_scores(x: np.ndarray) -> np.ndarray:
    """Each column's normal scores, centred and of unit length, so that products are correlations.

    Ranks keep a single extreme sample from producing a tiny P-value.
    """
    scores = normal_scores(x)
    scores -= scores.mean(axis=0)
    return unit_columns(scores)


def hold_fixed(scores: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """`unit_scores` less what the covariates (samples x terms) explain, so that products are partial correlations."""
    basis = np.linalg.qr(covariates - covariates.mean(axis=0)).Q
    return unit_columns(np.asfortranarray(outside(basis, scores)))


def sensitivity(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The drop in the correlation `c` of two RNAs when a third, correlated `a` and `b` with them, is held fixed."""
    return c - (c - a * b) / np.sqrt((1 - a**2) * (1 - b**2))


def _half_angle(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """tan(arcsin(r) / 2) and its derivative."""
    cosine = np.sqrt(1 - r**2)
    return r / (1 + cosine), 1 / (cosine * (1 + cosine))


def evidence(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The weakest of a triplet's t statistics, per square root of a degree of freedom.

    `a` and `b` are the miRNA's correlations with the two RNAs and `c` is theirs with each other. With h(r) =
    tan(arcsin(r) / 2), the drop is positive exactly when h(-a) > h(c) h(-b) and h(-b) > h(c) h(-a). These margins,
    unlike the drop itself, are close to normal near the null, so the delta method is accurate for them.
    """
    a, b = -a, -b
    (ha, da), (hb, db), (hc, dc) = _half_angle(a), _half_angle(b), _half_angle(c)
    va, vb, vc = 1 - a**2, 1 - b**2, 1 - c**2
    # Covariances of correlations that share a variable (Pearson and Filon 1898).
    rest = (1 - a**2 - b**2 - c**2) / 2
    ab, ac, bc = (2 * c - a * b) * rest + c**3, (2 * b - a * c) * rest + b**3, (2 * a - b * c) * rest + a**3
    weakest = np.minimum(np.minimum(a / np.sqrt(va), b / np.sqrt(vb)), c / np.sqrt(vc))
    for margin, ga, gb, gc in ((ha - hc * hb, da, -hc * db, -hb * dc), (hb - hc * ha, -hc * da, db, -ha * dc)):
        variance = (ga * va) ** 2 + (gb * vb) ** 2 + (gc * vc) ** 2 + 2 * (ga * gb * ab + ga * gc * ac + gb * gc * bc)
        weakest = np.minimum(weakest, margin / np.sqrt(np.maximum(variance, 1e-12)))
    return weakest


def _correlate(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.clip(x.T @ y, -0.999999, 0.999999)


def _repressed(
    mirnas: np.ndarray, rnas: np.ndarray, targets: np.ndarray, least: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each miRNA, the targets that fall with it by a correlation of at least `least`, and those correlations."""
    for start in range(0, len(targets), MIRNAS_PER_BLOCK):
        block = slice(start, start + MIRNAS_PER_BLOCK)
        columns = np.flatnonzero(targets[block].any(axis=0))
        for r, is_target in zip(
            _correlate(mirnas[:, block], rnas[:, columns]), targets[block][:, columns], strict=True
        ):
            kept = is_target & (r <= -least)
            yield columns[kept], r[kept]


def _promising(
    scores: tuple[np.ndarray, np.ndarray, np.ndarray], lncrna_targets: np.ndarray, mrna_targets: np.ndarray, cut: float
) -> Iterator[np.ndarray]:
    """Blocks of rows (lncRNA, miRNA, mRNA, a, b, c, evidence) for the candidates whose evidence reaches `cut`."""
    lncrnas, mirnas, mrnas = scores
    r_cut = cut / np.hypot(1, cut)
    sides = _repressed(mirnas, lncrnas, lncrna_targets, r_cut), _repressed(mirnas, mrnas, mrna_targets, r_cut)
    for mirna, ((lncrna, a), (mrna, b)) in enumerate(zip(*sides, strict=True)):
        partners = mrnas[:, mrna]
        for some in np.array_split(np.arange(len(lncrna)), 1 + len(lncrna) * len(mrna) // TRIPLETS_PER_BLOCK):
            c = _correlate(lncrnas[:, lncrna[some]], partners)
            i, j = np.nonzero(c >= r_cut)
            correlations = a[some[i]], b[j], c[i, j]
            block = np.column_stack(
                [lncrna[some[i]], np.full(len(i), mirna), mrna[j], *correlations, evidence(*correlations)]
            )
            yield block[block[:, -1] >= cut]


def find_triplets(
    lncrnas: np.ndarray,
    mirnas: np.ndarray,
    mrnas: np.ndarray,
    lncrna_targets: np.ndarray,
    mrna_targets: np.ndarray,
    *,
    fdr: float = 0.05,
    covariates: int = 0,
) -> Triplets:
    """Benjamini-Hochberg over every candidate.

    The first three arrays are `unit_scores` (samples x features); the targets are boolean, miRNAs x features.
    A candidate with any P-value above `fdr` cannot be a discovery, so it is counted but never held in memory.
    `covariates` is how many were taken out of the scores with `hold_fixed`.
    """
    tested = int(lncrna_targets.sum(axis=1) @ mrna_targets.sum(axis=1))
    freedom = len(mirnas) - 3 - covariates
    cut = -stdtrit(freedom, fdr) / np.sqrt(freedom)
    rows = np.concatenate([np.empty((0, 7)), *_promising((lncrnas, mirnas, mrnas), lncrna_targets, mrna_targets, cut)])
    rows = rows[np.argsort(-rows[:, -1], kind="stable")]
    p = stdtr(freedom, -rows[:, -1] * np.sqrt(freedom))
    adjusted = np.minimum.accumulate((p * tested / np.arange(1, len(p) + 1))[::-1])[::-1]
    found = adjusted <= fdr
    lncrna, mirna, mrna = rows[found, :3].T.astype(int)
    a, b, c = rows[found, 3:6].T
    return Triplets(lncrna, mirna, mrna, a, b, c, p[found], adjusted[found], tested)
