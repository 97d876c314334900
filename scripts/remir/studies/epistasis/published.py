"""The paper's four steps, and its Table 1."""

import numpy as np
import pandas as pd

from remir.methods.eben_steps import (
    ALPHAS,
    SIGNIFICANCE,
    Step,
    Visit,
    best_visit,
    cross_validate_first_steps,
    draw_folds,
    four_steps,
    paper_scores,
)
from remir.studies.epistasis.phenotype import response_of
from remir.studies.epistasis.results import PaperInput, Published, Tuning

TERM_COLUMNS = ["feature_1", "feature_2", "beta", "variance", "t", "p"]


def tune(paper_input: PaperInput, seed: int, part: int, parts: int, threads: int) -> Tuning:
    """Nearly all of the method's time goes on the mixing values of step 3, so each part takes some of them."""
    if not len(alphas := ALPHAS[part - 1 :: parts]):
        return Tuning(main=np.empty(0), pair=np.empty(0))
    y = response_of(paper_input.phenotype, paper_input.phenotype.values).values
    main, pair = cross_validate_first_steps(paper_scores(paper_input.x), y, _folds(paper_input, seed), alphas, threads)
    return Tuning(main=np.array(main), pair=np.array(pair))


def reproduce(paper_input: PaperInput, tuning: list[Tuning], seed: int, threads: int) -> Published:
    response, folds = response_of(paper_input.phenotype, paper_input.phenotype.values), _folds(paper_input, seed)
    visited = [_in_order([tuning[0].main]), _in_order([part.pair for part in tuning])]
    steps = four_steps(paper_scores(paper_input.x), response.values, folds, threads=threads, visited=visited)

    fitted = {1: steps.main, 3: steps.pair} | ({4: steps.joint} if steps.joint else {})
    names, terms = np.array(paper_input.features, dtype=object), []
    for number, step in fitted.items():
        fit = step.fit
        # Each column of step 4 stands for a term of steps 1 and 3.
        i, j = (steps.i[fit.i], steps.j[fit.i]) if number == 4 else (fit.i, fit.j)
        beta, variance = fit.beta * response.unit, fit.variance * response.unit**2
        columns = [names[i], np.where(i == j, "", names[j]), beta, variance, fit.t, fit.p]
        terms.append(pd.DataFrame({"step": number, **dict(zip(TERM_COLUMNS, columns, strict=True))}))
    every_term = pd.concat(terms, ignore_index=True)
    effects = every_term.loc[(every_term["step"] == 4) & (every_term["p"] <= SIGNIFICANCE), TERM_COLUMNS]
    effects = effects.sort_values("feature_2", key=lambda second: second != "", kind="stable", ignore_index=True)
    visits = pd.concat([_visits(number, step) for number, step in fitted.items()], ignore_index=True)

    error = best_visit(steps.joint.visits).mean_sse * folds.max() / len(folds) if steps.joint else np.nan
    points = [(step.point.alpha, step.point.position) for step in (steps.main, steps.pair, steps.joint or steps.main)]
    return Published(
        tables={"published/table1": effects, "published/fits": every_term, "published/cross_validation": visits},
        points=points,
        claimed_error=float(error * response.unit**2),
        response=response,
    )


def _folds(paper_input: PaperInput, seed: int) -> np.ndarray:
    if paper_input.folds is None:
        return draw_folds(paper_input.phenotype.values, np.random.default_rng(seed))
    return paper_input.folds


def _in_order(parts: list[np.ndarray]) -> list[Visit]:
    """As one job would have visited them, which settles ties."""
    visits = [Visit(alpha, int(position), *rest) for part in parts for alpha, position, *rest in part.tolist()]
    return sorted(visits, key=lambda visit: (-visit.alpha, visit.position))


def _visits(number: int, step: Step) -> pd.DataFrame:
    visits = pd.DataFrame(step.visits).rename(columns={"lam": "lambda"})
    chosen = (visits["alpha"] == step.point.alpha) & (visits["position"] == step.point.position)
    return visits.assign(step=number, chosen=chosen)[["step", "alpha", "lambda", "mean_sse", "se", "chosen"]]
