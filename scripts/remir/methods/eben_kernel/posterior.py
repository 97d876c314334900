"""The posterior and the scores, and how each move changes them.

They are carried, not recomputed: at times they are out of step with their definitions, and the path depends on it.
"""

import math

import numpy as np

from remir.methods.eben_kernel import quirks
from remir.methods.eben_kernel.native import (
    LOWER,
    PLAIN,
    dcopy,
    dgemm,
    dgemv,
    dger,
    dot,
    dpotrf,
    dpotri,
    dswap,
    kernel,
    project,
    subtract_rows,
)
from remir.methods.eben_kernel.state import Model, OutOfRoomError, Screen


@kernel
def recompute_covariance(model: Model) -> None:
    """Σ = (τΦ'Φ + diag A)⁻¹"""
    size, tau, covariance = model.now.size, model.now.tau, model.covariance
    for i in range(size):
        for j in range(size):
            covariance[i, j] = tau * model.cross[i, j]
        covariance[i, i] += model.precision[i]
    dpotrf((LOWER, size, covariance, len(covariance), 0))
    dpotri((LOWER, size, covariance, len(covariance), 0))
    for i in range(size):
        for j in range(i):
            covariance[i, j] = covariance[j, i]


@kernel
def recompute_mean(model: Model) -> None:
    """μ = τΣΦ't"""
    size = model.now.size
    project(model.z, size, len(model.target), model.target, model.now.tau, model.by_slot)
    project(model.covariance, size, size, model.by_slot, 1.0, model.mean)


@kernel
def refresh_scores(model: Model, screen: Screen, exact_slots: int) -> None:
    """S and Q from Σ and μ. The first `exact_slots` have a short cut, which holds if Σ was computed at this τ."""
    now, stride = model.now, len(model.covariance)
    size, tau = now.size, now.tau
    if now.pairs:
        now.rows = size
    subtract_rows(model.target, model.z, size, model.mean, model.direction)
    project(model.z, now.rows, len(model.target), model.direction, tau, model.quality)
    for slot in range(exact_slots):
        model.sparsity[slot] = model.precision[slot] * (1 - model.precision[slot] * model.covariance[slot, slot])
    cross, count = model.cross[exact_slots:], now.rows - exact_slots
    dgemm((PLAIN, PLAIN, size, count, size, 1.0, model.covariance, stride, cross, stride, 0.0, model.square, stride))
    for k in range(count):
        model.sparsity[exact_slots + k] = tau - tau * tau * dot(cross[k], model.square[k], size)

    now.refresh_tau, now.stale, now.unbounded = tau, False, False
    if now.pairs:
        now.snapshot_size = now.history_size = size
        dcopy((size * len(model.target), model.z, 1, screen.history, 1))
        for sample in range(len(model.target)):
            screen.residual[sample] = tau * model.direction[sample]
        for i in range(size):
            for j in range(size):
                screen.snapshot[i, j] = tau * tau * model.covariance[i, j]


@kernel
def count_determined(model: Model, first_slot: int) -> float:
    """The sum of γ = 1 - AΣ from a slot onward: the degrees of freedom that the weights take from the noise."""
    total = 0.0
    for slot in range(first_slot, model.now.size):
        total += 1 - model.precision[slot] * model.covariance[slot, slot]
    return total


@kernel
def update_noise(model: Model, screen: Screen, settled: bool) -> None:
    now, samples, old = model.now, len(model.target), model.now.tau
    subtract_rows(model.target, model.z, now.size, model.mean, model.direction)
    now.tau = min((samples - now.gamma_sum) / dot(model.direction, model.direction, samples), 1e6 / now.var_y)
    if abs(math.log(now.tau) - math.log(old)) > 1e-6:
        recompute_covariance(model)
        recompute_mean(model)
        now.stale = True
        if not settled:
            refresh_scores(model, screen, now.size)
            now.gamma_sum = now.first_gamma + count_determined(model, np.int64(1))


@kernel
def rank_one_update(model: Model, screen: Screen, weight: float, step: float) -> None:
    """With v = `by_slot` and e = τ z `direction`: Σ += weight vv', μ -= step v, S -= weight e², Q -= step e."""
    now, samples, v = model.now, len(model.target), model.by_slot
    dger((now.size, now.size, weight, v, 1, v, 1, model.covariance, len(model.covariance)))
    for slot in range(now.size):
        model.mean[slot] -= step * v[slot]
    project(model.z, now.rows, samples, model.direction, now.tau, model.by_row)
    for row in range(now.rows):
        model.sparsity[row] -= weight * model.by_row[row] * model.by_row[row]
        model.quality[row] -= step * model.by_row[row]
    if now.pairs:
        if now.history_size == len(screen.history):
            raise OutOfRoomError
        dcopy((samples, model.direction, 1, screen.history[now.history_size], 1))
        screen.weight[now.history_size] = weight * now.tau * now.tau
        now.history_size += 1
        for sample in range(samples):
            screen.residual[sample] -= step * now.tau * model.direction[sample]


@kernel
def swap_rows(model: Model, a: int, b: int) -> None:
    dswap((len(model.target), model.z[a], 1, model.z[b], 1))
    dswap((model.now.size, model.cross[a], 1, model.cross[b], 1))
    model.candidate[a], model.candidate[b] = model.candidate[b], model.candidate[a]
    model.sparsity[a], model.sparsity[b] = model.sparsity[b], model.sparsity[a]
    model.quality[a], model.quality[b] = model.quality[b], model.quality[a]


@kernel
def open_slot(model: Model, row: int, precision: float) -> None:
    """Moves a row into a new last slot, with no weight or variance yet."""
    now, slot = model.now, model.now.size
    if slot == len(model.precision):
        raise OutOfRoomError
    swap_rows(model, row, slot)
    project(model.z, now.rows, len(model.target), model.z[slot], 1.0, model.by_row)
    dcopy((now.rows, model.by_row, 1, model.cross[0, slot:], len(model.precision)))
    for other in range(slot + 1):
        model.cross[slot, other] = model.by_row[other]
        model.covariance[slot, other] = model.covariance[other, slot] = 0.0
    model.precision[slot], model.mean[slot] = precision, 0.0
    now.size += 1


@kernel
def add(model: Model, screen: Screen, row: int, precision: float) -> None:
    now, slot = model.now, model.now.size
    open_slot(model, row, precision)
    project(model.covariance, slot, slot, model.cross[slot], now.tau, model.by_slot)
    subtract_rows(model.z[slot], model.z, slot, model.by_slot, model.direction)
    model.by_slot[slot] = -1.0
    weight = 1 / (precision + model.sparsity[slot])
    rank_one_update(model, screen, weight, weight * model.quality[slot])
    # Scores from one τ, lowered by a move at another, no longer obey the screen's bound.
    now.unbounded |= now.stale


@kernel
def shrink(model: Model, screen: Screen, slot: int, kappa: float, mean: float) -> None:
    size, samples = model.now.size, len(model.target)
    dcopy((size, model.covariance[slot], 1, model.by_slot, 1))
    dgemv((PLAIN, samples, size, -1.0, model.z, samples, model.by_slot, 1, 0.0, model.direction, 1))
    rank_one_update(model, screen, -kappa, kappa * mean)


@kernel
def reestimate(model: Model, screen: Screen, slot: int, precision: float) -> None:
    kappa = 1 / (model.covariance[slot, slot] + 1 / (precision - model.precision[slot]))
    shrink(model, screen, slot, kappa, model.mean[slot])
    model.precision[slot] = precision
    model.now.unbounded |= model.now.stale


@kernel
def delete(model: Model, screen: Screen, slot: int) -> None:
    """The last slot takes the place of the deleted one, which becomes the first inactive row."""
    now, last, stride = model.now, model.now.size - 1, len(model.precision)
    shrink(model, screen, slot, 1 / model.covariance[slot, slot], quirks.mean_removed_by_deletion(model.mean[slot]))
    swap_rows(model, slot, last)
    dcopy((now.rows, model.cross[0, last:], stride, model.cross[0, slot:], stride))
    dcopy((now.size, model.covariance[last], 1, model.covariance[slot], 1))
    dcopy((now.size, model.covariance[0, last:], stride, model.covariance[0, slot:], stride))
    model.precision[slot], model.mean[slot] = model.precision[last], model.mean[last]
    now.size = last
