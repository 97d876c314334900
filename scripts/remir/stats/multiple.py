"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def benjamini_hochberg(p: ArrayLike, *, log: bool = False) -> NDArray[np.float64]:
    """Adjusted P-values, in the order and shape of `p`. A NaN stays NaN and does not count as a test.

    With `log`, natural logarithms go in and come out, which keeps P-values below 1e-308 apart.
    """
    values = np.asarray(p, dtype=float)
    flat = values.ravel()
    known = np.count_nonzero(~np.isnan(flat))
    order = np.argsort(flat)[:known]  # NaN sorts last
    factor = known / np.arange(1, known + 1)
    scaled = np.minimum(flat[order] + np.log(factor), 0) if log else np.minimum(flat[order] * factor, 1)
    adjusted = np.full(flat.shape, np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted.reshape(values.shape)
