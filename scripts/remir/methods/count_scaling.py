"""Normalisation of read counts. Arrays are samples x features."""

import numpy as np

MIN_COMPLETE_FEATURES = 10


def size_factors(counts: np.ndarray) -> np.ndarray:
    """DESeq2's median of ratios.

    It uses the features counted in every sample. Where few are, a median of them is noise, so each sample is
    compared on the features that it has.
    """
    complete = (counts > 0).all(axis=0)
    used = counts[:, complete if complete.sum() >= MIN_COMPLETE_FEATURES else counts.any(axis=0)]
    logs = np.log(np.where(used > 0, used, np.nan))
    return np.exp(np.nanmedian(logs - np.nanmean(logs, axis=0), axis=1))


def normalise(counts: np.ndarray, kind: str = "log2") -> np.ndarray:
    """`size_factor` counts, `cpm`, `log2` of size-factor counts plus one, or the `z_score` of that for each feature."""
    if kind == "cpm":
        return counts / counts.sum(axis=1, keepdims=True) * 1e6
    scaled = counts / size_factors(counts)[:, None]
    if kind == "size_factor":
        return scaled
    logged = np.log2(scaled + 1)
    if kind == "log2":
        return logged
    if kind == "z_score":
        spread = logged.std(axis=0)
        return (logged - logged.mean(axis=0)) / np.where(spread > 0, spread, 1)
    raise ValueError(f"unknown normalisation {kind!r}")
