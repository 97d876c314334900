"""Figure 5, its permutation control, and the risk groups of the findings."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from remir.methods.risk_groups import RiskGroups
from remir.report.style import BLUE, GREY, ORANGE, VERMILION, new_figure, plain, save, save_message
from remir.studies.cerna.charts import survival_curves
from remir.studies.cerna.cohort import Cohort
from remir.studies.cerna.survival import Signatures, high_risk, outcome

SHOWN_SIGNATURES = 4
SHOWN_MODELS = 12


def figure5(
    cohort: Cohort,
    models: pd.DataFrame,
    signatures: Signatures,
    named: list[str],
    paths: list[Path],
    *,
    simulated: bool,
) -> None:
    """Signatures of several RNAs come first: those named in the config, then the network's by their log-rank P."""
    split_p = models.dropna(subset="log_rank_p").groupby("signature", sort=False)["log_rank_p"].first()
    ranked = [name for name in named if name in split_p] + [n for n in split_p.sort_values().index if n not in named]
    shown = sorted(ranked, key=lambda name: len(signatures[name]) == 1)[:SHOWN_SIGNATURES]
    if not shown:
        return save_message("The network has no triplet to test for survival.", paths, simulated=simulated)
    figure, _ = new_figure(width=11, height=5.6)
    figure.clear()
    axes = figure.subplot_mosaic([["forest", 0, 1], ["forest", 2, 3]], width_ratios=(1.2, 1, 1))
    rows = pd.concat([models[models["signature"] == name].assign(number=n + 1) for n, name in enumerate(shown)])
    labels = [f"B{row['number']}  {plain(row['rna'], 22)} (P {row['p']:.2g})" for row in rows.to_dict("records")]
    _forest(axes["forest"], rows[["hazard_ratio", "lower_95", "upper_95"]].to_numpy(), labels)
    axes["forest"].set(title="A  Joint Cox models", xlabel="Hazard ratio per doubling (95% CI)")
    for number in range(len(shown), SHOWN_SIGNATURES):
        axes[number].set_axis_off()
    for number, name in enumerate(shown):
        x = cohort.expression(list(signatures[name].values()))[cohort.followed.index]
        coefficient = models.loc[models["signature"] == name, "coefficient"].to_numpy()
        survival_curves(axes[number], high_risk(x, coefficient), *outcome(cohort))
        title = f"B{number + 1}  {plain(name, 40)}\nlog-rank P {split_p[name]:.2g}, on the fitted patients"
        axes[number].set_title(title, fontsize=7.5)
    return save(figure, paths, simulated=simulated)


def permuted(null: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    figure, axes = new_figure()
    for (test, p), colour in zip(null.items(), (VERMILION, ORANGE, BLUE), strict=True):
        values = np.sort(p.dropna())
        share = np.arange(1, len(values) + 1) / len(values)
        axes.plot(values, share, color=colour, label=f"{test}: {(values < 0.05).mean():.0%} below 0.05")
    axes.plot([0, 1], [0, 1], "--", color=GREY, label="a valid test")
    axes.set(title="Survival P-values with no true effect", xlabel="P", ylabel="Share of permutations below it")
    axes.set(xlim=(0, 0.25), ylim=(0, 0.85))
    axes.legend(loc="upper left")
    save(figure, paths, simulated=simulated)


def adjusted(cohort: Cohort, models: pd.DataFrame, groups: RiskGroups, paths: list[Path], *, simulated: bool) -> None:
    figure, (left, right) = new_figure(1, 2, width=10, height=4)
    rows = models.dropna(subset="hazard_ratio_per_sd").head(SHOWN_MODELS)
    labels = [f"{plain(row['signature'], 22)} (adjusted P {row['p_adjusted']:.2g})" for row in rows.to_dict("records")]
    _forest(left, rows[["hazard_ratio_per_sd", "lower_95", "upper_95"]].to_numpy(), labels)
    known = models["adjusted_for"].iloc[0] or "no covariates"
    left.set(title=f"Best modules and RNAs, given {known}", xlabel="Hazard ratio per SD (95% CI)")
    survival_curves(right, groups.high, *outcome(cohort))
    right.set_title(f"Out-of-fold risk groups: permutation P {groups.p:.2g}")
    save(figure, paths, simulated=simulated)


def _forest(axes: Axes, ratios: np.ndarray, labels: list[str]) -> None:
    ratio, lower, upper = np.clip(ratios, 0.01, 100).T
    axes.axvline(1, color=GREY, linestyle="--", linewidth=0.8)
    axes.errorbar(ratio, range(len(ratio)), xerr=[ratio - lower, upper - ratio], fmt="s", ms=4)
    axes.set_xscale("log")
    narrow = upper.max(initial=1) / lower.min(initial=1) < 8
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 1.5, 2, 3, 5, 7) if narrow else (1, 3)), minor_locator=NullLocator()
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
