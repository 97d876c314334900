"""EBEN beside scikit-learn's elastic net, and the findings beside a scan of the built design."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import PredefinedSplit
from threadpoolctl import threadpool_limits

from benchmarks.epistasis_error_rates import paper_cohort
from benchmarks.harness import DATA, Result, Timing, time_call, time_code, time_workflow
from remir.formats.clinical import stage_number
from remir.formats.results import write_table
from remir.methods import eben
from remir.methods.columns import term_columns
from remir.methods.eben_steps import draw_folds, paper_scores
from remir.methods.stepwise import find_effects
from remir.studies.epistasis.simulate import cohort_tables, correlated_scores

SAMPLES, FEATURES, PERMUTATIONS = 233, 376, 2000
FINDINGS = "out/epistasis/big/findings.tsv"
# About a fifth of the fits of the default controls, whose time is proportional to their number.
FEW_CONTROLS = {"permutations": 10, "fold_seeds": 2, "alphas": 1}


def cohort() -> tuple[np.ndarray, np.ndarray]:
    """Normal scores and log stage: the paper's where they are at hand, else simulated."""
    if DATA:
        colon = paper_cohort(DATA)
        return paper_scores(colon.x), np.log(colon.y)
    rng = np.random.default_rng(0)
    return paper_scores(correlated_scores(SAMPLES, FEATURES, rng)), np.log(rng.integers(1, 5, SAMPLES))


def speed() -> Iterator[Result]:
    x, y = cohort()
    size = f"{SAMPLES} × {FEATURES}, {'real' if DATA else 'simulated'}"
    design = term_columns(x, *np.triu_indices(FEATURES))
    eben.fit(x, y, alpha=1, lam=100)  # compiles, if this is the first use

    ours = _time_four_steps(x, y, "threads=2")
    peer = ElasticNetCV(l1_ratio=0.5, alphas=20, cv=PredefinedSplit(np.arange(len(y)) % 5), n_jobs=2)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        theirs, _ = time_call(lambda: peer.fit(design, y), repeats=1)
    yield Result(
        "EBEN: four steps, 20 mixing values",
        size,
        ours,
        "scikit-learn ElasticNetCV: one step, one mixing value",
        theirs,
        "another penalty",
    )

    planted = y + 0.25 * x[:, 10] * x[:, 200]
    with threadpool_limits(1):
        ours, search = time_call(lambda: find_effects(x, planted, permutations=PERMUTATIONS, threads=2))
    theirs, best = time_call(lambda: _plain_scan(x, planted))
    agreement = "the same pair" if best in {(one.i, one.j) for one in search.discoveries} else "another pair"
    yield Result(
        "Epistasis findings: a planted pair, then the rest",
        size,
        ours,
        "NumPy: one unadjusted scan of the built design",
        theirs,
        agreement,
    )


def scale() -> Iterator[Result]:
    yield larger(SAMPLES, 5000, FINDINGS)
    yield larger(10 * SAMPLES, FEATURES)
    yield one_mixing_value(SAMPLES, 10 * FEATURES)


def one_mixing_value(samples: int, features: int) -> Result:
    """A twentieth of the published method, which would take hours."""
    rng = np.random.default_rng(0)
    expression, sheet = cohort_tables(samples, features, rng)
    x, y = paper_scores(expression.iloc[:, 1:].to_numpy().T), np.log(sheet["stage"].map(stage_number).to_numpy())
    timing = _time_four_steps(x, y, "alphas=numpy.array([0.5])")
    return Result("EBEN: four steps, one mixing value, one core", f"{samples:,} × {features:,}", timing)


def larger(samples: int, features: int, *targets: str) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expression, sheet = cohort_tables(samples, features, np.random.default_rng(0))
        write_table(expression, folder / "x.tsv")
        write_table(sheet, folder / "samples.tsv")
        analysis = {"data": "simulated", "expression": "x.tsv", "samples": "samples.tsv", "controls": FEW_CONTROLS}
        timing = time_workflow(folder, {"results": "out", "offline": True, "epistasis": {"big": analysis}}, *targets)
    part = "findings.tsv" if targets else "whole run with few controls"
    return Result(f"Epistasis study, {part}", f"{samples:,} × {features:,}", timing)


def _time_four_steps(x: np.ndarray, y: np.ndarray, options: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder) / "cohort.npz", x=x, y=y, folds=draw_folds(y, np.random.default_rng(1)))
        return time_code(
            "import numpy; from remir.methods.eben_steps import four_steps;"
            f"four_steps(**numpy.load({str(file)!r}), {options})"
        )


def _plain_scan(x: np.ndarray, y: np.ndarray) -> tuple[int, int]:
    """The pair most correlated with y, after the largest correlation of each permutation."""
    i, j = np.triu_indices(x.shape[1], 1)
    design = term_columns(x, i, j)
    design = (design - design.mean(axis=0)) / design.std(axis=0)
    shuffled = np.random.default_rng(0).permuted(np.tile(y, (PERMUTATIONS, 1)), axis=1)
    for batch in np.split(shuffled, 10):
        np.abs(batch @ design).max(axis=1)
    best = np.abs(y @ design).argmax()
    return i[best], j[best]
