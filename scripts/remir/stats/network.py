"""Whether a list of genes has more edges in a network than their degrees explain, as STRING computes it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln, hyp1f1, pdtr, pdtrc, xlogy


@dataclass(frozen=True)
class EdgeEnrichment:
    genes: int
    """Those of the list that are in the network."""
    observed: int
    expected: float
    log10_p: float


class Network:
    """An undirected network, from a table whose first two columns are the ends of each edge."""

    def __init__(self, edges: pd.DataFrame) -> None:
        codes, self._names = pd.factorize(pd.concat([edges.iloc[:, 0], edges.iloc[:, 1]]))
        low, high = np.sort(codes.reshape(2, -1), axis=0)
        # One number for each edge, so that an edge listed in both directions counts once. Loops do not count.
        distinct = pd.unique((low * len(self._names) + high)[low != high])
        self._ends = np.array(np.divmod(distinct, len(self._names)))
        self._degree = np.bincount(self._ends.ravel(), minlength=len(self._names))

    def enrichment(self, genes: Iterable[str]) -> EdgeEnrichment:
        """With E edges in all, genes of degrees a and b are linked by chance with probability 1 - exp(-ab / 2E).

        The P-value is the Poisson tail, given that the list cannot have more edges than pairs.
        """
        listed = self._names.isin(list(genes))
        observed, size = int(listed[self._ends].all(axis=0).sum()), int(listed.sum())
        # Genes of one degree are alike, which keeps the matrix of pairs small.
        degrees, counts = np.unique(self._degree[listed], return_counts=True)
        chance = -np.expm1(-np.outer(degrees, degrees) / max(self._degree.sum(), 1))
        expected = float(counts @ chance @ counts - counts @ np.diag(chance)) / 2
        pairs = size * (size - 1) // 2
        tail, beyond = log_poisson_tail(observed, expected), log_poisson_tail(pairs + 1, expected)
        log_p = tail + np.log1p(-np.exp(beyond - tail)) - np.log(pdtr(pairs, expected))
        return EdgeEnrichment(size, observed, expected, min(float(log_p), 0) / np.log(10))


def log_poisson_tail(count: int, mean: float) -> float:
    """The natural log of P(X >= count), which does not underflow."""
    if count <= mean:
        return float(np.log(pdtrc(count - 1, mean))) if count else 0.0
    # The probability of `count` itself, times the series of the later terms relative to it.
    return float(xlogy(count, mean) - mean - gammaln(count + 1) + np.log(hyp1f1(1, count + 1, mean)))
