"""The four steps run again for the controls: on permuted phenotypes, with other folds, and on training sets.

Each replicate draws from its own random stream, so the results do not depend on how they are shared among jobs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from remir.methods.columns import normal_scores, term_columns
from remir.methods.eben_steps import (
    ALPHAS,
    FOLDS,
    FourSteps,
    GridPoint,
    draw_folds,
    four_steps,
    four_steps_at,
    paper_scores,
)
from remir.methods.progress import in_threads
from remir.studies.epistasis.results import FOLD_SEED, OUTER_FOLD, PERMUTATION, PaperInput, Published, Replicates


@dataclass(frozen=True)
class Replicator:
    x: np.ndarray
    y: np.ndarray
    independent: np.ndarray
    points: list[GridPoint]
    alphas: np.ndarray
    seed: int

    def __call__(self, kind: int, number: int) -> dict[str, Any]:
        rng = np.random.default_rng([self.seed, kind, number])
        if kind == OUTER_FOLD:
            return self._held_out(number, rng)
        if kind == PERMUTATION:
            steps = four_steps_at(self.x, rng.permutation(self.y), self.points)
        else:
            steps = self._tuned(self.x, self.y, rng)
        i, j = steps.reported()
        return {"terms": list(zip(i.tolist(), j.tolist(), strict=True))}

    def _tuned(self, x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> FourSteps:
        return four_steps(x, y, draw_folds(y, rng), alphas=self.alphas, progress=False)

    def _held_out(self, fold: int, rng: np.random.Generator) -> dict[str, Any]:
        # One sample of each patient, or a test sample's twin would be in the training set.
        x, y = self.x[self.independent], self.y[self.independent]
        test = draw_folds(y, np.random.default_rng([self.seed, OUTER_FOLD])) == fold
        steps = self._tuned(x[~test], y[~test], rng)
        predicted = np.full(test.sum(), y[~test].mean())
        baseline = np.mean((y[test] - predicted) ** 2)
        if steps.joint:
            columns = term_columns(x, steps.i, steps.j)
            predicted = steps.joint.fit.predict(_scores_on_training_scale(columns[~test], columns[test]))
        return {
            "samples": int(test.sum()),
            "four_steps": np.mean((y[test] - predicted) ** 2),
            "training_mean": baseline,
        }


def repeat(
    paper_input: PaperInput,
    published: Published,
    controls: dict[str, int],
    seed: int,
    part: int,
    parts: int,
    threads: int,
) -> Replicates:
    alphas = ALPHAS[np.arange(controls["alphas"]) * len(ALPHAS) // controls["alphas"]]
    points = [GridPoint(*point) for point in published.points]
    x, y = paper_scores(paper_input.x), published.response.values
    replicate = Replicator(x, y, paper_input.independent, points, alphas, seed)
    # The long ones come first, so that the short ones fill the gaps.
    counts = {FOLD_SEED: controls["fold_seeds"], OUTER_FOLD: FOLDS, PERMUTATION: controls["permutations"]}
    every_task = [(kind, number) for kind, total in counts.items() for number in range(1, total + 1)]
    tasks = every_task[part - 1 :: parts]
    results = in_threads(lambda task: replicate(*task), tasks, "Epistasis controls", threads)
    return Replicates(done=dict(zip(tasks, results, strict=True)), alphas=len(alphas))


def _scores_on_training_scale(training: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Step 4's normal scores for new samples, interpolated between those of the training samples."""
    ordered = np.sort(training, axis=0)
    return np.column_stack(list(map(np.interp, test.T, ordered.T, normal_scores(ordered).T)))
