"""Means over diseases, and differences between models, with 95% intervals from resampling the diseases."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from remir.stats.crossed_pairs import Tally, share_won
from remir.stats.roc import bootstrap_interval
from remir.studies.association.results import Measured

BY_DISEASE = ("auc", "average_precision", "top10_precision")
CROSSED = "crossed_pairs"
# Resampling fewer diseases gives an interval that is far too narrow, and with one disease a single point.
FEWEST_RESAMPLED = 5


class Estimate(NamedTuple):
    """The ends of the interval are NaN if there were too few diseases for one."""

    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def mean(values: pd.Series, seed: int) -> Estimate:
    if len(values) < FEWEST_RESAMPLED:
        return Estimate(values.mean(), np.nan, np.nan)
    return Estimate(values.mean(), *bootstrap_interval(values.to_numpy(), seed=seed))


def estimate(measure: str, model: Measured, seed: int, *, minus: Measured | None = None) -> Estimate:
    """One measure of a model, or its difference from another's on the same diseases and crossings."""
    if measure != CROSSED:
        return mean(model.diseases[measure] - (minus.diseases[measure] if minus else 0), seed)
    won, compared = model.crossings
    share, resampled = share_won(Tally(won - minus.crossings.won if minus else won, compared), seed=seed)
    if np.count_nonzero(compared.any(axis=0) | compared.any(axis=1)) < FEWEST_RESAMPLED:
        return Estimate(share, np.nan, np.nan)
    return Estimate(share, *np.quantile(resampled, [0.025, 0.975]))


def summarise(diseases: pd.DataFrame, baseline: pd.DataFrame, gain: str, seed: int) -> dict[str, float]:
    """The columns of a model's row. `gain` names its difference in AUC from `baseline`."""
    row = {"diseases": len(diseases), "positives": diseases["positives"].sum()}
    for name in BY_DISEASE:
        row |= mean(diseases[name], seed).columns(name)
    return row | mean(diseases["auc"] - baseline["auc"], seed).columns(gain)
