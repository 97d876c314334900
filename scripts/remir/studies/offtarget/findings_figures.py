"""The figures of the findings."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from remir.report.style import BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, VERMILION, new_figure, plain, save, save_message
from remir.studies.offtarget.control_figures import MOST_ROWS, grouped_bars
from remir.studies.offtarget.response import COMMON, SEED_MATCHED, SPECIFIC, UNDETERMINED

MOST_PANELS = 12
COLOURS = {"": LIGHT_GREY, UNDETERMINED: GREEN, SPECIFIC: ORANGE, COMMON: BLUE, SEED_MATCHED: VERMILION}


def draw_responses(genes: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    """Change against expression, for each of the first experiments."""
    groups = list(genes.groupby("experiment", sort=False))
    shown = min(len(groups), MOST_PANELS)
    columns = min(shown, 3 if shown <= 9 else 4)
    rows = -(-shown // columns)
    figure, panels = new_figure(rows, columns, width=max(3.2 * columns, 7), height=2.6 * rows + 0.9, squeeze=False)
    for axes, (name, table) in zip(panels.flat, groups[:shown], strict=False):
        for kind, colour in COLOURS.items():
            # Points that would cover one another are drawn once.
            part = table.loc[table["response"] == kind, ["mean_log2", "log2_fold_change"]]
            part = part[~(part * (15, 50)).round().duplicated()]
            axes.plot(part["mean_log2"], part["log2_fold_change"], ".", ms=2.5, color=colour, rasterized=True)
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.set_title(f"{plain(name, 22)}: {(table['response'] != '').sum():,} of {len(table):,}")
    for axes in panels.flat[shown:]:
        axes.set_axis_off()
    for axes in panels[:, 0]:
        axes.set_ylabel("log2 fold change")
    for axes in panels.flat[shown - columns : shown]:
        axes.set_xlabel("Mean log2 expression")
    marks = [
        Line2D([], [], marker="o", ls="", color=colour, label=kind or "no response") for kind, colour in COLOURS.items()
    ]
    title = f"The first {shown} of {len(groups)} experiments" if shown < len(groups) else None
    figure.legend(handles=marks, loc="outside upper center", ncols=5, title=title, handletextpad=0, columnspacing=1)
    save(figure, paths, simulated=simulated)


def draw_seed_effects(effects: pd.DataFrame, fdr: float, paths: list[Path], *, simulated: bool) -> None:
    if effects.empty:
        message = "No seed effect was tested: that needs a mirna column in the sheet and a table of targets."
        return save_message(message, paths, simulated=simulated)
    shown = effects.head(2 * MOST_ROWS)
    figure, axes = new_figure(height=1.3 + 0.19 * len(shown))
    axes.barh(
        range(len(shown)), shown["median_shift"], color=np.where(shown["p_adjusted"] <= fdr, VERMILION, LIGHT_GREY)
    )
    labels = [
        f"{plain(row['experiment'], 22)}, {plain(row['mirna'], 22)} ({row['targets']:,})"
        for row in shown.to_dict("records")
    ]
    axes.set_yticks(range(len(shown)), labels)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel="Median log2 change, against other miRNAs' targets")
    figure.suptitle("Targets of each transfected miRNA (their number); red: significantly down")
    return save(figure, paths, simulated=simulated)


def draw_shared(overlaps: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    pairs = overlaps[(overlaps["scope"] == "off-target") & (overlaps["shared"] > 0)]
    if pairs.empty:
        message = "Overlaps need at least two transfection experiments."
        message = "No two experiments share an off-target gene." if len(overlaps) else message
        return save_message(message, paths, simulated=simulated)
    figure, (size, direction) = new_figure(1, 2, width=8.5, height=3.8)
    colours = np.where(pairs["log10_p_matched"] < -2, BLUE, GREY)
    top = 1.5 * max(pairs["shared"].max(), pairs["expected_matched"].max())
    size.plot([0, top], [0, top], color=LIGHT_GREY, zorder=0)
    size.scatter(pairs["expected_matched"], pairs["shared"], c=colours, s=18)
    size.set(
        xscale="symlog", yscale="symlog", xlim=(0, top), ylim=(0, top), title="Each point is a pair of experiments"
    )
    size.set(xlabel="Expected at the same expression", ylabel="Off-target genes shared")
    direction.axhline(0.5, color=LIGHT_GREY, zorder=0)
    direction.scatter(pairs["shared"], pairs["same_direction"] / pairs["shared"], c=colours, s=18)
    direction.set(xscale="symlog", xlim=(0, top), ylim=(-0.04, 1.04), title="Blue: more than expected, P < 0.01")
    direction.set(xlabel="Off-target genes shared", ylabel="Share that move in the same direction")
    return save(figure, paths, simulated=simulated)


def draw_splits(table: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    if table.empty:
        return save_message("No experiment has the four controls that a split needs.", paths, simulated=simulated)
    table = table.head(MOST_ROWS)
    figure, axes = new_figure(height=1.5 + 0.42 * len(table))
    bars = {"splits": ("tested", LIGHT_GREY), "splits_with_any_gene": ("reported any gene", VERMILION)}
    grouped_bars(axes, table, [plain(name, 30) for name in table["experiment"]], bars, "{:.0f}")
    axes.set_xlabel("Splits of the control samples into two groups")
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return save(figure, paths, simulated=simulated)
