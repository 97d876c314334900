"""Every pair that is new, ranked by the forecast and by its specificity."""

import warnings

import numpy as np
import pandas as pd

from remir.methods.link_predictor import forecast
from remir.methods.specificity import specificity
from remir.results import Result
from remir.studies.association.findings.evidence import explain
from remir.studies.association.results import Dataset

EXPLAINED_OVERALL = 1000
BEST_OF_A_DISEASE = 10
RANKINGS = {"score": "rank_in_disease", "specificity": "specificity_rank_in_disease"}
# Past these digits a specificity is rounding noise, which must not order the pairs that tie.
SPECIFICITY_DECIMALS = 5


def find(prepare: Dataset, seed: int) -> Result:
    with warnings.catch_warnings(record=True) as doubts:
        warnings.filterwarnings("always", category=RuntimeWarning)
        fit = forecast(prepare.network, seed=seed)
        ranked = rank_new(prepare, fit.probability)
    is_best = ranked[list(RANKINGS.values())].le(BEST_OF_A_DISEASE).any(axis="columns")
    top = ranked[is_best | (ranked["rank"] <= EXPLAINED_OVERALL)]
    weights = [(name.replace("miRNA", prepare.noun), weight) for name, weight in fit.weights.items()]
    return Result(
        tables={
            "findings": prepare.named(ranked),
            "findings/rankings": prepare.named(side_by_side(top)),
            "evidence": prepare.named(explain(prepare, top)),
            "weights": pd.DataFrame(weights, columns=["feature", "weight"]),
        },
        notes=sorted({str(doubt.message) for doubt in doubts if doubt.category is RuntimeWarning}),
    )


def rank_new(data: Dataset, probability: np.ndarray) -> pd.DataFrame:
    """A row for each mature product and disease that no locus links, under its best locus. Ties go by name."""
    network = data.network
    locus = np.empty((network.twins.max() + 1, network.shape[1]), np.int32)
    for product, loci in enumerate(network.loci):
        locus[product] = loci[probability[loci].argmax(axis=0)]
    scores = np.take_along_axis(probability, locus, axis=0)
    is_linked = network.links_of_product.copy()
    for family, members in data.members.items():
        is_linked[family] |= is_linked[members].any(axis=0)
    is_new = ~np.take_along_axis(is_linked, locus, axis=0)
    order = np.flatnonzero(is_new)[np.argsort(-scores[is_new], kind="stable")]
    rows = locus.ravel()[order]
    twins = [
        "; ".join(data.mirnas[other] for other in network.loci[product] if other != row)
        for row, product in enumerate(network.twins)
    ]
    table = pd.DataFrame(
        {
            "mirna": pd.Categorical.from_codes(rows, data.mirnas),
            "disease": pd.Categorical.from_codes((order % network.shape[1]).astype(np.int16), data.diseases),
            "score": scores.ravel()[order],
            "rank": np.arange(1, len(order) + 1, dtype=np.int32),
        },
        copy=False,
    )
    table["rank_in_disease"] = _count_within(table["disease"])
    # Adding 0 turns -0 into 0.
    table["specificity"] = specificity(scores, is_new).ravel()[order].round(SPECIFICITY_DECIMALS) + 0.0
    by_specificity = np.argsort(-table["specificity"].to_numpy(), kind="stable")
    ranks = np.empty(len(table), np.int32)
    ranks[by_specificity] = _count_within(table["disease"].take(by_specificity))
    return table.assign(specificity_rank_in_disease=ranks, twins=pd.Categorical(twins).take(rows))


def side_by_side(ranked: pd.DataFrame) -> pd.DataFrame:
    """Each disease's best candidates by either ranking."""
    parts = [ranked.assign(ranking=name, place=ranked[column]) for name, column in RANKINGS.items()]
    table = pd.concat(parts).query("place <= @BEST_OF_A_DISEASE").sort_values(["place", "disease", "ranking"])
    return table[["disease", "ranking", "place", "mirna", "score", "specificity"]].reset_index(drop=True)


def _count_within(diseases: pd.Series) -> np.ndarray:
    return diseases.groupby(diseases.array, observed=True).cumcount().to_numpy(np.int32) + 1
