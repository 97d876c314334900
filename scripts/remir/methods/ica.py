"""PCA and repeated FastICA, with the features (columns) as the observations."""

from dataclasses import dataclass

import numpy as np

from remir.methods.progress import shown

MAX_ITERATIONS = 200
TOLERANCE = 1e-4
# Observations per block: a block's sources stay in the processor's cache between the two products.
BLOCK = 1024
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
    """Keep a number of principal components, or, below 1, a share of the variance."""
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


def _orthogonalise(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    return (vectors / np.sqrt(np.maximum(values, values[-1] * 1e-15))) @ vectors.T @ matrix


def _fixed_point(blocks: list[np.ndarray], unmixing: np.ndarray) -> tuple[np.ndarray, int, bool]:
    observations = sum(len(block) for block in blocks)
    buffer = np.empty(blocks[0].size, dtype=np.float32)
    for iteration in range(1, MAX_ITERATIONS + 1):
        single = unmixing.astype(np.float32)
        pull, saturation = np.zeros_like(unmixing), np.zeros(len(unmixing))
        for block in blocks:
            response = np.matmul(single, block.T, out=buffer[: block.size].reshape(block.T.shape))
            np.tanh(response, out=response)
            pull += response @ block
            saturation += np.vecdot(response, response)
        updated = _orthogonalise(pull - (observations - saturation)[:, None] * unmixing)
        change = np.abs(np.abs(np.vecdot(updated, unmixing)) - 1).max()
        unmixing = updated
        if change < TOLERANCE:
            return unmixing, iteration, True
    return unmixing, MAX_ITERATIONS, False


def repeated_ica(signals: np.ndarray, *, runs: int, seed: int) -> Rotations:
    """Symmetric FastICA with the log cosh contrast on whitened `signals`, from `runs` random starts."""
    components, observations = signals.shape
    blocks = np.array_split(np.ascontiguousarray(signals.T, dtype=np.float32), -(-observations // BLOCK))
    starts = np.random.default_rng(seed).standard_normal((runs, components, components))
    fits = [_fixed_point(blocks, _orthogonalise(start)) for start in shown(starts, "ICA runs")]
    return Rotations(*(np.array(part) for part in zip(*fits, strict=True)))


def contrast(sources: np.ndarray) -> float:
    """FastICA's objective, the approximate negentropy, summed over rows of unit variance."""
    log_cosh = np.logaddexp(sources, -sources) - np.log(2)
    return float(((log_cosh.mean(axis=1) - GAUSSIAN_LOG_COSH) ** 2).sum())
