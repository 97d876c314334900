"""A phenotype with its design: which model it follows, which samples are compared, and the test of one term."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

from remir.methods.columns import unit_columns
from remir.methods.likelihoods import Cox, ProportionalOdds
from remir.methods.null_models import MOST_LEVERAGE, Null, cox_null, joined_null, linear_null, ordinal_null

LEAST_OFF_MODE = 3  # samples or patients whose phenotype differs from the commonest value
LEAST_PATIENTS = 6  # for a model of their own: fewer pairs have too few sign patterns to reach a P of 0.05
# Of how often values differ between patients. Features that differ less often within one are inherited genotypes, and
# their differences are wrong calls.
LEAST_CHANGE = 0.2
CELLS_AT_ONCE = 250_000  # of the designs that are fitted together, so that they stay in the processor's cache
UNEQUAL_SPREAD = 3.0  # standard errors by which the noise must grow with a term before its interval is widened


class NoComparisonError(ValueError):
    """Samples can be compared neither within patients nor between them."""


class Estimates(NamedTuple):
    """For each term; NaN for one that adds nothing to the known terms."""

    effect: np.ndarray
    lower_95: np.ndarray
    upper_95: np.ndarray
    p: np.ndarray


@dataclass(frozen=True)
class Outcome:
    """Numbers, ordered levels, or times with their `event`."""

    y: np.ndarray
    ordinal: bool = False
    event: np.ndarray | None = None
    patients: np.ndarray | None = None
    """Codes from 0, if samples are compared within patients."""

    @property
    def is_mostly_within(self) -> bool:
        return self.patients is not None

    @property
    def model(self) -> str:
        if self.patients is not None:
            return "within-patient linear"
        if self.event is not None:
            return "Cox"
        if self.ordinal:
            return "logistic" if len(np.unique(self.y)) == 2 else "proportional-odds"
        return "linear"

    def null(self, known: np.ndarray) -> Null:
        if self.event is not None:
            return cox_null(self.y, self.event, known)
        if self.ordinal and self.patients is None:
            return ordinal_null(self.y, known)
        return linear_null(self.y, known, self.patients)

    def estimates(self, columns: np.ndarray, known: np.ndarray) -> Estimates:
        """Each column's effect given the known ones, with a t test or a likelihood-ratio test."""
        null = linear_null(self.y, known, self.patients)
        if self.patients is not None or (self.event is None and not self.ordinal):
            return _t_test(*_slopes(null, columns))
        model = ProportionalOdds(self.y) if self.event is None else Cox(self.y, self.event)
        base, parts = model.fit(known[None]), []
        start = np.r_[base.parameters[0], 0]
        width = max(1, CELLS_AT_ONCE // (len(self.y) * len(start)))
        for first in range(0, columns.shape[1], width):
            some = columns[:, first : first + width].T
            fit = model.fit(np.dstack([np.tile(known, (len(some), 1, 1)), some]), start)
            effect, margin = fit.parameters[:, -1], ndtri(0.975) * np.sqrt(np.linalg.inv(fit.information)[:, -1, -1])
            p = chdtrc(1, np.maximum(2 * (fit.log_likelihood - base.log_likelihood), 0))
            parts.append([effect, effect - margin, effect + margin, p])
        return Estimates(*np.where(null.direction(columns).any(axis=0), np.hstack(parts), np.nan))


@dataclass(frozen=True)
class MixedOutcome:
    """Patients who are compared with themselves, followed by patients who are compared with each other."""

    within: Outcome
    between: Outcome
    weights: list[float]
    """Of a score in each part."""

    model = "within-patient linear"

    @property
    def is_mostly_within(self) -> bool:
        return len(self.within.y) >= len(self.between.y)

    @property
    def y(self) -> np.ndarray:
        return np.r_[self.within.y, self.between.y]

    def null(self, known: np.ndarray) -> Null:
        first, second = np.split(known, [len(self.within.y)])
        return joined_null([self.within.null(first), self.between.null(second)], self.weights)

    def estimates(self, columns: np.ndarray, known: np.ndarray) -> Estimates:
        """The mean of the two parts' least-squares slopes, weighted as their scores are."""
        parts, spreads, split = [], [], [len(self.within.y)]
        for part, own, given in zip(
            (self.within, self.between), np.split(columns, split), np.split(known, split), strict=True
        ):
            parts.append(_slopes(linear_null(part.y, given, part.patients), own))
            spreads.append(np.std(linear_null(part.y, given[:, :0], part.patients).unexplained))
        slopes, errors, degrees_of_freedom = map(np.array, zip(*parts, strict=True))
        shares = np.nan_to_num(np.multiply(self.weights, spreads)[:, None] / np.maximum(errors, 1e-100) ** 2)
        shares /= np.where(shares.any(axis=0), shares.sum(axis=0), np.nan)
        slope, error = np.nansum(shares * slopes, axis=0), np.sqrt(np.nansum((shares * errors) ** 2, axis=0))
        return _t_test(np.where(np.isnan(shares[0]), np.nan, slope), error, degrees_of_freedom.sum(axis=0))


def arrange(
    outcome: Outcome, patients: np.ndarray, scores: np.ndarray
) -> tuple[Outcome | MixedOutcome, sparse.csr_array]:
    """The outcome for patients with several samples, and the matrix that averages samples into its rows.

    A patient whose phenotype varies keeps a row for each sample. Any other becomes one row, so that patients are
    permuted whole. If too few vary, or the features do not, every patient becomes one row. `scores` may hold NaN.
    """
    first, codes = np.unique(patients, return_index=True, return_inverse=True)[1:]
    varies = np.bincount(codes, outcome.y != outcome.y[first][codes]) > 0
    if outcome.event is not None and (varies.any() or (outcome.event != outcome.event[first][codes]).any()):
        raise ValueError("the samples of one patient must have the same time and event")
    if varies.sum() < LEAST_PATIENTS or _are_inherited(scores, codes, varies):
        between, averaged = _between(outcome, codes, np.ones(len(codes), dtype=bool))
        is_usual = np.abs(between.y - np.median(between.y)) <= 1e-9 * np.ptp(outcome.y)
        if varies.any() and np.count_nonzero(~is_usual) < LEAST_OFF_MODE:
            raise NoComparisonError(
                "The phenotype hardly differs between patients, who cannot be compared with themselves: that takes "
                f"{LEAST_PATIENTS} patients whose phenotype varies, and features that vary too, as inherited genotypes "
                "do not."
            )
        return between, averaged
    inside = varies[codes]
    within = replace(outcome, y=outcome.y[inside], patients=np.unique(codes[inside], return_inverse=True)[1])
    kept = sparse.eye_array(len(codes), format="csr")[np.flatnonzero(inside)]
    if (~varies).sum() < LEAST_PATIENTS or np.ptp(outcome.y[~inside]) == 0:
        return within, kept
    between, averaged = _between(outcome, codes, ~inside)
    filled = np.nan_to_num(scores)
    weights = [_weight(within, kept @ filled), _weight(between, averaged @ filled)]
    return MixedOutcome(within, between, weights), sparse.csr_array(sparse.vstack([kept, averaged]))


def _are_inherited(scores: np.ndarray, codes: np.ndarray, varies: np.ndarray) -> bool:
    """Whether later samples differ from their patient's first far less often than from the next patient's first."""
    first = np.unique(codes, return_index=True)[1]
    later = (np.arange(len(codes)) != first[codes]) & varies[codes]
    own, next_patients = first[codes[later]], np.roll(first, -1)[codes[later]]
    within, between = (np.sum(np.abs(scores[later] - scores[rows]) > 0) for rows in (own, next_patients))
    return bool(within < LEAST_CHANGE * between)


def _between(outcome: Outcome, codes: np.ndarray, used: np.ndarray) -> tuple[Outcome, sparse.csr_array]:
    """A row for each patient, from the samples of a mask."""
    if outcome.ordinal:  # levels have no mean, so a patient with several counts under the rarest
        levels, counts = np.unique(outcome.y, return_inverse=True, return_counts=True)[1:]
        rarity = np.argsort(np.argsort(counts, kind="stable"))[levels]
        rarest = np.full(codes.max() + 1, len(counts))
        np.minimum.at(rarest, codes, rarity)
        used = used & (rarity == rarest[codes])
    samples = np.flatnonzero(used)
    first, rows, sizes = np.unique(codes[used], return_index=True, return_inverse=True, return_counts=True)[1:]
    averaging = sparse.csr_array((1 / sizes[rows], (rows, samples)), shape=(len(sizes), len(codes)))
    y = outcome.y[samples[first]]
    y = y + np.bincount(rows, outcome.y[used] - y[rows]) / sizes  # which leaves equal values equal to the last digit
    return replace(outcome, y=y, event=None if outcome.event is None else outcome.event[samples[first]]), averaging


def _weight(part: Outcome, scores: np.ndarray) -> float:
    """The phenotype's spread over a usual feature's variance, which is best for an equal shift in both parts."""
    null = linear_null(part.y, scores[:, :0], part.patients)
    variance = (null.root @ (scores - scores.mean(axis=0))) ** 2
    return float(np.linalg.norm(null.unexplained) * np.sqrt(null.degrees_of_freedom) / variance.sum(axis=0).mean())


def _slopes(null: Null, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Least-squares slopes, with their standard errors and degrees of freedom.

    The error is the sandwich estimate where that is larger and there is cause: the noise plainly grows with the
    column, or a patient has more than two samples, whose noise may be correlated.
    """
    directions, degrees_of_freedom = null.direction(columns), max(null.degrees_of_freedom - 1, 1)
    lengths = np.where(directions.any(axis=0), (directions * columns).sum(axis=0), np.nan)
    along = null.unexplained @ directions
    noise = null.unexplained[:, None] - directions * along
    variance = (noise**2).sum(axis=0) / degrees_of_freedom
    sizes = np.bincount(null.patients)
    by_patient = sparse.csr_array((np.ones(len(noise)), (null.patients, np.arange(len(noise)))))
    leverage = np.minimum(by_patient @ directions**2 / np.maximum(sizes - 1, 1)[:, None], MOST_LEVERAGE)
    sandwich = ((by_patient @ (directions * noise) / (1 - leverage)) ** 2).sum(axis=0)
    if sizes.max() > 2:
        widened, fewer = sandwich > variance, len(sizes) - 1
    else:
        first, second = (unit_columns(squares - squares.mean(axis=0), 0) for squares in (directions**2, noise**2))
        widened, fewer = (first * second).sum(axis=0) * np.sqrt(len(sizes)) > UNEQUAL_SPREAD, degrees_of_freedom
    error = np.sqrt(np.where(widened, np.maximum(sandwich, variance), variance))
    return along / lengths, error / lengths, np.where(widened, fewer, degrees_of_freedom)


def _t_test(effect: np.ndarray, error: np.ndarray, degrees_of_freedom: np.ndarray) -> Estimates:
    margin = stdtrit(degrees_of_freedom, 0.975) * error
    p = 2 * stdtr(degrees_of_freedom, -np.abs(effect) / np.maximum(error, 1e-100))
    return Estimates(effect, effect - margin, effect + margin, p)
