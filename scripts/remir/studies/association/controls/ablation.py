"""MiRAI's recipe and our predictor, refitted without each source of data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from remir.methods.link_predictor import Forecast, Recovery, either
from remir.methods.network import SOURCES
from remir.methods.progress import progress_bar
from remir.results import NotRun, Result
from remir.studies.association.controls import intervals, measures, models
from remir.studies.association.controls.protocols import NOTHING_TO_TEST, Trial, trials_of
from remir.studies.association.results import LATER_PAPERS, LATER_RELEASE, PREDICTOR, RECIPE, TWIN_FOLDS, Dataset

TABLE = "controls/ablation"
SOURCES_OF = {
    RECIPE: ("mesh", "targets", "neighbours", "families", "text"),
    PREDICTOR: tuple(source for source in SOURCES if source != "text"),
}
# No species has so many in miRBase. One fold then holds out 600, which is enough to compare two fits on, while the
# other four would take longer than all the rest of the study.
ONE_FOLD_FROM = 3000


def ablate(prepare: Dataset, ablation: bool, rank: int, min_mirnas: int | None, seed: int) -> Result:
    """Under the twin folds, and the later release or else the later papers."""
    if not ablation:
        return Result(tables={TABLE: NotRun("the config sets ablation to false")})
    trials = {name: trials_of(name, prepare, min_mirnas, seed) for name in (TWIN_FOLDS, LATER_RELEASE, LATER_PAPERS)}
    if prepare.network.shape[0] >= ONE_FOLD_FROM:
        del trials[TWIN_FOLDS][1:]
    rows = [
        row
        for protocol in (TWIN_FOLDS, LATER_RELEASE if trials[LATER_RELEASE] else LATER_PAPERS)
        if trials[protocol]
        for model in SOURCES_OF
        for row in _rows(trials[protocol], protocol, model, rank, seed)
    ]
    return Result(tables={TABLE: pd.DataFrame(rows) if rows else NotRun(NOTHING_TO_TEST)})


def scores_without(trial: Trial, model: str, sources: list[str], rank: int, seed: int) -> Iterator[np.ndarray]:
    """The scores with all sources, and then without each. A refit shares all that its source does not touch."""
    if model == RECIPE:
        space = models.mirai_space(trial, model, rank)
        yield models.scores_in(space, trial, rank)
        for source in sources:
            yield models.scores_in(space.without(source), trial, rank)
    else:
        forecast = Forecast.of(trial.network, trial.reference, trial.pairs, seed)
        recovery = None if trial.held_out is None else Recovery.of(trial.network, trial.reference, trial.pairs, seed)
        yield _combined(forecast, recovery)
        for source in sources:
            yield _combined(forecast.without(source), recovery.without(source) if recovery else None)


def _rows(trials: list[Trial], protocol: str, model: str, rank: int, seed: int) -> Iterator[dict[str, object]]:
    """A source that holds nothing needs no refit, and changes nothing."""
    held = [source for source in SOURCES_OF[model] if trials[0].network.has(source)]
    by_trial = [
        list(scores_without(trial, model, held, rank, seed)) for trial in progress_bar(trials, f"Ablation of {model}")
    ]
    full, *ablated = (measures.by_disease(measures.by_fold(trials, scores)) for scores in zip(*by_trial, strict=True))
    without = dict(zip(held, ablated, strict=True))
    for source in SOURCES_OF[model] if len(full) else ():
        summary = intervals.summarise(without.get(source, full), full, "auc_change", seed)
        yield {"protocol": protocol, "model": model, "without": source, **summary}


def _combined(forecast: Forecast, recovery: Recovery | None) -> np.ndarray:
    forecasted = forecast.fit().probability
    return either(recovery.fit().probability, forecasted) if recovery else forecasted
