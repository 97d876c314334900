"""The one-sided t test of a correlation."""

import numpy as np
from scipy.special import stdtr, stdtrit

LARGEST_R = 0.999999  # at 1 the statistic is infinite


def correlation_p(r: np.ndarray, degrees_of_freedom: int) -> np.ndarray:
    """The t test's chance of a correlation as low as `r`."""
    r = np.clip(np.asarray(r, dtype=float), -LARGEST_R, LARGEST_R)
    return np.maximum(stdtr(degrees_of_freedom, r * np.sqrt(degrees_of_freedom / (1 - r**2))), np.finfo(float).tiny)


def correlation_at(p: float, degrees_of_freedom: int) -> float:
    """The inverse of `correlation_p`."""
    t = stdtrit(degrees_of_freedom, p)
    return float(t / np.sqrt(degrees_of_freedom + t**2))
