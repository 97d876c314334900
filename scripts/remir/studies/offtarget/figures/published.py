"""The paper's figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report.style import BLUE, GREY, LIGHT_GREY, VERMILION, new_figure, plain
from remir.results import NotRun
from remir.studies.offtarget.libraries import SIGNIFICANT
from remir.studies.offtarget.results import NEEDS_TWO, Published

MOST_LABELS = 24


def figure1(published: Published) -> Figure:
    rates, means = published.table("published/simulation"), published.simulation
    figure, (pairs, arms, histogram, bars) = new_figure(1, 4, width=11, height=3, width_ratios=[1, 0.8, 1.3, 1.3])
    pairs.bar([str(number + 1) for number in range(len(means["pair"]))], means["pair"])
    pairs.set(title="A  First pair vector", xlabel="Pair j", ylabel=f"Mean of {rates['trials'].iloc[0]} trials")
    arms.bar(["control", "treated"], means["arm"])
    arms.set(title="B  First arm vector", xlabel="Arm k")
    for axes in (pairs, arms):
        axes.axhline(0, color=VERMILION, linestyle="--")
    _p_values(histogram, means["histogram"], BLUE)
    histogram.set(title="C  First gene vector", ylabel="Genes per trial")
    for shift, (recipe, rows) in zip((-0.2, 0.2), rates.groupby("recipe"), strict=True):
        bars.bar(np.arange(len(rows)) + shift, rows["planted_selected"], 0.4, label=f"{recipe} recipe")
    bars.set_xticks(range(len(rows)), rows["method"])
    bars.set(title="D  Planted genes selected", ylabel="Share", ylim=(0, 1.15))
    bars.legend(loc="upper right")
    return figure


def figure2(published: Published) -> Figure:
    table = published.overview
    figure, axes = new_figure(width=min(5 + 0.45 * table.shape[1], 16), height=1.8 + 0.3 * len(table))
    _heatmap(axes, table.to_numpy(), list(table.index), list(table.columns), "")
    figure.suptitle(f"Results of the paper's method; counts are of tests with P < {SIGNIFICANT}")
    return figure


def figure3(published: Published) -> Figure | NotRun:
    counts, tests = published.targeting, published.tables["published/targeting"]
    if counts is None or isinstance(tests, NotRun):
        return tests
    figure, panels = new_figure(1, 2, width=8.5, height=3.6)
    measures = {"miRNAs that target the gene": counts["mirnas"], "Rank of that number": counts["mirnas"].rank()}
    for axes, (label, values), test in zip(panels, measures.items(), tests.to_dict("records"), strict=True):
        if groups := dict(list(values.groupby(counts["experiments"]))):
            axes.boxplot(list(groups.values()), positions=list(groups), sym=".", manage_ticks=len(groups) <= 20)
        result = "undefined" if np.isnan(test["r"]) else f"{test['r']:.2f}, P = {test['p']:.2g}"
        axes.set(title=f"{test['correlation']} correlation {result}", ylabel=label)
        axes.set_xlabel("Experiments that select the gene")
    return figure


def figure4(published: Published) -> Figure:
    rows, name = published.outliers, published.table("published/table1")["experiment"].iloc[0]
    figure, (scatter, histogram) = new_figure(1, 2, width=8.5, height=3.6)
    for part, colour, label in [
        (rows[~rows["selected"]], GREY, "others"),
        (rows[rows["selected"]], VERMILION, "selected"),
    ]:
        scatter.plot(
            *part.iloc[:, :2].T.to_numpy(), ".", color=colour, ms=3, label=f"{len(part):,} {label}", rasterized=True
        )
    scatter.set(title=f"A  {plain(name, 20)}", xlabel=rows.columns[0], ylabel=rows.columns[1])
    scatter.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0, handletextpad=0, columnspacing=1)
    _p_values(histogram, np.histogram(1 - rows["p"], bins=100, range=(0, 1))[0], GREY)
    histogram.set(title="B  P-values", ylabel="Rows", yscale="log")
    histogram.minorticks_off()
    return figure


def supplement(published: Published, number: str) -> Figure | NotRun:
    if not number.isdigit() or not 1 <= int(number) <= len(published.vectors):
        return NotRun(f"the experiments are numbered from 1 to {len(published.vectors)}")
    title, layout, (arm, arm_vector), pair, entries, used = published.vectors[int(number) - 1]
    colours = np.where(layout.treated, BLUE, GREY)
    if pair is None:
        figure, axes = new_figure(width=6, height=3.4)
        _bars(axes, arm_vector, layout.labels[0], colours)
        axes.set(title=f"Sample vector {arm + 1}", xlabel="Sample (grey: control; blue: treated)")
    else:
        figure, (axes, arms, core) = new_figure(1, 3, width=10, height=3.4, width_ratios=[2, 1, 1.5])
        _bars(axes, pair[1], layout.labels[0], BLUE)
        axes.set(title=f"Pair vector {pair[0] + 1}", xlabel="Pair")
        _bars(arms, arm_vector, layout.labels[1], colours)
        arms.set(title=f"Arm vector {arm + 1}", xlabel="Arm")
        places = np.arange(len(entries))
        core.bar(places + 1, entries, color=np.where(np.isin(places, used), VERMILION, LIGHT_GREY))
        core.set(title="Core tensor", xlabel="Gene vector (red: used)", ylabel="Absolute value")
        core.set_xticks(places[:: 1 + len(places) // 12] + 1)
    axes.set_ylabel("Weight")
    figure.suptitle(plain(title, 90))
    return figure


def table2(published: Published) -> Figure | NotRun:
    overlaps, names = published.table("published/table2_pairs"), list(published.overview.columns)
    if overlaps.empty:
        return NEEDS_TWO
    side = min(3.2 + 0.25 * len(names), 9)
    figure, panels = new_figure(1, 2, width=2 * side + 1.5, height=side)
    first, second = (pd.Index(names).get_indexer(overlaps[f"experiment_{end}"]) for end in (1, 2))
    measures = {"−log10 P": overlaps["log10_p"].abs(), "Odds ratio": overlaps["odds_ratio"]}
    for axes, (title, values) in zip(panels, measures.items(), strict=True):
        grid = np.full((len(names), len(names)), np.nan)
        grid[second, first] = values
        _heatmap(axes, grid[1:, :-1], names[1:], names[:-1], title)
    sizes = dict.fromkeys(f"{size:,}" for size in overlaps["universe"].agg(["min", "max"]))
    figure.suptitle(f"Fisher's exact test, on the {' to '.join(sizes)} genes that both experiments of a pair measure")
    return figure


def _p_values(axes: Axes, counts: np.ndarray, colour: str) -> None:
    axes.stairs(counts, np.linspace(0, 1, len(counts) + 1), fill=True, color=colour)
    axes.bar(0.995, counts[-1], width=0.01, color=VERMILION)
    axes.set_xlabel("1 − P")


def _heatmap(axes: Axes, grid: np.ndarray, rows: list[str], columns: list[str], title: str) -> None:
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
