"""Fisher's exact test for the overlap of two sets, on the log scale so that no P-value underflows.

The count functions take `shared`, `size_a`, `size_b` and `universe`, as numbers or as arrays that broadcast.
"""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, logsumexp

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Overlap:
    """The overlap of two sets. `log10_p` is one-sided: the chance of sharing at least as many members."""

    shared: int
    size_a: int
    size_b: int
    universe: int
    expected: float
    odds_ratio: float
    log10_p: float


def overlap(a: Collection[Hashable], b: Collection[Hashable], universe: Collection[Hashable] | int) -> Overlap:
    """Test two sets against a universe, given as its size or its members. Members outside it are left out."""
    first, second = set(a), set(b)
    if isinstance(universe, Collection):
        members = set(universe)
        first, second, universe = first & members, second & members, len(members)
    counts = len(first & second), len(first), len(second), universe
    return Overlap(
        *counts,
        expected=len(first) * len(second) / max(universe, 1),
        odds_ratio=float(odds_ratio(*counts)),
        log10_p=float(log_upper_tail(*counts)) / math.log(10),
    )


def odds_ratio(shared: ArrayLike, size_a: ArrayLike, size_b: ArrayLike, universe: ArrayLike) -> Floats:
    """The sample odds ratio. As in Enrichr, a denominator of zero counts as one, so the ratio is always finite."""
    k, a, b, n = _counts(shared, size_a, size_b, universe)
    return k * np.maximum(n - a - b + k, 0) / np.maximum((a - k) * (b - k), 1)


def log_upper_tail(shared: ArrayLike, size_a: ArrayLike, size_b: ArrayLike, universe: ArrayLike) -> Floats:
    """The natural log of the hypergeometric P(X >= shared), which is Fisher's one-sided test for enrichment."""
    k, a, b, n = _counts(shared, size_a, size_b, universe)
    log_p = np.zeros(k.shape)
    # Each tail is summed away from the mode, where its terms shrink.
    above = k > np.floor((a + 1) * (b + 1) / (n + 2))
    log_p[above] = _log_falling_tail(k[above], a[above], b[above], n[above])
    below = ~above & (k > np.maximum(a + b - n, 0))
    # Fewer than k members of A in B means more than a - k of them outside B.
    log_rest = _log_falling_tail((a - k + 1)[below], a[below], (n - b)[below], n[below])
    log_p[below] = np.log1p(-np.exp(log_rest))
    return log_p


def log_two_sided(shared: ArrayLike, size_a: ArrayLike, size_b: ArrayLike, universe: ArrayLike) -> float:
    """The natural log of one table's two-sided P-value, as in R's `fisher.test`: all tables no more likely."""
    k, a, b, n = _counts(shared, size_a, size_b, universe)
    log_chances = _log_chance(
        np.arange(max((a + b - n).item(), 0.0), min(a.item(), b.item()) + 1, dtype=float), a, b, n
    )
    tie_tolerance = 1e-7
    return min(float(logsumexp(log_chances[log_chances <= _log_chance(k, a, b, n) + tie_tolerance])), 0.0)


def format_p(log10_p: float) -> str:
    """Write a P-value of any size from its base-10 logarithm, as in `2.51e-412`."""
    exponent = math.floor(log10_p)
    mantissa, carry = f"{10 ** (log10_p - exponent):.2e}".split("e")
    return f"{mantissa}e{exponent + int(carry):+03d}"


def _counts(*counts: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    k, a, b, n = np.broadcast_arrays(*(np.asarray(count, dtype=float) for count in counts))
    if not np.all((k >= 0) & (k <= np.minimum(a, b)) & (np.maximum(a, b) <= n)):
        raise ValueError("an overlap needs 0 <= shared <= each set's size <= universe")
    return k, a, b, n


def _log_chance(k: Floats, a: Floats, b: Floats, n: Floats) -> Floats:
    margins = gammaln(a + 1) + gammaln(b + 1) + (gammaln(n - a + 1) - gammaln(n + 1)) + gammaln(n - b + 1)
    return margins - gammaln(n - a - b + k + 1) - gammaln(k + 1) - gammaln(a - k + 1) - gammaln(b - k + 1)


def _log_falling_tail(k: Floats, a: Floats, b: Floats, n: Floats) -> Floats:
    """Sum P(X = k), P(X = k + 1), ... relative to the first term, until the terms no longer count."""
    total = np.ones(k.shape)
    active, term, at = np.arange(k.size), np.ones(k.shape), k
    while active.size:
        size_a, size_b = a[active], b[active]
        term = term * (size_a - at) * (size_b - at) / ((at + 1) * (n[active] - size_a - size_b + at + 1))
        total[active] += term
        counts = term > 1e-17
        active, term, at = active[counts], term[counts], at[counts] + 1
    return _log_chance(k, a, b, n) + np.log(total)
