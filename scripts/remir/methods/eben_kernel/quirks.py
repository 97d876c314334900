"""Behaviours of EBEN 4.6 that look unintended. They are part of the published numbers, so each is kept, here.

The original also overruns a fixed number of slots unchecked; this implementation makes room instead.
"""

import math
from typing import Any

import numpy as np

from remir.methods.eben_kernel.native import kernel

# The search starts from the first candidate, not the one most correlated with y, so the order of columns matters.
STARTING_ROW = 0
# The last term is never deleted, so one is reported however large the penalty.
SMALLEST_MODEL = 1
# A refresh skips the first slot's share of the degrees of freedom, so in each pass it is 0 until a move is made.
UNREFRESHED_FIRST_GAMMA = 0.0


@kernel
def undefined_gain_as_zero(gain: float) -> float:
    """The starting precision can lie below the ridge penalty. Its gain is then NaN: available, but never chosen."""
    return 0.0 if math.isnan(gain) else gain


@kernel
def small_models_only_grow(now: Any) -> bool:
    """Below ten terms, adding comes before all else. The pair search has the same rule, but never reaches it."""
    return now.size < 10 and not now.pairs


@kernel
def mean_removed_by_deletion(mean: float) -> float:
    """A deleted term's weight is cut to an integer, so one below 1 leaves the other weights and Q uncorrected."""
    return np.trunc(mean)


@kernel
def forced_deletion_slot(starter_row: int, now: Any) -> int:
    """If the starting candidate has already left, its forced deletion falls on the slot that was last touched."""
    return starter_row if 0 <= starter_row < now.size else now.last_slot


def largest_association(plain: np.ndarray, products: np.ndarray, response_norm: float) -> float:
    """The top of the penalty grid ignores negative associations, and scales only the plain columns' by the response."""
    return max(plain.max() / response_norm, products.max(initial=-np.inf))


def through_text(scores: np.ndarray) -> np.ndarray:
    """The paper's script saves its normal scores with 15 digits and reads them back.

    That decides which products of scores tie when step 4 ranks them, and so changes a few of the reported terms.
    """
    values, places = np.unique(scores, return_inverse=True)
    return np.array([float(f"{value:.15g}") for value in values])[places].reshape(scores.shape)
