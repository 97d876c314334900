"""What the picture of a term shows: its own effect, with the covariates and the other findings taken out."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from remir.methods.feature_coding import GENOTYPE_VALUES, distinct_values
from remir.methods.interaction_scan import Term
from remir.methods.null_models import Null, linear_null
from remir.methods.outcomes import MixedOutcome, Outcome
from remir.methods.term_models import TermModels
from remir.studies.epistasis.results import Panel, Phenotype

CLOSE = 0.6  # a correlation that a feature's own cube and raw value reach


@dataclass(frozen=True)
class Feature:
    name: str
    scores: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Effect:
    """A term in the rows that its panel shows. `first` is drawn across; for a main effect, `second` is the same."""

    outcome: Outcome
    first: Feature
    second: Feature
    is_pair: bool
    known: np.ndarray

    @property
    def column(self) -> np.ndarray:
        return self.first.scores * self.second.scores if self.is_pair else self.first.scores

    @property
    def least_squares(self) -> Null:
        return linear_null(self.outcome.y, self.known, self.outcome.patients)

    @property
    def added(self) -> np.ndarray:
        """What the term adds to the known columns, at unit length."""
        return self.least_squares.direction(self.column[:, None])[:, 0]


def panel_of(
    models: TermModels,
    term: Term,
    found: Collection[Term],
    names: np.ndarray,
    phenotype: Phenotype,
    p_adjusted: float | None,
) -> Panel:
    """Without a `p_adjusted`, the term is only the best candidate."""
    effect = _effect_of(models, term, found, names)
    outcome, first = effect.outcome, effect.first
    kind = "Interaction" if effect.is_pair else "Dominance" if models.coding.is_dominance[term[0]] else "Main effect"
    is_adjusted = bool(models.covariates.size) or len(found) > 1 or outcome.patients is not None
    panel = Panel(
        title=f"Best {kind.lower()}, not a finding" if p_adjusted is None else f"{kind}, adjusted P = {p_adjusted:.2g}",
        is_finding=p_adjusted is not None,
        x=first.scores,
        y=outcome.y,
        x_label=f"{first.name} (score)",
        y_label=f"{phenotype.name}, adjusted" if is_adjusted else phenotype.name,
        groups={"": np.ones(len(outcome.y), dtype=bool)},
    )
    if outcome.event is not None:
        return _with_curves(replace(panel, x=outcome.y, y=outcome.event, x_label=phenotype.name), effect)

    unexplained, added = outcome.null(effect.known).unexplained, effect.added
    slope = unexplained @ added / (effect.column @ added or np.inf)
    # Two groups, and the levels within patients, read best as the feature's score in each.
    by_level = outcome.patients is not None or (len(phenotype.labels) == 2 and not _is_genotype(first.values))
    if by_level and phenotype.labels and not effect.is_pair and slope * (outcome.y @ added) > 0:
        label = panel.x_label
        if is_adjusted:
            label += ",\nadjusted" if outcome.patients is None else ",\nless the patient's mean"
        scores = added * (added @ first.scores)
        return replace(panel, x=outcome.y, y=scores, x_label=phenotype.name, y_label=label, x_levels=phenotype.labels)
    noise = unexplained - added * (added @ unexplained)
    return _with_fit(replace(panel, y_levels=phenotype.labels), effect, slope, noise)


def _effect_of(models: TermModels, term: Term, found: Collection[Term], names: np.ndarray) -> Effect:
    """Where some patients are compared within and others between, only the former are drawn."""
    outcome = models.outcome.within if isinstance(models.outcome, MixedOutcome) else models.outcome
    rows, feature = slice(len(outcome.y)), models.coding.feature
    genotypes_first = sorted(term, key=lambda k: (not _is_genotype(models.x[:, feature[k]]), k))
    first, second = (
        Feature(names[feature[k]], models.scores[rows, k], models.x[rows, feature[k]]) for k in genotypes_first
    )
    return Effect(outcome, first, second, term[0] != term[1], models.known_beside(term, found)[rows])


def _with_curves(panel: Panel, effect: Effect) -> Panel:
    first, second = effect.first, effect.second
    if not effect.is_pair:
        return replace(panel, groups=_groups(first.values, effect.added), legend=first.name, is_survival=True)
    groups = {
        f"{first_half}, {second_half}": one & other
        for first_half, one in _halves(first.scores).items()
        for second_half, other in _halves(second.scores).items()
    }
    return replace(panel, groups=groups, legend=f"{first.name},\n{second.name}", is_survival=True)


def _with_fit(panel: Panel, effect: Effect, slope: float, noise: np.ndarray) -> Panel:
    """Points are the term's fitted part plus the noise, so that the slope through them is that of the joint model."""
    first, second = effect.first, effect.second
    intercept = effect.outcome.y.mean() - slope * effect.column.mean()
    y, lines = intercept + slope * effect.column + noise, [(intercept, slope)]
    if effect.is_pair:
        of_first, of_second = _own_slopes(effect)
        y += of_first * first.scores + of_second * second.scores
        panel = replace(panel, groups=_groups(second.values, second.scores), legend=second.name)
        middles = [second.scores[members].mean() for members in panel.groups.values()]
        lines = [(intercept + of_second * middle, of_first + slope * middle) for middle in middles]
    if _is_genotype(first.values):
        levels = {value: f"{value:g}" for value in np.unique(first.values[~np.isnan(first.values)]).tolist()}
        return replace(panel, x=first.values, y=y, x_label=first.name, x_levels=levels)
    return replace(panel, y=y, lines=[(float(height), float(rise)) for height, rise in lines])


def _own_slopes(effect: Effect) -> np.ndarray:
    """Of a pair's two features, beside their product."""
    a, b, root = effect.first.scores, effect.second.scores, effect.least_squares.root
    design = np.column_stack([a, b, effect.column, np.ones(len(a)), _apart_from(effect.known, a, b)])
    return np.linalg.lstsq(root @ design, root @ effect.outcome.y)[0][:2]


def _apart_from(known: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The known columns but those that follow a or b closely, which would share their slopes."""
    lengths = np.linalg.norm(known, axis=0)
    closeness = np.maximum(*(np.abs(own @ known) / np.linalg.norm(own) for own in (a, b)))
    return known[:, closeness < CLOSE * lengths]


def _is_genotype(values: np.ndarray) -> bool:
    return bool(distinct_values(values[:, None])[0] <= GENOTYPE_VALUES)


def _halves(scores: np.ndarray) -> dict[str, np.ndarray]:
    return {"low": scores <= 0, "high": scores > 0}


def _groups(raw: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
    """The samples by genotype, or by thirds of a score."""
    if _is_genotype(raw):
        return {f"{value:g}": raw == value for value in np.unique(raw[~np.isnan(raw)])}
    thirds = np.digitize(scores, np.quantile(scores, [1 / 3, 2 / 3]), right=True)
    return {name: thirds == k for k, name in enumerate(["low", "middle", "high"]) if (thirds == k).any()}
