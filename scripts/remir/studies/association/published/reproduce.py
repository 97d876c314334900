"""The paper's cross-validation and tables, and MiRAI beside the count under the other protocols."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from remir.methods import mirai
from remir.methods.progress import progress_bar
from remir.report.claims import Measurement, measurements_table
from remir.results import NotRun
from remir.studies.association import results
from remir.studies.association.controls import measures, models, protocols
from remir.studies.association.controls.protocols import Trial
from remir.studies.association.published import example, lists, quoted
from remir.studies.association.published.measurements import measure_claims, measure_example
from remir.studies.association.results import COUNT, PRINTED, RECIPE, Curves, Dataset, Measures, Published

SWEEP = range(50, 501, 50)
TABLE1_DISEASES = 15
FITTED_TABLES = ["table1", "table2", "table3", "tableS1", "tableS2", "tableS3", "readings", "rank_sweep"]


def reproduce(prepare: Dataset, data: str, rank: int, min_mirnas: int | None, seed: int) -> Published:
    trials = protocols.trials_of(results.RANDOM_FOLDS, prepare, min_mirnas, seed)
    ranks = sorted({*SWEEP, rank})
    by_rank = {model: _scores_by_rank(trials, model, ranks) for model in models.MIRAI}
    scores = {model: at[rank] for model, at in by_rank.items()}
    measured: Measures = {}
    if trials:
        _record(measured, results.RANDOM_FOLDS, trials, scores)
    if not measured:
        tables = dict.fromkeys(FITTED_TABLES, NotRun(protocols.NOTHING_TO_TEST))
        return Published(tables=_with_example(prepare, tables, measure_example()), measures={}, curves={})

    all_links = mirai.score_all(prepare.network, mirai.RECIPE, rank)
    for protocol in (results.TWIN_FOLDS, *results.IN_TIME):
        if others := protocols.trials_of(protocol, prepare, min_mirnas, seed):
            # A later release hides nothing, so its fit is the one to all links.
            fitted = {RECIPE: [all_links[:, others[0].diseases]]} if protocol == results.LATER_RELEASE else {}
            fitted |= models.theirs(others, rank, [model for model in models.MIRAI if model not in fitted])
            _record(measured, protocol, others, fitted)

    aucs = _auc_table(prepare, measured[results.RANDOM_FOLDS])
    made = {
        "table1": _table1(aucs, beside_the_papers=data == "paper"),
        "tableS1": aucs,
        "rank_sweep": _rank_sweep(trials, by_rank),
        **_lists(prepare, trials, scores[RECIPE], all_links, is_papers_data=data == "paper"),
    }
    case = prepare.case_study
    return Published(
        tables=_with_example(prepare, made, [*measure_claims(prepare, made, rank, seed), *measure_example()]),
        measures=measured,
        case_study=prepare.diseases[case],
        curves=_curves(case, trials, scores) if case in trials[0].diseases else curves_of(prepare, case, rank, seed),
    )


def curves_of(data: Dataset, disease: int, rank: int, seed: int) -> Curves:
    """Figure 2's curves for any disease."""
    trials = protocols.cross_validation(data.network, np.array([disease]), seed)
    return _curves(disease, trials, models.theirs(trials, rank))


def _curves(disease: int, trials: list[Trial], scores: dict[str, list[np.ndarray]]) -> Curves:
    return {
        model: [
            (trial.truth[:, trial.diseases == disease].ravel(), matrix[:, trial.diseases == disease].ravel())
            for trial, matrix in zip(trials, matrices, strict=True)
        ]
        for model, matrices in scores.items()
    }


def _lists(
    data: Dataset, trials: list[Trial], scores: list[np.ndarray], all_links: np.ndarray, *, is_papers_data: bool
) -> dict[str, pd.DataFrame]:
    """Doubtful and new links by the scores of the folds, and the readings that also try the fit to all links."""
    case, links = data.diseases[data.case_study], data.network.links
    folds = lists.rated_pairs(data, trials, scores)
    doubtful, new = lists.ends_of_rankings(folds)
    everything = Trial(data.network, np.arange(links.shape[1]), links, np.ones_like(links))
    whole = lists.rated_pairs(data, [everything], [all_links])
    return {
        "table2": doubtful[doubtful["disease"] == case],
        "table3": new[new["disease"] == case],
        "tableS2": doubtful,
        "tableS3": new,
        "readings": lists.readings(folds, whole, case, is_papers_data=is_papers_data),
    }


def _rank_sweep(trials: list[Trial], by_rank: dict[str, dict[int, list[np.ndarray]]]) -> pd.DataFrame:
    rows = [
        (model, rank, measures.mean_auc(trials, scores))
        for model, at_rank in by_rank.items()
        for rank, scores in at_rank.items()
    ]
    return pd.DataFrame(rows, columns=["model", "rank", "mean_auc"])


def _record(measured: Measures, protocol: str, trials: list[Trial], scores: dict[str, list[np.ndarray]]) -> None:
    """With the count, unless the step `accuracy` has it."""
    baseline = {} if protocol in results.IN_TIME else {COUNT: list(map(models.count_scores, trials))}
    measures.record(measured, protocol, trials, baseline | scores)


def _with_example(
    data: Dataset, tables: Mapping[str, pd.DataFrame | NotRun], measurements: list[Measurement]
) -> dict[str, pd.DataFrame | NotRun]:
    named = {name: table if isinstance(table, NotRun) else data.named(table) for name, table in tables.items()}
    named |= {"figure3": example.table(), "measurements": measurements_table(measurements)}
    return {f"published/{name}": table for name, table in named.items()}


def _scores_by_rank(trials: list[Trial], model: str, ranks: list[int]) -> dict[int, list[np.ndarray]]:
    """One decomposition for each fold serves all ranks."""
    folds = [
        models.mirai_space(trial, model, max(ranks)).score_held_out(trial.diseases, ranks)
        for trial in progress_bar(trials, model)
    ]
    return {rank: [scores[place] for scores in folds] for place, rank in enumerate(ranks)}


def _auc_table(data: Dataset, measured: dict[str, results.Measured]) -> pd.DataFrame:
    recipe, printed = (measured[model].diseases["auc"] for model in (RECIPE, PRINTED))
    table = pd.DataFrame({"auc_recipe": recipe, "auc_printed": printed})
    table.insert(0, "mirnas", data.network.links.sum(axis=0)[table.index])
    table = table.set_axis(pd.Index(data.diseases[table.index], name="disease")).reset_index()
    return table.sort_values("mirnas", ascending=False, kind="stable")


def _table1(aucs: pd.DataFrame, *, beside_the_papers: bool) -> pd.DataFrame:
    """On the paper's data, its 15 diseases beside the values that it quotes; otherwise the 15 best known."""
    table = aucs.head(TABLE1_DISEASES)
    if beside_the_papers:
        theirs = pd.DataFrame.from_dict(quoted.TABLE1, orient="index", columns=quoted.TABLE1_COLUMNS)
        table = aucs.join(theirs.add_prefix("published_"), on="disease", how="inner")
    means = table.drop(columns=["disease", "mirnas", "published_mirnas"], errors="ignore").mean()
    return pd.concat([table, pd.DataFrame([{"disease": "Mean", **means}])])
