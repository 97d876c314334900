"""The study's sentences for the report and the terminal, and the facts that decide the paper's verdict."""

import re
from collections import Counter

import pandas as pd

from remir.report.summary import MirnaEvidence, Summary, count
from remir.results import Result
from remir.studies.offtarget.results import GUIDE, UNKNOWN_SOURCE, UNTESTED, WORKED, Experiments, Findings, Published
from remir.studies.offtarget.summary.answer import MOST_NAMED, answer, details, reagent_of, rows_of
from remir.studies.offtarget.summary.claim import control_facts, control_sentence, shared_facts, shared_sentence
from remir.studies.offtarget.summary.methods import methods

MANY_SPLITS = 0.2
"""The share of the controls' splits that may report a gene by chance, given that they overlap."""
_MIRNA_NAME = re.compile(r"(?i)([a-z]{3}-)?(mir|let)[\w*-]+")


def summarise(
    prepare: Experiments,
    findings: Findings,
    followup: Result,
    published: Published | None,
    controls: Result | None,
    fdr: float,
    scrambles: int,
) -> Summary:
    facts = shared_facts(followup.table("findings/shared")) | (control_facts(controls) if controls else {})
    paragraph, citations = methods(prepare, findings, followup, fdr, scrambles if controls else 0)
    notes = [*findings.notes, *_control_notes(findings, followup), *_input_notes(prepare, followup)]
    return Summary(
        answer=answer(findings, fdr),
        details=list(filter(None, [*details(findings, followup, fdr), shared_sentence(facts)])),
        data=[*_data(prepare), *prepare.notes],
        quality=prepare.quality.sentences,
        control=control_sentence(controls, facts) if controls else "",
        facts=facts,
        methods=paragraph,
        datasets=prepare.datasets,
        citations=citations,
        mirnas=_mirnas(findings),
        notes=[*notes, *(_paper_notes(published) if published else [])],
    )


def _data(prepare: Experiments) -> list[str]:
    used = prepare.table("published/inputs").query("skipped == ''")
    lost = used[["rows_of_several_genes", "rows_without_gene", "rows_without_ortholog"]].to_numpy().sum()
    what = count(len(prepare.organisms), "transfection experiment")
    if others := len(used) - len(prepare.organisms):
        what += f" and {others} without transfection"
    return [
        f"{what}, given as finished tests." if prepare.finished else f"{what}, with {used['samples'].sum():,} samples.",
        f"Of {count(int(used['rows_read'].sum()), 'row')}, {int(lost):,} could not be given one human gene, and "
        f"{int(used['genes_tested'].sum()):,} are expressed genes that were tested.",
    ]


def _mirnas(findings: Findings) -> list[MirnaEvidence]:
    targets = Counter((row["experiment"], row["mirna"], row["seed"]) for row in rows_of(findings, "findings/targets"))
    evidence = []
    for row in rows_of(findings, "findings/seed_effects"):
        name, mirna = row["experiment"], row["mirna"]
        if not _MIRNA_NAME.fullmatch(mirna) or not row["strand"].endswith(GUIDE):
            continue
        if row["verdict"] == WORKED:
            shift = f"its targets move by {row['effect']:.2f} log2 in {name}, adjusted P {row['p_adjusted']:.2g}"
            found = count(targets[name, mirna, row["seed"]], "direct target")
            text = f"{shift}; {found if row['strand'] == GUIDE else 'as the control'}"
            evidence.append(MirnaEvidence(mirna, "finding", text))
        else:
            kind = "input" if row["verdict"] == UNTESTED else "tested"
            evidence.append(MirnaEvidence(mirna, kind, f"transfected in {name}; {row['verdict']}: {row['reason']}"))
    for row in rows_of(findings, "findings/seeds"):
        if row["source"] == UNKNOWN_SOURCE:
            way = "fall" if row["z"] < 0 else "rise"
            text = f"genes with its seed's site {way} under {reagent_of(row)}, adjusted P {row['p_adjusted']:.2g}"
            evidence += [MirnaEvidence(mirna, "finding", text) for mirna in row["mirnas"].split()]
    return evidence


def _control_notes(findings: Findings, followup: Result) -> list[str]:
    have_common = set(findings.table("findings/counts").query("common > 0")["experiment"])
    notes = [
        f"In {row['experiment']}, the control {row['mirna']} silences genes itself. Those with its sites are not "
        "called common, but what lies downstream of them may be. Mock-transfected controls would tell."
        for row in rows_of(findings, "findings/seed_effects")
        if row["strand"] == "control's guide" and row["verdict"] == WORKED and row["experiment"] in have_common
    ]
    return notes + [
        f"In {row['experiment']}, {row['splits_with_any_gene']} of {row['splits']} splits of the controls report "
        "genes, so the controls may differ by more than noise. Pairs or batches in the sheet allow for that."
        for row in rows_of(followup, "controls/control_splits")
        if row["splits_with_any_gene"] > MANY_SPLITS * row["splits"]
    ]


def _input_notes(prepare: Experiments, followup: Result) -> list[str]:
    notes, inputs = [], prepare.table("published/inputs")
    for row in inputs.astype(object).where(pd.notna(inputs), "").to_dict("records"):
        name = row["experiment"]
        if row["skipped"] not in {"", "failed"}:
            notes.append(f"Experiment {name} was not run, since {row['skipped']} is skipped.")
        if row.get("dye_follows_group"):
            notes.append(f"The dyes were never swapped in {name}, so a common response there may be dye bias.")
        if row.get("expected_shape") not in {None, "", row.get("shape")}:
            notes.append(f"Experiment {name} has the shape {row['shape']}, not the expected {row['expected_shape']}.")
    apart = followup.table("findings/shared").query("scope == 'all' and universe == 0").head(MOST_NAMED)
    return notes + [
        f"{first} and {second} have no gene name in common, so they cannot overlap. Give their platforms in the sheet."
        for first, second in zip(apart["experiment_1"], apart["experiment_2"], strict=True)
    ]


def _paper_notes(published: Published) -> list[str]:
    notes = [
        f"In {row['experiment']}, gene vector {row['gene_components']} is used; the rule gives {row['by_rule']}."
        for row in rows_of(published, "published/table1")
        if str(row["by_rule"]) not in row["gene_components"].split("+")
    ]
    bound = [row["bound_list"] for row in rows_of(published, "published/table12") if "bound_list" in row]
    return notes + [f"Table 12's Dicer-bound genes, uncited in the paper, are a {text}." for text in bound[:1]]
