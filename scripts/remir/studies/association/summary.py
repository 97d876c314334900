"""What the report says about an analysis."""

from collections.abc import Iterator

import pandas as pd

from remir.report.summary import MirnaEvidence, Summary, count
from remir.results import Result
from remir.studies.association import results
from remir.studies.association.controls.intervals import CROSSED, Estimate, estimate
from remir.studies.association.results import COUNT, PREDICTOR, PRINTED, RECIPE, Accuracy, Dataset, Measured, Measures

REPORTED_PAIRS = 100
NAMED = 3
FORECAST_TESTS = {
    results.LATER_RELEASE: "Tested on the later release",
    results.LATER_PAPERS: "Trained on the table's earlier papers and tested on its later ones",
}
CONTROLS = {
    results.RANDOM_FOLDS: ("folds", "under the paper's folds"),
    results.TWIN_FOLDS: ("twins", "with twin loci kept together"),
    results.LATER_RELEASE: ("later", "on links reported later"),
}
BETTER = "MiRAI beats a plain count of other diseases"
NO_BETTER = "MiRAI does no better than a plain count of other diseases"
UNDECIDED = "Too few diseases were tested to tell MiRAI from a plain count of other diseases"


def summarise(
    prepare: Dataset, findings: Result, accuracy: Accuracy, published: Accuracy | None, rank: int, seed: int
) -> Summary:
    ranked = findings.table("findings")
    measured = {protocol: some for protocol, some in accuracy.beside(published).items() if RECIPE in some}
    ours = [_describe_accuracy(prepare, accuracy.measures, seed), *_describe_case(prepare, findings)]
    return Summary(
        answer=_answer(prepare, ranked, accuracy.measures, seed),
        details=[*_describe_others(accuracy.measures, seed), *(ours if len(ranked) else [])],
        data=prepare.understood,
        control=_describe_control(measured, seed) if published else "",
        facts=dict(_facts(measured, seed)),
        methods=" ".join(_methods(prepare, rank, compared=bool(accuracy.measures or measured), mirai=bool(measured))),
        citations=["pasquier2016", "lin1998"] if measured else ["lin1998"],
        mirnas=list(_mirnas(prepare, ranked)) if prepare.kind == "mirna" else [],
        notes=[*prepare.notes, *findings.notes],
    )


def _test_of_forecast(measured: Measures) -> tuple[str, dict[str, Measured]]:
    """The words for the most telling test of the findings that could be run, and its models."""
    for protocol, opening in FORECAST_TESTS.items():
        if some := measured.get(protocol + results.AS_FINDINGS) or measured.get(protocol):
            return opening, some
    return "", {}


def _answer(data: Dataset, ranked: pd.DataFrame, measured: Measures, seed: int) -> str:
    if ranked.empty:
        return f"The table links every {data.noun} to every disease, so there is nothing to rank."
    first, (_, tested) = ranked.iloc[0], _test_of_forecast(measured)
    best = f"Of {count(len(ranked), 'unreported pair')}, {first[data.kind]} with {first['disease']}"
    if tested:
        least_auc = estimate("auc", tested[PREDICTOR], seed).low
        if pd.isna(least_auc):
            return f"{best} ranks first, but too few diseases gained links to tell how far the ranking can be trusted."
        if least_auc <= 0.5:
            return f"{best} ranks first, but the ranking foretold later reports no better than a guess."
    return f"{best} is the likeliest to be reported next."


def _describe_accuracy(data: Dataset, measured: Measures, seed: int) -> str:
    opening, tested = _test_of_forecast(measured)
    if not tested:
        return "Too few links are dated, or in a later release, to measure this ranking's accuracy."
    ours, crossed = tested[PREDICTOR].diseases.mean(), estimate(CROSSED, tested[PREDICTOR], seed)
    sentence = (
        f"{opening}, the forecast has a mean AUC of {ours['auc']:.3f} (counting a {data.noun}'s diseases: "
        f"{_auc(tested[COUNT]):.3f}), and {ours['top10_precision']:.0%} of a disease's top ten came true."
    )
    if pd.isna(crossed.low):
        return sentence
    share = _with_interval(crossed, ".0%")
    return f"{sentence} Where popularity cannot help, it is right {share} of the time; a guess is right 50%."


def _with_interval(one: Estimate, number_format: str) -> str:
    value, low, high = (format(number, number_format) for number in one)
    return (
        f"{value} (too few diseases for an interval)" if pd.isna(one.low) else f"{value} (95% interval {low} to {high})"
    )


def _describe_case(data: Dataset, findings: Result) -> Iterator[str]:
    disease = data.diseases[data.case_study]
    best = findings.table("findings/rankings").query("disease == @disease and place <= @NAMED")
    if len(best):
        likeliest, specific = (", ".join(rows[data.kind]) for _, rows in best.groupby("ranking"))
        yield f"For {disease}, the likeliest are {likeliest}, and the most specific {specific}."


def _describe_others(measured: Measures, seed: int) -> Iterator[str]:
    """Each of the user's predictors, under the most telling protocol that it was scored for."""
    order = [results.LATER_RELEASE, results.LATER_PAPERS, results.HIDDEN_LINKS, results.TWIN_FOLDS, *results.PROTOCOLS]
    for name in sorted({name for some in measured.values() for name in some} - set(results.MODELS)):
        protocol = next(one for one in order if name in measured.get(one, {}))
        some = measured[protocol]
        gains = (estimate("auc", some[name], seed, minus=some[other]) for other in (COUNT, PREDICTOR))
        on_count, on_ours = (_with_interval(gain, "+.3f") for gain in gains)
        yield (
            f"Under the protocol '{protocol}', {name} has a mean AUC of {_auc(some[name]):.3f}: {on_count} against the "
            f"count, and {on_ours} against our predictor."
        )


def _describe_control(measured: Measures, seed: int) -> str:
    cases: dict[str, list[str]] = {NO_BETTER: [], BETTER: [], UNDECIDED: []}
    for protocol, (_, phrase) in CONTROLS.items():
        if some := measured.get(protocol):
            low = estimate("auc", some[RECIPE], seed, minus=some[COUNT]).low
            verdict = UNDECIDED if pd.isna(low) else BETTER if low > 0 else NO_BETTER
            cases[verdict].append(f"{phrase} (mean AUC {_auc(some[RECIPE]):.3f} against {_auc(some[COUNT]):.3f})")
    sentences = [f"{verdict} {' and '.join(some)}." for verdict, some in cases.items() if some]
    return " ".join(sentences) or "The table is too small to cross-validate."


def _facts(measured: Measures, seed: int) -> Iterator[tuple[str, float]]:
    for protocol, (key, _) in CONTROLS.items():
        if some := measured.get(protocol):
            for name, model in {"recipe": RECIPE, "printed": PRINTED, "count": COUNT}.items():
                yield f"{key}_{name}_auc", _auc(some[model])
            yield f"{key}_gain_low", estimate("auc", some[RECIPE], seed, minus=some[COUNT]).low


def _auc(model: Measured) -> float:
    return model.diseases["auc"].mean()


def _mirnas(data: Dataset, ranked: pd.DataFrame) -> Iterator[MirnaEvidence]:
    known = dict(zip(data.mirnas, data.network.links.sum(axis=1).tolist(), strict=True))
    for row in ranked.drop_duplicates("mirna").to_dict("records"):
        links = f"linked to {count(known[row['mirna']], 'disease')}"
        if row["rank"] <= REPORTED_PAIRS:
            yield MirnaEvidence(row["mirna"], "finding", f"predicted for {row['disease']}, rank {row['rank']}; {links}")
        else:
            best = f"its best new pair, with {row['disease']}, ranks {row['rank']:,}"
            yield MirnaEvidence(row["mirna"], "tested", f"{links}; {best}")


def _methods(data: Dataset, rank: int, *, compared: bool, mirai: bool) -> Iterator[str]:
    loci = " and miRNAs to miRBase precursors" if data.kind == "mirna" else ""
    yield (
        f"Where the references had them, diseases were mapped to MeSH headings{loci}. Diseases were related by "
        "their semantic similarity (Lin 1998)."
    )
    task = "the table's later reports from its earlier ones" if data.is_dated else "a random part of its links"
    yield f"Unreported pairs were ranked by a penalised logistic model, trained to predict {task}."
    if data.network.same_product.nnz:
        yield "Loci of one mature miRNA were ranked as one, and not for a disease that any of them was linked to."
    yield f"Specificity is the residual of a pair's log2 odds from an additive fit of its {data.noun} and its disease."
    if mirai:
        yield (
            f"MiRAI (Pasquier and Gardès 2016) was run at rank {rank}, both as printed and by the recipe of its "
            "released program."
        )
    if compared:
        yield (
            "Models were compared by their mean AUC over diseases, and by how often they preferred the true pairing of "
            "two hidden links to the crossed one, with 95% intervals from 2,000 bootstrap samples of the diseases."
        )
