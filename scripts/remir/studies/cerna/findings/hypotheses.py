"""Named triplets, each tested on its own and condition by condition, beside random triplets that match them."""

from collections.abc import Iterable
from dataclasses import dataclass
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
from remir.studies.cerna.results import NOT_SUPPORTED, NOT_TESTED, SUPPORTED, Hypotheses, Inputs

CONDITIONS = {
    "lncrna_mirna": "the lncRNA falls as the miRNA rises",
    "mrna_mirna": "the mRNA falls as the miRNA rises",
    "lncrna_mrna": "the two rise together",
    "drop": "the miRNA explains their correlation",
}
PARTS = ["lncrna", "mirna", "mrna"]
LEVEL = 0.05
MATCHED_DRAWS = 499
NEIGHBOURS = 200  # the genes of the same type that are nearest in abundance


@dataclass(frozen=True)
class References:
    mirbase: list[Path] | None
    hgnc: Path | None
    disease_words: list[str]


def judge_hypotheses(
    prepare: Inputs, hypotheses: list[Path], references: References, fdr: float, seed: int
) -> Hypotheses:
    cohort, symbols = prepare.cohort, GeneSymbols.load(references.hgnc)
    named = [read_triplets(path, references.disease_words).assign(source=path.name) for path in hypotheses]
    table = pd.concat(named, ignore_index=True)
    mirnas = mirna_columns(cohort, MirnaNames.load(references.mirbase or []), list(table["mirna"]))
    lncrnas, mrnas = (find_genes(cohort, list(table[one]), list(table[f"{one}_id"]), symbols) for one in PARTS[::2])
    columns = [[a, mirnas.get(name, []), b] for a, name, b in zip(lncrnas, table["mirna"], mrnas, strict=True)]

    tumours = adjust_tumours(cohort)
    notes = np.array([why_untested(tumours, *one) for one in zip(table[PARTS].to_numpy(), columns, strict=True)])
    tested = np.flatnonzero(notes == "")
    tests, scores, matched = judge_triplets(tumours, [columns[row] for row in tested], seed)
    table = table[[*PARTS, "source"]].join(tests.set_axis(tested))
    # Each file is a family of tests, so that a few hypotheses do not pay for a database beside them.
    table.insert(
        table.columns.get_loc("p") + 1, "p_adjusted", table.groupby("source")["p"].transform(benjamini_hochberg)
    )
    holds = (table["p_adjusted"] <= fdr) & (table["unmet"] == "") & (table["p_matched"] <= LEVEL)
    table.insert(3, "result", np.select([notes != "", holds], [NOT_TESTED, SUPPORTED], NOT_SUPPORTED))
    table = table.assign(source=table.pop("source"), note=notes)
    control = _beside_random(table.iloc[tested], matched)
    return Hypotheses(tables={"findings/hypotheses": table, "controls/hypotheses": control}, scores=list(scores))


def why_untested(tumours: Tumours, names: Iterable[str], columns: list[list[int]]) -> str:
    for name, own in zip(names, columns, strict=True):
        if not own:
            return f"no expressed mRNA, lncRNA or miRNA is named {name}"
        if not is_detected(tumours.expression([own]))[0]:
            return f"{name} is detected in under half of the tumours"
    return "the lncRNA and the mRNA are one gene" if columns[0] == columns[2] else ""


def judge_triplets(
    tumours: Tumours, triplets: list[list[list[int]]], seed: int
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The tests; adjusted scores (triplets x 3 x tumours); and which conditions each matched triplet meets."""
    degrees_of_freedom, rng = tumours.adjusted.degrees_of_freedom, np.random.default_rng(seed)
    x = tumours.expression([rna for triplet in triplets for rna in triplet])
    scores, raw = (one.T.reshape(len(triplets), 3, len(x)) for one in (tumours.adjusted.scores(x), unit_scores(x)))
    r = _correlations(*scores.transpose(1, 0, 2))
    p = _condition_p(r, degrees_of_freedom)
    weakest = p[:3].max(axis=0)

    matched, as_strong = np.empty((len(triplets), len(CONDITIONS), MATCHED_DRAWS), dtype=bool), []
    genes = np.ascontiguousarray(tumours.adjusted.genes.T)
    for row, (lncrna, _, mrna) in enumerate(triplets):
        left, right = (genes[rng.choice(_neighbours(tumours, one[0]), MATCHED_DRAWS)] for one in (lncrna, mrna))
        null = _condition_p(_correlations(left, scores[row, 1], right), degrees_of_freedom)
        matched[row] = null <= LEVEL
        as_strong.append((null[:3].max(axis=0) <= weakest[row]).sum())

    unmet = ["; ".join(np.array(list(CONDITIONS.values()))[one]) for one in (p > LEVEL).T]
    table = {"effect": sensitivity(*r), "p": weakest, "p_matched": (1 + np.array(as_strong)) / (1 + MATCHED_DRAWS)}
    tests = pd.DataFrame(table).assign(
        unmet=unmet,
        **{f"r_{name}": values for name, values in zip(CONDITIONS, r, strict=False)},
        **{f"p_{name}": values for name, values in zip(CONDITIONS, p, strict=True)},
        **{
            f"unadjusted_r_{name}": v
            for name, v in zip(CONDITIONS, _correlations(*raw.transpose(1, 0, 2)), strict=False)
        },
    )
    return tests, scores, matched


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
