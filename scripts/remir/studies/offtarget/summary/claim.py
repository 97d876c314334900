"""What the results say of the paper's claim: the facts that decide its verdict, and their sentences."""

import numpy as np
import pandas as pd

from remir.report.summary import count
from remir.results import Result
from remir.studies.offtarget.libraries import SIGNIFICANT

LEAST_GENES = 10
"""Shared and expected together, for a pair of experiments to say anything."""


def shared_facts(overlaps: pd.DataFrame) -> dict[str, float]:
    every, left = (
        overlaps[(overlaps["scope"] == scope) & (overlaps["universe"] > 0)] for scope in ("all", "off-target")
    )
    if not every["shared"].any():
        return {}
    # One pair of deep experiments must not decide for all, so pairs are counted.
    informative = left[left["expected_matched"] + left["shared"] >= LEAST_GENES]
    agrees = (informative["p_direction"] < SIGNIFICANT) & (informative["same_direction"] > informative["shared"] / 2)
    facts = {
        "responses_shared": every["shared"].sum(),
        "responses_left": left["shared"].sum(),
        "responses_expected": left["expected_matched"].sum(),
        "responses_same_way": left["same_direction"].sum() / max(left["shared"].sum(), 1),
        "correlation": every["correlation"].median(),
        "correlation_left": left["correlation"].median(),
    }
    if len(informative):
        holding = int((agrees & (informative["log10_p_matched"] < np.log10(SIGNIFICANT))).sum())
        facts |= {"pairs": len(informative), "pairs_sharing": holding, "share_of_pairs": holding / len(informative)}
    return {name: float(value) for name, value in facts.items() if np.isfinite(value)}


def shared_sentence(facts: dict[str, float]) -> str:
    if "responses_shared" not in facts:
        return ""
    sentence = (
        f"Pairs of experiments share {facts['responses_shared']:,.0f} responding genes; {facts['responses_left']:,.0f} "
        f"are left once seeds and targets are allowed for, where expression level predicts "
        f"{facts['responses_expected']:,.0f}"
    )
    return sentence + (
        f", and {facts['responses_same_way']:.0%} of them move the same way." if facts["responses_left"] else "."
    )


def control_facts(controls: Result) -> dict[str, float]:
    totals = controls.table("controls/overlaps").set_index("comparison")
    if "true labels" not in totals.index:
        return {}
    true = totals.loc["true labels"]
    return {
        "listed_shared": true["shared"],
        "listed_by_chance": true["expected"],
        "listed_expected": true["expected_matched"],
        "listed_scrambled": totals["shared"]["scrambled labels"],
        "share_above_matched": true["pairs_above_matched"] / true["pairs"],
    }


def control_sentence(controls: Result, facts: dict[str, float]) -> str:
    lists = controls.table("controls/selections").query("transfection and genes > 0")
    if lists.empty:
        return "The paper's method selects no gene."
    top, again = (
        np.average(lists[column], weights=lists["genes"])
        for column in ("share_in_top_5_percent", "share_selected_when_scrambled")
    )
    sentence = (
        f"Of the genes that the paper's method selects, {top:.0%} are among the 5% best expressed, and {again:.0%} "
        "are also selected with scrambled labels."
    )
    if "listed_shared" in facts:
        sentence += (
            f" Pairs of experiments share {count(int(facts['listed_shared']), 'gene')}, against "
            f"{facts['listed_by_chance']:,.0f} by chance, {facts['listed_expected']:,.0f} at the same expression and "
            f"{facts['listed_scrambled']:,.0f} with scrambled labels."
        )
    return sentence
