"""The paper's four steps, and its Table 1."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.formats.work import restore, store
from remir.methods.eben_steps import SIGNIFICANCE, Step, best_visit, draw_folds, four_steps, paper_scores
from remir.studies.epistasis.records import Cohort, Published, Response

# EBEN's penalties are in units of 1 / y², and its grid suits the spread of log stage. On a phenotype in the hundreds
# it would select nothing, so any other phenotype is brought to this standard deviation, and its effects back.
SPREAD_OF_LOG_STAGE = 0.4
TERM_COLUMNS = ["feature_1", "feature_2", "beta", "variance", "t", "p"]


def response_of(cohort: Cohort) -> Response:
    if not cohort.is_stage:
        unit = float(cohort.y.std(ddof=1) / SPREAD_OF_LOG_STAGE)
        return Response(cohort.y / unit, unit, cohort.phenotype)
    if cohort.y.min() == 0:
        return Response(np.log1p(cohort.y), 1.0, f"log({cohort.phenotype} + 1)")
    return Response(np.log(cohort.y), 1.0, f"log({cohort.phenotype})")


def run(*, cohort: Path, table1: Path, fits: Path, tuning: Path, result: Path, seed: int, threads: int) -> None:
    data: Cohort = restore(cohort)
    data.require_feasible_for_eben()
    response = response_of(data)
    folds = draw_folds(data.y, np.random.default_rng(seed)) if data.folds is None else data.folds
    steps = four_steps(paper_scores(data.x), response.values, folds, threads=threads)

    names = np.array(data.features, dtype=object)
    fitted = {1: steps.main, 3: steps.pair} | ({4: steps.joint} if steps.joint else {})
    terms = []
    for number, step in fitted.items():
        i, j = (steps.i[step.fit.i], steps.j[step.fit.i]) if number == 4 else (step.fit.i, step.fit.j)
        beta, variance = step.fit.beta * response.unit, step.fit.variance * response.unit**2
        columns = [names[i], np.where(i == j, "", names[j]), beta, variance, step.fit.t, step.fit.p]
        terms.append(pd.DataFrame({"step": number, **dict(zip(TERM_COLUMNS, columns, strict=True))}))
    every_term = pd.concat(terms, ignore_index=True)
    effects = every_term.loc[(every_term["step"] == 4) & (every_term["p"] <= SIGNIFICANCE), TERM_COLUMNS]
    effects = effects.sort_values("feature_2", key=lambda second: second != "", kind="stable", ignore_index=True)
    write_table(effects, table1)
    write_table(every_term, fits)
    write_table(pd.concat(_visits(number, step) for number, step in fitted.items()), tuning)

    error = best_visit(steps.joint.visits).mean_sse * folds.max() / len(folds) if steps.joint else np.nan
    points = [(step.point.alpha, step.point.position) for step in (steps.main, steps.pair, steps.joint or steps.main)]
    store(Published(effects, points, error * response.unit**2, response, data.folds is not None), result)


def _visits(number: int, step: Step) -> pd.DataFrame:
    visits = pd.DataFrame(step.visits).rename(columns={"lam": "lambda"})
    chosen = (visits["alpha"] == step.point.alpha) & (visits["position"] == step.point.position)
    return visits.assign(step=number, chosen=chosen)[["step", "alpha", "lambda", "mean_sse", "se", "chosen"]]
