"""The paper's selection of genes in one experiment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.methods.extraction import Choice, choose, outlier_p, standardise
from remir.methods.hosvd import Hosvd, hosvd
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.libraries import SIGNIFICANT
from remir.studies.offtarget.results import Experiment


@dataclass(frozen=True)
class Selection:
    decomposition: Hosvd
    by_rule: Choice
    used: Choice
    """The sheet's components where it names them, and otherwise the rule's."""
    p: np.ndarray
    p_adjusted: np.ndarray

    @property
    def selected(self) -> np.ndarray:
        return self.p_adjusted < SIGNIFICANT


def select(experiment: Experiment) -> Selection:
    """Standardises the samples, decomposes them and tests every row."""
    decomposition = decompose(experiment.values, experiment.layout.columns)
    by_rule = choose(decomposition, experiment.layout.treated)
    used = _named_choice(experiment, decomposition, by_rule)
    p = outlier_p(decomposition, used.genes)
    return Selection(decomposition, by_rule, used, p, benjamini_hochberg(p))


def decompose(values: np.ndarray, columns: np.ndarray) -> Hosvd:
    return hosvd(standardise(values.take(columns, axis=1)))


def select_by_rule(decomposition: Hosvd, treated: np.ndarray) -> np.ndarray:
    """Marks the rows that the paper's rule selects, whatever the sheet says."""
    return benjamini_hochberg(outlier_p(decomposition, choose(decomposition, treated).genes)) < SIGNIFICANT


def profile(experiment: Experiment, selection: Selection) -> pd.DataFrame:
    """For each row, its mean standardised value and how much higher that is in the treated samples."""
    tensor, treated = selection.decomposition.tensor, experiment.layout.treated
    arms = tensor.mean(axis=1) if tensor.ndim == 3 else tensor
    change = arms[:, treated].mean(axis=1) - arms[:, ~treated].mean(axis=1)
    return pd.DataFrame({"human": experiment.features["human"], "expression": arms.mean(axis=1), "change": change})


def _named_choice(experiment: Experiment, decomposition: Hosvd, by_rule: Choice) -> Choice:
    core = decomposition.core

    def named(setting: str, available: int) -> list[int]:
        numbers = [int(number) - 1 for number in experiment.settings.get(setting, "").replace("+", " ").split()]
        if any(number >= available for number in numbers):
            raise InputError(
                f"{setting} is {experiment.settings[setting]}, but its {experiment.shape} values have only "
                f"{available} such components"
            )
        return list(dict.fromkeys(numbers))

    genes, arms = named("gene_components", len(core)), named("arm_component", min(core.shape[-1], len(core)))
    if by_rule.pair is None:
        genes = genes or arms or [by_rule.arm]
        return Choice(tuple(genes), genes[0])
    [pair] = named("pair_component", core.shape[1]) or [by_rule.pair]
    [arm] = arms or [by_rule.arm]
    return Choice(tuple(genes or [int(np.abs(core[:, pair, arm]).argmax())]), arm, pair)
