"""What several of the study's figures are made of."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report.style import GREY, new_figure, plain

MOST_ROWS = 40
MOST_PANELS = 9
DOTS_ACROSS = 250
"""The number of points that can be told apart along an axis."""
LETTER_WIDTH, LINE_HEIGHT = 0.62, 1.25
"""Of a label, relative to the size of its font."""
LABEL_GAP = 6
"""Between a point and its label, in points."""
_LEADER = {"arrowstyle": "-", "color": GREY, "lw": 0.4, "shrinkA": 0, "shrinkB": 1}
_BACKING = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}


def panel_grid(count: int, labels: tuple[str, str], kind: str, *, height: float = 2.6) -> tuple[Figure, list[Axes]]:
    """Panels for the first of `count` things of a `kind`, with the axes' labels at the grid's edges."""
    shown = min(count, MOST_PANELS)
    columns = min(shown, 2 if shown == 4 else 3)
    rows = -(-shown // columns)
    size = {"width": max(3.3 * columns, 7), "height": (height if columns > 2 else 3.3) * rows + 0.6}
    figure, grid = new_figure(rows, columns, squeeze=False, **size)
    panels = list(grid.flat)
    for axes in panels[shown:]:
        axes.remove()
    for axes in panels[:shown]:
        axes.locator_params(nbins=4)
    for axes in panels[shown - columns : shown]:
        axes.set_xlabel(labels[0])
    for axes in grid[:, 0]:
        axes.set_ylabel(labels[1])
    if shown < count:
        figure.supxlabel(f"{shown} of {count} {kind}; the tables have all", size=9, color=GREY)
    return figure, panels[:shown]


def points(axes: Axes, x: np.ndarray, y: np.ndarray, colour: str, size: float = 2.5) -> None:
    """Points that would cover one another are drawn once."""
    both = pd.DataFrame({"x": x, "y": y})
    both = both[~(both / (both.max() - both.min() + 1e-9) * DOTS_ACROSS).round().duplicated()]
    axes.plot(both["x"], both["y"], ".", ms=size, color=colour, rasterized=True)


def label_points(axes: Axes, labelled: Iterable[tuple[float, float, str]], size: float = 7) -> None:
    """Each label stands beside its point, and moves towards the middle where it would cover an earlier one."""
    to_share = axes.transScale + axes.transLimits
    axes.autoscale_view()
    width, height = axes.figure.get_figure(root=True).get_size_inches() * axes.get_position().size * 72
    line = LINE_HEIGHT * size / height
    taken: list[tuple[float, float, float]] = []
    for x, y, text in labelled:
        # Places and lengths are shares of the axes.
        across, up = to_share.transform((x, y))
        side, length = -1 if across > 0.6 else 1, LETTER_WIDTH * size * len(text) / width
        start, place = across + side * LABEL_GAP / width, float(np.clip(up, line / 2, 1 - line / 2))
        low, high = sorted((start, start + side * length))
        while any(low < right and left < high and abs(place - level) < line for left, right, level in taken):
            place += line / 4 * (1 if up < 0.5 else -1)
        taken.append((low, high, place))
        axes.annotate(
            plain(text, 44),
            (x, y),
            (start, place),
            textcoords="axes fraction",
            arrowprops=_LEADER if abs(place - up) > line / 2 else None,
            ha="left" if side > 0 else "right",
            va="center",
            size=size,
            in_layout=False,
            bbox=_BACKING,
        )


def heading(experiment: str, mirna: str, most: int = 34) -> str:
    return plain(experiment if mirna in {"", experiment} else f"{experiment}, {mirna}", most)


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
