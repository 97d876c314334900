"""Finds every pair worth adding without building the pair design.

S is at least τ times the squared length of z outside the span of the active columns, and the gain of adding falls as
S grows. So two triangular matrix products in single precision bound the gain of all pairs, and only the few dozen
whose bound reaches the block's threshold are scored exactly. The search takes the same path as without the screen.
"""

import math

import numpy as np

from remir.methods.eben_kernel.gain import objective, optimum
from remir.methods.eben_kernel.native import (
    LOWER,
    PLAIN,
    TRANSPOSED,
    UPPER,
    dcopy,
    dgemm,
    dlacpy,
    dot,
    dpotrf,
    dtrsv,
    kernel,
    ssyrk,
    subtract_rows,
)
from remir.methods.eben_kernel.state import ADD, BATCH, NOBODY, Model, OutOfRoomError, Pairs, Round, Screen

RIDGE = 1e-8  # keeps the projection defined when active columns are collinear
LENGTH_SLACK = np.float32(1e-4)  # both slacks are about 100 times the rounding error of single precision
PRODUCT_SLACK = np.float32(2e-5)
SWEEP_FRACTION = 0.85  # the best bounds are scored first, which raises the threshold for the rest
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


@kernel
def multiply_pairs(vector: np.ndarray, scale: float, single: np.ndarray, scaled: np.ndarray, out: np.ndarray) -> None:
    """The upper triangle of X' diag(scale * vector) X, as the difference of two symmetric products."""
    samples, width = single.shape
    positive, negative = 0, samples
    for sample in range(samples):
        if vector[sample] >= 0:
            row = positive
            positive += 1
        else:
            row = negative = negative - 1
        root = np.float32(math.sqrt(abs(vector[sample]) * scale))
        for feature in range(width):
            scaled[row, feature] = root * single[sample, feature]
    ssyrk((LOWER, PLAIN, width, positive, 1.0, scaled, width, 0.0, out, width))
    ssyrk((LOWER, PLAIN, width, samples - positive, -1.0, scaled[positive:], width, 1.0, out, width))


@kernel
def change_span(model: Model, pairs: Pairs, screen: Screen, row: int, sign: float) -> None:
    """Updates `outside` as `row` joins (-1) or leaves (+1) the span of the rows before it."""
    factor, stride, weights, part = screen.factor, len(screen.factor), model.by_slot, model.direction
    if sign > 0:  # a deletion reorders the slots, so the factor starts afresh
        dlacpy((PLAIN, row, row, model.cross, stride, factor, stride))
        for slot in range(row):
            factor[slot, slot] += RIDGE
        dpotrf((UPPER, row, factor, stride, 0))
    dcopy((row, model.cross[row], 1, weights, 1))
    dtrsv((UPPER, TRANSPOSED, PLAIN, row, factor, stride, weights, 1))
    dcopy((row, weights, 1, factor[row], 1))
    dtrsv((UPPER, PLAIN, PLAIN, row, factor, stride, weights, 1))
    subtract_rows(model.z[row], model.z, row, weights, part)
    length = factor[row, row] = math.sqrt(dot(part, part, len(part)) + RIDGE * (1 + dot(weights, weights, row)))
    multiply_pairs(part, 1 / length, pairs.single, screen.scaled, screen.product)
    for i in range(len(pairs.features)):
        outside, product, inverse_norm = screen.outside[i, i:], screen.product[i, i:], pairs.inverse_norm[i, i:]
        for j in range(len(outside)):
            cosine = product[j] * inverse_norm[j]
            outside[j] += np.float32(sign) * cosine * cosine


@kernel
def bound_gains(outside: np.ndarray, product: np.ndarray, inverse_norm: np.ndarray, terms: tuple) -> np.float32:
    """Overwrites one row of products with bounds on their gains, and returns the largest.

    With m = 2q² / (u + √(u² + 8 l1 q²)), the gain is (m - 1 - log m) / 2 + (m - 1)² l1 / u. A rational function that
    lies below log m stands in for it, so that the loop is vectorised.
    """
    tau, l1, l2 = terms
    for j in range(len(product)):
        q = abs(product[j]) * inverse_norm[j] + PRODUCT_SLACK
        u = max(tau * (outside[j] - LENGTH_SLACK), ZERO) + l2
        m = max(q * q / (HALF * (u + np.sqrt(u * u + np.float32(8) * l1 * q * q))), ONE)
        log_m = np.float32(3) * (m * m - ONE) / (m * m + np.float32(4) * m + ONE)
        product[j] = abs(HALF * (m - ONE - log_m) + (m - ONE) * (m - ONE) * l1 / u)
    # Floats that are not negative order as their bits do, and only a maximum of integers is vectorised.
    bits, best = product.view(np.int32), np.int32(0)
    for j in range(len(bits)):
        best = max(best, bits[j])
    return np.int32(best).view(np.float32)


@kernel
def load_candidate(features: np.ndarray, candidate: int, z: np.ndarray) -> None:
    left, right = features[candidate // len(features)], features[candidate % len(features)]
    for sample in range(len(z)):
        z[sample] = left[sample] * right[sample]
    norm = math.sqrt(dot(z, z, len(z)))
    for sample in range(len(z)):
        z[sample] *= 1 / norm if norm > 0 else 1.0


@kernel
def score_batch(model: Model, plan: Round, screen: Screen, count: int, threshold: float) -> float:
    """Scores the `count` rows after the table's end, keeps those that may enter the block, and raises its threshold."""
    now, first, samples = model.now, model.now.rows, len(model.target)
    old, length, stride = now.snapshot_size, now.history_size, len(screen.snapshot)
    projection, wide = screen.projection, len(screen.history)
    dgemm(
        (
            TRANSPOSED,
            PLAIN,
            length,
            count,
            samples,
            1.0,
            screen.history,
            samples,
            model.z[first],
            samples,
            0.0,
            projection,
            wide,
        )
    )
    dgemm((PLAIN, PLAIN, old, count, old, 1.0, screen.snapshot, stride, projection, wide, 0.0, model.square, stride))
    for k in range(count):
        s = now.refresh_tau - dot(projection[k], model.square[k], old)
        for move in range(old, length):
            s -= screen.weight[move] * projection[k, move] * projection[k, move]
        q = dot(model.z[first + k], screen.residual, samples)
        r = optimum(s + now.l2, q, now.l1)
        gain = objective(r, s + now.l2, q, now.l1)
        if gain >= threshold:
            threshold = max(threshold, now.block_fraction * gain)
            row = now.rows
            now.rows += 1
            dcopy((samples, model.z[first + k], 1, model.z[row], 1))
            model.candidate[row], model.sparsity[row], model.quality[row] = model.candidate[first + k], s, q
            plan.move[row], plan.gain[row], plan.proposed[row] = ADD, gain, r + now.l2
    if now.rows + BATCH > len(model.z):
        raise OutOfRoomError
    return threshold


@kernel
def bound_all(model: Model, pairs: Pairs, screen: Screen) -> None:
    """Fills `screen.product` with a bound on the gain of adding each pair, and `row_best` with each row's largest."""
    now, width = model.now, len(pairs.features)
    # Gains do not change when q², u and l1 are scaled alike; this keeps them in single precision's range.
    scale = 1 / max(dot(screen.residual, screen.residual, len(screen.residual)), now.l1)
    multiply_pairs(screen.residual, math.sqrt(scale), pairs.single, screen.scaled, screen.product)
    tau = 0.0 if now.unbounded else now.refresh_tau
    for slot in range(now.size):
        tau = min(tau, model.precision[slot] / RIDGE)
    terms = np.float32(tau * scale), np.float32(now.l1 * scale), np.float32(max(now.l2 * scale, 1e-15))
    for i in range(width):
        j = i + 1
        screen.row_best[i] = bound_gains(screen.outside[i, j:], screen.product[i, j:], pairs.inverse_norm[i, j:], terms)
    for slot in range(now.size + 1):
        taken = model.candidate[slot] if slot < now.size else now.barred
        if taken != NOBODY:
            screen.product[taken // width, taken % width] = 0


@kernel
def propose_pairs(model: Model, plan: Round, pairs: Pairs, screen: Screen, threshold: float) -> None:
    """Appends to the table every pair that could be in this round's block, whose threshold is at least that given."""
    width = len(pairs.features)
    bound_all(model, pairs, screen)
    while True:
        best = 0.0
        for i in range(width):
            best = max(best, screen.row_best[i])
        if best < threshold:
            return
        cut, count = SWEEP_FRACTION * best, np.int64(0)
        for i in range(width):
            if screen.row_best[i] < max(cut, threshold):
                continue
            left = ZERO
            for j in range(i + 1, width):
                if screen.product[i, j] >= max(cut, threshold):
                    screen.product[i, j] = 0
                    row = model.now.rows + count
                    model.candidate[row] = i * width + j
                    load_candidate(pairs.features, i * width + j, model.z[row])
                    count += 1
                    if count == BATCH:
                        threshold, count = score_batch(model, plan, screen, count, threshold), np.int64(0)
                elif screen.product[i, j] > left:
                    left = screen.product[i, j]
            screen.row_best[i] = left
        if count:
            threshold = score_batch(model, plan, screen, count, threshold)
