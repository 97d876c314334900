"""Panels that several figures of the study share."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from remir.report.style import BLACK, BLUE, GREY, VERMILION, plain
from remir.stats.survival import kaplan_meier


def strips(axes: Axes, groups: Mapping[str, ArrayLike], colours: tuple[str, ...] = (BLUE,)) -> None:
    """A row of points for each group, from the top down, with a tick at its median. The last colour repeats."""
    for row, group in enumerate(groups.values()):
        values = np.asarray(group, dtype=float)
        spread = ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5) * 0.5
        axes.plot(values, row + spread, ".", color=colours[min(row, len(colours) - 1)], alpha=0.6, ms=5)
        axes.plot([np.median(values)] * 2, [row - 0.35, row + 0.35], color=BLACK)
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set_ylim(len(groups) - 0.5, -0.5)


def survival_curves(axes: Axes, high: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
    for label, group, colour in (("High risk", high, VERMILION), ("Low risk", ~high, BLUE)):
        times, surviving = kaplan_meier(time[group], event[group])
        axes.step([0, *times], [1, *surviving], where="post", color=colour, label=f"{label} ({group.sum()})")
        censored = np.isin(times, time[group & (event == 0)])
        axes.plot(times[censored], surviving[censored], "|", color=colour, ms=4)
    axes.set(xlabel="Follow-up time", ylabel="Share surviving", xlim=(0, None), ylim=(0, 1.03))
    axes.legend(fontsize=8, loc="best")


def say(axes: Axes, message: str) -> None:
    """A panel that only says why it is empty."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(plain(message, 300), 42), ha="center", va="center", color=GREY)
