"""Unsupervised feature extraction (Taguchi 2018): genes that are outliers on a singular vector that separates arms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, erfc

from remir.methods.hosvd import Hosvd


@dataclass(frozen=True)
class Choice:
    """Singular vectors, counted from 0. A matrix has no pair vector, and its sample vector serves as arm vector."""

    genes: tuple[int, ...]
    arm: int
    pair: int | None = None


def standardise(values: np.ndarray) -> np.ndarray:
    """Gives each sample mean 0 and variance 1 over the rows."""
    centred = values - values.mean(axis=0)
    centred /= np.sqrt(np.einsum("i...,i...->...", centred, centred) / len(centred))
    return centred


def separation(vectors: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """For each column of unit length, the absolute cosine with the contrast of treated against control."""
    contrast = treated - treated.mean()
    return np.abs(contrast @ vectors) / np.linalg.norm(contrast)


def flatness(vectors: np.ndarray) -> np.ndarray:
    """For each column of unit length, the absolute cosine with a constant vector."""
    return np.abs(vectors.sum(axis=0)) / np.sqrt(len(vectors))


def choose(decomposition: Hosvd, treated: np.ndarray) -> Choice:
    """The paper's rule. `treated` marks the entries of the last mode: a matrix's samples or a tensor's arms.

    Takes the arm vector that best separates treated from control, the flattest pair vector, and the gene vector with
    the largest core entry for those two.
    """
    core, factors = decomposition.core, decomposition.factors
    if core.ndim == 2:
        arm = int(separation(factors[0][:, : len(core)], treated).argmax())
        return Choice((arm,), arm)
    pair, arm = int(flatness(factors[0]).argmax()), int(separation(factors[1], treated).argmax())
    return Choice((int(np.abs(core[:, pair, arm]).argmax()),), arm, pair)


def outlier_p(decomposition: Hosvd, components: Sequence[int]) -> np.ndarray:
    """For each row, the chi-squared upper tail of its summed squared z-scores on the given gene vectors."""
    vectors = decomposition.row_vectors(list(components))
    scores = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0, ddof=1)
    squares = np.square(scores).sum(axis=1)
    # The same tail for one degree of freedom, several times as fast.
    return erfc(np.sqrt(squares / 2)) if len(components) == 1 else chdtrc(len(components), squares)
