"""The paper's cross-validation, with its tables and figures."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from remir.errors import InputError
from remir.formats.results import read_result, write_table
from remir.formats.work import restore
from remir.methods import mirai
from remir.methods.progress import shown
from remir.report.claims import write_measurements
from remir.report.not_run import not_run
from remir.report.style import save
from remir.stats.roc import roc_curve
from remir.studies.association import example, figures, models, protocols
from remir.studies.association.dataset import Dataset
from remir.studies.association.measurements import measure_claims, measure_example
from remir.studies.association.protocols import Trial, by_disease, measure

SWEEP = range(50, 501, 50)
# The authors' program lists pairs only from folds with this AUC, and only from the two ends of the ranking.
TRUSTED_AUC = 0.8
DOUBTFUL_FALSE_RATE = 0.85
NEW_TRUE_RATE = 0.15
TABLE1_DISEASES = 15


def reproduce(
    *,
    dataset: Path,
    quoted: Path,
    data: str,
    min_mirnas: int | None,
    rank: int,
    seed: int,
    simulated: bool,
    tables: list[Path],
    figure1: list[Path],
    figure2: list[Path],
    figure3: list[Path],
    sweep_figure: list[Path],
    example_table: Path,
    measurements: Path,
) -> None:
    write_table(example.table(), example_table)
    save(example.figure(), figure3, simulated=False)

    study: Dataset = restore(dataset)
    tested = protocols.testable_diseases(study.network, min_mirnas)
    trials = protocols.cross_validation(study.network, tested, seed)
    ranks = sorted({*SWEEP, rank})
    scores = {model: _scores_by_rank(trials, model, ranks) for model in models.MIRAI}
    measured = {(model, one): measure(trials, scores[model][one]) for model in models.MIRAI for one in ranks}
    if measured[models.RECIPE, rank].empty:
        not_run(protocols.NOTHING_TO_TEST, tables, figure1, figure2, sweep_figure, simulated=simulated)
        write_measurements(measure_example(), measurements)
        return

    case = tested[0] if study.case_study is None else study.case_study
    aucs = _auc_table(study, measured[models.RECIPE, rank], measured[models.PRINTED, rank])
    doubtful, new = _ends_of_rankings(study, trials, scores[models.RECIPE][rank], measured[models.RECIPE, rank])
    sweep = [(model, one, by_disease(rows)["auc"].mean()) for (model, one), rows in measured.items()]
    results = {
        "table1": _table1(aucs, quoted if data == "paper" else None),
        "table2": doubtful[doubtful["disease"] == study.diseases[case]],
        "table3": new[new["disease"] == study.diseases[case]],
        "tableS1": aucs,
        "tableS2": doubtful,
        "tableS3": new,
        "rank_sweep": pd.DataFrame(sweep, columns=["model", "rank", "mean_auc"]),
    }
    for path in tables:
        write_table(results[path.stem], path)
    save(figures.auc_distribution(aucs), figure1, simulated=simulated)
    save(figures.rank_sweep(results["rank_sweep"], rank), sweep_figure, simulated=simulated)
    if case in tested:
        at_rank = {model: by_rank[rank] for model, by_rank in scores.items()}
        save(_roc_figure(study, case, trials, at_rank), figure2, simulated=simulated)
    else:
        save(_refit_roc(study, case, rank, seed), figure2, simulated=simulated)
    write_measurements([*measure_claims(study, results, rank, seed), *measure_example()], measurements)


def draw_roc(*, dataset: Path, disease: str, rank: int, seed: int, simulated: bool, figure: list[Path]) -> None:
    """Figure 2 for any disease."""
    study: Dataset = restore(dataset)
    column = study.find_disease(disease)
    if not study.network.links[:, column].any():
        raise InputError(f"{study.diseases[column]!r} has no known miRNA, so it has no ROC curve.")
    save(_refit_roc(study, column, rank, seed), figure, simulated=simulated)


def _refit_roc(study: Dataset, disease: int, rank: int, seed: int) -> Figure:
    trials = protocols.cross_validation(study.network, np.array([disease]), seed)
    scores = {model: _scores_by_rank(trials, model, [rank])[rank] for model in models.MIRAI}
    return _roc_figure(study, disease, trials, scores)


def _roc_figure(study: Dataset, disease: int, trials: list[Trial], scores: dict[str, list[np.ndarray]]) -> Figure:
    folds = {
        model: [
            (trial.truth[:, trial.diseases == disease].ravel(), fold[:, trial.diseases == disease].ravel())
            for trial, fold in zip(trials, by_fold, strict=True)
        ]
        for model, by_fold in scores.items()
    }
    return figures.roc_curves(study.diseases[disease], folds)


def _scores_by_rank(trials: list[Trial], model: str, ranks: list[int]) -> dict[int, list[np.ndarray]]:
    """One decomposition for each fold serves all ranks."""
    folds = [
        mirai.score_held_out(trial.network, models.MIRAI[model], trial.held_out, trial.diseases, ranks)
        for trial in shown(trials, model)
        if trial.held_out is not None
    ]
    return {rank: [scores[place] for scores in folds] for place, rank in enumerate(ranks)}


def _auc_table(study: Dataset, recipe: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame({"auc_recipe": by_disease(recipe)["auc"], "auc_printed": by_disease(printed)["auc"]})
    table.insert(0, "mirnas", study.network.links.sum(axis=0)[table.index])
    table = table.set_axis(pd.Index(study.diseases[table.index], name="disease")).reset_index()
    return table.sort_values("mirnas", ascending=False, kind="stable")


def _table1(aucs: pd.DataFrame, quoted: Path | None) -> pd.DataFrame:
    """On the paper's data, its 15 diseases beside the values that it quotes; otherwise the 15 best known."""
    table = aucs.head(TABLE1_DISEASES)
    if quoted:
        theirs = read_result(quoted).set_index("disease").add_prefix("published_")
        table = aucs.merge(theirs.reset_index(), on="disease")
    means = table.drop(columns=["disease", "mirnas", "published_mirnas"], errors="ignore").mean()
    return pd.concat([table, pd.DataFrame([{"disease": "Mean", **means}])])


def _ends_of_rankings(
    study: Dataset, trials: list[Trial], scores: list[np.ndarray], measured: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Known pairs at the bottom of a fold's ranking (doubtful), and unknown pairs at its top (new)."""
    rows = []
    for fold, disease, fold_auc in measured.query("auc > @TRUSTED_AUC")[["fold", "disease", "auc"]].itertuples(False):
        trial = trials[fold]
        place = list(trial.diseases).index(disease)
        truth, score, names = trial.truth[:, place], scores[fold][:, place], study.mirnas[trial.held_out]
        # A curve has a point for each distinct score, after its origin.
        point = 1 + np.unique(-score, return_inverse=True)[1]
        false_rate, true_rate = (rate[point] for rate in roc_curve(truth, score))
        for row in np.flatnonzero(np.where(truth, false_rate > DOUBTFUL_FALSE_RATE, true_rate < NEW_TRUE_RATE)):
            rates = false_rate[row], true_rate[row]
            rows.append((truth[row], study.diseases[disease], names[row], score[row], *rates, fold + 1, fold_auc))
    columns = ["known", "disease", "mirna", "score", "false_positive_rate", "true_positive_rate", "fold", "fold_auc"]
    table = pd.DataFrame(rows, columns=columns).sort_values(["disease", "mirna"])
    known = table.pop("known").astype(bool)
    return table[known], table[~known]
