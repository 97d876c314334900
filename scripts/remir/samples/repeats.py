"""Samples of one patient that the sheet does not declare. Taken as independent, they give false findings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from remir.samples.covariates import residualise
from remir.samples.profiles import standardise, unit_rows

LEAST_GROUPS = 3
MOST_MEMBERS = 12  # the usual size of a group; more are a batch or a subtype
LEAST_EXCESS = 0.2  # of the correlation within groups over that between them
LEAST_EXCESS_IF_SHARED = 0.05  # less does harm if the groups also share their phenotype
SHARED = 0.5  # the correlation of the phenotype within groups
LEVEL = 1e-4  # for all of a sheet's columns and stems together
LEAST_FEATURES = 10
MOST_SAMPLES = 600  # whole groups are examined up to this many samples
MOST_PARTS = 8  # of a name


@dataclass(frozen=True)
class Tie:
    """A column, or a part of the names, that puts samples into small groups."""

    column: str
    """Empty for a part of the names."""
    labels: np.ndarray
    within: float
    """The mean correlation of samples in one group, once the design is allowed for."""
    between: float
    p: float


def find_tie(
    sheet: pd.DataFrame, profiles: np.ndarray, outcome: np.ndarray, covariates: np.ndarray, conditions: np.ndarray
) -> Tie | None:
    """The tie that makes samples most alike, if it does so far beyond chance.

    `profiles` are samples x features, `outcome` and `covariates` are the columns of the study's model, and
    `conditions` numbers the samples that are alike by design.
    """
    model = np.column_stack([outcome, covariates, pd.get_dummies(conditions)]).astype(float)
    ties = list(_measure_ties(sheet, profiles, model, conditions))
    strong = [
        tie
        for tie in ties
        if tie.p * len(ties) < LEVEL
        and tie.within - tie.between >= (LEAST_EXCESS_IF_SHARED if _is_shared(outcome, tie.labels) else LEAST_EXCESS)
    ]
    return max(strong, key=lambda tie: (tie.within - tie.between) * np.sqrt(_repeated(tie.labels).sum()), default=None)


def _measure_ties(
    sheet: pd.DataFrame, profiles: np.ndarray, model: np.ndarray, conditions: np.ndarray
) -> Iterator[Tie]:
    candidates: dict[bytes, tuple[str, np.ndarray]] = {}
    for column, labels in _candidates(sheet):
        if _makes_small_groups(labels):
            candidates.setdefault(_numbered(labels).tobytes(), (column, labels))
    if not candidates or profiles.shape[1] < LEAST_FEATURES:
        return
    rows = unit_rows(standardise(residualise(profiles, model))).astype(np.float32)
    whole = rows @ rows.T if len(rows) <= MOST_SAMPLES else None
    for column, labels in candidates.values():
        groups = _numbered(labels)
        used = np.lexsort((groups, ~_repeated(labels)))[:MOST_SAMPLES]
        similarity = rows[used] @ rows[used].T if whole is None else whole[np.ix_(used, used)]
        yield Tie(column, labels, *_compare(similarity, groups[used], conditions[used]))


def _candidates(sheet: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """Every column, and every run of parts of the names: P01_v1 has the parts P, 01, v and 1."""
    for column in sheet.columns.drop("sample"):
        yield column, sheet[column].to_numpy(dtype=object)
    # Counted from either end, since the parts on one side may differ in number.
    for pattern in (r"[^\W_]+", r"[A-Z]?[a-z]+|[A-Z]+|\d+"):
        parts = [[part.span() for part in re.finditer(pattern, name)] for name in sheet["sample"]]
        most = min(max(map(len, parts)), MOST_PARTS)
        cuts = [slice(start, stop) for start, stop in combinations(range(most + 1), 2)]
        cuts += [slice(None, -number) for number in range(1, most)]
        cuts += [slice(-number, None) for number in range(1, most)]
        for cut in cuts:
            stems = [_stem(name, spans[cut]) for name, spans in zip(sheet["sample"], parts, strict=True)]
            yield "", np.array(stems, dtype=object)


def _stem(name: str, spans: list[tuple[int, int]]) -> str:
    return name[spans[0][0] : spans[-1][1]] if spans else ""


def _numbered(labels: np.ndarray) -> np.ndarray:
    """A number for each group. A sample without a label is a group of its own."""
    return pd.factorize(np.where(labels == "", np.arange(len(labels)), labels))[0]


def _repeated(labels: np.ndarray) -> np.ndarray:
    groups = _numbered(labels)
    return np.bincount(groups)[groups] > 1


def _is_shared(outcome: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the samples of a group have much the same phenotype."""
    groups = _numbered(labels)
    inside = outcome - pd.DataFrame(outcome).groupby(groups).transform("mean").to_numpy()
    variance_within = (inside**2).sum() / (len(groups) - groups.max() - 1)
    return bool(variance_within < (1 - SHARED) * outcome.var(axis=0).sum())


def _makes_small_groups(labels: np.ndarray) -> bool:
    sizes = np.bincount(_numbered(labels))
    sizes = sizes[sizes > 1]
    return len(sizes) >= LEAST_GROUPS and float(np.median(sizes)) <= min(MOST_MEMBERS, len(sizes) + 1)


def _compare(similarity: np.ndarray, groups: np.ndarray, conditions: np.ndarray) -> tuple[float, float, float]:
    """The mean correlation within and between groups, and the P of a t test over pairs of samples.

    Removing the conditions' means makes samples of one condition unlike each other, so pairs are compared only with
    pairs of the same two conditions. Each group weighs the same, so that one large group does not decide.
    """
    first, second = np.triu_indices(len(groups), 1)
    values, tied = similarity[first, second].astype(float), groups[first] == groups[second]
    low, high = np.minimum(conditions[first], conditions[second]), np.maximum(conditions[first], conditions[second])
    kinds = pd.factorize(low * (conditions.max() + 1) + high)[0]
    others = np.bincount(kinds, ~tied)
    usable = (others > 0)[kinds] & (np.bincount(kinds, tied) > 0)[kinds]
    if not (tied & usable).any():
        return 0.0, 0.0, 1.0
    baseline = (np.bincount(kinds, values * ~tied) / np.maximum(others, 1))[kinds]
    inside, outside = tied & usable, ~tied & usable
    weights = 1 / np.bincount(groups[first[inside]])[groups[first[inside]]]
    within, between = (float(np.average(one[inside], weights=weights)) for one in (values, baseline))
    # Each sample's correlations sum to a constant, which takes a degree of freedom.
    degrees_of_freedom = int(usable.sum()) - len(np.union1d(first[usable], second[usable]))
    if degrees_of_freedom < 1:
        return within, between, 1.0
    squares = ((values - baseline)[outside] ** 2).sum() + ((values - baseline - within + between)[inside] ** 2).sum()
    error = np.sqrt(squares / degrees_of_freedom * ((weights**2).sum() / weights.sum() ** 2 + 1 / outside.sum()))
    return within, between, float(stdtr(degrees_of_freedom, -(within - between) / max(error, 1e-12)))
