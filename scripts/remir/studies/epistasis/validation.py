"""The findings, and the terms of the paper's method, tested in a second cohort. Nothing is chosen there."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.methods.columns import normal_scores, term_columns, unit_columns
from remir.methods.outcomes import Estimates
from remir.methods.term_models import TermModels
from remir.studies.epistasis.cohort import Given, read_cohort
from remir.studies.epistasis.findings import models_of
from remir.studies.epistasis.phenotype import response_of
from remir.studies.epistasis.results import Cohort, Findings, Preparation, Published, Validation

PERMUTATIONS = 10_000
CARRIED_OVER = ["feature_1", "feature_2", "coding", "effect", "lower_95", "upper_95"]
DETECTED = 0.5  # a feature with missing values needs a value in more than this share of the second cohort


def validate(prepare: Preparation, findings: Findings, validation: dict[str, Any], level: float) -> Validation:
    second, notes = _second_cohort(prepare, validation)
    models, places = models_of(second), _places(prepare.cohort.features, second)
    coded = zip(models.coding.feature.tolist(), models.coding.is_dominance.tolist(), strict=True)
    columns = {key: column for column, key in enumerate(coded)}
    terms = {}
    for row, (i, j, *dominance) in enumerate(findings.terms):
        first, other = (places[i], dominance[0]), (places[j], dominance[1])
        if first in columns and other in columns:
            terms[row] = columns[first], columns[other]
    estimates = [models.estimate(term, list(terms.values())) for term in terms.values()]
    tests = pd.DataFrame(estimates, index=list(terms), columns=Estimates._fields, dtype=float).add_prefix("second_")
    table = findings.table("findings")[CARRIED_OVER].join(tests)
    half = table.pop("second_p") / 2
    table["p"] = half.where(table["effect"] * table["second_effect"] > 0, 1 - half)
    table["p_adjusted"] = (table["p"] * len(terms)).clip(upper=1)
    table["replicated"] = np.select([table["p"].isna(), table["p_adjusted"] <= level], ["not measured", "yes"], "no")
    return _result({"findings/validation": table}, notes, models, validation)


def replicate(prepare: Preparation, published: Published, validation: dict[str, Any], seed: int) -> Validation:
    """Each term alone, as in step 4: the normal scores of a feature or of a product, with no covariate."""
    second, _ = _second_cohort(prepare, validation)
    models, terms = models_of(second), published.table("published/table1")[["feature_1", "feature_2", "beta"]]
    i = _places(terms["feature_1"], second)
    j = np.where(terms["feature_2"] == "", i, _places(terms["feature_2"], second))
    measured = (i >= 0) & (j >= 0)
    columns = normal_scores(term_columns(models.scores, i[measured], j[measured]))
    columns -= columns.mean(axis=0)
    response = response_of(second.phenotype, models.outcome.y)
    y, beta = response.unit * (response.values - response.values.mean()), terms["beta"].to_numpy()[measured]
    table = terms.assign(second_beta=np.nan, kept_sign="not measured")
    table.loc[measured, "second_beta"] = slopes = y @ columns / np.maximum((columns**2).sum(axis=0), 1e-12)
    table.loc[measured, "kept_sign"] = np.where(slopes * beta > 0, "yes", "no")

    tests = _against_permutations(columns, beta, (i != j)[measured], y, seed)
    return _result({"controls/replication": table, "controls/replication_tests": tests}, [], models, validation)


def _against_permutations(
    columns: np.ndarray, beta: np.ndarray, is_pair: np.ndarray, y: np.ndarray, seed: int
) -> pd.DataFrame:
    """For each kind of term: how many keep their sign, and how their weighted sum correlates with y."""
    # The real phenotype comes first, and counts as one of the permutations.
    phenotypes = np.vstack([y, np.random.default_rng(seed).permuted(np.tile(y, (PERMUTATIONS, 1)), axis=1)])
    tests = []
    for kind, chosen in {"main_effects": ~is_pair, "pairs": is_pair}.items():
        if chosen.any():
            kept = (phenotypes @ columns[:, chosen] * beta[chosen] > 0).sum(axis=1)
            predicted = unit_columns(columns[:, chosen] @ beta[chosen, None], 0)[:, 0]
            correlation = phenotypes @ predicted / np.linalg.norm(y)
            p, correlation_p = np.mean(kept >= kept[0]), np.mean(correlation >= correlation[0] - 1e-12)
            tests.append((kind, chosen.sum(), kept[0], p, correlation[0], correlation_p))
    return pd.DataFrame(tests, columns=["kind", "terms", "kept_sign", "p", "correlation", "correlation_p"])


def _second_cohort(prepare: Preparation, keys: dict[str, Any]) -> tuple[Cohort, list[str]]:
    stated = {key: value for key, value in keys.items() if value is not None}
    given = Given(**prepare.asked | stated)
    reading = read_cohort(given, DETECTED)
    first, second = prepare.cohort, reading.cohort(reading.varies)
    if (first.phenotype.event is None) != (second.phenotype.event is None):
        raise InputError(f"{given.sheet}: {given.phenotype!r} has an event beside it in only one of the two cohorts.")
    if (_places(first.features, second) < 0).all():
        raise InputError(
            f"{given.expression} shares no feature with the first cohort: it has {examples(second.features)}, and the "
            f"first has {examples(first.features)}."
        )
    notes = []
    if shared := set(prepare.samples) & set(reading.measured.values.columns):
        notes.append(
            f"Both cohorts have samples named {examples(sorted(shared))}. If they are the same, it is no test."
        )
    labels, are_stages = list(second.phenotype.labels.values()), first.phenotype.is_stage and second.phenotype.is_stage
    if labels != list(first.phenotype.labels.values()) and not are_stages:
        notes.append(f"The second cohort's levels, from the lowest: {', '.join(labels) or 'none, as it has numbers'}.")
    return second, notes


def _places(names: Iterable[str], cohort: Cohort) -> np.ndarray:
    """Of each name among the cohort's features, in any case if not as written; -1 if it has none."""
    folded = {name.casefold(): k for k, name in enumerate(cohort.features)}
    exact = {name: k for k, name in enumerate(cohort.features)}
    return np.array([exact.get(name, folded.get(name.casefold(), -1)) for name in names], dtype=int)


def _result(tables: dict[str, Any], notes: list[str], models: TermModels, keys: dict[str, Any]) -> Validation:
    return Validation(tables=tables, notes=notes, samples=models.samples_used, accession=keys.get("tcga") or "")
