"""Which genes with a site fall further than like genes without one do."""

import numpy as np

from remir.methods.baseline import Baseline
from remir.stats.multiple import benjamini_hochberg
from remir.stats.trends import local_spread

LEAST_UNMATCHED = 100
"""Fewer genes without a site cannot give a P-value small enough to pass."""
CLIPPED = 0.01
"""The share of scores at each end that is drawn in, so that strong indirect effects cannot bend the trend."""


def direct_target_p(
    baseline: Baseline, scores: np.ndarray, strength: np.ndarray, unmatched: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """P-values and adjusted P-values for the genes with a site; NaN for the rest.

    The null is the `unmatched` genes, which have all the noise and every indirect effect, but no direct one. Each
    gene's test statistic among `scores` is first put on their footing: less their trend with expression and the UTR's
    length and composition, and over their spread at that expression.

    `strength` is what a gene's sites lead one to expect, or 0 without any. With the precision that is usual at the
    gene's expression, it weights the Benjamini-Hochberg procedure (Genovese et al. 2006, Biometrika 93:509).
    """
    has_site = strength > 0
    p, adjusted = np.full((2, len(scores)), np.nan)
    if not has_site.any() or np.count_nonzero(unmatched) < LEAST_UNMATCHED:
        return p, adjusted
    basis, null_scores = baseline.basis[unmatched], scores[unmatched]
    clipped = np.clip(null_scores, *np.quantile(null_scores, [CLIPPED, 1 - CLIPPED]))
    left = scores - baseline.basis @ np.linalg.lstsq(basis.T @ basis, basis.T @ clipped, rcond=1e-8)[0]
    left = (left / local_spread(left, baseline.level, unmatched)).round(9)
    null = np.sort(left[unmatched])
    p[has_site] = (1 + np.searchsorted(null, left[has_site], side="right")) / (1 + len(null))

    weights = (strength / local_spread(baseline.changes, baseline.level, unmatched))[has_site]
    weights /= weights.mean()
    # Many sites do act. The share that does not shows in the upper half of the P-values (Storey 2002).
    idle = min(2 * (weights.max() + weights[p[has_site] > 0.5].sum()) / len(weights), 1)
    adjusted[has_site] = np.maximum(benjamini_hochberg(np.minimum(idle * p[has_site] / weights, 1)), p[has_site])
    return p, adjusted
