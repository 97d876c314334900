"""The figures of the samples and of the genes that respond."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from remir.report.quality_figure import quality_figure
from remir.report.style import BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, SKY, VERMILION, new_figure, plain
from remir.results import NotRun, Result
from remir.studies.offtarget.figures.parts import label_points, panel_grid, points
from remir.studies.offtarget.libraries import SIGNIFICANT
from remir.studies.offtarget.results import (
    COMMON,
    LEAST_P,
    NEEDS_TWO,
    ON_TARGET,
    SEED_MATCHED,
    SPECIFIC,
    UNDETERMINED,
    Experiments,
    Findings,
)

LABELLED_GENES = 6
COLOURS = {"": LIGHT_GREY, UNDETERMINED: SKY, SPECIFIC: ORANGE, SEED_MATCHED: VERMILION, COMMON: BLUE, ON_TARGET: GREEN}


def quality(prepare: Experiments) -> Figure | NotRun:
    table = prepare.tables["quality"]
    return table if isinstance(table, NotRun) else quality_figure(prepare.quality)


def responses(findings: Findings) -> Figure:
    figure, panels = panel_grid(len(findings.responses), ("Mean log2 expression", "log2 fold change"), "experiments")
    seen = set()
    for axes, (name, response) in zip(panels, findings.responses.items(), strict=False):
        genes = response.genes.assign(x=response.level)
        if not response.level.any():
            genes["x"] = genes["log2_fold_change"].rank()
            axes.set_xlabel("Rank of the change")
        seen |= set(genes["response"].unique())
        for kind, colour in COLOURS.items():
            part = genes[genes["response"] == kind]
            points(axes, part["x"].to_numpy(), part["log2_fold_change"].to_numpy(), colour)
        axes.axhline(0, color=GREY, linewidth=0.6)
        found = genes[genes["response"] != ""]
        axes.set_title(f"{plain(name, 22)}: {len(found):,} of {len(genes):,}")
        # The surest genes of a deep experiment are merely its most abundant, so size counts too.
        weight = -np.log(found["p"].clip(LEAST_P)) * found["log2_fold_change"].abs()
        leading = found.loc[weight.nlargest(LABELLED_GENES).index]
        label_points(axes, leading[["x", "log2_fold_change", "gene"]].itertuples(index=False, name=None))
    _legend(figure, {kind or "no response": colour for kind, colour in COLOURS.items() if kind in seen})
    return figure


def sirnas(findings: Findings) -> Figure | NotRun:
    if not findings.rivals:
        return NotRun("it needs two independent siRNAs with one `target`")
    figure, panels = panel_grid(len(findings.rivals), ("", ""), "targets", height=3.2)
    marks = {"site_of_first": VERMILION, "site_of_second": BLUE}
    for axes, (target, names, genes) in zip(panels, findings.rivals, strict=False):
        others = ~genes[[*marks, "on_target"]].any(axis=1)
        layers = [(others, LIGHT_GREY), *((genes[mark], colour) for mark, colour in marks.items())]
        for rows, colour in [*layers, (genes["on_target"], GREEN)]:
            points(axes, genes["first"][rows].to_numpy(), genes["second"][rows].to_numpy(), colour, 3.5)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.6, linestyle="--")
        axes.set(xlabel=f"log2 fold change, {plain(names[0], 22)}", ylabel=f"log2 fold change, {plain(names[1], 22)}")
        axes.set_title(f"Against {plain(target, 20)}: {genes['on_target'].sum():,} on-target")
        shared = genes[genes["on_target"]]
        strongest = (shared["first"] + shared["second"]).abs().mask(shared["gene"] == target, np.inf).nlargest(4).index
        apart = (genes["first"] - genes["second"])[genes[list(marks)].any(axis=1)]
        leading = genes.loc[list(dict.fromkeys([*strongest, *apart.nsmallest(2).index, *apart.nlargest(2).index]))]
        label_points(axes, leading[["first", "second", "gene"]].itertuples(index=False, name=None))
    _legend(
        figure,
        {ON_TARGET: GREEN, "site for the siRNA on x": VERMILION, "site for the siRNA on y": BLUE, "other": LIGHT_GREY},
    )
    return figure


def shared(followup: Result) -> Figure | NotRun:
    overlaps = followup.table("findings/shared")
    if overlaps.empty:
        return NEEDS_TWO
    before, pairs = (overlaps[overlaps["scope"] == scope] for scope in ("all", "off-target"))
    figure, (size, direction, correlation) = new_figure(1, 3, width=10.5, height=3.5)
    colours = np.where(pairs["log10_p_matched"] < np.log10(SIGNIFICANT), BLUE, GREY)
    top = 1.5 * max(pairs["shared"].max(), pairs["expected_matched"].max(), 1)
    size.scatter(pairs["expected_matched"], pairs["shared"], c=colours, s=18, clip_on=False)
    size.plot([0, top], [0, top], color=LIGHT_GREY, zorder=0)
    size.set(
        xscale="symlog", yscale="symlog", xlim=(0, top), ylim=(0, top), title="Each point is a pair of experiments"
    )
    size.set(xlabel="Expected at the same expression", ylabel="Genes shared that no sequence explains")
    direction.axhline(0.5, color=LIGHT_GREY, zorder=0)
    direction.scatter(pairs["shared"], pairs["same_direction"] / pairs["shared"].replace(0, np.nan), c=colours, s=18)
    direction.set(
        xscale="symlog", xlim=(0, top), ylim=(-0.04, 1.04), title=f"Blue: more than expected, P < {SIGNIFICANT}"
    )
    direction.set(xlabel="Genes shared that no sequence explains", ylabel="Share that move in the same direction")
    correlation.axline((0, 0), slope=1, color=LIGHT_GREY, zorder=0)
    correlation.scatter(before["correlation"], pairs["correlation"], c=colours, s=18)
    correlation.set(
        xlabel="As measured", ylabel="Without seeds and expression", title="Correlation of all genes' changes"
    )
    correlation.locator_params(nbins=5)
    for axes in (size, direction):
        axes.minorticks_off()
    return figure


def _legend(figure: Figure, colours: dict[str, str]) -> None:
    marks = [Line2D([], [], marker="o", ls="", color=colour, label=label) for label, colour in colours.items()]
    figure.legend(handles=marks, loc="outside upper center", ncols=len(marks), handletextpad=0, columnspacing=1)
