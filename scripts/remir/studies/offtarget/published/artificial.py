"""The paper's artificial data (section 2.4): feature extraction against Welch's t test and SAM."""

import numpy as np
import pandas as pd

from remir.methods.extraction import outlier_p
from remir.methods.hosvd import hosvd
from remir.methods.progress import progress_bar
from remir.methods.supervised import sam_p, welch_p
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.libraries import SIGNIFICANT

GENES, PAIRS, AFFECTED, NOISE = 2000, 5, 50, 0.5
COMMON = AFFECTED // 2
RECIPES = ("inferred", "printed")
METHODS = ("TD", "t test", "SAM")


def artificial_tensor(recipe: str, rng: np.random.Generator) -> np.ndarray:
    """Genes x pairs x arms, in which the first `COMMON` genes differ between the arms in every pair.

    `printed` follows the paper's text. `inferred` is the reading that gives its figures: the noise goes on every row,
    and the last shuffle mixes the sample-specific rows with all that follow.
    """
    tensor = np.sort(rng.standard_normal((GENES, PAIRS, 2)), axis=0)
    tensor[AFFECTED:] = rng.permuted(tensor[AFFECTED:], axis=0)
    if recipe == "printed":
        tensor[:AFFECTED] = (NOISE - 1) * tensor[:AFFECTED] + NOISE * rng.standard_normal((AFFECTED, PAIRS, 2))
    else:
        tensor = (1 - NOISE) * tensor + NOISE * rng.standard_normal(tensor.shape)
    tensor[:AFFECTED, :, 1] *= -1
    for pair in range(PAIRS):
        if recipe == "printed":
            tensor[COMMON:AFFECTED, pair] = rng.permuted(tensor[COMMON:AFFECTED, pair])
        else:
            tensor[COMMON:, pair] = rng.permutation(tensor[COMMON:, pair])
    return tensor


def run_trials(recipe: str, trials: int, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Each method's selection rates, and each trial's first pair vector, arm vector and P-values."""
    treated = np.tile([False, True], PAIRS)
    found, false = np.empty((2, trials, len(METHODS)))
    vectors = {"pair": np.empty((trials, PAIRS)), "arm": np.empty((trials, 2)), "p": np.empty((trials, GENES))}
    for trial in progress_bar(range(trials), f"Simulation, {recipe} recipe"):
        tensor = artificial_tensor(recipe, rng)
        decomposition, matrix = hosvd(tensor), tensor.reshape(GENES, -1)
        p = [outlier_p(decomposition, [0]), welch_p(matrix, treated), sam_p(matrix, treated, rng)]
        selected = np.array([benjamini_hochberg(values).round(12) < SIGNIFICANT for values in p])
        found[trial], false[trial] = selected[:, :COMMON].mean(axis=1), selected[:, COMMON:].mean(axis=1)
        pair, arm = (factor[:, 0] for factor in decomposition.factors)
        # A singular vector's sign is arbitrary, and must be fixed before trials are averaged.
        vectors["pair"][trial], vectors["arm"][trial] = pair * np.sign(pair.sum()), arm * np.sign(arm[0])
        vectors["p"][trial] = p[0]
    rates = {
        "recipe": recipe,
        "method": METHODS,
        "planted_selected": found.mean(axis=0),
        "standard_error": found.std(axis=0, ddof=1) / np.sqrt(trials),
        "others_selected": false.mean(axis=0),
        "trials": trials,
    }
    return pd.DataFrame(rates), vectors


def run_simulation(trials: int, seed: int) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The selection rates under both recipes, and what Figure 1 shows of the inferred one."""
    results = {recipe: run_trials(recipe, trials, np.random.default_rng([seed, n])) for n, recipe in enumerate(RECIPES)}
    vectors = results["inferred"][1]
    means = {name: vectors[name].mean(axis=0) for name in ("pair", "arm")}
    histogram = np.histogram(1 - vectors["p"], bins=100, range=(0, 1))[0] / trials
    return pd.concat(rates for rates, _ in results.values()), means | {"histogram": histogram}
