"""The figures of the paper's selection."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report.style import BLUE, GREY, LIGHT_GREY, VERMILION, new_figure, plain, save, save_message
from remir.studies.offtarget.experiment import Experiment
from remir.studies.offtarget.selection import Selection

MOST_LABELS = 24


def draw_vectors(experiment: Experiment, selection: Selection) -> Figure:
    """Figures S1 onward: the singular vectors on which the selection rests."""
    layout, used, factors = experiment.layout, selection.used, selection.decomposition.factors
    colours = np.where(layout.treated, BLUE, GREY)
    if used.pair is None:
        figure, axes = new_figure(width=6, height=3.4)
        _bars(axes, factors[0][:, used.arm], layout.labels[0], colours)
        axes.set(title=f"Sample vector {used.arm + 1}", xlabel="Sample (grey: control; blue: treated)")
    else:
        figure, (axes, arms, core) = new_figure(1, 3, width=10, height=3.4, width_ratios=[2, 1, 1.5])
        _bars(axes, factors[0][:, used.pair], layout.labels[0], BLUE)
        axes.set(title=f"Pair vector {used.pair + 1}", xlabel="Pair")
        _bars(arms, factors[1][:, used.arm], layout.labels[1], colours)
        arms.set(title=f"Arm vector {used.arm + 1}", xlabel="Arm")
        entries = np.abs(selection.decomposition.core[: max(10, max(used.genes) + 1), used.pair, used.arm])
        places = np.arange(len(entries))
        core.bar(places + 1, entries, color=np.where(np.isin(places, used.genes), VERMILION, LIGHT_GREY))
        core.set(title="Core tensor", xlabel="Gene vector (red: used)", ylabel="Absolute value")
        core.set_xticks(places[:: 1 + len(places) // 12] + 1)
    axes.set_ylabel("Weight")
    figure.suptitle(f"{plain(experiment.name)}: {experiment.shape.replace('x', '×')}")
    return figure


def draw_outliers(name: str, selection: Selection) -> Figure:
    """Figure 4: the selected rows as outliers, and the histogram of 1 - P."""
    chosen = selection.used.genes[0]
    other = 0 if chosen else min(1, len(selection.decomposition.core) - 1)
    x, y = selection.decomposition.row_vectors([other, chosen]).T
    figure, (scatter, histogram) = new_figure(1, 2, width=8.5, height=3.6)
    for rows, colour, label in [(~selection.selected, GREY, "others"), (selection.selected, VERMILION, "selected")]:
        scatter.plot(x[rows], y[rows], ".", color=colour, ms=3, label=f"{rows.sum():,} {label}", rasterized=True)
    scatter.set(title=f"A  {plain(name, 40)}", xlabel=f"Gene vector {other + 1}", ylabel=f"Gene vector {chosen + 1}")
    scatter.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0, handletextpad=0, columnspacing=1)
    counts, edges = np.histogram(1 - selection.p, bins=100, range=(0, 1))
    histogram.stairs(counts, edges, fill=True, color=GREY)
    histogram.bar(0.995, counts[-1], width=0.01, color=VERMILION)
    histogram.set(title="B  P-values", xlabel="1 − P", ylabel="Rows", yscale="log")
    histogram.minorticks_off()
    return figure


def draw_overlaps(overlaps: pd.DataFrame, names: list[str], paths: list[Path], *, simulated: bool) -> None:
    """Table 2 as two heatmaps."""
    if overlaps.empty:
        return save_message("Overlaps need at least two transfection experiments.", paths, simulated=simulated)
    side = min(3.2 + 0.25 * len(names), 9)
    figure, panels = new_figure(1, 2, width=2 * side + 1.5, height=side)
    first, second = (pd.Index(names).get_indexer(overlaps[f"experiment_{end}"]) for end in (1, 2))
    measures = {"−log10 P": overlaps["log10_p"].abs(), "Odds ratio": overlaps["odds_ratio"]}
    for axes, (title, values) in zip(panels, measures.items(), strict=True):
        grid = np.full((len(names), len(names)), np.nan)
        grid[second, first] = values
        heatmap(axes, grid[1:, :-1], names[1:], names[:-1], title)
    sizes = dict.fromkeys(f"{size:,}" for size in overlaps["universe"].agg(["min", "max"]))
    figure.suptitle(f"Fisher's exact test, on the {' to '.join(sizes)} genes that both experiments of a pair measure")
    return save(figure, paths, simulated=simulated)


def heatmap(axes: Axes, grid: np.ndarray, rows: list[str], columns: list[str], title: str) -> None:
    """Values of zero or more, on a logarithmic colour scale. They are written in the cells where there is room."""
    top = max(float(np.nanmax(grid)), 2)
    image = axes.imshow(grid, norm="asinh", vmin=0, vmax=top, aspect="auto")
    if max(grid.shape) <= 14:
        for (row, column), value in np.ndenumerate(grid):
            if not np.isnan(value):
                colour = "white" if np.arcsinh(value) < 0.6 * np.arcsinh(top) else "black"
                label = f"{value:.0f}" if value >= 10 or value == int(value) else f"{value:.1f}"
                axes.text(column, row, label, ha="center", va="center", color=colour, size=8, in_layout=False)
    else:
        axes.figure.colorbar(image, ax=axes, shrink=0.7)
    for axis, labels in [(axes.yaxis, rows), (axes.xaxis, columns)]:
        step = 1 + len(labels) // (2 * MOST_LABELS)
        axis.set_ticks(range(0, len(labels), step), [plain(label, 32) for label in labels[::step]])
    axes.tick_params(axis="x", labelrotation=90 if max(map(len, columns)) * len(columns) > 36 else 0)
    axes.set_title(title)


def _bars(axes: Axes, values: np.ndarray, labels: list[str], colours: np.ndarray | str) -> None:
    axes.bar(np.arange(len(values)) + 1, values, color=colours)
    axes.axhline(0, color=VERMILION, linestyle="--", linewidth=1)
    if len(labels) <= MOST_LABELS:
        axes.set_xticks(np.arange(len(values)) + 1, [plain(label, 18) for label in labels], rotation=90)
