"""The controls of the paper's method: permuted phenotypes, other folds, and nested cross-validation."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from remir.studies.epistasis.results import (
    FOLD_SEED,
    KINDS,
    OUTER_FOLD,
    PERMUTATION,
    Controls,
    PaperInput,
    Published,
    Replicates,
)


def control(paper_input: PaperInput, published: Published, replicates: list[Replicates]) -> Controls:
    done = sorted((task, value) for part in replicates for task, value in part.done.items())
    permuted, reseeded, held_out = (
        [value for task, value in done if task[0] == kind] for kind in (PERMUTATION, FOLD_SEED, OUTER_FOLD)
    )

    is_pair = published.table("published/table1")["feature_2"] != ""
    observed = {"main_effects": int((~is_pair).sum()), "pairs": int(is_pair.sum())}
    counts = pd.DataFrame([{kind: len(_of_kind(one["terms"], kind)) for kind in KINDS} for one in permuted])
    term_sets = [set(one["terms"]) for one in reseeded]
    errors = pd.DataFrame(held_out)
    errors[["four_steps", "training_mean"]] *= published.response.unit**2
    nested, baseline = (np.average(errors[name], weights=errors["samples"]) for name in ("four_steps", "training_mean"))
    return Controls(
        tables={
            "controls/permutations": _numbered(counts, "permutation"),
            "controls/stability": _recurrence(term_sets, paper_input.features),
            "controls/prediction": _numbered(errors, "fold"),
        },
        observed=observed,
        permutation_p={kind: (1 + (counts[kind] >= observed[kind]).sum()) / (1 + len(counts)) for kind in KINDS},
        agreement={kind: _mean_jaccard([set(_of_kind(terms, kind)) for terms in term_sets]) for kind in KINDS},
        fold_seeds=len(term_sets),
        alphas=replicates[0].alphas,
        nested_error=float(nested),
        baseline_error=float(baseline),
    )


def _of_kind(terms: Iterable[tuple[int, int]], kind: str) -> list[tuple[int, int]]:
    return [(i, j) for i, j in terms if (i != j) == (kind == "pairs")]


def _numbered(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name=name)).reset_index()


def _mean_jaccard(sets: list[set]) -> float:
    indices = [len(a & b) / len(a | b) for a, b in combinations(sets, 2) if a | b]
    return float(np.mean(indices)) if indices else np.nan


def _recurrence(term_sets: list[set], features: list[str]) -> pd.DataFrame:
    seen = Counter(term for terms in term_sets for term in terms)
    order = sorted(seen, key=lambda term: (term[0] != term[1], -seen[term], term))
    rows = [(features[i], "" if i == j else features[j], seen[i, j], len(term_sets)) for i, j in order]
    return pd.DataFrame(rows, columns=["feature_1", "feature_2", "reported", "fold_seeds"])
