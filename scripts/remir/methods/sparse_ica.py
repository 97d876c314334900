"""The sparse ICA of Shi et al. (2023): PCA, a wavelet packet node, repeated ICA and affinity propagation."""

import warnings
from dataclasses import dataclass

import numpy as np
import pywt
from scipy.special import ndtri
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from remir.methods.ica import Whitened, repeated_ica, skew_sign, whiten

SIMILARITIES = ("euclidean", "correlation", "absolute_correlation")


class ClusteringError(RuntimeError):
    """Affinity propagation did not settle, so its labels mean nothing."""


@dataclass(frozen=True)
class Settings:
    components: float = 40  # below 1: the share of the variance to keep
    runs: int = 20
    wavelet: str = "db4"  # or none, for ICA on the data themselves
    depth: int = 3
    similarity: str = "euclidean"  # or correlation, absolute_correlation
    preference: str | float = "median"  # or minimum, or a multiple of the minimum
    damping: float = 0.9
    member_p: float = 0.05

    def __post_init__(self) -> None:
        if self.similarity not in SIMILARITIES:
            raise ValueError(f"`similarity` must be one of {', '.join(SIMILARITIES)}, not {self.similarity!r}")
        if isinstance(self.preference, str) and self.preference not in ("median", "minimum"):
            raise ValueError(f"`preference` must be median, minimum or a number, not {self.preference!r}")


@dataclass(frozen=True)
class Decomposition:
    """`basis[run] @ sources(run)` reconstructs the data, less each sample's mean."""

    basis: np.ndarray  # runs x samples x components
    unmixing: np.ndarray  # runs x components x components
    signals: np.ndarray  # components x features
    converged: np.ndarray
    sparsity: dict[str, float]  # of each packet node; "" is the untransformed data
    node: str

    def sources(self, run: int) -> np.ndarray:
        return self.unmixing[run] @ self.signals


@dataclass(frozen=True)
class Clusters:
    """One exemplar for each cluster: the largest first, by the variance between samples that it explains."""

    basis: np.ndarray  # samples x clusters
    sources: np.ndarray  # clusters x features
    sizes: np.ndarray


def sparsity(rows: np.ndarray) -> float:
    """Mean of L1 / (sqrt(n) L2) over rows: near 0 for a spike, 0.8 for Gaussian noise and 1 for a constant."""
    return float((np.abs(rows).mean(axis=1) / np.sqrt((rows**2).mean(axis=1))).mean())


def packet_nodes(rows: np.ndarray, wavelet: str, depth: int) -> dict[str, np.ndarray]:
    """The coefficients of every node of the wavelet packet tree along the rows, by path (`a`, `d`, `aa`, ...)."""
    tree = pywt.WaveletPacket(rows, wavelet, mode="periodization", maxlevel=depth, axis=-1)
    return {node.path: node.data for level in range(1, depth + 1) for node in tree.get_level(level)}


def decompose(x: np.ndarray, settings: Settings, *, seed: int) -> Decomposition:
    """Estimate the basis of `x` (samples x features) on its sparsest packet node, and the sources on `x` itself.

    Parameters
    ----------
    x : normalised expression.
    settings : as under the config's key `ica`.
    seed : of the runs' starts.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x, settings = rng.normal(size=(12, 3)) @ rng.laplace(size=(3, 2000)), Settings(components=3, runs=5)
    >>> found = cluster(decompose(x, settings, seed=1), settings, seed=1)
    >>> found.sizes.tolist(), co_module(members(found.sources, 0.05)).shape
    ([5, 5, 5], (2000,))
    """
    return decompose_reduced(whiten(x, settings.components), settings, seed=seed)


def decompose_reduced(reduced: Whitened, settings: Settings, *, seed: int, threads: int = 1) -> Decomposition:
    """`decompose` after its PCA, which is most of the work for thousands of samples."""
    components = len(reduced.signals)
    nodes = {"": reduced.signals}
    if settings.wavelet != "none":
        nodes |= packet_nodes(reduced.signals, settings.wavelet, settings.depth)
    scores = {path: sparsity(coefficients) for path, coefficients in nodes.items()}
    # A node with few coefficients for each component cannot be whitened reliably.
    usable = [path for path, coefficients in nodes.items() if path and coefficients.shape[1] > 2 * components]
    node = min(usable, key=scores.__getitem__, default="")
    # Whitening what is already white would rotate it at the whim of rounding.
    coefficients = whiten(nodes[node], components) if node else Whitened(np.eye(components), reduced.signals)
    rotations = repeated_ica(coefficients.signals, runs=settings.runs, seed=seed, threads=threads)
    unmixing = rotations.unmixing @ np.linalg.pinv(coefficients.axes)
    # ICA leaves sign and scale open: give each source unit variance and its heavier tail on the positive side.
    unmixing /= np.linalg.norm(unmixing, axis=2, keepdims=True)
    unmixing *= np.array([skew_sign(run @ reduced.signals) for run in unmixing])[..., None]
    basis = reduced.axes @ np.linalg.pinv(unmixing)
    return Decomposition(basis, unmixing, reduced.signals, rotations.converged, scores, node)


def _similarity(vectors: np.ndarray, kind: str) -> np.ndarray:
    if kind == "euclidean":
        products = vectors @ vectors.T
        return 2 * products - np.add.outer(products.diagonal(), products.diagonal())
    correlation = np.corrcoef(vectors)
    return {"correlation": correlation, "absolute_correlation": np.abs(correlation)}[kind] - 1


def cluster(decomposition: Decomposition, settings: Settings, *, seed: int) -> Clusters:
    """Affinity propagation on the basis vectors of all runs. `decompose` has an example.

    Parameters
    ----------
    decomposition : from `decompose`.
    settings : its similarity, preference and damping are used.
    seed : of the noise that breaks ties.
    """
    vectors = np.concatenate(decomposition.basis.mT)
    similarity = _similarity(vectors, settings.similarity)
    between = similarity[np.triu_indices(len(vectors), 1)]
    if isinstance(settings.preference, str):
        preference = {"median": np.median(between), "minimum": between.min()}[settings.preference]
    else:
        preference = settings.preference * between.min()
    # Runs that find the same component are almost tied as exemplars, and tied messages oscillate.
    similarity += np.random.default_rng(seed).standard_normal(similarity.shape) * 1e-4 * abs(np.median(between))
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        try:
            exemplars, labels = affinity_propagation(
                similarity,
                preference=preference,
                damping=settings.damping,
                max_iter=3000,
                convergence_iter=50,
                random_state=seed,
            )
        except ConvergenceWarning as warning:
            raise ClusteringError("affinity propagation did not converge") from warning
    sizes = np.bincount(labels)
    # Counting vectors would leave the order to chance, since each component recurs about once in every run.
    order = np.argsort(-np.bincount(labels, weights=vectors.var(axis=1)), kind="stable")
    chosen = np.asarray(exemplars)[order]
    sources = np.concatenate(decomposition.unmixing)[chosen] @ decomposition.signals
    return Clusters(vectors[chosen].T, sources, sizes[order])


def members(sources: np.ndarray, p: float) -> np.ndarray:
    """Mark the features whose z-score within a row has a two-sided P-value below `p`."""
    deviation = np.abs(sources - sources.mean(axis=1, keepdims=True))
    return deviation > ndtri(1 - p / 2) * sources.std(axis=1, keepdims=True)


def co_module(marked: np.ndarray) -> np.ndarray:
    """The members that the two largest clusters share: the paper's intersection, whenever there are two clusters."""
    return np.logical_and.reduce(marked[:2])
