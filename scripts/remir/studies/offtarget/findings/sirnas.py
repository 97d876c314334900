"""What siRNAs did to their target, and which changes independent siRNAs against one gene share."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from remir.stats.contrasts import Contrasts, with_shared_controls
from remir.studies.offtarget.findings.strands import Strand, cores, family_labels
from remir.studies.offtarget.response import Matches, holds_among
from remir.studies.offtarget.results import (
    COMMON,
    FAILED,
    ON_TARGET,
    UNCLEAR,
    UNTESTED,
    WORKED,
    Reagent,
    Response,
    Rivals,
)

COLUMNS = ["experiment", "mirna", "gene", "log2_fold_change", "lower_95", "upper_95", "knock_down", "p", "verdict"]
LEAST_KNOCK_DOWN = 0.25
"""An siRNA that surely removes less of its target did not work."""


class Sirna(NamedTuple):
    experiment: str
    reagent: Reagent
    column: int
    """Among its experiment's contrasts."""

    @property
    def label(self) -> str:
        return self.reagent.name or self.experiment


def group_sirnas(responses: Mapping[str, Response], reagents: Mapping[str, list[Reagent]]) -> dict[str, list[Sirna]]:
    """By target. Two siRNAs may stand in different experiments."""
    groups = defaultdict(list)
    for name, response in responses.items():
        for reagent in reagents[name]:
            if reagent.target and not reagent.is_control and reagent.name in response.mirnas:
                groups[reagent.target.upper()].append(Sirna(name, reagent, response.mirnas.index(reagent.name)))
    return groups


def knock_downs(groups: Mapping[str, list[Sirna]], responses: Mapping[str, Response], fdr: float) -> pd.DataFrame:
    """Each siRNA's change of its own target. `knock_down` is the share that is gone."""
    rows = [
        {"experiment": sirna.experiment, "mirna": sirna.reagent.name, "gene": sirna.reagent.target}
        | _knock_down(sirna, responses[sirna.experiment], fdr)
        for sirnas in groups.values()
        for sirna in sirnas
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _knock_down(sirna: Sirna, response: Response, fdr: float) -> dict:
    contrasts, places = response.contrasts, np.flatnonzero(_is_target(response.genes, sirna.reagent.target))
    if not len(places):
        return {"verdict": UNTESTED}
    gene, column = places[0], sirna.column
    change, p = contrasts.changes[gene, column], contrasts.p(contrasts.scores[:, column])[gene]
    margin = stdtrit(contrasts.freedom[gene], 0.975) * contrasts.errors[gene, column]
    if change - margin > np.log2(1 - LEAST_KNOCK_DOWN):
        verdict = FAILED
    else:
        verdict = WORKED if change < 0 and p <= fdr else UNCLEAR
    row = {"log2_fold_change": change, "knock_down": 1 - 2**change, "verdict": verdict}
    if response.has_p:
        row |= {"lower_95": change - margin, "upper_95": change + margin, "p": p}
    return row


def mark_on_target(
    sirnas: list[Sirna],
    responses: Mapping[str, Response],
    matches: Mapping[str, Matches],
    strands: Mapping[str, list[Strand]],
    fdr: float,
) -> Rivals | None:
    """Relabels, in place, the target itself and what these siRNAs change alike whichever one is left out.

    Returns the changes under the first two that are independent, if any are.
    """
    families = family_labels([one.label, *cores(strands[one.experiment], one.reagent.name)] for one in sirnas)
    places = _shared_genes([responses[one.experiment].genes for one in sirnas])
    joined = _side_by_side(sirnas, responses, places)
    has_site = np.column_stack(
        [matches[one.experiment].expected[rows, one.column] < 0 for one, rows in zip(sirnas, places, strict=True)]
    )
    seeded = has_site & (joined.changes < 0)
    # One siRNA's site cannot explain what another does to the gene, but a site for each can.
    change, p = joined.shared(~seeded | (seeded.sum(axis=1, keepdims=True) < 2), families)

    on_target = np.zeros(len(change), dtype=bool)
    for sirna, rows in zip(sirnas, places, strict=True):
        genes = responses[sirna.experiment].genes
        kinds = genes["response"].to_numpy()[rows]
        by_control = matches[sirna.experiment].near_control[rows] & (change > 0)
        holds = holds_among(kinds != "", p, fdr) & (kinds != COMMON) & ~by_control
        genes.loc[rows[holds], ["response", "mirna"]] = ON_TARGET, ""
        if all(one.experiment == sirna.experiment for one in sirnas):
            genes.loc[rows[holds], "log2_fold_change"] = change[holds]
        itself = _is_target(genes, sirna.reagent.target) & (genes["response"] != "") & (genes["log2_fold_change"] < 0)
        genes.loc[itself, "response"] = ON_TARGET
        on_target |= genes["response"].to_numpy()[rows] == ON_TARGET
    if families.max() == 0 or not len(change):
        return None
    other = int(np.flatnonzero(families != families[0])[0])
    table = {
        "gene": responses[sirnas[0].experiment].genes["gene"].to_numpy()[places[0]],
        "on_target": on_target,
        "first": joined.changes[:, 0],
        "second": joined.changes[:, other],
        "site_of_first": has_site[:, 0],
        "site_of_second": has_site[:, other],
    }
    return Rivals(sirnas[0].reagent.target, (sirnas[0].label, sirnas[other].label), pd.DataFrame(table))


def _side_by_side(sirnas: list[Sirna], responses: Mapping[str, Response], places: list[np.ndarray]) -> Contrasts:
    """The siRNAs' effects on the genes at `places`, as if from one experiment."""
    changes, errors, freedom = np.empty((3, len(places[0]), len(sirnas)))
    correlation = with_shared_controls(len(sirnas))
    for number, (sirna, rows) in enumerate(zip(sirnas, places, strict=True)):
        own = responses[sirna.experiment].contrasts
        changes[:, number], errors[:, number] = own.changes[rows, sirna.column], own.errors[rows, sirna.column]
        freedom[:, number] = own.freedom[rows]
        for place, other in enumerate(sirnas):
            if other.experiment == sirna.experiment:
                correlation[number, place] = own.correlation[sirna.column, other.column]
    return Contrasts(changes, errors, freedom.min(axis=1), correlation)


def _is_target(genes: pd.DataFrame, target: str) -> pd.Series:
    # `human` is in upper case, and `with_targets` has spelt the target as `gene` does.
    upper = target.upper()
    return (genes["gene"] == target) | (genes["human"] == upper) | (genes["feature"].str.upper() == upper)


def _shared_genes(tables: list[pd.DataFrame]) -> list[np.ndarray]:
    """In each table, the places of the genes that all have."""
    names = [pd.Index(table["gene"]) for table in tables]
    shared = names[0]
    for more in names[1:]:
        shared = shared.intersection(more, sort=False)
    return [own.get_indexer(shared) for own in names]
