"""The models that are compared, each as scores for a trial's miRNAs and diseases."""

from collections.abc import Iterable

import numpy as np

from remir.methods import link_predictor, mirai
from remir.methods.progress import progress_bar
from remir.methods.specificity import specificity
from remir.studies.association import results
from remir.studies.association.controls.protocols import Trial
from remir.studies.association.results import COUNT, FORECAST, PREDICTOR, RECOVERY, SPECIFICITY

MIRAI = {results.RECIPE: mirai.RECIPE, results.PRINTED: mirai.PRINTED}


def count_scores(trial: Trial) -> np.ndarray:
    links = trial.network.links[trial.mirnas]
    return links.sum(axis=1, keepdims=True) - links[:, trial.diseases]


def mirai_space(trial: Trial, model: str, rank: int) -> mirai.Space:
    return mirai.Space(trial.network, MIRAI[model], trial.reference, rank)


def scores_in(space: mirai.Space, trial: Trial, rank: int) -> np.ndarray:
    if trial.held_out is None:
        return space.score_all()[:, trial.diseases]
    return space.score_held_out(trial.diseases, [rank])[0]


def mirai_scores(trial: Trial, model: str, rank: int) -> np.ndarray:
    return scores_in(mirai_space(trial, model, rank), trial, rank)


def predictor_scores(trial: Trial, protocol: str, seed: int) -> dict[str, np.ndarray]:
    """Where links of the table are hidden, both parts count and each is also given alone."""
    network, reference, scored = trial.network, trial.reference, trial.pairs
    if protocol in results.IN_TIME:
        probability = link_predictor.forecast(network, seed=seed).probability
        specific = specificity(probability, ~network.links_of_product)
        return {PREDICTOR: probability[scored], SPECIFICITY: specific[scored].round(mirai.DECIMALS)}
    forecasted = link_predictor.forecast(network, reference=reference, scored=scored, seed=seed).probability
    if protocol == results.UNSEEN_DISEASES:
        return {PREDICTOR: forecasted}
    recovered = link_predictor.recovery(network, reference=reference, scored=scored, seed=seed).probability
    return {PREDICTOR: link_predictor.either(recovered, forecasted), FORECAST: forecasted, RECOVERY: recovered}


def ours(trials: list[Trial], protocol: str, seed: int) -> dict[str, list[np.ndarray]]:
    """The count and the predictor, trial by trial."""
    scores = [
        predictor_scores(trial, protocol, seed) for trial in progress_bar(trials, f"The predictor under {protocol}")
    ]
    return {COUNT: list(map(count_scores, trials))} | {model: [one[model] for one in scores] for model in scores[0]}


def theirs(trials: list[Trial], rank: int, models: Iterable[str] = MIRAI) -> dict[str, list[np.ndarray]]:
    """MiRAI, trial by trial."""
    return {model: [mirai_scores(trial, model, rank) for trial in progress_bar(trials, model)] for model in models}
