"""Error rates and power of the epistasis findings, for simulated phenotypes on the paper's expression matrix.

Run `REMIR_DATA=FOLDER ./run python -m benchmarks.epistasis_error_rates [RUNS [SCENARIO...]]`.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax, stdtr
from tqdm import trange

from benchmarks.harness import DATA
from remir.methods.columns import term_columns
from remir.methods.interaction_scan import Term
from remir.methods.stepwise import feature_scores, find_effects
from remir.studies.epistasis.cohort import Given
from remir.studies.epistasis.prepare import read_for_paper

PERMUTATIONS = 400
PATIENTS = 40  # in the paired and the repeated designs


@dataclass(frozen=True)
class Matrix:
    """One sample of each patient."""

    x: np.ndarray
    stages: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Run:
    x: np.ndarray
    y: np.ndarray
    options: dict[str, Any] = field(default_factory=dict)
    planted: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Rates:
    anything: float
    any_false_pair: float
    false_pairs: float
    exact: float
    """Runs in which a row is the last planted term."""
    listed: float
    """Runs in which it is a row or one of a row's alternatives."""


def permuted_stages(matrix: Matrix, rng: np.random.Generator) -> Run:
    return Run(matrix.x, rng.permutation(matrix.stages), {"ordinal": True})


def planted(
    matrix: Matrix, rng: np.random.Generator, *, mains: int, share: float, cuts: tuple = (), raw: bool = False
) -> Run:
    """So many main effects, or with none one pair, that explain `share` of the variance before any cutting."""
    chosen = rng.choice(matrix.x.shape[1], mains or 2, replace=False).tolist()
    terms = [(k, k) for k in chosen] if mains else [(min(chosen), max(chosen))]
    rng.permutation(matrix.stages)  # every scenario draws it, so that their noise is the same
    signal = _standardised(_standardised(term_columns(matrix.x if raw else matrix.scores, *np.array(terms).T)).sum(1))
    y = np.sqrt(share) * signal + np.sqrt(1 - share) * rng.normal(size=len(signal))
    if cuts:
        return Run(matrix.x, np.digitize(y, np.quantile(y, cuts)), {"ordinal": True}, tuple(terms))
    return Run(matrix.x, y, planted=tuple(terms))


def unequal_spread(matrix: Matrix, rng: np.random.Generator, *, slope: float) -> Run:
    spread = np.exp(slope * matrix.scores[:, rng.integers(matrix.x.shape[1])])
    return Run(matrix.x, spread * rng.normal(size=len(spread)))


def survival(matrix: Matrix, rng: np.random.Generator, *, effect: float = 0) -> Run:
    """Age goes with one miRNA, and raises the hazards of death and of censoring. A second miRNA raises the latter."""
    (first, second, i, j), samples = rng.choice(matrix.x.shape[1], 4, replace=False), len(matrix.x)
    age = 0.6 * matrix.scores[:, first] + 0.8 * rng.normal(size=samples)
    death = rng.exponential(np.exp(-0.5 * age - effect * matrix.scores[:, i] * matrix.scores[:, j]))
    lost = rng.exponential(np.exp(-age - 0.7 * matrix.scores[:, second]))
    options = {"event": death <= lost, "covariates": age}
    return Run(matrix.x, np.minimum(death, lost), options, ((min(i, j), max(i, j)),) if effect else ())


def visits(matrix: Matrix, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Log values and patients. One real sample is the patient, and another is added for each visit."""
    logs = _standardised(np.log1p(matrix.x))[rng.permutation(len(matrix.x))]
    patients = np.repeat(np.arange(PATIENTS), count)
    return np.sqrt(0.6) * logs[patients] + np.sqrt(0.4) * logs[PATIENTS : PATIENTS + len(patients)], patients


def paired(matrix: Matrix, rng: np.random.Generator, *, shift: float = 0, unmatched: int = 0) -> Run:
    """Tumour and normal tissue. Of the first `unmatched` patients, only one sample is kept."""
    x, patients = visits(matrix, rng, 2)
    y, k = np.tile([0, 1], PATIENTS), rng.integers(x.shape[1])
    x[:, k] += shift * y
    kept = (patients >= unmatched) | (y == patients % 2)
    return Run(x[kept], y[kept], {"ordinal": True, "patients": patients[kept]}, ((k, k),) if shift else ())


def repeated(matrix: Matrix, rng: np.random.Generator, *, drift: float) -> Run:
    """Three visits. With `drift`, the phenotype and every feature take random walks."""
    x, patients = visits(matrix, rng, 3)
    walk = rng.normal(size=(PATIENTS, 3)).cumsum(axis=1).ravel()
    if drift:
        x = x.reshape(PATIENTS, 3, -1).cumsum(axis=1).reshape(x.shape)
    return Run(x, rng.normal(size=PATIENTS)[patients] + drift * walk, {"patients": patients})


def missing_calls(_: Matrix, rng: np.random.Generator, *, selective: bool) -> Run:
    """An intercross of 250 with 100 linked markers. Calls fail more often in cases, or only the extremes are typed."""
    switches = rng.random((2, 250, 100)) < np.where(np.arange(100) % 10, 0.1, 0.5)
    x, y = (switches.cumsum(axis=2) % 2).sum(axis=0).astype(float), rng.normal(size=250)
    if selective:
        x[np.abs(y) < 0.8, 30:] = np.nan
        return Run(x, y)
    x[rng.random(x.shape) < np.where(y > 0, 0.2, 0.03)[:, None]] = np.nan
    return Run(x, y > 0, {"ordinal": True})


Scenario = Callable[[Matrix, np.random.Generator], Run]
SCENARIOS: dict[str, Scenario] = {
    "Permuted stages": permuted_stages,
    "Noise that grows with a miRNA": partial(unequal_spread, slope=0.5),
    "The same, twice as steep": partial(unequal_spread, slope=1),
    "Survival, censored by a covariate and a miRNA": survival,
    "Paired": paired,
    "Paired, half unmatched": partial(paired, unmatched=PATIENTS // 2),
    "Repeated, one phenotype a patient": partial(repeated, drift=0),
    "Repeated, drifting": partial(repeated, drift=1),
    "Genotypes, more missing in cases": partial(missing_calls, selective=False),
    "Genotypes, only the extremes typed": partial(missing_calls, selective=True),
    "Three main effects, numeric": partial(planted, mains=3, share=0.6),
    "Three main effects, binary": partial(planted, mains=3, share=0.6, cuts=(0.75,)),
    "Three main effects, four levels": partial(planted, mains=3, share=0.6, cuts=(0.15, 0.56, 0.88)),
    "Three main effects, linear in raw expression": partial(planted, mains=3, share=0.6, raw=True),
    "One pair, numeric": partial(planted, mains=0, share=0.15),
    "One pair, survival": partial(survival, effect=0.7),
    "One main effect, paired": partial(paired, shift=0.7),
}


def measure(matrix: Matrix, scenario: Scenario, runs: int, permutations: int = PERMUTATIONS) -> Rates:
    outcomes = []
    for number in trange(runs, delay=2, leave=False, disable=None):
        run = scenario(matrix, np.random.default_rng([0, number]))
        found = find_effects(run.x, run.y, **run.options, permutations=permutations, seed=number).discoveries
        terms, sought = {(one.i, one.j) for one in found}, set(run.planted[-1:])
        false = {(i, j) for i, j in terms if i != j} - sought
        listed = terms.union(*(one.alternatives for one in found))
        outcomes.append((bool(found), bool(false), len(false), bool(terms & sought), bool(listed & sought)))
    return Rates(*np.mean(outcomes, axis=0))


def paired_t_power(matrix: Matrix, runs: int) -> float:
    """Of a paired t test on the log values, with Bonferroni's correction, in the same runs."""
    passed = []
    for number in range(runs):
        run = SCENARIOS["One main effect, paired"](matrix, np.random.default_rng([0, number]))
        changes = np.diff(run.x[:, run.planted[0][0]])[::2]
        t = abs(changes.mean()) / changes.std(ddof=1) * np.sqrt(PATIENTS)
        passed.append(2 * stdtr(PATIENTS - 1, -t) * run.x.shape[1] <= 0.05)
    return float(np.mean(passed))


def best_possible_power(matrix: Matrix, share: float, runs: int = 2000, extra: float = 0.2) -> tuple[float, float]:
    """How often a planted pair passes a plain scan at 5%, and how often the best rule can name it within `extra`.

    That rule knows that there is one pair and nothing else. Of the pairs that pass, it reports those with the highest
    posterior probability, over all runs together, until it has named `extra` wrong pairs a run.
    """
    x, rng = matrix.scores, np.random.default_rng(0)
    design = _standardised(term_columns(x, *np.triu_indices(x.shape[1], 1))).astype(np.float32)

    def correlations(y: np.ndarray) -> np.ndarray:
        return np.abs(_standardised(y).astype(np.float32).T @ design) / len(x)

    threshold = np.quantile(correlations(rng.normal(size=(len(x), runs))).max(axis=1), 0.95)
    pairs = rng.integers(design.shape[1], size=runs)
    r = correlations(np.sqrt(share) * design[:, pairs] + np.sqrt(1 - share) * rng.normal(size=(len(x), runs)))
    run, pair = np.nonzero(r > threshold)
    posterior = softmax(-len(x) / 2 * np.log1p(-(r**2)), axis=1)[run, pair]
    right = (pair == pairs[run])[np.argsort(-posterior)]
    return right.sum() / runs, right[np.cumsum(~right) <= extra * runs].sum() / runs


def paper_matrix(data: Path) -> Matrix:
    colon = read_for_paper(Given(data / "epistasis" / "bc_matrix.txt"), detected=0.8, folds=None)
    x = colon.x[colon.independent]
    return Matrix(x, colon.phenotype.values[colon.independent], feature_scores(x))


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)


if __name__ == "__main__":
    if DATA is None:
        sys.exit("Set REMIR_DATA to the folder that holds epistasis/bc_matrix.txt.")
    colon, count = paper_matrix(DATA), int(sys.argv[1]) if sys.argv[1:] else 200
    print("| Phenotype | Any finding | Another pair | Other pairs a run | Planted term is a row | Or an alternative |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[2:] or SCENARIOS:
        rates = measure(colon, SCENARIOS[name], count)
        power = [f"{rate:.1%}" if name.startswith("One") else "" for rate in (rates.exact, rates.listed)]
        cells = [name, f"{rates.anything:.1%}", f"{rates.any_false_pair:.1%}", f"{rates.false_pairs:.3f}", *power]
        print("| " + " | ".join(cells) + " |", flush=True)
    print(f"\nA paired t test finds the paired effect in {paired_t_power(colon, count):.1%} of runs.")
    if not sys.argv[2:]:
        passes, named = best_possible_power(colon, share=0.15)
        print(f"The planted pair passes a plain scan in {passes:.1%} of runs. The best rule names it in {named:.1%}.")
