"""Co-expression modules that recur over ICA runs, whatever the order of features and samples."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from remir.methods.columns import MAD_TO_SD
from remir.methods.ica import principal_variances, repeated_ica, skew_sign, whiten

MIN_MEMBERS = 5  # fewer are single genes that vary a lot
NOISE_DRAWS = 3
FEATURES_PER_BLOCK = 1000


@dataclass(frozen=True)
class Modules:
    """Modules from the most stable to the least."""

    stability: np.ndarray  # mean |r| with the matching component of each other run
    activity: np.ndarray  # samples x modules, of unit variance
    z: np.ndarray  # modules x features
    members: np.ndarray  # modules x features, boolean
    loadings: np.ndarray  # modules x features: expression, centred for each feature, times these is the activity
    unconverged_runs: int


def _content_order(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of rows and columns that depends on their values alone, so that even rounding is reproducible."""
    rows = np.argsort([np.sort(row).sum() for row in x], kind="stable")
    # As `np.lexsort(x[rows])`, which sorts once for each row. Records are compared only until they differ.
    records = np.ascontiguousarray(x.T.take(rows[::-1], axis=1), dtype=float).view([("", float)] * len(rows))
    return rows, np.argsort(records.ravel(), kind="stable")


def _components_above_noise(centred: np.ndarray, variance: np.ndarray, seed: int) -> int:
    """Horn's parallel analysis: how many variances exceed the largest seen with each feature's samples shuffled."""
    rng, noise = np.random.default_rng(seed), 0.0
    for _ in range(NOISE_DRAWS):
        shuffled = centred.astype(np.float32, order="F")
        rng.permuted(shuffled, axis=0, out=shuffled)
        shuffled -= shuffled.mean(axis=1, keepdims=True)
        noise = max(noise, principal_variances(shuffled)[0])
    return int((variance > noise).sum())


def _consensus(unmixing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take the component that the other runs match best, average it with those matches, remove them, and repeat."""
    runs, components, _ = unmixing.shape
    vectors = np.concatenate(unmixing)
    correlation = vectors @ vectors.T
    closeness = np.abs(correlation)
    consensus, stability = np.empty((components, components)), np.empty(components)
    for module in range(components):
        by_run = closeness.reshape(len(vectors), runs, components)
        agreement = (by_run.max(axis=2).sum(axis=1) - 1) / (runs - 1)
        centre = agreement.argmax()
        matches = by_run[centre].argmax(axis=1) + components * np.arange(runs)
        consensus[module] = correlation[centre, matches] @ vectors[matches]
        stability[module] = min(agreement[centre], 1)
        closeness[matches] = closeness[:, matches] = -1
    return consensus / np.linalg.norm(consensus, axis=1, keepdims=True), stability


def _outliers(z: np.ndarray, fdr: float) -> np.ndarray:
    """Benjamini-Hochberg within each row, on the scale of |z|."""
    features = z.shape[1]
    falling = -np.sort(-np.abs(z), axis=1)
    passing = falling >= -ndtri(fdr * np.arange(1, features + 1) / features / 2)
    return np.abs(z) >= np.where(passing, falling, np.inf).min(axis=1, keepdims=True)


def _residual_spread(centred: np.ndarray, axes: np.ndarray, signals: np.ndarray) -> np.ndarray:
    """Each feature's standard deviation about what the components give, without a copy of the whole matrix."""
    level = centred.mean(axis=1, keepdims=True)
    blocks = (slice(start, start + FEATURES_PER_BLOCK) for start in range(0, centred.shape[1], FEATURES_PER_BLOCK))
    return np.concatenate([(centred[:, block] - level - axes @ signals[:, block]).std(axis=0) for block in blocks])


def stable_modules(x: np.ndarray, *, components: float = 40, runs: int = 20, fdr: float = 0.01, seed: int) -> Modules:
    """Find modules in log expression `x` (samples x features, none constant).

    A feature's loading is measured against its own noise, so that a noisy feature does not join every module. It is
    a member if that ratio stands out from the module's bulk. Of the first `components` principal components, only
    those that rise above noise are used: ICA would turn the others into stable modules of a few noisy features.

    Parameters
    ----------
    x : samples x features.
    components : at most this many or, below 1, as many as hold this share of the variance.
    runs : ICA runs from random starts, at least 2.
    fdr : the false discovery rate of a module's members.
    seed : of the starts and the shuffles.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(60, 300))
    >>> x[:, :30] += 2 * rng.normal(size=(60, 1))
    >>> bool(stable_modules(x, seed=1).members[0, :30].all())
    True
    """
    if np.ndim(x) != 2:
        raise ValueError(f"`x` must be samples x features, not of shape {np.shape(x)}")
    if runs < 2:
        raise ValueError(f"`runs` must be at least 2, not {runs}")
    x = np.asarray(x, dtype=float)
    rows, columns = _content_order(x)
    centred = x[np.ix_(rows, columns)]
    centred -= centred.mean(axis=0)
    reduced = whiten(centred, components)
    real = _components_above_noise(centred, (reduced.axes**2).sum(axis=0), seed)
    if not real:
        return Modules(np.empty(0), np.empty((len(x), 0)), x[:0], x[:0].astype(bool), x[:0], 0)
    axes, signals = reduced.axes[:, :real], reduced.signals[:real]
    rotations = repeated_ica(signals, runs=runs, seed=seed)
    consensus, stability = _consensus(rotations.unmixing)
    sources = consensus @ signals
    noise = _residual_spread(centred, axes, signals)
    z = (sources - np.median(sources, axis=1, keepdims=True)) / noise
    z /= MAD_TO_SD * np.median(np.abs(z), axis=1, keepdims=True)
    sign = skew_sign(z)
    z *= sign[:, None]
    activity = axes @ consensus.T * sign
    loadings = sources * (sign / activity.std(axis=0) / x.shape[1])[:, None]
    marked = _outliers(z, fdr)
    # Stabilities near 1 differ by rounding alone, so equals are ranked by the variance that they explain.
    stability = stability.round(3)
    ranked = np.lexsort((-activity.var(axis=0), -stability))
    kept = ranked[marked.sum(axis=1)[ranked] >= MIN_MEMBERS]
    row_of, column_of = np.argsort(rows), np.argsort(columns)
    return Modules(
        stability[kept],
        (activity / activity.std(axis=0))[np.ix_(row_of, kept)],
        z[np.ix_(kept, column_of)],
        marked[np.ix_(kept, column_of)],
        loadings[np.ix_(kept, column_of)],
        int((~rotations.converged).sum()),
    )


def best_jaccard(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each row of `wanted` (sets x features, boolean), its highest Jaccard index with a row of `found`."""
    shared = wanted.astype(np.float32) @ found.astype(np.float32).T
    union = np.add.outer(wanted.sum(axis=1), found.sum(axis=1)) - shared
    return (shared / np.maximum(union, 1)).max(axis=1, initial=0)
