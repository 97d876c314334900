"""Every model beside the count under each protocol, their differences, and the published benchmark."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from remir.methods.link_predictor import forecast
from remir.results import NotRun, Result
from remir.stats.roc import auc, average_precision
from remir.studies.association import results
from remir.studies.association.controls import intervals, measures, models
from remir.studies.association.controls.protocols import NOTHING_TO_TEST, trials_of
from remir.studies.association.results import COUNT, MODELS, PREDICTOR, RECIPE, Accuracy, Benchmark, Dataset, Measures

# The best of 36 methods in Huang et al. 2019, Genome Biology 20:202.
BEST_PUBLISHED = ("MCLPMDA (published; its candidate pairs may differ)", 0.311)
CONTROLS_OF_THE_PAPER = (results.RANDOM_FOLDS, results.TWIN_FOLDS, results.UNSEEN_DISEASES)
NO_BENCHMARK = NotRun("the config names no benchmark, or its files could not be had")
TABLES = ("controls/protocols", "controls/differences", "controls/diseases")


def compare(
    prepare: Dataset, accuracy: Accuracy, published: Accuracy | None, rank: int, min_mirnas: int | None, seed: int
) -> Result:
    """Without the paper's method, the tables hold what `accuracy` measured, and nothing more is fitted."""
    measured = accuracy.beside(published)
    if published:
        for protocol in CONTROLS_OF_THE_PAPER:
            if protocol not in accuracy.measures and (trials := trials_of(protocol, prepare, min_mirnas, seed)):
                measures.record(measured, protocol, trials, models.ours(trials, protocol, seed))
        if results.HIDDEN_LINKS in measured:
            trials = trials_of(results.HIDDEN_LINKS, prepare, min_mirnas, seed)
            measures.record(measured, results.HIDDEN_LINKS, trials, models.theirs(trials, rank))

    benchmark = score_benchmark(prepare.benchmark, seed) if prepare.benchmark else NO_BENCHMARK
    why_none = (
        NOTHING_TO_TEST if published else "the table has too few later reports, and the paper's folds are left out"
    )
    tables = _tables(_in_order(measured), prepare, seed) if measured else [NotRun(why_none)] * len(TABLES)
    return Result(tables=dict(zip(TABLES, tables, strict=True)) | {"controls/benchmark": benchmark})


def score_benchmark(benchmark: Benchmark, seed: int) -> pd.DataFrame:
    """Pooled measures over all pairs of the training set's miRNAs and diseases that it does not link."""
    probability = forecast(benchmark.network, seed=seed).probability
    by_mirna = np.array([probability[rows].max(axis=0) for rows in benchmark.mirna_rows])
    scores = {
        "miRNA's links x disease's links": np.outer(benchmark.train.sum(axis=1), benchmark.train.sum(axis=0)),
        PREDICTOR: np.column_stack([by_mirna[:, columns].max(axis=1) for columns in benchmark.disease_columns]),
    }
    unknown = ~benchmark.train
    truth = benchmark.test[unknown]
    rows = [
        (model, average_precision(truth, score[unknown]), auc(truth, score[unknown]), len(truth), truth.sum())
        for model, score in scores.items()
    ]
    columns = ["model", "pooled_average_precision", "pooled_auc", "candidates", "positives"]
    return pd.DataFrame([*rows, (*BEST_PUBLISHED, np.nan, np.nan, np.nan)], columns=columns)


def _in_order(measured: Measures) -> Measures:
    """The order of `PROTOCOLS` and `MODELS`, with the user's predictors last."""
    protocols = [name for one in results.PROTOCOLS for name in (one, one + results.AS_FINDINGS) if name in measured]
    places = {model: place for place, model in enumerate(MODELS)}
    return {
        protocol: dict(sorted(measured[protocol].items(), key=lambda item: places.get(item[0], len(places))))
        for protocol in protocols
    }


def _tables(measured: Measures, data: Dataset, seed: int) -> list[pd.DataFrame | NotRun]:
    rows, diseases = [], []
    for protocol, some in measured.items():
        for name, model in some.items():
            labels = {"protocol": protocol, "model": name}
            summary = intervals.summarise(model.diseases, some[COUNT].diseases, "auc_gain_over_count", seed)
            crossed = intervals.estimate(intervals.CROSSED, model, seed).columns(intervals.CROSSED)
            rows.append(labels | summary | crossed)
            own = pd.DataFrame(labels | {"disease": data.diseases[model.diseases.index]})
            diseases.append(own.join(model.diseases.reset_index(drop=True)))
    columns = ["protocol", "model", "against", "measure", "difference", "lower_95", "upper_95"]
    differences = pd.DataFrame(_differences(measured, seed), columns=columns)
    return [pd.DataFrame(rows), differences, pd.concat(diseases, ignore_index=True)]


def _differences(measured: Measures, seed: int) -> Iterator[tuple[object, ...]]:
    """The user's predictors, ours and MiRAI's recipe, each against those of remir's that come after it."""
    for protocol, some in measured.items():
        ours = [name for name in (PREDICTOR, RECIPE, COUNT) if name in some]
        pairs = [(name, other) for name in some if name not in MODELS for other in ours]
        pairs += [(name, other) for place, name in enumerate(ours) for other in ours[place + 1 :]]
        for name, other in pairs:
            for measure in (*intervals.BY_DISEASE, intervals.CROSSED):
                yield protocol, name, other, measure, *intervals.estimate(measure, some[name], seed, minus=some[other])
