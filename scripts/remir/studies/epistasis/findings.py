"""Main effects and pairs at a controlled family-wise error rate, and every feature and the best pairs with an FDR."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from remir.errors import InputError
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.methods.interaction_scan import Term
from remir.methods.outcomes import Estimates, NoComparisonError, Outcome
from remir.methods.stepwise import Discovery, Stepwise, Trial
from remir.methods.term_models import TermModels
from remir.report.summary import count
from remir.samples.features import with_names
from remir.samples.measured import Measured
from remir.stats.multiple import benjamini_hochberg
from remir.studies.epistasis.panels import panel_of
from remir.studies.epistasis.results import Cohort, Findings, Phenotype, Preparation

COLUMNS = ["feature_1", "feature_2", "effect", "p", "p_adjusted", "effect_unit", "alternatives"]
COLUMNS += ["lower_95", "upper_95", "coding", "p_given_components", "holds_given_components"]
BEST_PAIRS = 50
# A finding holds given the leading components if it would still pass Bonferroni's correction, or keeps this much of its
# z-score. The components take some of a real effect too, and being the best of many leaves some of a false one.
LEAST_KEPT = 0.75
UNFINISHED = "The search for findings stopped at its limit of terms or for want of samples; there may be more."


@dataclass(frozen=True)
class Naming:
    mirbase: list[Path] | None
    hgnc: list[Path] | None

    def of(self, prepare: Preparation) -> np.ndarray:
        """The features, with miRBase accessions and Entrez ids shown by name."""
        index = pd.Index(prepare.cohort.features)
        blank = np.full(len(index), "", dtype=object)
        ids = Measured(
            pd.DataFrame(index=index), Path(), blank, blank != "", numbers_are_genes=prepare.numbers_are_genes
        )
        mirnas = MirnaNames.load(self.mirbase) if self.mirbase else None
        genes = GeneSymbols.load(self.hgnc[0]) if self.hgnc else None
        return with_names(ids, mirnas, genes).values.index.to_numpy(dtype=object)


def models_of(cohort: Cohort) -> TermModels:
    phenotype = cohort.phenotype
    outcome = Outcome(phenotype.values, bool(phenotype.labels), phenotype.event)
    try:
        return TermModels(cohort.x, outcome, cohort.covariates, cohort.patients)
    except NoComparisonError as error:
        raise InputError(f"{phenotype.name!r} cannot be tested. {error}") from error


def find(prepare: Preparation, naming: Naming, level: float, permutations: int, seed: int, threads: int) -> Findings:
    phenotype, models, names = prepare.cohort.phenotype, models_of(prepare.cohort), naming.of(prepare)
    stepwise = Stepwise(models, level, permutations, seed, threads, unpaired=~prepare.common)
    search, found = stepwise.run(), list(stepwise.found)
    unit = _unit(phenotype, models.outcome.model)
    rows, panels = [], []
    for term, one in zip(found, search.discoveries, strict=True):
        alternatives = ";".join(" x ".join(dict.fromkeys(names[list(other)])) for other in one.alternatives)
        described = {"effect": one.effect, "p": one.p, "p_adjusted": one.p_adjusted, "alternatives": alternatives}
        described |= {"effect_unit": unit, "lower_95": one.interval[0], "upper_95": one.interval[1]}
        rows.append(_named(models, term, names) | described | _given_components(models, term, found, one, level))
        panels.append(panel_of(models, term, found, names, phenotype, one.p_adjusted))
    trials = stepwise.first
    if not found:
        panels = [panel_of(models, trial.ranking[0][0], [], names, phenotype, None) for trial in trials.values()]
    return Findings(
        tables={
            "findings": pd.DataFrame(rows, columns=COLUMNS),
            "findings/features": _features(models, names),
            "findings/pairs": _pairs(models, trials.get("pairs"), names),
            "findings/scores": pd.concat([_scores(kind, trial) for kind, trial in trials.items()], ignore_index=True),
        },
        notes=_notes(models, prepare.cohort, search.complete, "pairs" in trials),
        terms=[(one.i, one.j, *one.dominance) for one in search.discoveries],
        panels=panels,
        model=models.outcome.model,
        unit=unit,
        level=level,
        main_share=trials["main_effects"].share,
        permutations=permutations,
        needed={kind: trial.share_needed(level) for kind, trial in trials.items()},
    )


def _unit(phenotype: Phenotype, model: str) -> str:
    labels = list(phenotype.labels.values())
    if model == "Cox":
        return "log hazard"
    if model.endswith("linear"):
        within = ", within a patient" if model.startswith("within") else ""
        return phenotype.name + (f" ({labels[0]} to {labels[1]})" if len(labels) == 2 else "") + within
    return f"log odds of {phenotype.name} {labels[1]}" if len(labels) == 2 else f"log odds of higher {phenotype.name}"


def _named(models: TermModels, term: Term, names: np.ndarray) -> dict[str, str]:
    columns = list(dict.fromkeys(models.oriented(term)))
    first, second = names[models.coding.feature[columns[0]]], names[models.coding.feature[columns[-1]]]
    coding = " x ".join(np.where(models.coding.is_dominance[columns], "dominance", "additive"))
    return {"feature_1": first, "feature_2": second if len(columns) > 1 else "", "coding": coding}


def _given_components(
    models: TermModels, term: Term, found: list[Term], one: Discovery, level: float
) -> dict[str, object]:
    components = models.leading_components(term)
    if not components.size:
        return {"p_given_components": np.nan, "holds_given_components": "not tested"}
    effect, _, _, p = models.estimate(term, found, components)
    tests = math.comb(models.scores.shape[1], len(set(term)))
    holds = effect * one.effect > 0 and p <= max(level / tests, 2 * ndtr(LEAST_KEPT * ndtri(one.p / 2)))
    return {"p_given_components": p, "holds_given_components": "yes" if holds else "no"}


def _features(models: TermModels, names: np.ndarray) -> pd.DataFrame:
    tests = pd.DataFrame(models.outcome.estimates(models.scores, models.covariates)._asdict(), models.coding.feature)
    tests["p_adjusted"] = benjamini_hochberg(tests["p"])
    table = tests[~models.coding.is_dominance]
    if models.coding.is_dominance.any():
        table = table.join(tests[models.coding.is_dominance].add_prefix("dominance_"))
    order = np.argsort(table.filter(["p", "dominance_p"]).min(axis=1).to_numpy(), kind="stable")
    return table.set_axis(pd.Index(names, name="feature")).iloc[order].reset_index()


def _pairs(models: TermModels, trial: Trial | None, names: np.ndarray) -> pd.DataFrame:
    rows = []
    if trial:
        for (term, _), rate in zip(trial.ranking[:BEST_PAIRS], trial.false_discovery_rates(), strict=False):
            estimate = models.estimate(term, trial.given)._asdict()
            rows.append(_named(models, term, names) | estimate | {"p_adjusted": rate})
    return pd.DataFrame(rows, columns=["feature_1", "feature_2", *Estimates._fields, "p_adjusted", "coding"])


def _scores(kind: str, trial: Trial) -> pd.DataFrame:
    median, high = np.quantile(trial.drawn, [0.5, 0.95], axis=1).max(axis=1)
    observed = [score for _, score in trial.ranking]
    columns = {"rank": np.arange(len(observed)) + 1, "score": observed, "permuted_median": median, "permuted_95": high}
    return pd.DataFrame({"kind": kind, **columns, "permutations": trial.drawn.shape[1]})


def _notes(models: TermModels, cohort: Cohort, is_complete: bool, has_pairs: bool) -> list[str]:
    notes, samples, rows = [], len(cohort.x), len(models.scores)
    if models.outcome.model.startswith("within"):
        notes.append(
            f"Samples were compared within each patient whose {cohort.phenotype.name} varies. To compare those "
            "patients with each other instead, give all samples of a patient one value."
        )
    if rows < models.samples_used:
        notes.append("A patient's repeated samples were averaged, and patients were permuted whole.")
    if models.samples_used < samples:
        notes.append(
            f"The findings leave out {count(samples - models.samples_used, 'sample')} that could be compared neither "
            "within their patient nor with enough other patients."
        )
    if not has_pairs:
        notes.append("No pair was tested, for want of samples, features or anything left to explain.")
    return notes if is_complete else [*notes, UNFINISHED]
