"""A phenotype fitted to the terms already known, ready for score tests of further terms and for resampling.

Two kinds of draw stand for a phenotype on which no further term has an effect. Shuffling the residuals is right for
noise of any shape but equal spread; flipping their signs is right for symmetric noise of any spread.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.special import ndtr, stdtr

from remir.methods.columns import normal_scores, residualise, unit_columns
from remir.methods.likelihoods import Cox, ProportionalOdds

MOST_LEVERAGE = 0.9  # a sample that a term fits exactly has no residual to enlarge


@dataclass(frozen=True)
class Null:
    """Least squares, of independent samples or within patients.

    A new column z has the score `residual @ direction(z)`, which is about standard normal if z has no effect.
    """

    root: sparse.csr_array
    """The symmetric root of the samples' weights. It is diagonal, unless it takes away each patient's mean."""
    basis: np.ndarray
    """Orthonormal, for the known terms multiplied by `root`."""
    residual: np.ndarray
    patients: np.ndarray
    """Codes from 0. Patients are independent of each other."""
    degrees_of_freedom: int
    unexplained: np.ndarray
    """Observed less expected: in the phenotype's units, in levels, or in events."""

    def direction(self, columns: np.ndarray) -> np.ndarray:
        """What each column adds to the known terms, at unit length; zero if it adds nothing."""
        gross = np.sqrt(self.root.diagonal() ** 2 @ columns**2)
        return unit_columns(residualise(self.basis, self.root @ columns), gross)

    def draws(self, count: int, rng: np.random.Generator, candidate: np.ndarray) -> np.ndarray:
        """Kinds of draw x samples x count. `candidate` is the `direction` of the term on trial, or zeros."""
        shuffled = self.shuffled(count, rng)
        if (np.bincount(self.patients) == 2).all():  # to shuffle a pair is to flip it
            return shuffled[None]
        return np.stack([shuffled, self.flipped(count, rng, candidate)])

    def shuffled(self, count: int, rng: np.random.Generator) -> np.ndarray:
        # Freedman and Lane's scheme: shuffle the residuals, then remove the known terms again.
        blocks = self.patients if self._is_within else np.zeros(len(self.patients))
        shuffled_by_block = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
        place_by_block = np.argsort(np.argsort(blocks, kind="stable"))
        return self._like_residual(self.residual[shuffled_by_block[:, place_by_block]].T)

    def flipped(self, count: int, rng: np.random.Generator, candidate: np.ndarray) -> np.ndarray:
        """The wild bootstrap, with one sign for each patient.

        Within patients the candidate is not fitted first: they are few, so it would take too much of their noise.
        """
        signs = rng.choice([-1.0, 1.0], (self.patients.max() + 1, count))
        noise = self.noise(np.zeros_like(candidate) if self._is_within else candidate)
        return self._like_residual(noise[:, None] * signs[self.patients])

    def noise(self, candidate: np.ndarray) -> np.ndarray:
        """The residual once the candidate is fitted too, since a real effect would pass for noise that grows with it.

        Dividing by 1 - leverage gives back what the fit took from the noise, as in the HC3 standard error.
        """
        leverage = np.bincount(self.patients, (self.basis**2).sum(axis=1) + candidate**2)
        leverage = np.minimum(leverage / np.maximum(np.bincount(self.patients) - 1, 1), MOST_LEVERAGE)
        return (self.residual - candidate * (candidate @ self.residual)) / (1 - leverage[self.patients])

    def unequal_spread_p(self, x: np.ndarray, candidate: np.ndarray) -> float:
        """For noise that grows with the value or the size of any column of x."""
        sizes = normal_scores(np.abs(self.residual - candidate * (candidate @ self.residual))[:, None].round(9))
        size, *units = (unit_columns(columns - columns.mean(axis=0)) for columns in (sizes, x, np.abs(x)))
        closest = max(np.abs(size.T @ columns).max() for columns in units)
        tests = 2 * x.shape[1]  # for Bonferroni's correction
        return float(tests * 2 * ndtr(-closest * np.sqrt(len(x))))

    def inflation(self, candidate: np.ndarray) -> float:
        """The candidate's sandwich standard error over its usual one."""
        noise = self.noise(candidate)
        usual = np.linalg.norm(noise) / np.sqrt(len(noise))
        return float(np.linalg.norm(np.bincount(self.patients, candidate * noise)) / max(usual, 1e-12))

    def p_value(self, score: float) -> float:
        """Of the t test that the score stands for."""
        left = max(self.degrees_of_freedom - score**2, 1e-14)
        t = abs(score) * np.sqrt((self.degrees_of_freedom - 1) / left)
        return float(2 * stdtr(self.degrees_of_freedom - 1, -t))

    @property
    def _is_within(self) -> bool:
        return bool(self.patients.max() + 1 < len(self.patients))

    def _like_residual(self, columns: np.ndarray) -> np.ndarray:
        return unit_columns(residualise(self.basis, columns)) * np.linalg.norm(self.residual)


@dataclass(frozen=True)
class OrdinalNull(Null):
    """Proportional odds. Least squares would take strong main effects on a bounded phenotype for an interaction."""

    levels: np.ndarray
    cumulative: np.ndarray

    def shuffled(self, count: int, rng: np.random.Generator) -> np.ndarray:
        # Each sample's quantile within its fitted distribution is shuffled and turned back into a level. With no
        # known terms this is a plain permutation of the phenotype.
        rows = np.arange(len(self.levels))
        low, high = self.cumulative[rows, self.levels], self.cumulative[rows, self.levels + 1]
        shuffled = rng.permuted(rng.uniform(low, high, (count, len(rows))), axis=1).T
        levels = sum(shuffled > edge[:, None] for edge in self.cumulative.T[1:-1])
        scores = np.take_along_axis(_level_scores(self.cumulative), np.asarray(levels), axis=1)
        return residualise(self.basis, scores / self.root.diagonal()[:, None])

    def p_value(self, score: float) -> float:
        return float(2 * ndtr(-abs(score)))


@dataclass(frozen=True)
class JoinedNull(Null):
    """Sets of patients with a model each, whose scores are added. No draw mixes two sets."""

    parts: list[Null]

    def draws(self, count: int, rng: np.random.Generator, candidate: np.ndarray) -> np.ndarray:
        pieces = np.split(candidate[:, None], np.cumsum([len(part.residual) for part in self.parts])[:-1])
        shuffled = [part.shuffled(count, rng) for part in self.parts]
        flipped = [
            part.flipped(count, rng, unit_columns(piece)[:, 0]) for part, piece in zip(self.parts, pieces, strict=True)
        ]
        return np.stack([np.vstack(shuffled), np.vstack(flipped)])

    def p_value(self, score: float) -> float:
        return float(2 * ndtr(-abs(score)))


def linear_null(y: np.ndarray, known: np.ndarray, patients: np.ndarray | None = None) -> Null:
    """`known` is samples x terms, with no intercept; its columns may be collinear."""
    if patients is None:
        return _least_squares(y - y.mean(), known, np.ones(len(y)))
    membership = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), patients)))
    root = sparse.csr_array(sparse.eye_array(len(y)) - membership / np.bincount(patients) @ membership.T)
    basis = _orthonormal(root @ known, np.linalg.norm(known, axis=0))
    degrees_of_freedom = len(y) - membership.shape[1] - basis.shape[1]
    left = residualise(basis, root @ y)
    return Null(root, basis, _standardised(left, degrees_of_freedom, y), patients, degrees_of_freedom, left)


def ordinal_null(y: np.ndarray, known: np.ndarray) -> OrdinalNull:
    model, rows = ProportionalOdds(y), np.arange(len(y))
    cumulative = model.cumulative(known, model.fit(known[None]).parameters[0])
    scores = _level_scores(cumulative)
    roots = np.sqrt(np.maximum((np.diff(cumulative) * scores**2).sum(axis=1), 1e-10))
    basis = _weighted_basis(known, roots)
    residual = residualise(basis, scores[rows, model.levels] / roots)
    unexplained = y - np.diff(cumulative) @ np.unique(y)
    root = sparse.diags_array(roots, format="csr")
    return OrdinalNull(root, basis, residual, rows, len(y) - basis.shape[1], unexplained, model.levels, cumulative)


def cox_null(time: np.ndarray, event: np.ndarray, known: np.ndarray) -> Null:
    """A column's Cox score is its product with the martingale residuals.

    Their variance is a patient's chance of an observed event. It is taken from the known terms and not from the
    patient's own follow-up, so that the weights stay put when residuals are shuffled.
    """
    model = Cox(time, event)
    risk = np.exp(known @ model.fit(known[None]).parameters[0])
    expected = model.expected_events(risk)
    # The chance is averaged over twenty typical lengths of follow-up, each as a cumulative baseline hazard.
    follow_ups = np.quantile(expected / risk, np.linspace(0.025, 0.975, 20))
    chance = -np.expm1(-np.outer(risk, follow_ups)).mean(axis=1)
    return _least_squares(event - expected, known, np.sqrt(np.maximum(chance, 1e-10)))


def joined_null(parts: list[Null], weights: list[float]) -> JoinedNull:
    """The parts' samples follow each other. A part's scores count in proportion to its weight."""
    roots = [part.root * (weight / part.root.diagonal().mean()) for part, weight in zip(parts, weights, strict=True)]
    offsets = np.cumsum([0] + [part.patients.max() + 1 for part in parts])
    return JoinedNull(
        root=sparse.csr_array(sparse.block_diag(roots)),
        basis=block_diag(*(part.basis for part in parts)),
        residual=np.concatenate([part.residual for part in parts]),
        patients=np.concatenate([part.patients + offset for part, offset in zip(parts, offsets, strict=False)]),
        degrees_of_freedom=sum(part.degrees_of_freedom for part in parts),
        unexplained=np.concatenate([part.unexplained for part in parts]),
        parts=parts,
    )


def _least_squares(y: np.ndarray, known: np.ndarray, roots: np.ndarray) -> Null:
    basis = _weighted_basis(known, roots)
    left, degrees_of_freedom = residualise(basis, y / roots), len(y) - basis.shape[1]
    residual, root = _standardised(left, degrees_of_freedom, y), sparse.diags_array(roots, format="csr")
    return Null(root, basis, residual, np.arange(len(y)), degrees_of_freedom, left * roots)


def _standardised(left: np.ndarray, degrees_of_freedom: int, y: np.ndarray) -> np.ndarray:
    return unit_columns(left[:, None], float(np.std(y)))[:, 0] * np.sqrt(max(degrees_of_freedom, 0))


def _weighted_basis(known: np.ndarray, roots: np.ndarray) -> np.ndarray:
    return _orthonormal(np.column_stack([np.ones(len(roots)), known]) * roots[:, None])


def _orthonormal(design: np.ndarray, scale: np.ndarray | float = 1.0) -> np.ndarray:
    vectors, values, _ = np.linalg.svd(unit_columns(design, scale), full_matrices=False)
    return vectors[:, values > 1e-8]


def _level_scores(cumulative: np.ndarray) -> np.ndarray:
    """The slope of each level's log probability in the linear predictor."""
    return cumulative[:, 1:] + cumulative[:, :-1] - 1
