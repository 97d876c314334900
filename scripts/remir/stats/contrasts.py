"""Several effects on each gene, such as those of several reagents against one control, and tests across them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

SHARED_CONTROLS = 0.5
"""The correlation of two estimates that have their controls in common. It is assumed where that cannot be known."""


@dataclass(frozen=True)
class Contrasts:
    """Estimates of a few effects for each gene. Arrays of two dimensions are genes x effects."""

    changes: np.ndarray
    errors: np.ndarray
    """Standard errors."""
    freedom: np.ndarray
    """Each gene's degrees of freedom."""
    correlation: np.ndarray
    """Between the estimates of one gene, which share their controls."""
    f: np.ndarray | None = None
    """Each gene's F statistic for all its effects together. It needs the samples, as a wrong correlation spoils it."""

    @property
    def scores(self) -> np.ndarray:
        return self.changes / self.errors

    def p(self, scores: np.ndarray) -> np.ndarray:
        """Two-sided P-values of t statistics, one or a row of them for each gene."""
        return 2 * stdtr(self.freedom, -np.abs(scores.T)).T

    def detectable(self, level: float, power: float = 0.8) -> float:
        """The size of effect that a typical gene would show at that two-sided `level`, with that `power`."""
        return float(np.median(self.errors) * (ndtri(power) - stdtrit(np.median(self.freedom), level / 2)))

    def p_of_mean(self) -> np.ndarray:
        """For "the effects sum to nothing"."""
        return self.p(self.scores.sum(axis=1) / np.sqrt(self.correlation.sum()))

    def p_of_strongest(self) -> np.ndarray:
        """For "no single effect differs from nothing", by Simes' rule."""
        count = len(self.correlation)
        return (np.sort(self.p(self.scores), axis=1) * count / np.arange(1, count + 1)).min(axis=1)

    def p_of_any(self) -> np.ndarray:
        """For "there is no effect at all". Three tests share the error rate, by Bonferroni's rule.

        The F test sees any pattern, also of effects that differ from one another more than from nothing. It is spread
        thin over many effects, so its share falls with their number: 80% for two, and half for five. The rest goes in
        equal parts to their mean and to the strongest one.
        """
        count = len(self.correlation)
        if count == 1:
            return self.p_of_strongest()
        p = 2 * np.minimum(self.p_of_mean(), self.p_of_strongest())
        if self.f is not None:
            share = 4 / (count + 3)
            p = np.minimum(fdtrc(count, self.freedom, self.f) / share, p / (1 - share))
        return np.minimum(p, 1)

    def p_of_difference(self, chosen: np.ndarray) -> np.ndarray:
        """For "each gene's `chosen` effect equals the mean of its others"."""
        count = len(self.correlation)
        weights = (np.eye(count)[chosen] * count - 1) / (count - 1)
        spread = weights * self.errors
        variance = (spread @ self.correlation * spread).sum(axis=1)
        return self.p((weights * self.changes).sum(axis=1) / np.sqrt(variance))

    def shared(self, usable: np.ndarray, families: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean of each gene's `usable` effects, and its largest P-value when any one family of them is left out.

        So no single family can make a change shared. `families` labels each effect.
        """
        members = (families[:, None] == np.unique(families)).astype(float)
        weights = usable.astype(float)
        # Genes x families: the sum of the scores without that family, and the variance of that sum.
        own_sums = (self.scores * weights) @ members
        total = own_sums.sum(axis=1, keepdims=True)
        with_all = (weights @ self.correlation * weights) @ members
        within = (weights @ (self.correlation * (members @ members.T)) * weights) @ members
        sums, variance = total - own_sums, with_all.sum(axis=1, keepdims=True) - 2 * with_all + within

        present = weights @ members > 0
        can_go = present & (present.sum(axis=1, keepdims=True) > 1)
        scores = np.where(can_go, sums * np.sign(total) / np.sqrt(np.where(can_go, variance, 1)), np.inf)
        weakest = np.where(can_go.any(axis=1), np.maximum(scores.min(axis=1), 0), 0)
        return (self.changes * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1), self.p(weakest)


def with_shared_controls(count: int) -> np.ndarray:
    return SHARED_CONTROLS + (1 - SHARED_CONTROLS) * np.eye(count)
