"""Our value for each number that the paper prints."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from remir.methods.mirai import target_weights
from remir.report.claims import Measurement
from remir.report.summary import count
from remir.studies.association.controls import measures, models, protocols
from remir.studies.association.published import example
from remir.studies.association.published.quoted import BREAST, PAPER_TABLE2, PAPER_TABLE3
from remir.studies.association.results import RECIPE, Dataset, slug

# The three studies of breast cancer whose links the paper removes.
UNCONFIRMED_SCREENS = [20099276, 21953071, 22242178]


def measure_example() -> list[Measurement]:
    weights = target_weights(example.LINKS)
    places = {"alpha_alpha": (0, 0), "beta_alpha": (1, 0), "alpha_beta": (0, 1)}
    return [Measurement(f"figure3_{name}", weights[place]) for name, place in places.items()]


def measure_claims(study: Dataset, tables: dict[str, pd.DataFrame], rank: int, seed: int) -> Iterator[Measurement]:
    network = study.network
    aucs = tables["tableS1"].set_index("disease")
    recipe = aucs["auc_recipe"]
    small = recipe[aucs["mirnas"].between(20, 30)]
    sweep = tables["rank_sweep"].query("model == @RECIPE").set_index("rank")["mean_auc"]
    values = {
        "associations": study.rows,
        "mirnas": network.shape[0],
        "diseases": network.links.any(axis=0).sum(),
        "tested_diseases": len(aucs),
        "mean_auc": recipe.mean(),
        "mean_auc_printed": aucs["auc_printed"].mean(),
        "min_auc": recipe.min(),
        "max_auc": recipe.max(),
        "worst_disease": recipe.idxmin(),
        "best_disease": recipe.idxmax(),
        "below_0.8": (recipe < 0.8).sum(),
        "below_0.7": (recipe < 0.7).sum(),
        "small_diseases": len(small),
        "small_mean_auc": small.mean(),
        "small_min_auc": small.min(),
        "lupus_mirnas": aucs["mirnas"].get("Lupus Vulgaris"),
        "adenovirus_mirnas": aucs["mirnas"].get("Adenoviridae Infections"),
        "doubtful": len(tables["tableS2"]),
        "doubtful_diseases": tables["tableS2"]["disease"].nunique(),
        "new": len(tables["tableS3"]),
        "new_diseases": tables["tableS3"]["disease"].nunique(),
        "best_rank": sweep.idxmax(),
    } | {f"table1_{slug(row.disease)}": row.auc_recipe for row in tables["table1"].itertuples()}
    yield from (Measurement(name, value) for name, value in values.items())

    sizes = {
        "target_links": network.targets.nnz,
        "target_genes": len(study.genes),
        "neighbour_links": network.same_cluster.nnz,
    }
    for name, size in sizes.items():
        yield Measurement(name, size, "we count only the miRNAs that have a disease; the paper counts all", False)
    yield Measurement("adenovirus_confirmed_auc", None, "the paper does not list the 14 miRNAs")
    if BREAST in aucs.index:
        yield from _measure_case_study(study, tables, rank, seed)


def _measure_case_study(study: Dataset, tables: dict[str, pd.DataFrame], rank: int, seed: int) -> Iterator[Measurement]:
    for name, ours, theirs in (("table2", "tableS2", PAPER_TABLE2), ("table3", "tableS3", PAPER_TABLE3)):
        listed = tables[ours].query("disease == @BREAST")["mirna"]
        shared = listed.isin(theirs).sum()
        yield Measurement(name, shared, f"our list has {count(len(listed), 'miRNA')}")

    column, reports = study.find_disease(BREAST), study.network.reports
    own = reports[:, 1] == column
    sizes = np.unique(reports[own, 2], return_counts=True)[1]
    yield Measurement("breast_studies", len(sizes))
    yield Measurement("breast_large_studies", (sizes > 10).sum())

    cleaned = replace(study.network, reports=reports[~(own & np.isin(reports[:, 2], UNCONFIRMED_SCREENS))])
    trials = protocols.cross_validation(cleaned, np.array([column]), seed)
    yield Measurement("breast_cleaned_auc", measures.mean_auc(trials, models.theirs(trials, rank, [RECIPE])[RECIPE]))
