"""The pictures of the controls of the paper's method."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from remir.report import style
from remir.results import NotRun
from remir.studies.epistasis.results import KINDS, Controls, PaperInput, Published, Validation


def permutations(paper_input: PaperInput, controls: Controls) -> Figure:
    figure, panels = style.new_figure(1, 2, height=3.1)
    counts, name = controls.table("controls/permutations"), style.plain(paper_input.phenotype.name, 24)
    for axes, (kind, title) in zip(panels, KINDS.items(), strict=True):
        width = 1 + np.ptp(counts[kind]) // 20
        edges = np.arange(counts[kind].min(), counts[kind].max() + width + 1, width) - 0.5
        axes.hist(counts[kind], edges, color=style.LIGHT_GREY, edgecolor="white", label=f"Shuffled {name}")
        axes.axvline(controls.observed[kind], color=style.VERMILION, linewidth=2, label=f"Real {name}")
        _label_counts(axes, f"{title} reported", "Permutations")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def stability(controls: Controls) -> Figure:
    figure, panels = style.new_figure(1, 2, height=2.9)
    recurrence, seeds = controls.table("controls/stability"), controls.fold_seeds
    for axes, (kind, title) in zip(panels, KINDS.items(), strict=True):
        times = recurrence["reported"][(recurrence["feature_2"] != "") == (kind == "pairs")]
        heights = np.bincount(times.to_numpy(dtype=int), minlength=seeds + 1)[1:]
        axes.bar_label(axes.bar(range(1, seeds + 1), heights, color=[*[style.LIGHT_GREY] * (seeds - 1), style.BLUE]))
        axes.set_ylim(0, 1.12 * max(heights.max(), 1))
        _label_counts(axes, f"Runs that report the term, of {seeds}", title)
    return figure


def prediction(published: Published, controls: Controls) -> Figure:
    figure, axes = style.new_figure(height=2.6)
    bars = {
        "Step 4's own cross-validation\n(terms chosen on all samples)": (published.claimed_error, style.ORANGE),
        "All four steps, nested": (controls.nested_error, style.SKY),
        "Training mean": (controls.baseline_error, style.LIGHT_GREY),
    }
    lengths, colours = zip(*bars.values(), strict=True)
    axes.barh(range(len(bars)), lengths, color=colours, tick_label=list(bars))
    folds = controls.table("controls/prediction")[["four_steps", "training_mean"]].to_numpy()
    axes.scatter(folds, np.broadcast_to([1, 2], folds.shape), color=style.BLACK, s=12, label="One held-out fold")
    axes.invert_yaxis()
    axes.set_xlabel(f"Mean squared error of {style.plain(published.response.name, 30)}")
    figure.legend(loc="outside upper right")
    return figure


def replication(replication: Validation) -> Figure | NotRun:
    terms, tests = replication.table("controls/replication").dropna(), replication.table("controls/replication_tests")
    if tests.empty:
        return NotRun("the second cohort measures none of the reported terms")
    figure, panels = style.new_figure(1, len(tests), width=3.5 * len(tests), height=3.4, squeeze=False)
    for axes, test in zip(panels.flat, tests.to_dict("records"), strict=True):
        some = terms[(terms["feature_2"] != "") == (test["kind"] == "pairs")]
        across, up = 1.15 * some[["beta", "second_beta"]].abs().max()
        axes.fill([0, across, across, -across, -across, 0], [up, up, 0, 0, -up, -up], color="#EEEEEE", zorder=0)
        colours = np.where(some["kept_sign"] == "yes", style.BLUE, style.VERMILION)
        axes.scatter(some["beta"], some["second_beta"], s=16, c=colours)
        axes.set_title(f"{KINDS[test['kind']]}: {test['kept_sign']} of {test['terms']}, P = {test['p']:.2g}")
        axes.set(
            xlim=(-across, across), ylim=(-up, up), xlabel="Effect in Table 1", ylabel="Effect in the second cohort"
        )
        axes.locator_params(axis="x", nbins=5)
    return figure


def _label_counts(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
