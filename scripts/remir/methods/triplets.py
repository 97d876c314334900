"""Test lncRNA-miRNA-mRNA triplets for the pattern that competition for a miRNA predicts.

A triplet is a candidate if the miRNA targets both RNAs. It is a discovery if both fall as the miRNA rises, they rise
together, and their correlation drops when the miRNA is held fixed (the sensitivity correlation).
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import chdtri, ndtr, stdtr

from remir.methods.columns import normal_scores, residualise, unit_columns
from remir.methods.regulation import MIRNAS_PER_BLOCK, Pool, RankedPairs, Regulation
from remir.stats.correlation import LARGEST_R, correlation_at, correlation_p
from remir.stats.multiple import benjamini_hochberg

TRIPLETS_PER_BLOCK = 100_000
USUAL_POWER = 0.8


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

    def take(self, rows: np.ndarray) -> "Triplets":
        arrays = {field.name: getattr(self, field.name)[rows] for field in fields(self) if field.name != "tested"}
        return replace(self, **arrays)


def unit_scores(x: np.ndarray) -> np.ndarray:
    """Each column's normal scores, centred and of unit length, so that products are correlations.

    Ranks keep a single extreme sample from producing a tiny P-value.

    Parameters
    ----------
    x : samples x features.

    Examples
    --------
    >>> scores = unit_scores(np.array([[1, 10], [2, 20], [3, 900]]))
    >>> round(float(scores[:, 0] @ scores[:, 1]), 6)
    1.0
    """
    scores = normal_scores(x)
    scores -= scores.mean(axis=0)
    return unit_columns(scores)


def hold_fixed(scores: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """`unit_scores` less what the covariates (samples x terms) explain, so that products are partial correlations.

    Parameters
    ----------
    scores : from `unit_scores`.
    covariates : samples x terms, with no need for an intercept.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> bool(abs(hold_fixed(unit_scores(x), x[:, :1])[:, 1] @ x[:, 0]) < 1e-9)
    True
    """
    basis = np.linalg.qr(covariates - covariates.mean(axis=0)).Q
    return unit_columns(np.asfortranarray(residualise(basis, scores)))


def sensitivity(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The drop in the correlation `c` of two RNAs when a third, correlated `a` and `b` with them, is held fixed."""
    return c - (c - a * b) / np.sqrt((1 - a**2) * (1 - b**2))


def _half_angle(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """tan(arcsin(r) / 2) and its derivative."""
    cosine = np.sqrt(1 - r**2)
    return r / (1 + cosine), 1 / (cosine * (1 + cosine))


def drop_p(a: np.ndarray, b: np.ndarray, c: np.ndarray, degrees_of_freedom: int) -> np.ndarray:
    """The one-sided P of `sensitivity`, where the miRNA's correlations `a` and `b` are negative.

    With h(r) = tan(arcsin(r) / 2) and the partial correlation q, the drop is positive exactly when h(-a) > h(q) h(-b)
    and h(-b) > h(q) h(-a). These margins, unlike the drop itself, are close to normal, so the delta method is accurate.
    """
    a, b = -a, -b
    # An estimate r has the standard error 1 - r², over the root of the degrees of freedom.
    va, vb = 1 - a**2, 1 - b**2
    q = np.clip((c - a * b) / np.sqrt(va * vb), -LARGEST_R, LARGEST_R)
    vq = 1 - q**2
    (ha, da), (hb, db), (hq, dq) = _half_angle(a), _half_angle(b), _half_angle(q)
    # Covariances of the three estimates; the first is Pearson and Filon's (1898). Each g is a margin's gradient.
    ab = (2 * c - a * b) * (1 - a**2 - b**2 - c**2) / 2 + c**3
    aq, bq = -a * va * q * vq / 2, -b * vb * q * vq / 2
    statistics = []
    for margin, ga, gb, gq in ((ha - hq * hb, da, -hq * db, -hb * dq), (hb - hq * ha, -hq * da, db, -ha * dq)):
        variance = (ga * va) ** 2 + (gb * vb) ** 2 + (gq * vq) ** 2 + 2 * (ga * gb * ab + ga * gq * aq + gb * gq * bq)
        statistics.append(margin / np.sqrt(np.maximum(variance, 1e-12) / degrees_of_freedom))
    return stdtr(degrees_of_freedom, -np.minimum(*statistics))


def _correlate(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.clip(x.T @ y, -LARGEST_R, LARGEST_R)


def _repressed(
    mirnas: np.ndarray, rnas: np.ndarray, targets: np.ndarray, least: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each miRNA, the targets that fall with it by a correlation of at least `least`, and those correlations."""
    for start in range(0, len(targets), MIRNAS_PER_BLOCK):
        block = slice(start, start + MIRNAS_PER_BLOCK)
        columns = np.flatnonzero(targets[block].any(axis=0))
        correlations = _correlate(mirnas[:, block], rnas[:, columns])
        for r, is_target in zip(correlations, targets[block][:, columns], strict=True):
            kept = is_target & (r <= -least)
            yield columns[kept], r[kept]


def _promising(
    scores: tuple[np.ndarray, np.ndarray, np.ndarray],
    lncrna_targets: np.ndarray,
    mrna_targets: np.ndarray,
    least: float,
) -> Iterator[np.ndarray]:
    """Blocks of rows (lncRNA, miRNA, mRNA, a, b, c) for the candidates whose three correlations all reach `least`."""
    lncrnas, mirnas, mrnas = scores
    both = np.flatnonzero(lncrna_targets.any(axis=1) & mrna_targets.any(axis=1))
    left = _repressed(mirnas[:, both], lncrnas, lncrna_targets[both], least)
    right = _repressed(mirnas[:, both], mrnas, mrna_targets[both], least)
    for mirna, (lncrna, a), (mrna, b) in zip(both, left, right, strict=True):
        partners = mrnas[:, mrna]
        for some in np.array_split(np.arange(len(lncrna)), 1 + len(lncrna) * len(mrna) // TRIPLETS_PER_BLOCK):
            c = _correlate(lncrnas[:, lncrna[some]], partners)
            i, j = np.nonzero(c >= least)
            yield np.column_stack([lncrna[some[i]], np.full(len(i), mirna), mrna[j], a[some[i]], b[j], c[i, j]])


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
    """Test every candidate. Its P is the largest of its three correlations', and its drop must pass `fdr` unadjusted.

    This shows the pattern, which confounding shows too: `supported_triplets` adds the decoys.

    Parameters
    ----------
    lncrnas : `unit_scores`, samples x features; likewise `mirnas` and `mrnas`.
    lncrna_targets : miRNAs x lncRNAs, boolean; likewise `mrna_targets`.
    fdr : the false discovery rate over all candidates.
    covariates : how many were taken out of the scores with `hold_fixed`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> mirna, listed = rng.normal(size=(60, 1)), np.ones((1, 1), dtype=bool)
    >>> lncrna, mrna = rng.normal(-mirna, 0.5, size=(2, 60, 1))
    >>> bool(find_triplets(*map(unit_scores, (lncrna, mirna, mrna)), listed, listed).p[0] < 1e-6)
    True
    """
    for name, targets, rnas in (("lncrna_targets", lncrna_targets, lncrnas), ("mrna_targets", mrna_targets, mrnas)):
        if np.shape(targets) != (shape := (np.shape(mirnas)[1], np.shape(rnas)[1])):
            raise ValueError(f"`{name}` must have the shape {shape}, miRNAs x RNAs, not {np.shape(targets)}")
    tested = sum(np.count_nonzero(a) * np.count_nonzero(b) for a, b in zip(lncrna_targets, mrna_targets, strict=True))
    degrees_of_freedom = len(mirnas) - 2 - covariates
    # A candidate with any P above `fdr` cannot be a discovery, so it is counted but never held in memory.
    least = -correlation_at(fdr, degrees_of_freedom)
    blocks = _promising((lncrnas, mirnas, mrnas), lncrna_targets, mrna_targets, least)
    kept = (block[drop_p(block[:, 3], block[:, 4], block[:, 5], degrees_of_freedom) <= fdr] for block in blocks)
    rows = np.concatenate([np.empty((0, 6)), *kept])
    weakest = (rows[:, 3:] * [1, 1, -1]).max(axis=1)
    order = np.argsort(weakest, kind="stable")
    p = correlation_p(weakest[order], degrees_of_freedom)
    # Untested candidates would rank last, so scaling by their number adjusts over all.
    adjusted = benjamini_hochberg(p) * tested / max(len(p), 1)
    (lncrna, mirna, mrna), (a, b, c) = rows[order, :3].T.astype(int), rows[order, 3:].T
    return Triplets(lncrna, mirna, mrna, a, b, c, p, adjusted, int(tested)).take(adjusted <= fdr)


def supported_triplets(
    mirnas: np.ndarray, mrnas: Pool, lncrnas: Pool, regulation: Regulation, *, degrees_of_freedom: int, fdr: float
) -> Triplets:
    """The triplets whose two pairs both stand out from decoys.

    A triplet is false if either pair is, so the pairs' adjusted P-values add up, and their sum must pass `fdr` too.

    Parameters
    ----------
    mirnas : as given to `find_regulation`, like `mrnas`, `lncrnas` and `degrees_of_freedom`.
    regulation : its result.
    fdr : the false discovery rate of the triplets.
    """
    covariates = len(mirnas) - 2 - degrees_of_freedom
    chosen = np.flatnonzero(regulation.chosen)
    supported = _supported(regulation.lncrnas, lncrnas, chosen, fdr), _supported(regulation.mrnas, mrnas, chosen, fdr)
    found = find_triplets(lncrnas.scores, mirnas[:, chosen], mrnas.scores, *supported, fdr=fdr, covariates=covariates)
    found = replace(found, mirna=chosen[found.mirna])
    left, right = regulation.lncrnas.rows(found.mirna, found.lncrna), regulation.mrnas.rows(found.mirna, found.mrna)
    p = np.maximum.reduce([found.p, regulation.lncrnas.p[left], regulation.mrnas.p[right]])
    adjusted = np.maximum(found.p_adjusted, regulation.lncrnas.p_adjusted[left] + regulation.mrnas.p_adjusted[right])
    order = np.lexsort((p, adjusted))
    return replace(found, p=p, p_adjusted=adjusted).take(order[adjusted[order] <= fdr])


def _supported(pairs: RankedPairs, pool: Pool, chosen: np.ndarray, fdr: float) -> np.ndarray:
    """Chosen miRNAs x genes, true for the pairs that pass."""
    marked = np.zeros((len(chosen), len(pool.strata)), dtype=bool)
    marked[np.searchsorted(chosen, pairs.mirna), pairs.gene] = pairs.p_adjusted <= fdr
    return marked


def detectable_correlation(
    mrnas: Pool, lncrnas: Pool, chosen: np.ndarray, degrees_of_freedom: int, fdr: float
) -> float:
    """The miRNA's correlation with both RNAs at which a lone sponge is found about four times in five.

    It must clear every hurdle of the search. Each is taken as a t test of its own, on Fisher's z scale. `chosen` marks
    the miRNAs whose pairs are tested already, among which the sponge's must stand out.
    """
    strength = np.linspace(0, LARGEST_R, 1000)

    def chance_to_pass(r: np.ndarray, level: float) -> np.ndarray:
        margin = np.arctanh(r) + np.arctanh(correlation_at(level, degrees_of_freedom))
        return ndtr(margin * np.sqrt(degrees_of_freedom))

    lists = max(int(np.count_nonzero(mrnas.sizes)), 1)
    # Fisher's statistic at the level that one miRNA among all must reach, shared equally by its two targets.
    best_of_list = np.exp(-chdtri(4, fdr / 2 / lists) / 4)
    power = chance_to_pass(strength, best_of_list / max(mrnas.sizes.sum() / lists, 1))
    for pool in (mrnas, lncrnas):
        pairs = pool.sizes[chosen].sum() + max(pool.sizes.sum() / lists, 1)
        power *= chance_to_pass(strength, fdr / 2 / pairs)
    # Two RNAs that follow one miRNA correlate only by the square of that strength.
    power *= chance_to_pass(strength**2, fdr)
    return -float(strength[min(int(np.searchsorted(power, USUAL_POWER)), len(strength) - 1)])
