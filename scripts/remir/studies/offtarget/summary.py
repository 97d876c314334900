"""The study's sentences and captions for the report, and its values for the paper's claims."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from remir.formats.results import NOT_RUN, read_result
from remir.report.claims import write_measurements
from remir.report.summary import MirnaEvidence, Summary, count
from remir.studies.offtarget.exhibits import finding_exhibits, published_exhibits
from remir.studies.offtarget.measurements import measure

TEXT = [
    *("experiment", "experiment_1", "experiment_2", "skipped", "expected_shape", "shape"),
    *("mirna", "mirnas", "human", "term", "bound_p"),
]
Tables = Mapping[str, pd.DataFrame]


def run(
    *, tables: list[Path], supplement: list[Path], fdr: float, scrambles: int, summary: Path, measurements: Path
) -> None:
    # Those of experiments that have since left the sheet.
    for figure in set(measurements.parent.glob("figureS*")) - set(supplement):
        figure.unlink()
    read = {path.name.partition(".")[0]: read_result(path, text=TEXT) for path in tables}
    write_measurements(measure(read), measurements)
    not_run = {name: table[NOT_RUN][0] for name, table in read.items() if NOT_RUN in table}
    scaled = "Counts were scaled by median ratios. " if (read["inputs"]["scale"] == "counts").any() else ""
    Summary(
        data=_data(read["inputs"]),
        finding=_finding(read, fdr),
        control=_control(read),
        findings=finding_exhibits(not_run),
        published=published_exhibits(list(read["table1"]["experiment"]), not_run),
        methods=(
            f"{scaled}Values were put on the log2 scale and corrected for each sample's trend with expression. Each "
            "gene was fitted to a linear model, with terms for any pairs, batches and platforms in the sample sheet, "
            "and tested by a moderated t test whose prior variance follows expression (Smyth 2004), at a "
            f"false discovery rate of {fdr:g}. A response was called common if it held among the miRNAs without a "
            "seed match whichever one was left out. The published method (Taguchi 2018) standardised each sample, "
            "applied the higher-order singular value decomposition and kept outlying genes at an adjusted "
            f"chi-squared P below 0.01; it was repeated with {count(scrambles, 'set')} of scrambled labels."
        ),
        mirnas=_mirnas(read, fdr),
        notes=_notes(read, not_run),
    ).write(summary)


def _data(inputs: pd.DataFrame) -> str:
    used = inputs[inputs["skipped"] == ""]
    lost = used[["rows_of_several_genes", "rows_without_gene", "rows_without_ortholog"]].to_numpy().sum()
    return (
        f"{count(len(used), 'experiment')} with {count(int(used['samples'].sum()), 'sample')} and "
        f"{count(int(used['rows_read'].sum()), 'row')}, of which {int(lost):,} could not be given one human gene and "
        f"{int(used['constant_rows'].sum()):,} are constant. Of their "
        f"{count(int(used['genes'].sum()), 'gene')}, {int(used['genes_tested'].sum()):,} are expressed and were tested."
    )


def _finding(tables: Tables, fdr: float) -> str:
    counts = tables["counts"]
    total = int(counts["responding"].sum())
    if not total:
        return f"No gene responds to transfection at a false discovery rate of {fdr:g}."
    sentence = (
        f"At a false discovery rate of {fdr:g} there are {count(total, 'response')} of genes to transfection, in "
        f"{(counts['responding'] > 0).sum()} of {count(len(counts), 'experiment')}"
    )
    common, seeded = counts["common"].sum(), counts["seed-matched"].sum()
    kinds = f"; {common:,} are common to an experiment's miRNAs and {seeded:,} are seed-matched targets"
    sentence += f"{kinds if common or seeded else ''}."
    pairs = tables["shared"].query("scope == 'off-target'")
    if shared := int(pairs["shared"].sum()):
        sentence += (
            f" Pairs of experiments share {count(shared, 'possible off-target gene')}, where expression level predicts "
            f"{pairs['expected_matched'].sum():,.0f}; {pairs['same_direction'].sum() / shared:.0%} move the same way."
        )
    return sentence


def _control(tables: Tables) -> str:
    totals = tables["overlaps"].set_index("comparison")
    lists = tables["selections"].query("transfection and genes > 0")
    if lists.empty:
        return "The paper's method selects no gene."
    top, again = (
        (lists[column] * lists["genes"]).sum() / lists["genes"].sum()
        for column in ("share_in_top_5_percent", "share_selected_when_scrambled")
    )
    sentence = (
        f"Of the genes that the paper's method selects, {top:.0%} are among the 5% best expressed, and {again:.0%} "
        "are also selected with scrambled labels."
    )
    if "true labels" in totals.index:
        true = totals.loc["true labels"]
        sentence += (
            f" Pairs of experiments share {count(int(true['shared']), 'gene')}, against {true['expected']:,.0f} by "
            f"chance, {true['expected_matched']:,.0f} at the same expression and "
            f"{totals['shared']['scrambled labels']:,.0f} with scrambled labels."
        )
    return sentence


def _mirnas(tables: Tables, fdr: float) -> list[MirnaEvidence]:
    evidence = [
        MirnaEvidence(mirna, "input", f"transfected in {row['experiment']}")
        for row in tables["table1"].to_dict("records")
        for mirna in row["mirnas"].split()
        if re.fullmatch(r"(?i)([a-z]{3}-)?(mir|let)[\w*-]+", mirna)
    ]
    if NOT_RUN not in tables["seed_effects"]:
        evidence += [
            MirnaEvidence(
                row["mirna"], "finding", f"its targets fall in {row['experiment']}, adjusted P {row['p_adjusted']:.2g}"
            )
            for row in tables["seed_effects"].to_dict("records")
            if row["p_adjusted"] <= fdr
        ]
    return evidence


def _notes(tables: Tables, not_run: dict[str, str]) -> list[str]:
    notes = []
    if dyed := list(tables["inputs"].query("dye_follows_group == True")["experiment"]):
        notes.append(f"The dyes were never swapped in {', '.join(dyed)}, so a common response there may be dye bias.")
    for row in tables["inputs"].to_dict("records"):
        name = row["experiment"]
        if row["skipped"]:
            notes.append(f"Experiment {name} was not run, since {row['skipped']} is skipped.")
            continue
        if row["expected_shape"] not in {"", row["shape"]}:
            notes.append(f"Experiment {name} has the shape {row['shape']}, not the expected {row['expected_shape']}.")
        if row["rows_not_in_hgnc"] > row["rows_read"] / 2 and not row["rows_renamed"]:
            notes.append(f"Most features of {name} were not matched to HGNC, so they are compared by their own names.")
    notes += [
        f"In {row['experiment']}, gene vector {row['gene_components']} is used; the rule gives {row['by_rule']}."
        for row in tables["table1"].to_dict("records")
        if str(row["by_rule"]) not in str(row["gene_components"]).split("+")
    ]
    notes += [
        f"In {row['experiment']}, {row['splits_with_any_gene']} of {row['splits']} splits of the controls report "
        "genes, so the controls may differ by more than noise. Pairs or batches in the sheet allow for that."
        for row in tables["control_splits"].to_dict("records")
        if row["splits_with_any_gene"] > 0.2 * row["splits"]
    ]
    notes += [
        f"{row['experiment_1']} and {row['experiment_2']} have no gene name in common, so they cannot overlap. "
        "Give their platforms in the sheet."
        for row in tables["table2_pairs"].query("universe == 0").to_dict("records")
    ]
    if "bound_list" in tables["table12"]:
        notes.append(f"Table 12's Dicer-bound genes, uncited in the paper, are a {tables['table12']['bound_list'][0]}.")
    return notes + [f"{name}.tsv was not made: {reason}." for name, reason in not_run.items()]
