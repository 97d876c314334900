"""Named triplets, each tested on its own and condition by condition, beside random triplets that match them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.triplets import read_triplets
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.methods.triplets import drop_p, sensitivity, unit_scores
from remir.stats.correlation import LARGEST_R, correlation_p
from remir.stats.multiple import benjamini_hochberg
from remir.studies.cerna.findings.search import Tumours, adjust_tumours, is_detected
from remir.studies.cerna.prepare.targets import find_genes, mirna_columns
from remir.studies.cerna.results import LEVEL, NOT_SUPPORTED, NOT_TESTED, SUPPORTED, Cohort, Hypotheses, Inputs, Triplet

CORRELATIONS = {
    "lncrna_mirna": "the lncRNA falls as the miRNA rises",
    "mrna_mirna": "the mRNA falls as the miRNA rises",
    "lncrna_mrna": "the two rise together",
}
CONDITIONS = CORRELATIONS | {"drop": "the miRNA explains their correlation"}
PARTS = ["lncrna", "mirna", "mrna"]
MATCHED_DRAWS = 499
NEIGHBOURS = 200  # the genes of the same type that are nearest in abundance


@dataclass(frozen=True)
class References:
    mirbase: list[Path] | None
    hgnc: Path | None
    disease_words: list[str]


@dataclass(frozen=True)
class Judged:
    tests: pd.DataFrame
    scores: np.ndarray  # triplets x their three RNAs x tumours, adjusted
    met_by_random: np.ndarray  # triplets x conditions x matched random triplets, boolean


def judge_hypotheses(
    prepare: Inputs, hypotheses: list[Path], references: References, fdr: float, seed: int
) -> Hypotheses:
    cohort = prepare.cohort
    named = [read_triplets(path, references.disease_words).assign(source=path.name) for path in hypotheses]
    table = pd.concat(named, ignore_index=True)
    columns = _find_columns(cohort, table, references)
    notes = np.array([why_untested(cohort, *one) for one in zip(table[PARTS].to_numpy(), columns, strict=True)])
    tested = np.flatnonzero(notes == "")
    judged = judge_triplets(adjust_tumours(cohort), [columns[row] for row in tested], seed)
    table = table[[*PARTS, "source"]].join(judged.tests.set_axis(tested))
    # Each file is a family of tests, so that a few hypotheses do not pay for a database beside them.
    adjusted = table.groupby("source")["p"].transform(benjamini_hochberg)
    table.insert(table.columns.get_loc("p") + 1, "p_adjusted", adjusted)
    holds = (adjusted <= fdr) & (table["unmet"] == "") & (table["p_matched"] <= LEVEL)
    table.insert(len(PARTS), "result", np.select([notes != "", holds], [NOT_TESTED, SUPPORTED], NOT_SUPPORTED))
    table = table.assign(source=table.pop("source"), note=notes)
    control = _beside_random(table.iloc[tested], judged.met_by_random)
    return Hypotheses(tables={"findings/hypotheses": table, "controls/hypotheses": control}, scores=list(judged.scores))


def _find_columns(cohort: Cohort, table: pd.DataFrame, references: References) -> list[Triplet]:
    symbols = GeneSymbols.load(references.hgnc)
    mirnas = mirna_columns(cohort, MirnaNames.load(references.mirbase or []), list(table["mirna"]))
    lncrnas = find_genes(cohort, list(table["lncrna"]), list(table["lncrna_id"]), symbols)
    mrnas = find_genes(cohort, list(table["mrna"]), list(table["mrna_id"]), symbols)
    return [[a, mirnas.get(name, []), b] for a, name, b in zip(lncrnas, table["mirna"], mrnas, strict=True)]


def why_untested(cohort: Cohort, names: Iterable[str], columns: Triplet) -> str:
    """Empty if the triplet can be tested."""
    for name, own in zip(names, columns, strict=True):
        if not own:
            return f"no expressed mRNA, lncRNA or miRNA is named {name}"
        if not is_detected(cohort.expression([own])[cohort.independent])[0]:
            return f"{name} is detected in under half of the tumours"
    return "the lncRNA and the mRNA are one gene" if columns[0] == columns[2] else ""


def judge_triplets(tumours: Tumours, triplets: list[Triplet], seed: int) -> Judged:
    """A triplet's `p` is the largest of its three correlations'. `p_matched` holds that against random triplets."""
    degrees_of_freedom, rng = tumours.adjusted.degrees_of_freedom, np.random.default_rng(seed)
    x = tumours.expression([rna for triplet in triplets for rna in triplet])
    shape = len(triplets), len(PARTS), len(x)
    scores, unadjusted = tumours.adjusted.scores(x).T.reshape(shape), unit_scores(x).T.reshape(shape)
    r, unadjusted_r = _correlations(*scores.swapaxes(0, 1)), _correlations(*unadjusted.swapaxes(0, 1))
    p = _condition_p(r, degrees_of_freedom)
    weakest = p[: len(CORRELATIONS)].max(axis=0)

    met_by_random = np.empty((len(triplets), len(CONDITIONS), MATCHED_DRAWS), dtype=bool)
    as_strong = np.empty(len(triplets))
    genes = tumours.adjusted.genes.T
    for row, (lncrna, _, mrna) in enumerate(triplets):
        left, right = (genes[rng.choice(_neighbours(tumours, one[0]), MATCHED_DRAWS)] for one in (lncrna, mrna))
        null = _condition_p(_correlations(left, scores[row, 1], right), degrees_of_freedom)
        met_by_random[row] = null <= LEVEL
        as_strong[row] = (null[: len(CORRELATIONS)].max(axis=0) <= weakest[row]).sum()

    tests = {
        "effect": sensitivity(*r),
        "p": weakest,
        "p_matched": (1 + as_strong) / (1 + MATCHED_DRAWS),
        "unmet": ["; ".join(compress(CONDITIONS.values(), failed)) for failed in (p > LEVEL).T],
        **{f"r_{name}": values for name, values in zip(CORRELATIONS, r, strict=True)},
        **{f"p_{name}": values for name, values in zip(CONDITIONS, p, strict=True)},
        **{f"unadjusted_r_{name}": values for name, values in zip(CORRELATIONS, unadjusted_r, strict=True)},
    }
    return Judged(pd.DataFrame(tests), scores, met_by_random)


def _correlations(lncrnas: np.ndarray, mirnas: np.ndarray, mrnas: np.ndarray) -> np.ndarray:
    r = [np.vecdot(lncrnas, mirnas), np.vecdot(mrnas, mirnas), np.vecdot(lncrnas, mrnas)]
    return np.clip(r, -LARGEST_R, LARGEST_R)


def _condition_p(r: np.ndarray, degrees_of_freedom: int) -> np.ndarray:
    a, b, c = r
    # The drop does not depend on the miRNA's direction, and there is none if the RNAs follow it in opposite ways.
    drop = np.where(a * b > 0, drop_p(-np.abs(a), -np.abs(b), c, degrees_of_freedom), 1)
    return np.vstack([correlation_p(np.array([a, b, -c]), degrees_of_freedom), drop])


def _neighbours(tumours: Tumours, column: int) -> np.ndarray:
    """Places in `tumours.genes`. A gene that is alone of its type is matched among all."""
    others = tumours.genes != column
    alike = others & (tumours.cohort.types == tumours.cohort.types[column])[tumours.genes]
    places = np.flatnonzero(alike if alike.any() else others)
    distance = np.abs(tumours.abundance[places] - tumours.expression([[column]]).mean())
    return places[np.argsort(distance, kind="stable")[:NEIGHBOURS]]


def _beside_random(tested: pd.DataFrame, matched: np.ndarray) -> pd.DataFrame:
    """For each file and condition: how many hypotheses meet it, and how many of as many matched triplets."""
    met = tested[[f"p_{name}" for name in CONDITIONS]].to_numpy(dtype=float) <= LEVEL
    met, matched = (np.concatenate([one, one.all(axis=1, keepdims=True)], axis=1) for one in (met, matched))
    rows = []
    for source in tested["source"].unique():
        own = (tested["source"] == source).to_numpy()
        labels = [*CONDITIONS.values(), "all four"]
        for label, seen, drawn in zip(labels, met[own].sum(axis=0), matched[own].sum(axis=0), strict=True):
            rows.append((source, label, own.sum(), seen, drawn.mean(), (1 + (drawn >= seen).sum()) / (1 + len(drawn))))
    return pd.DataFrame(rows, columns=["source", "condition", "tested", "met", "met_by_random", "p"])
