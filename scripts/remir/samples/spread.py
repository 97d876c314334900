"""How the spread of features grows with their level, which tells logarithms from plain values."""

from dataclasses import dataclass

import numpy as np

LEAST_FEATURES = 9  # for each third to have a median and a spread
MARGIN = 2  # standard errors
_MEDIAN_ERROR = 1.25  # times that of a mean


@dataclass(frozen=True)
class Spread:
    """NaN where the features are too few or too alike to show it, so that every comparison fails."""

    variation: float = np.nan
    """The standard deviation of the brightest third, as a share of its level."""
    slope: float = np.nan
    """Of log spread on log level."""
    error: float = np.nan

    @property
    def least_slope(self) -> float:
        return self.slope - MARGIN * self.error

    @property
    def most_slope(self) -> float:
        return self.slope + MARGIN * self.error


def measure_spread(values: np.ndarray) -> Spread:
    """Of features x samples with positive means.

    The slope goes through the medians of the faintest and the brightest third, which no single feature can move.
    """
    values = values[np.nanmax(values, axis=1) > np.nanmin(values, axis=1)]
    if not len(values):
        return Spread()
    points = np.log([np.nanmean(values, axis=1), np.nanstd(values, axis=1, ddof=1)]).T
    high, _, low = np.array_split(points[np.argsort(-points[:, 0])], 3)
    level, spread = np.median(high, axis=0)
    variation = float(np.exp(spread - level))
    if len(points) < LEAST_FEATURES or np.median(low[:, 0]) == level:
        return Spread(variation)
    run, rise = (level, spread) - np.median(low, axis=0)
    error = _MEDIAN_ERROR * np.sqrt(sum(third[:, 1].var(ddof=1) / len(third) for third in (low, high)))
    return Spread(variation, float(rise / run), float(error / run))
