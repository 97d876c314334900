"""What the report says about an analysis."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from remir.formats.results import NOT_RUN, read_result
from remir.formats.work import restore
from remir.methods.link_predictor import is_dated
from remir.report.summary import Exhibit, MirnaEvidence, Summary, count
from remir.studies.association import models, naming, protocols
from remir.studies.association.dataset import Dataset

REPORTED_PAIRS = 100
FORECAST_TESTS = {
    protocols.LATER_RELEASE: "Tested on the later release",
    protocols.LATER_PAPERS: "Trained on the table's earlier papers and tested on its later ones",
}


def summarise(
    *, dataset: Path, names: Path, findings: Path, comparison: Path, exhibits: list[Path], rank: int, summary: Path
) -> None:
    """`exhibits` are the other files that the report shows; they lie beside `summary`."""
    data: Dataset = restore(dataset)
    top = read_result(findings, text=["mirna", "disease"], rows=REPORTED_PAIRS)
    compared = read_result(comparison)
    notes = data.notes + [f"Cross-validation was not run: {reason}." for reason in compared.get(NOT_RUN, [])]
    results = {} if NOT_RUN in compared else {(row["protocol"], row["model"]): row for _, row in compared.iterrows()}
    Summary(
        data=_describe_data(data, read_result(names, text=["given", "used"])),
        finding=_describe_finding(data, top, results),
        control=_describe_control(results),
        findings=_findings(has_benchmark=data.benchmark is not None),
        published=_published(),
        methods=" ".join(_methods(data, rank, compared=bool(results))),
        mirnas=[
            MirnaEvidence(row["mirna"], "finding", f"predicted for {row['disease']}, rank {row['rank']}")
            for row in top.drop_duplicates("mirna").to_dict("records")
        ],
        notes=notes,
    ).write(summary)


def _methods(data: Dataset, rank: int, *, compared: bool) -> Iterator[str]:
    yield "Where the references had them, diseases were mapped to MeSH headings and miRNAs to miRBase precursors."
    task = (
        "the table's later reports from its earlier ones"
        if is_dated(data.network.reports[:, 2])
        else "a random part of the table's links from the rest"
    )
    yield f"Unknown pairs were ranked by a penalised logistic model, trained to predict {task}."
    if compared:
        yield (
            f"MiRAI (Pasquier and Gardès 2016) was run at rank {rank} with Lin similarity between diseases, both as "
            "printed and by the recipe of its released program. Models were compared by their mean AUC over diseases, "
            "with 95% intervals from 2,000 bootstrap samples of the diseases."
        )


def _describe_data(data: Dataset, names: pd.DataFrame) -> str:
    links, outcomes = data.network.links, names["outcome"]
    return (
        f"{count(int(links.sum()), 'link')} between {count(links.shape[0], 'miRNA')} and "
        f"{count(links.shape[1], 'disease')}, from {count(data.rows, 'row')}; "
        f"{count(int(outcomes.isin([naming.RENAMED, naming.EXPANDED]).sum()), 'name')} changed, "
        f"{(outcomes == naming.DROPPED).sum():,} dropped, and {(outcomes == naming.UNKNOWN).sum():,} kept although "
        "miRBase or MeSH lacks them."
    )


def _describe_finding(data: Dataset, top: pd.DataFrame, results: dict[tuple[str, str], pd.Series]) -> str:
    if top.empty:
        return "The table links every miRNA to every disease, so there is nothing to rank."
    first = f"Of {count(int((~data.network.links).sum()), 'unknown pair')}, {top['mirna'][0]} with {top['disease'][0]} "
    for protocol, opening in FORECAST_TESTS.items():
        if (protocol, models.PREDICTOR) in results:
            ours, baseline = results[protocol, models.PREDICTOR], results[protocol, models.COUNT]
            return (
                f"{first}ranks first. {opening}, the forecast has a mean AUC of {ours['auc']:.3f} (counting a miRNA's "
                f"diseases: {baseline['auc']:.3f}), and {ours['top10_precision']:.0%} of a disease's top ten came true."
            )
    return f"{first}ranks first. Too few links are dated, or in a later release, to measure this ranking's accuracy."


def _describe_control(results: dict[tuple[str, str], pd.Series]) -> str:
    parts = [
        f"{results[protocol, models.RECIPE]['auc']:.3f} against {results[protocol, models.COUNT]['auc']:.3f} {phrase}"
        for protocol, phrase in (
            (protocols.RANDOM_FOLDS, "under the paper's folds"),
            (protocols.TWIN_FOLDS, "with twin loci kept together"),
            (protocols.LATER_RELEASE, "on the later release"),
        )
        if (protocol, models.RECIPE) in results
    ]
    if not parts:
        return "The table is too small to cross-validate."
    return f"Mean AUC of MiRAI's recipe against a plain count of each miRNA's other diseases: {'; '.join(parts)}."


def _findings(*, has_benchmark: bool) -> list[Exhibit]:
    exhibits = [
        Exhibit.of_both(
            "Unknown pairs",
            "All pairs that the table lacks, by how likely they are to be reported next. The score favours "
            "well-studied miRNAs and diseases, as the literature does; it is no evidence of a cause.",
            "findings",
        ),
        Exhibit(
            "Evidence",
            "For the top pairs: the miRNA's diseases that are close in MeSH (with their similarity), and its twins, "
            "family, neighbours and sharers of targets that are already linked to the disease.",
            table="evidence",
        ),
        Exhibit("Names", "Names that were changed, dropped or not found.", table="names"),
    ]
    benchmark = Exhibit(
        "Benchmark of Huang et al. 2019",
        "Average precision over all unknown pairs at once. The published value may rest on other candidate pairs.",
        table="controls/benchmark",
    )
    return [*exhibits, benchmark] if has_benchmark else exhibits


def _published() -> list[Exhibit]:
    comparison = Exhibit.of_both(
        "Models beside the count baseline",
        "Twin loci make the same mature miRNA, so the paper's folds let one give away the other's links. Where pairs "
        "are hidden, the predictor adds a recovery model to the forecast; findings.tsv is the forecast alone.",
        "controls/protocols",
    )
    ablation = Exhibit.of_both("Ablation", "Each model refitted without one source of data.", "controls/ablation")
    doubtful = "Known links that the recipe ranks past a false positive rate of 0.85."
    new = "Unknown pairs that the recipe ranks before a true positive rate of 0.15."
    return [
        Exhibit(
            "Figure 1 and Table S1",
            "The AUC of each disease in five-fold cross-validation.",
            "published/figure1",
            "published/tableS1",
            [comparison, ablation],
        ),
        Exhibit("Figure 2", "ROC curves of the case study, one for each fold.", "published/figure2"),
        Exhibit.of_both(
            "Figure 3",
            "The paper's worked example of the network projection.",
            "published/figure3",
        ),
        Exhibit("Table 1", "Well-known diseases. Published columns are quoted, not rerun.", table="published/table1"),
        Exhibit("Table 2", f"{doubtful} For the case study.", table="published/table2"),
        Exhibit("Table 3", f"{new} For the case study.", table="published/table3"),
        Exhibit("Table S2", doubtful, table="published/tableS2"),
        Exhibit("Table S3", new, table="published/tableS3"),
        Exhibit.of_both("Choice of rank", "Mean AUC at ranks from 50 to 500.", "published/rank_sweep"),
    ]
