"""A cohort's tumours made ready for the tests of regulation, which the findings and their controls share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from remir.methods.confounders import Adjusted, remove_confounders
from remir.methods.regulation import Pool, Regulation, make_pool, regulation_in_each
from remir.methods.triplets import Triplets, supported_triplets
from remir.studies.cerna.results import LNCRNA, MIRNA, MRNA, Cohort, Targets


@dataclass(frozen=True)
class Tumours:
    """One tumour of each patient, with the covariates and the broad components held fixed."""

    cohort: Cohort
    genes: np.ndarray  # the cohort's columns that are in `adjusted`
    abundance: np.ndarray  # of those
    adjusted: Adjusted

    def expression(self, rnas: list[list[int]]) -> np.ndarray:
        return self.cohort.expression(rnas)[self.cohort.independent]


@dataclass(frozen=True)
class Search:
    rows: np.ndarray  # of `Targets.mirnas`
    mirnas: np.ndarray  # samples x those, adjusted
    abundance: np.ndarray
    mrnas: Pool
    lncrnas: Pool
    columns: dict[str, np.ndarray]  # of the cohort, for the genes of each pool
    degrees_of_freedom: int

    def run(self, fdr: float) -> tuple[Regulation, Triplets]:
        return next(self.run_each(self.mirnas[None], fdr))

    def run_each(self, versions: np.ndarray, fdr: float) -> Iterator[tuple[Regulation, Triplets]]:
        """The search with each of a stack of scores in the place of `mirnas`."""
        pools, degrees_of_freedom = [self.mrnas, self.lncrnas], self.degrees_of_freedom
        regulations = regulation_in_each(versions, pools, self.abundance, degrees_of_freedom, fdr)
        for mirnas, found in zip(versions, regulations, strict=True):
            triplets = supported_triplets(
                mirnas, self.mrnas, self.lncrnas, found, degrees_of_freedom=degrees_of_freedom, fdr=fdr
            )
            yield found, triplets


def is_detected(x: np.ndarray) -> np.ndarray:
    """Columns that are above their least value in half of the samples. The ranks of the others are mostly ties."""
    return (x > x.min(axis=0)).mean(axis=0) >= 0.5


def adjust_tumours(cohort: Cohort) -> Tumours:
    x = cohort.logs(cohort.independent)
    genes = np.flatnonzero(is_detected(x) & ~cohort.is_type(MIRNA))
    x = x[:, genes]
    no_mirnas = np.empty((len(x), 0))
    adjusted = remove_confounders(x, no_mirnas, cohort.tumour_covariates.to_numpy(dtype=float))
    return Tumours(cohort, genes, x.mean(axis=0), adjusted)


def prepare_search(tumours: Tumours, targets: Targets) -> Search:
    x, adjusted = tumours.expression(targets.columns), tumours.adjusted
    rows = np.flatnonzero(is_detected(x))
    support = targets.support(tumours.cohort)[rows]
    pools, columns = [], {}
    for kind in (MRNA, LNCRNA):
        own = tumours.cohort.is_type(kind)[tumours.genes]
        columns[kind] = tumours.genes[own]
        pools.append(make_pool(adjusted.genes[:, own], support[:, columns[kind]], tumours.abundance[own]))
    mirnas, abundance = adjusted.scores(x[:, rows]), x[:, rows].mean(axis=0)
    return Search(rows, mirnas, abundance, pools[0], pools[1], columns, adjusted.degrees_of_freedom)
