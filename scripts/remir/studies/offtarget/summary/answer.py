"""The sentences that answer a user's question."""

import numpy as np
import pandas as pd

from remir.report.summary import count
from remir.results import Result
from remir.studies.offtarget.results import (
    COMMON,
    FAILED,
    GUIDE,
    INHIBITED,
    LIKELY_CONTROL,
    ON_TARGET,
    PASSENGER,
    SEED_MATCHED,
    SPECIFIC,
    UNCLEAR,
    UNDETERMINED,
    UNKNOWN_SOURCE,
    UNTESTED,
    WORKED,
    Findings,
)

MOST_NAMED = 4
VERDICTS = {
    WORKED: "The seed acts for",
    FAILED: "The seed does not act for",
    UNCLEAR: "A seed effect could not be shown for",
    UNTESTED: "No named seed could be tested for",
}
MEANINGS = {
    ON_TARGET: "an siRNA's target, or shared by independent siRNAs against it",
    SEED_MATCHED: "with a site for the reagent that moved them",
    COMMON: "shared by unrelated reagents",
    SPECIFIC: "under one reagent, with no site for it",
    UNDETERMINED: "none of these could be shown",
}


def rows_of(result: Result, name: str) -> list[dict]:
    """None at all if the table was not made."""
    table = result.tables[name]
    return table.to_dict("records") if isinstance(table, pd.DataFrame) else []


def was_made(result: Result, name: str) -> bool:
    return isinstance(result.tables[name], pd.DataFrame)


def reagent_of(row: dict) -> str:
    return row["mirna"] or row["experiment"]


def answer(findings: Findings, fdr: float) -> str:
    clauses = [_seed_clause(findings)] if findings.landscapes else []
    if was_made(findings, "findings/targets"):
        number = len(findings.table("findings/targets").drop_duplicates(["experiment", "mirna", "gene"]))
        clauses.append(f"{count(number, 'direct target')} {'was' if number == 1 else 'were'} found")
    counts = findings.table("findings/counts")
    if counts["tested"].any():
        number = int(counts["responding"].sum())
        clause = {0: "no gene responds", 1: "one gene responds"}.get(number, f"{number:,} genes respond")
        if number and len(counts) > 1:
            clause += f", summed over {len(counts)} experiments,"
        clauses.append(f"{clause} at a false discovery rate of {fdr:g}")
    if not clauses:
        return "Nothing could be tested: fold changes without P-values need the genes' UTRs or a table of targets."
    sentence = "; ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _seed_clause(findings: Findings) -> str:
    seeds, reagents = findings.table("findings/seeds"), len(findings.landscapes)
    falling, rising = (
        seeds[side].drop_duplicates(["experiment", "mirna"]) for side in (seeds["z"] < 0, seeds["z"] > 0)
    )
    if seeds.empty:
        return "no seed stands out"
    if reagents == 1 and len(falling):
        return f"the reagent silences the genes that match the seed {falling['seed'].iloc[0]}"
    if reagents == 1:
        return f"the genes that match the seed {rising['seed'].iloc[0]} rise"
    if len(falling):
        return f"{len(falling)} of {reagents} reagents silence the genes that match one seed"
    return f"the genes that match one seed rise under {len(rising)} of {reagents} reagents"


def details(findings: Findings, followup: Result, fdr: float) -> list[str]:
    sentences = [*_reagents(findings), _knock_downs(findings), *_seeds(findings), _genes(findings, fdr)]
    return list(filter(None, [*sentences, _pathways(followup)]))


def _some(phrases: list[str]) -> str:
    phrases = list(dict.fromkeys(phrases))
    more = f" and {len(phrases) - MOST_NAMED} more" if len(phrases) > MOST_NAMED else ""
    return ", ".join(phrases[:MOST_NAMED]) + more


def _reagents(findings: Findings) -> list[str]:
    """A sentence for each verdict on the guides, and one for the passengers and controls that act."""
    strands, sentences = rows_of(findings, "findings/seed_effects"), []
    guides = [row for row in strands if row["strand"] in {GUIDE, INHIBITED}]
    for verdict, start in VERDICTS.items():
        if rows := [row for row in guides if row["verdict"] == verdict]:
            reason = f": {rows[0]['reason']}" if len({row["reason"] for row in rows}) == 1 else ""
            sentences.append(f"{start} {_some(list(map(reagent_of, rows)))}{reason}.")
    others = [row for row in strands if row["verdict"] == WORKED and row["strand"].startswith((PASSENGER, "control"))]
    if others:
        acting = [f"the {row['strand']} ({reagent_of(row)})" for row in others]
        sentences.append(f"Genes are also silenced by {_some(acting)}.")
    return sentences


def _knock_downs(findings: Findings) -> str:
    phrases = []
    for row in rows_of(findings, "findings/knock_downs"):
        if row["verdict"] == UNTESTED:
            phrases.append(f"{reagent_of(row)} is untested, as {row['gene']} is not among the expressed genes")
        else:
            doubt = "" if row["verdict"] == WORKED else f" ({row['verdict']})"
            phrases.append(f"{reagent_of(row)} removes {max(row['knock_down'], 0):.0%} of {row['gene']}{doubt}")
    return f"Knock-down: {_some(phrases)}." if phrases else ""


def _seeds(findings: Findings) -> list[str]:
    if not findings.landscapes:
        return []
    seeds = findings.table("findings/seeds")
    if seeds.empty:
        best = max(findings.landscapes, key=lambda one: np.abs(one.z).max())
        return [f"The best of all seeds scores {np.abs(best.z).max():.1f}, and a discovery needs {best.threshold:.1f}."]
    sentences = []
    unknown = seeds[(seeds["source"] == UNKNOWN_SOURCE) & (seeds["z"] < 0)].drop_duplicates(["experiment", "mirna"])
    phrases = [
        f"{row['seed']} under {reagent_of(row)}" + (f" (as in {row['mirnas'].split()[0]})" if row["mirnas"] else "")
        for row in unknown.to_dict("records")
    ]
    if phrases:
        sentences.append(f"Seeds that no given sequence explains: {_some(phrases)}.")
    if len(shared := seeds[seeds["source"].str.startswith(LIKELY_CONTROL)]):
        seed = shared["seed"].mode().iloc[0]
        evidence = shared["source"][shared["seed"] == seed].iloc[0].partition(": ")[2]
        sentences.append(f"The seed {seed} is probably the control duplex's: {evidence}.")
    return sentences


def _genes(findings: Findings, fdr: float) -> str:
    counts = findings.table("findings/counts")
    if counts["responding"].any():
        kinds = [
            f"{counts[kind].sum():,} {kind} ({meaning})" for kind, meaning in MEANINGS.items() if counts[kind].any()
        ]
        return f"The responses are {', '.join(kinds)}."
    best = findings.table("findings/all_genes").dropna(subset="p").nsmallest(3, "p")
    if best.empty:
        return ""
    least = min(one.contrasts.detectable(fdr / len(one.genes)) for one in findings.responses.values() if one.has_p)
    candidates = ", ".join(f"{row['gene']} (adjusted P {row['p_adjusted']:.2g})" for row in best.to_dict("records"))
    return (
        f"The genes that come nearest are {candidates}. A lone {2**least:,.1f}-fold change of a typical gene would "
        "have been seen with 80% power."
    )


def _pathways(followup: Result) -> str:
    if not (rows := rows_of(followup, "findings/pathways")):
        return "No pathway rises or falls." if was_made(followup, "findings/pathways") else ""
    best, number = min(rows, key=lambda row: row["p"]), len({row["pathway"] for row in rows})
    way = "falls" if best["effect"] < 0 else "rises"
    return f"{count(number, 'pathway')} moved; most surely {best['pathway']}, which {way} under {reagent_of(best)}."
