"""The models that are compared, each as scores for a trial's miRNAs and diseases."""

import numpy as np

from remir.methods import link_predictor, mirai
from remir.studies.association.protocols import Trial

COUNT = "count of other diseases"
PRINTED = "MiRAI as printed"
RECIPE = "MiRAI recipe"
PREDICTOR = "predictor"
FORECAST = "predictor's forecast alone"
RECOVERY = "predictor's recovery alone"
MIRAI = {RECIPE: mirai.RECIPE, PRINTED: mirai.PRINTED}


def count_scores(trial: Trial) -> np.ndarray:
    links = trial.network.links if trial.held_out is None else trial.network.links[trial.held_out]
    return links.sum(axis=1, keepdims=True) - links[:, trial.diseases]


def mirai_scores(trial: Trial, model: str, rank: int) -> np.ndarray:
    if trial.held_out is None:
        return mirai.score_all(trial.network, MIRAI[model], rank)[:, trial.diseases]
    return mirai.score_held_out(trial.network, MIRAI[model], trial.held_out, trial.diseases, [rank])[0]


def predictor_scores(trial: Trial, seed: int) -> dict[str, np.ndarray]:
    """Where pairs are hidden, both parts count and each is also given alone. Otherwise the forecast is the score."""
    if trial.held_out is None:
        return {PREDICTOR: link_predictor.forecast(trial.network, seed=seed).probability[:, trial.diseases]}
    recovered, forecasted = (
        part(trial.network, reference=~trial.held_out, seed=seed).probability[np.ix_(trial.held_out, trial.diseases)]
        for part in (link_predictor.recovery, link_predictor.forecast)
    )
    return {PREDICTOR: link_predictor.either(recovered, forecasted), FORECAST: forecasted, RECOVERY: recovered}


def all_scores(trial: Trial, *, rank: int, seed: int) -> dict[str, np.ndarray]:
    """MiRAI is left out for diseases with no link, whose column in the recipe is empty."""
    has_links = trial.network.links[:, trial.diseases].any()
    latent = {model: mirai_scores(trial, model, rank) for model in (PRINTED, RECIPE) if has_links}
    return {COUNT: count_scores(trial)} | latent | predictor_scores(trial, seed)
