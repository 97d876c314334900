"""The pictures of the findings."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report import style
from remir.report.quality_figure import quality_figure
from remir.report.survival_figure import draw_survival
from remir.results import NotRun
from remir.studies.epistasis.results import FDR, KINDS, Findings, Panel, Preparation, Validation

PANELS_ACROSS = 3
FEATURES_NAMED = 6
GROUP_COLOURS = {
    1: [style.BLUE],
    2: [style.BLUE, style.VERMILION],
    3: [style.BLUE, style.GREY, style.VERMILION],
    4: [style.BLUE, style.GREEN, style.ORANGE, style.VERMILION],
}


def quality(prepare: Preparation) -> Figure:
    return quality_figure(prepare.quality)


def panels(findings: Findings) -> Figure:
    across = min(len(findings.panels), PANELS_ACROSS)
    down, height = math.ceil(len(findings.panels) / across), 4.2 if findings.panels[0].is_survival else 3.3
    figure, grid = style.new_figure(down, across, width=0.6 + 3.4 * across, height=height * down, squeeze=False)
    for axes, panel in zip(grid.flat, findings.panels, strict=False):
        if panel.is_survival:
            draw_survival(axes, panel.groups, panel.x, panel.y, GROUP_COLOURS[len(panel.groups)])
            axes.legend(title=_label(panel.legend), fontsize=8, title_fontsize=8)
        else:
            _draw_effect(axes, panel)
        axes.set_title(panel.title, color=style.BLACK if panel.is_finding else style.GREY)
        axes.set_xlabel(_label(panel.x_label))
    for axes in grid.flat[len(findings.panels) :]:
        axes.remove()
    return figure


def volcano(findings: Findings) -> Figure:
    features = findings.table("findings/features").set_index("feature")
    dominance = features.filter(like="dominance_").rename(columns=lambda name: name.removeprefix("dominance_"))
    tests = pd.concat([features, dominance.rename(lambda name: f"{name} (dominance)")]).dropna(subset="p")
    tests = tests.sort_values("p", kind="stable").assign(height=lambda table: -np.log10(table["p"].clip(lower=1e-300)))
    figure, axes = style.new_figure(width=6, height=4)
    passes = tests["p_adjusted"] <= FDR
    for members, colour, label in [(~passes, style.LIGHT_GREY, "Others"), (passes, style.VERMILION, f"FDR ≤ {FDR:g}")]:
        points = tests[members]
        looks = {"s": 14, "color": colour, "linewidths": 0, "rasterized": len(points) > 2000}
        axes.scatter(points["effect"], points["height"], label=f"{label} ({len(points):,})", **looks)
    top, reach = float(max(tests["height"].max(), 2)), tests["effect"].abs().max()
    lowest = {True: 2 * top, False: 2 * top}  # of the names so far on each side, so that none overlap
    named = tests[tests["height"] > top / 3].head(FEATURES_NAMED)  # lower names would run into the axis
    for name, effect, height in named[["effect", "height"]].itertuples():
        rises = effect > 0
        lowest[rises] = min(height, lowest[rises] - 0.055 * top)
        spot, line = (np.sign(effect) * 1.1 * reach, lowest[rises]), {"arrowstyle": "-", "color": style.LIGHT_GREY}
        side = "left" if rises else "right"
        axes.annotate(style.plain(name, 22), (effect, height), spot, ha=side, va="center", size=8, arrowprops=line)
    axes.set(xlim=(-2 * reach, 2 * reach), ylim=(0, 1.06 * top), ylabel="−log10 P")
    axes.set_xlabel(f"Effect per standard deviation: {style.plain(findings.unit, 50)}")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def scores(findings: Findings) -> Figure:
    kinds = findings.table("findings/scores").groupby("kind", sort=False)
    figure, grid = style.new_figure(1, len(kinds), height=3.3, squeeze=False)
    for axes, (kind, table) in zip(grid.flat, kinds, strict=True):
        chance, high = table["permuted_median"], table["permuted_95"]
        axes.fill_between(chance, chance, high, color=style.LIGHT_GREY, linewidth=0)
        axes.plot(chance, chance, color=style.GREY, linewidth=1)
        axes.scatter(chance, table["score"], s=12, c=np.where(table["score"] > high, style.VERMILION, style.BLUE))
        axes.set(title=f"{KINDS[str(kind)]}: the best {len(table)}", ylabel="Observed score")
        axes.set_xlabel(f"Median of {table['permutations'].iloc[0]:,} permutations")
    return figure


def validation(validation: Validation) -> Figure | NotRun:
    table = validation.table("findings/validation")
    if table.empty:
        return NotRun("there is no finding to test in the second cohort")
    figure, axes = style.new_figure(height=1.3 + 0.4 * len(table))
    places = np.arange(len(table))
    for prefix, shift, colour, label in [("", -0.14, style.GREY, "First"), ("second_", 0.14, style.BLUE, "Second")]:
        axes.hlines(places + shift, table[f"{prefix}lower_95"], table[f"{prefix}upper_95"], color=colour)
        axes.plot(table[f"{prefix}effect"], places + shift, "o", color=colour, ms=4, label=f"{label} cohort")
    names = [" × ".join(filter(None, pair)) for pair in zip(table["feature_1"], table["feature_2"], strict=True)]
    axes.axvline(0, color=style.LIGHT_GREY, zorder=0)
    axes.set_yticks(places, [style.plain(name, 40) for name in names])
    axes.set(xlabel="Effect, with its 95% interval", ylim=(len(table) - 0.5, -0.5))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _draw_effect(axes: Axes, panel: Panel) -> None:
    rng = np.random.default_rng(0)
    # Levels are spread a little so that their samples can be told apart.
    x_gap, y_gap = (np.diff(list(one)).min() if len(one) > 1 else 0 for one in (panel.x_levels, panel.y_levels))
    y = panel.y + y_gap * rng.uniform(-0.1, 0.1, len(panel.y))
    for k, (label, members) in enumerate(panel.groups.items()):
        colour = GROUP_COLOURS[len(panel.groups)][k] if panel.is_finding or panel.legend else style.GREY
        shift = 0.2 * x_gap * (k - (len(panel.groups) - 1) / 2)
        x = panel.x[members] + shift + x_gap * rng.uniform(-0.07, 0.07, members.sum())
        axes.scatter(x, y[members], s=9, color=colour, alpha=0.25 if panel.x_levels else 0.45, linewidths=0)
        if panel.lines:
            ends, (height, slope) = np.array([x.min(), x.max()]), panel.lines[k]
            axes.plot(ends, height + slope * ends, color=colour, linewidth=2, label=label)
        else:
            means = pd.Series(panel.y[members]).groupby(panel.x[members]).agg(["mean", "sem"])
            axes.errorbar(
                means.index + shift,
                means["mean"],
                1.96 * means["sem"],
                fmt="o-",
                color=colour,
                ms=4,
                capsize=3,
                label=label,
            )
    if panel.legend:
        axes.legend(title=_label(panel.legend), ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.2)
        axes.set_ylim(y.min() - 0.05 * np.ptp(y), y.max() + 0.35 * np.ptp(y))
    for set_ticks, levels in ((axes.set_xticks, panel.x_levels), (axes.set_yticks, panel.y_levels)):
        if levels:
            set_ticks(list(levels), [style.plain(label, 14) for label in levels.values()])
    axes.set_ylabel(_label(panel.y_label))


def _label(text: str) -> str:
    return "\n".join(style.plain(line, 36) for line in text.split("\n")[:2])
