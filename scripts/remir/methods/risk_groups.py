"""Risk groups from scores that never saw the patient's own outcome."""

from dataclasses import dataclass

import numpy as np

FOLDS = 5
FEATURES_PER_SCORE = 10


@dataclass(frozen=True)
class RiskGroups:
    score: np.ndarray  # in standard deviations from the median of the fold's training patients
    p: float
    weights: np.ndarray  # of the same model fitted to all patients, for the columns of `standardise`

    @property
    def high(self) -> np.ndarray:
        return self.score > 0


def assign_folds(event: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal patients into folds with equal numbers of deaths."""
    return np.argsort(np.lexsort((rng.random(len(event)), event))) % FOLDS


def standardise(x: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """What the covariates leave of each column, with unit variance."""
    design = np.column_stack([np.ones(len(x)), covariates])
    x = x - design @ np.linalg.lstsq(design, x)[0]
    return x / np.maximum(x.std(axis=0), 1e-6)


def _weights(x: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each row of `residuals`, the score statistics of the features that have the largest, and zero elsewhere."""
    statistics = residuals @ x
    weakest = np.sort(np.abs(statistics), axis=1)[:, -min(FEATURES_PER_SCORE, x.shape[1]), None]
    return np.where(np.abs(statistics) >= weakest, statistics, 0)


def _held_out_scores(
    x: np.ndarray, orders: np.ndarray, folds: np.ndarray, training_residuals: np.ndarray
) -> np.ndarray:
    """Each patient's score from the other folds' model, for each row of `orders`: the patients' rows of `x`."""
    patient_of_row = np.argsort(orders, axis=1)
    held_out = np.empty(orders.shape)
    for fold, residuals in enumerate(training_residuals):
        scores = np.take_along_axis(_weights(x, residuals[patient_of_row]) @ x.T, orders, axis=1)
        training = scores[:, folds != fold]
        centre, spread = np.median(training, axis=1, keepdims=True), training.std(axis=1, keepdims=True)
        held_out[:, folds == fold] = (scores[:, folds == fold] - centre) / np.maximum(spread, 1e-12)
    return held_out


def risk_groups(
    x: np.ndarray,
    covariates: np.ndarray,
    folds: np.ndarray,
    residuals: np.ndarray,
    training_residuals: np.ndarray,
    *,
    permutations: int,
    rng: np.random.Generator,
) -> RiskGroups:
    """Split patients (rows of `x`) by what their expression adds to the covariates.

    `residuals` are the martingale residuals of a Cox model on the covariates. `training_residuals` (folds x patients)
    are the same without each fold, whose patients hold zero. Out-of-fold scores depend on each other, so a log-rank
    test of them is not valid; `p` repeats the whole procedure on permuted expression instead, and asks how often
    the high group has as large an excess of deaths.
    """
    x = standardise(x, covariates)
    orders = np.array([np.arange(len(x)), *(rng.permutation(len(x)) for _ in range(permutations))])
    scores = _held_out_scores(x, orders, folds, training_residuals)
    excess = np.vecdot(scores > 0, residuals)
    weights = _weights(x, residuals[None])[0]
    return RiskGroups(scores[0], float((excess >= excess[0]).mean()), weights / max((x @ weights).std(), 1e-12))
