"""Survival: the paper's Figure 5 and its control, our risk groups, and the second cohort."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from remir.report.style import BLUE, GREY, LIGHT_GREY, ORANGE, VERMILION, new_figure, plain
from remir.report.survival_figure import draw_survival
from remir.results import NotRun, Result
from remir.stats.survival import high_risk
from remir.studies.cerna.results import Inputs, Network

SHOWN_SIGNATURES = 4
SHOWN_MODELS = 12


def figure5(prepare: Inputs, network: Network) -> Figure | NotRun:
    """Signatures of several RNAs come first: those named in the config, then the network's by their log-rank P."""
    if isinstance(models := network.tables["published/survival"], NotRun):
        return models
    cohort, signatures, named = prepare.cohort, network.signatures, network.named_signatures
    split_p = models.dropna(subset="log_rank_p").groupby("signature", sort=False)["log_rank_p"].first()
    ranked = [name for name in named if name in split_p] + [n for n in split_p.sort_values().index if n not in named]
    shown = sorted(ranked, key=lambda name: len(signatures[name]) == 1)[:SHOWN_SIGNATURES]
    if not shown:
        return NotRun("The network has no triplet to test for survival.")
    figure, _ = new_figure(width=11, height=6.6)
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
        _curves(axes[number], high_risk(x, coefficient), *cohort.outcome)
        title = f"B{number + 1}  {plain(name, 40)}\nlog-rank P {split_p[name]:.2g}, on the fitted patients"
        axes[number].set_title(title, fontsize=7.5)
    return figure


def permuted(network: Network) -> Figure | NotRun:
    if (null := network.permuted_p) is None:
        return NotRun("Survival was not tested.")
    figure, axes = new_figure()
    for (test, p), colour in zip(null.items(), (VERMILION, ORANGE, BLUE), strict=True):
        values = np.sort(p.dropna())
        share = np.arange(1, len(values) + 1) / len(values)
        axes.plot(values, share, color=colour, label=f"{test}: {(values < 0.05).mean():.0%} below 0.05")
    axes.plot([0, 1], [0, 1], "--", color=GREY, label="a valid test")
    axes.set(title="Survival P-values with no true effect", xlabel="P", ylabel="Share of permutations below it")
    axes.set(xlim=(0, 0.25), ylim=(0, 0.85))
    axes.legend(loc="upper left")
    return figure


def adjusted(survival: Result) -> Figure | NotRun:
    if isinstance(models := survival.tables["findings/survival"], NotRun):
        return models
    figure, (left, right) = new_figure(1, 2, width=11, height=4.2, width_ratios=(1.2, 1))
    groups, test = survival.table("findings/risk_groups"), survival.table("findings/risk_test").iloc[0]
    _risk_curves(left, groups)
    left.set_title(f"A  Out-of-fold concordance {test['concordance']:.2f} (P {test['permutation_p']:.2g})")
    rows = models.dropna(subset="hazard_ratio_per_sd").head(SHOWN_MODELS)
    labels = [f"{plain(row['name'], 32)} (adjusted P {row['p_adjusted']:.2g})" for row in rows.to_dict("records")]
    _forest(right, rows[["hazard_ratio_per_sd", "lower_95", "upper_95"]].to_numpy(), labels)
    right.set(title="B  The best modules and RNAs", xlabel="Hazard ratio per SD (95% CI)")
    return figure


def validation(validated: Result) -> Figure | NotRun:
    kinds = list(validated.table("findings/validation").dropna(subset="p").groupby("kind", sort=False))
    risk = validated.tables["findings/validation_risk"]
    if not (panels := len(kinds) + isinstance(risk, pd.DataFrame)):
        return NotRun("The first cohort has no finding that the second measures.")
    figure, axes = new_figure(1, panels, width=0.5 + 2.9 * panels, height=3.6, squeeze=False)
    for panel, (kind, rows) in zip(axes[0], kinds, strict=False):
        again = rows["replicates"] == "yes"
        panel.axline((0, 0), slope=1, color=LIGHT_GREY, linestyle="--", linewidth=0.8)
        panel.axhline(0, color=LIGHT_GREY, linewidth=0.8)
        panel.scatter(rows["effect"], rows["validation_effect"], 16, np.where(again, BLUE, GREY), zorder=3)
        low, high = np.quantile([0, *rows["effect"], *rows["validation_effect"]], [0, 1])
        limits = low - 0.08 * (high - low), high + 0.08 * (high - low)
        panel.set(xlabel="Effect in the first cohort", ylabel="Effect in the second", xlim=limits, ylim=limits)
        panel.set_title(f"{str(kind).capitalize()}s: {again.sum()} of {len(rows)} replicate", fontsize=9)
        panel.locator_params(nbins=4)
    if isinstance(risk, pd.DataFrame):
        groups = validated.table("findings/validation_scores").dropna(subset="score")
        _risk_curves(axes[0, -1], groups)
        axes[0, -1].set_title(f"Concordance {risk['concordance'][0]:.2f} (P {risk['p'][0]:.2g})", fontsize=9)
    return figure


def _risk_curves(axes: Axes, groups: pd.DataFrame) -> None:
    _curves(axes, (groups["risk"] == "high").to_numpy(), groups["time"].to_numpy(), groups["event"].to_numpy())


def _curves(axes: Axes, high: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
    draw_survival(axes, {"High risk": high, "Low risk": ~high}, time, event)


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
