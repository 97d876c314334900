"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from statsmodels.stats.multitest import fdrcorrection


def benjamini_hochberg(p: ArrayLike, *, log: bool = False) -> NDArray[np.float64]:
    """Adjusted P-values, in the order and shape of `p`. A NaN stays NaN and does not count as a test.

    With `log`, natural logarithms go in and come out, which keeps P-values below 1e-308 apart.

    >>> benjamini_hochberg([0.01, 0.04, float("nan")]).tolist()
    [0.02, 0.04, nan]
    """
    values = np.asarray(p, dtype=float)
    adjusted = np.full(values.shape, np.nan)
    known = ~np.isnan(values)
    if not log:
        adjusted[known] = fdrcorrection(values[known])[1]
        return adjusted
    # statsmodels has no form for logarithms.
    order = np.argsort(values[known])
    scaled = values[known][order] + np.log(len(order) / np.arange(1, len(order) + 1))
    adjusted[known] = np.minimum.accumulate(np.minimum(scaled, 0)[::-1])[::-1][np.argsort(order)]
    return adjusted
