"""Every model beside the count baseline under each protocol, the ablation, and the published benchmark."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_not_run, write_table
from remir.formats.work import restore
from remir.methods.link_predictor import forecast
from remir.methods.network import SOURCES
from remir.methods.progress import shown
from remir.report.not_run import not_run
from remir.report.style import save
from remir.stats.roc import auc, average_precision, bootstrap_interval
from remir.studies.association import figures, models, protocols
from remir.studies.association.dataset import Benchmark, Dataset
from remir.studies.association.protocols import Trial, by_disease, measure

# The best of 36 methods in Huang et al. 2019, Genome Biology 20:202.
BEST_PUBLISHED = ("MCLPMDA (published; its candidate pairs may differ)", 0.311)
SOURCES_OF = {
    models.RECIPE: ("mesh", "targets", "neighbours", "families", "text"),
    models.PREDICTOR: tuple(source for source in SOURCES if source != "text"),
}


def compare(
    *,
    dataset: Path,
    min_mirnas: int | None,
    rank: int,
    seed: int,
    simulated: bool,
    table: Path,
    diseases: Path,
    benchmark: Path,
    figure: list[Path],
) -> None:
    data: Dataset = restore(dataset)
    if data.benchmark:
        write_table(score_benchmark(data.benchmark, seed), benchmark)
    else:
        write_not_run("the config names no benchmark", benchmark)

    measured = []
    for protocol, trials in _trials(data, min_mirnas, seed).items():
        scores = [models.all_scores(trial, rank=rank, seed=seed) for trial in shown(trials, f"Models under {protocol}")]
        for model in scores[0]:
            rows = by_disease(measure(trials, (one[model] for one in scores)))
            measured += [rows.reset_index().assign(protocol=protocol, model=model)] if len(rows) else []
    if not measured:
        return not_run(protocols.NOTHING_TO_TEST, [table, diseases], figure, simulated=simulated)
    each = pd.concat(measured)
    summary = pd.DataFrame(
        {"protocol": protocol, "model": model} | _summarise(rows, group[group["model"] == models.COUNT], seed)
        for protocol, group in each.groupby("protocol", sort=False)
        for model, rows in group.groupby("model", sort=False)
    ).rename(columns=lambda name: name.replace("gain", "gain_over_count"))
    write_table(summary, table)
    each = each.assign(disease=data.diseases[each["disease"]])
    write_table(each.set_index(["protocol", "model"]).reset_index(), diseases)
    save(figures.protocols(summary), figure, simulated=simulated)
    return None


def ablate(
    *,
    dataset: Path,
    ablation: bool,
    min_mirnas: int | None,
    rank: int,
    seed: int,
    simulated: bool,
    table: Path,
    figure: list[Path],
) -> None:
    """Refit without each source, under the twin folds and the later release (or else the later papers)."""
    if not ablation:
        return not_run("the config sets ablation to false", [table], figure, simulated=simulated)
    available = _trials(restore(dataset), min_mirnas, seed)
    in_time = protocols.LATER_RELEASE if protocols.LATER_RELEASE in available else protocols.LATER_PAPERS
    rows = []
    for protocol in (one for one in (protocols.TWIN_FOLDS, in_time) if one in available):
        for model, sources in SOURCES_OF.items():
            full = _measure_model(available[protocol], model, rank, seed)
            for source in shown(sources if len(full) else (), f"Ablation of {model}"):
                network = available[protocol][0].network.without(source)
                trials = [replace(trial, network=network) for trial in available[protocol]]
                summary = _summarise(_measure_model(trials, model, rank, seed), full, seed)
                rows.append({"protocol": protocol, "model": model, "without": source} | summary)
    if not rows:
        return not_run(protocols.NOTHING_TO_TEST, [table], figure, simulated=simulated)
    changes = pd.DataFrame(rows).rename(columns=lambda name: name.replace("gain", "change"))
    write_table(changes, table)
    save(figures.ablation(changes), figure, simulated=simulated)
    return None


def score_benchmark(benchmark: Benchmark, seed: int) -> pd.DataFrame:
    """Pooled measures over all pairs of the training set's miRNAs and diseases that it does not link."""
    probability = forecast(benchmark.network, seed=seed).probability
    by_mirna = np.array([probability[rows].max(axis=0) for rows in benchmark.mirna_rows])
    scores = {
        "miRNA's links x disease's links": np.outer(benchmark.train.sum(axis=1), benchmark.train.sum(axis=0)),
        models.PREDICTOR: np.column_stack([by_mirna[:, columns].max(axis=1) for columns in benchmark.disease_columns]),
    }
    unknown = ~benchmark.train
    truth = benchmark.test[unknown]
    rows = [
        (model, average_precision(truth, score[unknown]), auc(truth, score[unknown]), len(truth), truth.sum())
        for model, score in scores.items()
    ]
    columns = ["model", "pooled_average_precision", "pooled_auc", "candidates", "positives"]
    return pd.DataFrame([*rows, (*BEST_PUBLISHED, np.nan, np.nan, np.nan)], columns=columns)


def _trials(data: Dataset, min_mirnas: int | None, seed: int) -> dict[str, list[Trial]]:
    network = data.network
    tested = protocols.testable_diseases(network, min_mirnas)
    trials = {
        protocols.RANDOM_FOLDS: protocols.cross_validation(network, tested, seed),
        protocols.TWIN_FOLDS: protocols.cross_validation(network, tested, seed, twins_together=True),
        protocols.LATER_RELEASE: [] if data.later is None else protocols.later_release(network, tested, data.later),
        protocols.LATER_PAPERS: protocols.later_papers(network, tested),
        protocols.UNSEEN_DISEASES: protocols.unseen_diseases(network, tested),
    }
    return {protocol: some for protocol, some in trials.items() if some}


def _measure_model(trials: list[Trial], model: str, rank: int, seed: int) -> pd.DataFrame:
    scores = (
        models.mirai_scores(trial, model, rank)
        if model in models.MIRAI
        else models.predictor_scores(trial, seed)[model]
        for trial in trials
    )
    return by_disease(measure(trials, scores))


def _summarise(rows: pd.DataFrame, baseline: pd.DataFrame, seed: int) -> dict[str, float]:
    """Means over diseases with 95% intervals from resampling them. The gain in AUC is paired by disease."""
    values = {name: rows[name].to_numpy() for name in ("auc", "average_precision", "top10_precision")}
    values["auc_gain"] = values["auc"] - baseline["auc"].to_numpy()
    summary = {"diseases": len(rows), "positives": rows["positives"].sum()}
    for name, column in values.items():
        low, high = bootstrap_interval(column, seed=seed)
        summary |= {name: column.mean(), f"{name}_low": low, f"{name}_high": high}
    return summary
