"""Samples that are not what the sheet says: outliers, duplicates and swaps. Profiles are samples x features."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from remir.methods.columns import MAD_TO_SD

COHORT = 20  # with fewer samples the spread of their distances cannot be measured
MOST_NEIGHBOURS = 10
OUTLYING = {"cohort": 1.5, "experiment": 2.0}  # times the usual distance to the nearest samples
OUTLYING_SPREADS = 3  # robust standard deviations, in a cohort
DUPLICATE = {"cohort": 0.5, "experiment": 0.25}  # times the usual distance, and that to the next sample
LEAST_IN_GROUP = 3  # samples, for the group to keep a mean and a spread when one is swapped
SEPARATION = 3  # standard deviations between two groups, for a sample on the wrong side to be no accident
UNSURE_SPREAD = 16  # more of them, over the degrees of freedom, since few samples may lie close by chance
LEAST_EFFECT = 0.1  # the squared distance between two groups, as a share of the variance within them
SWAP_LEVEL = 0.001  # the chance that any sample strays so far from its own group
MOST_SWAPPED = 0.2  # of a group
FARTHEST_MEMBER = 1.25  # times the distance from a group's mean that nine in ten of its samples keep
# A swapped sample is within two spreads of the other group, taken as this least and most share of the gap between them.
ARRIVED_WITHIN = (0.1, 0.3)
IDENTICAL = 1e-6  # a distance that is only rounding
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Neighbours:
    """Each sample's nearest others, nearest first."""

    places: np.ndarray
    distances: np.ndarray


def nearest(profiles: np.ndarray) -> Neighbours:
    """By the root mean square of their differences."""
    centred = profiles - profiles.mean(axis=0)
    lengths, most = (centred**2).sum(axis=1), min(MOST_NEIGHBOURS, len(profiles) - 1)
    places, distances = [], []
    for start in range(0, len(centred), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(centred)))
        squares = np.maximum(lengths[rows, None] + lengths - 2 * centred[rows] @ centred.T, 0)
        squares[rows - start, rows] = np.inf
        near = np.argpartition(squares, most - 1, axis=1)[:, :most]
        places.append(np.take_along_axis(near, np.take_along_axis(squares, near, axis=1).argsort(axis=1), axis=1))
        distances.append(np.sqrt(np.take_along_axis(squares, places[-1], axis=1) / centred.shape[1]))
    return Neighbours(np.vstack(places), np.vstack(distances))


def find_outliers(neighbours: Neighbours, groups: np.ndarray, conditions: np.ndarray) -> dict[int, float]:
    """Samples far from all others, each with its distance as a multiple of the usual one."""
    samples = len(groups)
    is_cohort = samples >= COHORT
    # A tenth of a cohort, so that a few bad samples cannot vouch for each other.
    distance = neighbours.distances[:, min(samples // 10, MOST_NEIGHBOURS) - 1 if is_cohort else 0]
    logs = pd.Series(np.log(np.maximum(distance, 1e-9)))
    # Tumours differ from each other more than normal tissues do, so a large group is its own yardstick.
    is_large = logs.groupby(groups).transform("size") >= COHORT / 2
    excess = logs - logs.groupby(groups).transform("median").where(is_large, logs.median())
    if is_cohort:
        spread = MAD_TO_SD * excess.abs().groupby(groups).transform("median").where(is_large, excess.abs().median())
        far = (excess > np.log(OUTLYING["cohort"])) & (excess > OUTLYING_SPREADS * spread)
    else:
        # The only sample of its condition may differ by design.
        far = (excess > np.log(OUTLYING["experiment"])) & pd.Series(conditions).duplicated(keep=False)
    far &= np.median(distance) > IDENTICAL
    return {int(place): float(np.exp(excess[place])) for place in np.flatnonzero(far)}


def find_duplicates(neighbours: Neighbours, patients: np.ndarray, conditions: np.ndarray) -> list[tuple[int, int]]:
    """Pairs that are far more alike than any others, though the sheet gives no reason."""
    other, distance = neighbours.places[:, 0], neighbours.distances[:, 0]
    close = np.zeros(len(other), dtype=bool)
    if neighbours.distances.shape[1] > 1:
        is_cohort = len(other) >= COHORT
        following = neighbours.distances[:, 1]
        yardstick = np.minimum(np.median(distance), np.minimum(following, following[other]))
        close = distance < DUPLICATE["cohort" if is_cohort else "experiment"] * yardstick
        close &= (patients != patients[other]) & (is_cohort | (conditions != conditions[other]))
    found = np.flatnonzero(close | (distance < IDENTICAL))
    return sorted({(int(min(place, other[place])), int(max(place, other[place]))) for place in found})


def find_swaps(profiles: np.ndarray, groups: np.ndarray, patients: np.ndarray) -> dict[int, str]:
    """Samples that lie among another group, where the groups are otherwise far apart; each with that group."""
    swaps: dict[int, str] = {}
    labels, sizes = np.unique(groups[groups != ""].astype(str), return_counts=True)
    for pair in combinations(labels[sizes >= LEAST_IN_GROUP], 2):
        rows = np.flatnonzero(np.isin(groups, pair))
        is_second = groups[rows] == pair[1]
        for place in _misplaced(profiles[rows], is_second, pd.factorize(patients[rows])[0]):
            swaps.setdefault(int(rows[place]), str(pair[0 if is_second[place] else 1]))
    return swaps


def _misplaced(profiles: np.ndarray, is_second: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The places of the samples that belong to the other of two groups."""
    nothing = np.empty(0, dtype=int)
    centred = profiles - profiles.mean(axis=0)
    moved = _leaning(centred, is_second, patients) * np.where(is_second, -1, 1) > 0
    # If many lie on the wrong side, something other than the groups divides the samples.
    are_many = any(moved[side].sum() > max(1, MOST_SWAPPED * side.sum()) for side in (is_second, ~is_second))
    if are_many or not moved.any():
        return nothing
    # Judged again with the labels mended, the groups must fall cleanly apart.
    mended = is_second ^ moved
    leaning = _leaning(centred, mended, patients)
    first, second = leaning[~mended & ~moved], leaning[mended & ~moved]
    gap, spread = np.median(second) - np.median(first), np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    within = np.mean([centred[side].var(axis=0, ddof=1).sum() for side in (mended, ~mended)])
    separation = SEPARATION + UNSURE_SPREAD / (len(first) + len(second) - 2)
    if not gap > max(separation * spread, 2 * LEAST_EFFECT * within):
        return nothing
    # How far each has gone from its own group toward the other, and how far that is for one of its own group.
    position = (leaning - np.median(first)) / gap
    gone = np.where(is_second, 1 - position, position)
    spreads = np.array([first.std(ddof=1), second.std(ddof=1)]) / gap
    own_spread, other_spread = spreads[is_second.astype(int)], spreads[(~is_second).astype(int)]
    # One that lies between the groups, as a tumour of low purity does, or far from both, is no swap.
    arrived = np.flatnonzero(moved & (gone > 1 - np.clip(2 * other_spread, *ARRIVED_WITHIN)))
    arrived = arrived[np.array([_lies_among(centred, place, mended) for place in arrived.tolist()], dtype=bool)]
    arrived = arrived[np.argsort(-gone[arrived])]
    is_sure = (gone > -ndtri(SWAP_LEVEL / len(gone)) * own_spread)[arrived]
    # A sure one vouches for one that came the other way.
    for side in (is_second[arrived], ~is_second[arrived]):
        is_sure |= side & (side.cumsum() <= (is_sure & ~side).sum())
    return np.sort(arrived[is_sure])


def _lies_among(centred: np.ndarray, place: int, sides: np.ndarray) -> bool:
    """Whether a sample is about as near the mean of its side as that side's other samples are."""
    others = centred[(sides == sides[place]) & (np.arange(len(sides)) != place)]
    mean, size = others.mean(axis=0), len(others)
    # The others helped to make the mean, and so lie nearer to it.
    theirs = ((others - mean) ** 2).sum(axis=1) * (size + 1) / (size - 1)
    return bool(((centred[place] - mean) ** 2).sum() <= FARTHEST_MEMBER**2 * np.quantile(theirs, 0.9))


def _leaning(centred: np.ndarray, is_second: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Each sample's squared distance from the first group's mean, less that from the second's. NaN if too few remain.

    The means leave out the sample's own patient, and only products of different patients count, so noise favours
    neither the larger group nor the sample's own.
    """
    distances = []
    for side in (~is_second, is_second):
        sums = np.zeros((patients.max() + 1, centred.shape[1]))
        np.add.at(sums, patients[side], centred[side])
        sizes = np.bincount(patients[side], minlength=len(sums)).astype(float)
        rest, left = sums.sum(axis=0) - sums, sizes.sum() - sizes
        own = (sums**2).sum(axis=1)
        products = left**2 - ((sizes**2).sum() - sizes**2)
        square = ((rest**2).sum(axis=1) - (own.sum() - own)) / np.where(products > 0, products, np.nan)
        towards = np.einsum("ij,ij->i", centred, rest[patients]) / np.maximum(left[patients], 1)
        distances.append(square[patients] - 2 * towards)
    return distances[0] - distances[1]
