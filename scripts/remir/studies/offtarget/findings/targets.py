"""A strand's direct targets, and the same search in the wrong direction and for the wrong seeds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from remir.methods.baseline import Baseline
from remir.methods.direct_targets import direct_target_p
from remir.methods.seed_scan import MOST_SITES, SITE_STRENGTH, SeedScan, is_echo
from remir.methods.sites import SITE_TYPES, STRONG_SITES, site_of
from remir.studies.offtarget.findings.sites import GeneSites
from remir.studies.offtarget.findings.strands import Strand

TARGET_FDR = 0.1
DECOYS = 5
LEAST_OTHERS = 3
"""Reagents, whose median change is what any transfection does. That of fewer would hold their own targets."""


class Targets(NamedTuple):
    genes: pd.DataFrame
    """`gene`, `log2_fold_change`, `p`, `p_adjusted`, `sites` and `listed`, surest first."""
    counts: dict[str, float]
    """Their number, beside those of the decoys."""


class _Tested(NamedTuple):
    found: np.ndarray
    p: np.ndarray
    adjusted: np.ndarray


@dataclass(frozen=True)
class _Search:
    """One reagent's changes and their test statistics, for the genes of `baseline`."""

    sites: GeneSites
    baseline: Baseline
    changes: np.ndarray
    scores: np.ndarray

    def test(self, strand: Strand, direction: int) -> _Tested:
        genes = self.baseline.genes
        counts, listed = self.sites.counts(strand)[genes], self.sites.listed(strand)[genes]
        strength = np.minimum(counts[:, STRONG_SITES], MOST_SITES) @ SITE_STRENGTH[STRONG_SITES]
        if isinstance(self.baseline, SeedScan):
            strength *= self.baseline.weights**2
        # A conserved or validated site is worth as much again as an 8mer in a short UTR.
        strength += listed
        unmatched = ~counts.any(axis=1) & ~listed
        p, adjusted = direct_target_p(self.baseline, -direction * self.scores, strength, unmatched)
        return _Tested((adjusted <= TARGET_FDR) & (direction * self.changes > 0), p, adjusted)


def find_targets(
    strand: Strand, sites: GeneSites, baseline: Baseline, unrelated: list[int], rng: np.random.Generator
) -> Targets:
    """`unrelated` are the places, among the experiment's contrasts, of the reagents with other seeds."""
    response, genes = sites.response, baseline.genes
    own, every = response.column_of(strand.reagent), response.contrasts.changes[genes]
    # What most reagents do to a gene is no effect of this one's seed.
    usual = np.median(every[:, unrelated], axis=1) if len(unrelated) >= LEAST_OTHERS else 0
    search = _Search(sites, baseline, every[:, own], (every[:, own] - usual) / response.contrasts.errors[genes, own])

    found, p, adjusted = search.test(strand, strand.direction)
    table = pd.DataFrame(
        {
            "gene": response.genes["gene"].to_numpy()[genes[found]],
            "log2_fold_change": search.changes[found],
            "p": p[found],
            "p_adjusted": adjusted[found],
            "sites": [_describe(counts) for counts in sites.counts(strand)[genes[found]]],
            "listed": sites.listed(strand)[genes[found]],
        }
    )
    order = np.lexsort([-strand.direction * search.changes[found], p[found], adjusted[found].round(9)])

    by_decoy = [search.test(decoy, strand.direction).found.sum() for decoy in _decoys(strand, sites, baseline, rng)]
    counts = {
        "genes_with_site": np.count_nonzero(~np.isnan(p)),
        "targets": found.sum(),
        "opposite_direction": search.test(strand, -strand.direction).found.sum(),
        "other_seeds": np.mean(by_decoy) if by_decoy else np.nan,
    }
    return Targets(table.iloc[order], counts)


def _describe(counts: np.ndarray) -> str:
    return ", ".join(f"{count} {kind}" for count, kind in zip(counts, SITE_TYPES, strict=True) if count)


def _decoys(strand: Strand, sites: GeneSites, baseline: Baseline, rng: np.random.Generator) -> list[Strand]:
    """The seed's or its site's letters in other orders or, without sequences, other miRNAs' targets."""
    if isinstance(baseline, SeedScan):
        # More are drawn than are needed, since some repeat or resemble the seed.
        letters = [list(strand.seed), list(site_of(strand.seed).replace("T", "U"))] * 2 * DECOYS
        shuffled = dict.fromkeys("".join(rng.permutation(some)) for some in letters)
        unlike = [seed for seed in shuffled if not is_echo(seed, strand.seed)]
        return [strand._replace(seed=seed, listed=frozenset()) for seed in unlike[:DECOYS]]
    others = [genes for genes in sites.target_sets if len(genes & strand.listed) < len(genes) / 2]
    return [strand._replace(listed=others[place]) for place in rng.permutation(len(others))[:DECOYS]]
