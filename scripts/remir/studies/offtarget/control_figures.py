"""The figures of the controls and of the findings."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from remir.report.style import BLUE, GREY, LIGHT_GREY, ORANGE, new_figure, plain, save, save_message

MOST_ROWS = 40
OVERLAP_BARS = {
    "shared": ("observed", BLUE),
    "expected_matched": ("expected at the same expression", ORANGE),
    "expected": ("expected by chance", LIGHT_GREY),
}


def draw_overlap_controls(totals: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    if totals.empty:
        return save_message("Overlaps need at least two experiments.", paths, simulated=simulated)
    figure, axes = new_figure(width=7.5, height=1.5 + 0.6 * len(totals))
    labels = [f"{name} ({pairs:.0f} pairs)" for name, pairs in zip(totals["comparison"], totals["pairs"], strict=True)]
    grouped_bars(axes, totals, labels, OVERLAP_BARS, "{:,.0f}")
    axes.set_xlabel("Genes shared, summed over pairs of experiments")
    figure.legend(loc="outside upper center", ncols=3)
    return save(figure, paths, simulated=simulated)


def draw_selection_controls(table: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    table = table.head(MOST_ROWS)
    figure, axes = new_figure(width=7.5, height=1.5 + 0.42 * len(table))
    labels = [
        f"{plain(row['experiment'], 30)} ({row['genes']:,} genes{'' if row['transfection'] else '; no transfection'})"
        for row in table.to_dict("records")
    ]
    bars = {
        "share_in_top_5_percent": ("among the 5% best expressed", ORANGE),
        "share_selected_when_scrambled": ("also selected with scrambled labels", GREY),
    }
    grouped_bars(axes, table, labels, bars, "{:.2f}")
    axes.set(xlabel="Share of the genes that the paper's method selects", xlim=(0, 1.08))
    figure.legend(loc="outside upper center", ncols=2)
    save(figure, paths, simulated=simulated)


def grouped_bars(
    axes: Axes, table: pd.DataFrame, labels: list[str], bars: dict[str, tuple[str, str]], style: str
) -> None:
    """A group of horizontal bars for each row. `bars` gives the legend and colour of each column to draw."""
    height = 0.8 / len(bars)
    for place, (column, (label, colour)) in enumerate(bars.items()):
        centres = np.arange(len(table)) - 0.4 + height * (place + 0.5)
        drawn = axes.barh(centres, table[column].astype(float), height, color=colour, label=label)
        axes.bar_label(drawn, fmt=style, padding=2, size=7)
    axes.set_yticks(range(len(table)), labels)
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.margins(x=0.08)
    axes.set_xlim(left=0)
