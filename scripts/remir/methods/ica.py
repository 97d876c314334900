"""PCA and repeated FastICA, with the features (columns) as the observations."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import fastica
from sklearn.exceptions import ConvergenceWarning

from remir.methods.progress import in_threads

MAX_ITERATIONS = 200
TOLERANCE = 1e-4
GAUSSIAN_LOG_COSH = 0.374567207491438


@dataclass(frozen=True)
class Whitened:
    """`axes @ signals` is the best approximation of its rank to the row-centred data."""

    axes: np.ndarray  # rows x components
    signals: np.ndarray  # components x columns, uncorrelated and of unit variance


@dataclass(frozen=True)
class Rotations:
    unmixing: np.ndarray  # runs x components x components, each orthogonal
    iterations: np.ndarray
    converged: np.ndarray


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances in falling order and their unit axes, for rows of mean zero. Null directions are left out."""
    rows, columns = centred.shape
    if rows <= columns:
        variance, axes = np.linalg.eigh(centred @ centred.T / columns)
        variance, axes = variance[::-1], axes[:, ::-1]
    else:
        axes, singular, _ = np.linalg.svd(centred, full_matrices=False)
        variance = singular**2 / columns
    real = variance > variance[0] * 1e-12
    return variance[real], axes[:, real]


def principal_variances(centred: np.ndarray) -> np.ndarray:
    """The variances of `principal_axes`, which take a fraction of the time without the axes."""
    products = centred @ centred.T if len(centred) <= centred.shape[1] else centred.T @ centred
    return np.maximum(np.linalg.eigvalsh(products)[::-1], 0) / centred.shape[1]


def components_for(variance: np.ndarray, share: float) -> int:
    """How many leading components hold `share` of the variance."""
    return int(np.searchsorted(np.cumsum(variance) / variance.sum(), share)) + 1


def whiten(x: np.ndarray, components: float) -> Whitened:
    """Principal components with the columns as observations, scaled to unit variance.

    Parameters
    ----------
    x : samples x features.
    components : how many to keep or, below 1, the share of the variance.

    Examples
    --------
    >>> whiten(np.random.default_rng(0).normal(size=(6, 50)), 2).signals.shape
    (2, 50)
    """
    if np.ndim(x) != 2 or components <= 0:
        raise ValueError(
            f"`x` must be samples x features and `components` positive, not {np.shape(x)} and {components}"
        )
    x = np.asarray(x)
    centred = x - x.mean(axis=1, keepdims=True)
    variance, axes = principal_axes(centred)
    kept = components_for(variance, components) if components < 1 else int(components)
    spread, axes = np.sqrt(variance[:kept]), axes[:, :kept]
    signals = (axes / spread).T @ centred
    sign = skew_sign(signals)
    return Whitened(axes * spread * sign, signals * sign[:, None])


def skew_sign(signals: np.ndarray) -> np.ndarray:
    """The sign that puts each row's heavier tail on the positive side."""
    return np.where(np.einsum("ij,ij,ij->i", signals, signals, signals) < 0, -1.0, 1.0)


def _log_cosh_derivatives(sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's `logcosh`, without its loop over components."""
    np.tanh(sources, out=sources)
    return sources, 1 - np.vecdot(sources, sources) / sources.shape[1]


def repeated_ica(signals: np.ndarray, *, runs: int, seed: int, threads: int = 1) -> Rotations:
    """scikit-learn's symmetric FastICA with the log cosh contrast, from random starts.

    It needs double precision. In single, the iteration magnifies rounding until processors give different modules.

    Parameters
    ----------
    signals : components x observations, from `whiten`.
    runs : the number of starts. The result says which converged.
    seed : of the starts.
    threads : over which the runs are spread. The result is the same for any number.

    Examples
    --------
    >>> x = np.random.default_rng(0).laplace(size=(3, 500))
    >>> repeated_ica(whiten(x, 3).signals, runs=2, seed=1).converged.tolist()
    [True, True]
    """
    if np.ndim(signals) != 2:
        raise ValueError(f"`signals` must be components x observations, not of shape {np.shape(signals)}")
    observations = np.asarray(signals, dtype=float).T
    # Orthogonal starts, since a random matrix can be too ill-conditioned for scikit-learn to make it so.
    left, _, right = np.linalg.svd(np.random.default_rng(seed).standard_normal((runs, len(signals), len(signals))))

    def fit(start: np.ndarray) -> tuple[np.ndarray, int]:
        _, unmixing, _, iterations = fastica(
            observations,
            whiten=False,
            fun=_log_cosh_derivatives,
            max_iter=MAX_ITERATIONS,
            tol=TOLERANCE,
            w_init=start,
            compute_sources=False,
            return_n_iter=True,
        )
        return unmixing, iterations

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        unmixing, iterations = zip(*in_threads(fit, left @ right, "ICA runs", threads), strict=True)
    return Rotations(np.array(unmixing), np.array(iterations), np.array(iterations) < MAX_ITERATIONS)


def contrast(sources: np.ndarray) -> float:
    """FastICA's objective, the approximate negentropy, summed over `sources`, which are rows of unit variance.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> contrast(rng.laplace(0, 0.5**0.5, (1, 9000))) > contrast(rng.normal(size=(1, 9000)))
    True
    """
    log_cosh = np.logaddexp(sources, -sources) - np.log(2)
    return float(((log_cosh.mean(axis=1) - GAUSSIAN_LOG_COSH) ** 2).sum())
