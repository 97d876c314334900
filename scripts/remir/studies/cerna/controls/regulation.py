"""The search for regulators, targets and triplets under two nulls."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from remir.methods.columns import normal_scores
from remir.methods.progress import progress_bar
from remir.methods.regulation import Pool, Regulation
from remir.methods.triplets import Triplets
from remir.results import NotRun, Result
from remir.studies.cerna.findings.search import Search, Tumours, adjust_tumours, prepare_search
from remir.studies.cerna.results import OBSERVED, PERMUTED, SHUFFLED, Inputs, Targets

TABLE = "controls/triplet_nulls"
TARGET_SHUFFLES = 3
CELLS_PER_BATCH = 40_000_000  # of permuted miRNAs that are searched together


def count_under_nulls(
    prepare: Inputs, targets: Targets, fdr: float, target_fdr: float, permutations: int, seed: int
) -> Result:
    """Permuting the miRNAs' samples leaves no relation at all. Giving each miRNA another's list keeps all
    co-expression, and so shows how much of the result needs the right targets."""
    if targets.why_none:
        return Result(tables={TABLE: NotRun(targets.why_none, lacks_reference=True)})
    rng, tumours = np.random.default_rng(seed), adjust_tumours(prepare.cohort)
    search = prepare_search(tumours, targets)
    runs = [(OBSERVED, 1), *((PERMUTED, run + 1) for run in range(permutations))]
    runs += [(SHUFFLED, run + 1) for run in range(TARGET_SHUFFLES)]
    searches = chain(
        [search.run(fdr)],
        _permuted_searches(search, tumours, targets, permutations, fdr, rng),
        (shuffle_lists(search, rng).run(fdr) for _ in range(TARGET_SHUFFLES)),
    )
    rows = [
        {"data": null, "run": run} | count_discoveries(*found, fdr, max(fdr, target_fdr))
        for (null, run), found in zip(progress_bar(runs, "Searches under a null"), searches, strict=True)
    ]
    return Result(tables={TABLE: pd.DataFrame(rows)})


def _permuted_searches(
    search: Search, tumours: Tumours, targets: Targets, permutations: int, fdr: float, rng: np.random.Generator
) -> Iterator[tuple[Regulation, Triplets]]:
    scores = normal_scores(tumours.expression([targets.columns[row] for row in search.rows]))
    batch = 1 + CELLS_PER_BATCH // max(scores.size, 1)
    for start in range(0, permutations, batch):
        # Each miRNA's scores are adjacent, as `Pool.lowest` reads them.
        versions = np.empty((min(batch, permutations - start), *scores.T.shape)).mT
        for version in versions:
            version[:] = tumours.adjusted.residuals(rng.permutation(scores))
        yield from search.run_each(versions, fdr)


def count_discoveries(regulation: Regulation, triplets: Triplets, fdr: float, target_fdr: float) -> dict[str, int]:
    return {
        "candidates": triplets.tested,
        "triplets": len(triplets.p),
        "targets": sum(int((one.p_adjusted <= target_fdr).sum()) for one in (regulation.mrnas, regulation.lncrnas)),
        "regulators": int(regulation.shifts.falling(fdr).sum()),
        "opposite": int(regulation.shifts.rising(fdr).sum()),
    }


def shuffle_lists(search: Search, rng: np.random.Generator) -> Search:
    """Each miRNA gets another's list, less its own targets: one of its family would hand those back."""
    order = rng.permutation(len(search.rows))

    def shuffled(pool: Pool) -> Pool:
        borrowed = pool.support[order]
        return replace(pool, support=borrowed - borrowed * pool.support.sign())

    return replace(search, mrnas=shuffled(search.mrnas), lncrnas=shuffled(search.lncrnas))
