"""The figures of the seeds and their sites."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from remir.methods.sites import seed_number
from remir.report.style import BLACK, BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, SKY, VERMILION, new_figure
from remir.results import NotRun
from remir.studies.offtarget.figures.parts import MOST_PANELS, MOST_ROWS, heading, label_points, panel_grid, points
from remir.studies.offtarget.results import (
    FAILED,
    GUIDE,
    LIKELY_CONTROL,
    LIKELY_PASSENGER,
    LISTED,
    NO_SITE,
    PASSENGER,
    WORKED,
    Curves,
    Findings,
    Landscape,
)

LABELLED_SEEDS = 4
SITE_COLOURS = {
    "8mer": VERMILION,
    "7mer-m8": ORANGE,
    "7mer-A1": GREEN,
    "6mer": SKY,
    LISTED: VERMILION,
    NO_SITE: BLACK,
}
LEAST_FOR_CURVE = 10


def landscapes(findings: Findings) -> Figure | NotRun:
    seeds = findings.tables["findings/seeds"]
    if isinstance(seeds, NotRun):
        return seeds
    labels = "Genes with the seed's site", "Score (below 0: they fall)"
    figure, panels = panel_grid(len(findings.landscapes), labels, "reagents")
    for axes, place in zip(panels, _fair_choice([one.experiment for one in findings.landscapes]), strict=True):
        one = findings.landscapes[place]
        draw_landscape(axes, one, seeds[(seeds["experiment"] == one.experiment) & (seeds["mirna"] == one.mirna)])
    return figure


def draw_landscape(axes: Axes, landscape: Landscape, seeds: pd.DataFrame, text_size: float = 7) -> None:
    """Every seed is a point. Those past the lines but not ringed share sites with a ringed one."""
    x, z = np.log10(np.maximum(landscape.genes, 1)), landscape.z
    for rows, colour in [
        (np.abs(z) < landscape.threshold, LIGHT_GREY),
        (z <= -landscape.threshold, VERMILION),
        (z >= landscape.threshold, BLUE),
    ]:
        points(axes, x[rows], z[rows], colour, 2.5 if colour == LIGHT_GREY else 4)
    for side in (-1, 1):
        axes.axhline(side * landscape.threshold, color=GREY, linewidth=0.6, linestyle="--")
    places = [seed_number(seed) for seed in seeds["seed"]]
    axes.plot(x[places], z[places], "o", ms=7, markerfacecolor="none", color=BLACK, markeredgewidth=0.8)
    powers = np.arange(int(x.max()) + 1)
    axes.set_xticks(powers, [f"{10**power:,}" for power in powers])
    axes.margins(y=0.08)
    axes.set_title(heading(landscape.experiment, landscape.mirna))
    names = [
        f"{seed} {_owner(source, mirnas)}".strip()
        for seed, source, mirnas in seeds[["seed", "source", "mirnas"]].to_numpy()
    ]
    label_points(axes, list(zip(x[places], z[places], names, strict=True))[:LABELLED_SEEDS], text_size)


def effects(findings: Findings) -> Figure | NotRun:
    table = findings.tables["findings/seed_effects"]
    if isinstance(table, NotRun):
        return table
    shown = table.dropna(subset="effect").head(2 * MOST_ROWS)
    if shown.empty:
        return NotRun("no reagent could be tested")
    figure, axes = new_figure(width=7.5, height=1.2 + 0.22 * len(shown))
    places = np.arange(len(shown))
    colours = [{WORKED: VERMILION, FAILED: BLACK}.get(verdict, GREY) for verdict in shown["verdict"]]
    axes.hlines(places, shown["lower_95"], shown["upper_95"], colors=colours)
    axes.scatter(shown["effect"], places, c=colours, s=16, zorder=3)
    axes.axvline(0, color=GREY, linewidth=0.6)
    names = [
        f"{heading(row['experiment'], row['mirna'], 40)}: {row['strand']} {row['seed']}"
        for row in shown.to_dict("records")
    ]
    axes.set_yticks(places, names)
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel="Shift of the genes with a site (log2), with its 95% interval")
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_ticks(places, shown["verdict"])
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    return figure


def curves(findings: Findings) -> Figure | NotRun:
    table = findings.tables["findings/site_types"]
    if isinstance(table, NotRun):
        return table
    figure, panels = panel_grid(len(findings.curves), ("log2 fold change", "Share of genes at or below"), "strands")
    for axes, place in zip(panels, _fair_choice([one.experiment for one in findings.curves]), strict=True):
        draw_curves(axes, findings.curves[place])
    return figure


def draw_curves(axes: Axes, curves: Curves) -> None:
    experiment, mirna, strand, percentiles, genes = curves
    drawn = {kind: values for kind, values in percentiles.items() if genes[kind] >= LEAST_FOR_CURVE}
    for kind, values in drawn.items():
        axes.plot(
            values,
            np.linspace(0, 1, len(values)),
            color=SITE_COLOURS[kind],
            lw=1.2,
            label=f"{kind} ({genes[kind]:,})",
        )
    reach = 1.1 * max(np.abs(values[[5, -6]]).max() for values in drawn.values()) or 1
    axes.set(xlim=(-reach, reach), ylim=(0, 1), title=f"{heading(experiment, mirna)}\n{strand}")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.legend(loc="lower right", fontsize=7, handlelength=1, borderaxespad=0, labelspacing=0.3)


def _fair_choice(experiments: list[str]) -> list[int]:
    """The places of the panels to show: every experiment's first before any one's second."""
    turns = pd.Series(experiments).groupby(experiments).cumcount()
    return sorted(turns.sort_values(kind="stable").index[:MOST_PANELS])


def _owner(source: str, mirnas: str) -> str:
    if source.startswith(LIKELY_CONTROL):
        return "(control?)"
    if "of the control " in source:
        return "(control)"
    if source.startswith(LIKELY_PASSENGER):
        return "(passenger?)"
    if source.startswith((GUIDE, PASSENGER)):
        return f"({source.partition(' ')[0]})"
    return f"(as {mirnas.partition(' ')[0].partition('-')[2]})" if mirnas else ""
