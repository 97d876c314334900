"""Take the covariates and the broad components out of genes and miRNAs, so that products are partial correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from remir.methods.columns import normal_scores, residualise, unit_columns

# Each component takes some of the miRNAs' own variation with it, which a small cohort cannot spare. So the first
# samples pay for no component beyond one, and each dozen after them for one.
RESERVED_SAMPLES, SAMPLES_PER_COMPONENT = 24, 12
CELLS_PER_BLOCK = 500_000


@dataclass(frozen=True)
class Adjusted:
    """Columns have unit length, or are zero where the covariates explain all."""

    genes: np.ndarray  # samples x genes
    mirnas: np.ndarray  # samples x miRNAs
    basis: np.ndarray  # samples x terms, orthonormal: the mean, the covariates, then the components
    components: int

    @property
    def degrees_of_freedom(self) -> int:
        """Of the t test of a correlation."""
        return len(self.basis) - self.basis.shape[1] - 1

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Other RNAs of the same samples, treated alike."""
        return self.residuals(normal_scores(x))

    def residuals(self, scores: np.ndarray) -> np.ndarray:
        """The same from normal scores, whose samples can be permuted without ranking them again."""
        return unit_columns(residualise(self.basis, scores))


def remove_confounders(genes: np.ndarray, mirnas: np.ndarray, covariates: np.ndarray | None = None) -> Adjusted:
    """Normal scores less the covariates and the genes' principal components that rise above noise.

    Every gene has unit variance, so a factor that moves all genes a little counts as much as one that moves some a
    lot. Noise ends at the edge of Marchenko and Pastur's law. Neither the miRNAs nor any result enters that choice.

    Parameters
    ----------
    genes : samples x genes, on any scale that keeps the samples' order.
    mirnas : samples x miRNAs, likewise.
    covariates : samples x terms, with no need for an intercept.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> batch = rng.normal(size=(50, 1))
    >>> remove_confounders(batch + rng.normal(size=(50, 300)), batch + rng.normal(size=(50, 9))).components
    1
    """
    covariates = np.empty((len(genes), 0)) if covariates is None else covariates
    for name, values in (("genes", genes), ("mirnas", mirnas), ("covariates", covariates)):
        if np.ndim(values) != 2 or len(values) != len(genes):
            raise ValueError(f"`{name}` must have a row for each of {len(genes)} samples, not shape {np.shape(values)}")
    centred = unit_columns(covariates - np.mean(covariates, axis=0))
    axes, singular, _ = np.linalg.svd(np.column_stack([np.ones(len(genes)), centred]), full_matrices=False)
    known = axes[:, singular > 1e-8]
    free = len(genes) - known.shape[1]

    scores = _remove(known, normal_scores(genes))
    noise_edge = (1 + np.sqrt(scores.shape[1] / free)) ** 2
    affordable = max((len(genes) - RESERVED_SAMPLES) // SAMPLES_PER_COMPONENT, 1)
    variance, axes = eigh(scores @ scores.T, subset_by_index=(len(genes) - affordable, len(genes) - 1))
    components = int((variance > noise_edge).sum())
    basis = np.column_stack([known, axes[:, ::-1][:, :components]])
    return Adjusted(_remove(basis, scores), _remove(basis, normal_scores(mirnas)), basis, components)


def _remove(basis: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Residuals of unit length. They overwrite `scores` a block at a time, since the genes' can take gigabytes."""
    step = 1 + CELLS_PER_BLOCK // len(scores)
    for start in range(0, scores.shape[1], step):
        block = scores[:, start : start + step]
        block -= ((block.T @ basis) @ basis.T).T  # laid out as `normal_scores` are
        block[:] = unit_columns(block)
    return scores
