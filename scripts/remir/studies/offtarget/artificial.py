"""The paper's artificial data (section 2.4) and Figure 1: feature extraction against Welch's t test and SAM."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.methods.extraction import outlier_p
from remir.methods.hosvd import hosvd
from remir.methods.progress import shown
from remir.methods.supervised import sam_p, welch_p
from remir.report.style import BLUE, VERMILION, new_figure, save
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.selection import THRESHOLD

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


def simulate(recipe: str, trials: int, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Each method's selection rates, and each trial's first pair vector, arm vector and P-values."""
    treated = np.tile([False, True], PAIRS)
    rates, vectors = [], []
    for _ in shown(range(trials), f"Simulation, {recipe} recipe"):
        tensor = artificial_tensor(recipe, rng)
        decomposition, matrix = hosvd(tensor), tensor.reshape(GENES, -1)
        p = [outlier_p(decomposition, [0]), welch_p(matrix, treated), sam_p(matrix, treated, rng)]
        selected = np.array([benjamini_hochberg(values).round(12) < THRESHOLD for values in p])
        rates.append([selected[:, :COMMON].mean(axis=1), selected[:, COMMON:].mean(axis=1)])
        pair, arm = (factor[:, 0] for factor in decomposition.factors)
        # A singular vector's sign is arbitrary, and must be fixed before trials are averaged.
        vectors.append((pair * np.sign(pair.sum()), arm * np.sign(arm[0]), p[0]))
    (found, false), (error, _) = np.mean(rates, axis=0), np.std(rates, axis=0, ddof=1) / np.sqrt(trials)
    table = {"recipe": recipe, "method": METHODS, "planted_selected": found, "standard_error": error}
    stacked = {
        name: np.array(part) for name, part in zip(("pair", "arm", "p"), zip(*vectors, strict=True), strict=True)
    }
    return pd.DataFrame(table | {"others_selected": false, "trials": trials}), stacked


def run(*, trials: int, seed: int, table: Path, figure1: list[Path]) -> None:
    results = {recipe: simulate(recipe, trials, np.random.default_rng([seed, n])) for n, recipe in enumerate(RECIPES)}
    rates = pd.concat(rates for rates, _ in results.values())
    write_table(rates, table)

    vectors = results["inferred"][1]
    figure, (pairs, arms, histogram, bars) = new_figure(1, 4, width=11, height=3, width_ratios=[1, 0.8, 1.3, 1.3])
    pairs.bar(range(1, PAIRS + 1), vectors["pair"].mean(axis=0))
    pairs.set(title="A  First pair vector", xlabel="Pair j", ylabel=f"Mean of {trials} trials")
    pairs.set_xticks(range(1, PAIRS + 1))
    arms.bar(["control", "treated"], vectors["arm"].mean(axis=0))
    arms.set(title="B  First arm vector", xlabel="Arm k")
    for axes in (pairs, arms):
        axes.axhline(0, color=VERMILION, linestyle="--")
    counts, edges = np.histogram(1 - vectors["p"], bins=100, range=(0, 1))
    histogram.stairs(counts / trials, edges, fill=True, color=BLUE)
    histogram.bar(0.995, counts[-1] / trials, width=0.01, color=VERMILION)
    histogram.set(title="C  First gene vector", xlabel="1 − P", ylabel="Genes per trial")
    for shift, (recipe, rows) in zip((-0.2, 0.2), rates.groupby("recipe"), strict=True):
        bars.bar(np.arange(3) + shift, rows["planted_selected"], 0.4, label=f"{recipe} recipe")
    bars.set(title="D  Planted genes selected", ylabel="Share", ylim=(0, 1.15), xticks=range(3), xticklabels=METHODS)
    bars.legend(loc="upper right")
    save(figure, figure1, simulated=True)
