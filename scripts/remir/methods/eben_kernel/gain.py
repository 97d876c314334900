"""The best prior precision of one candidate, given its sparsity s and quality q with itself left out."""

import math

from remir.methods.eben_kernel.native import kernel


@kernel
def objective(r: float, u: float, q: float, l1: float) -> float:
    """The part of the log posterior that depends on r, where the precision is r + l2 and u = s + l2."""
    return 0.5 * (math.log(r / (r + u)) + q * q / (r + u)) - l1 / r


@kernel
def optimum(u: float, q: float, l1: float) -> float:
    """The r that maximises the objective, or NaN if the candidate is better left out."""
    a, h, c = u - q * q + 2 * l1, u * (u + 4 * l1), 2 * l1 * u * u
    discriminant = h * h - 4 * a * c
    return (h + math.sqrt(discriminant)) / (-2 * a) if a < 0 and discriminant > 0 else math.nan
