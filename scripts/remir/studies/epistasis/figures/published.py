"""The paper's Figures 3 and 4.

Pairs share up to hundreds of targets, and all of them in one drawing cannot be read. So each of the strongest pairs
gets a small network of its own, with its disease genes first.
"""

import math
from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from remir.report import style
from remir.report.summary import count
from remir.results import NotRun
from remir.studies.epistasis.results import Annotation

PAIRS_DRAWN, GENES_DRAWN, ACROSS = 16, 5, 4
CELL_WIDTH, CELL_HEIGHT = 2.5, 1.75  # inches
REACH = 0.75  # from the middle of a cell to either miRNA
TERMS_DRAWN = 10


def network(annotation: Annotation) -> Figure | NotRun:
    shared, disease_genes, pairs = annotation.shared, annotation.disease_genes, list(annotation.shared)
    if not pairs:
        return NotRun("the four steps report no pair")
    has_targets = not isinstance(annotation.tables["published/shared_targets"], NotRun)
    pairs_sharing = Counter(gene for genes in shared.values() for gene in genes)
    drawn = pairs[:PAIRS_DRAWN]
    across, down = max(3, min(len(drawn), ACROSS)), math.ceil(len(drawn) / ACROSS)
    figure, axes = style.new_figure(width=CELL_WIDTH * across, height=CELL_HEIGHT * down + 0.8)

    mirnas, genes, links = [], {}, []
    for place, pair in enumerate(drawn):
        x, y = CELL_WIDTH * (place % across + 0.5), CELL_HEIGHT * (place // across + 0.2)
        ends = [(x - REACH, y), (x + REACH, y)]
        mirnas.append(ends)
        for (end, _), name in zip(ends, pair, strict=True):
            axes.text(
                end + 0.15 * np.sign(x - end), y - 0.13, style.plain(name, 18), ha="center", size=8, weight="bold"
            )
        ranked = sorted(shared[pair], key=lambda gene: (gene not in disease_genes, -pairs_sharing[gene], gene))
        for row, gene in enumerate(ranked[:GENES_DRAWN]):
            spot = (x, y + 0.2 * (row + 1))
            genes[spot] = gene in disease_genes
            links += [[end, spot] for end in ends]
            box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.6}
            axes.text(x + 0.09, spot[1], style.plain(gene, 14), va="center", size=7.5, bbox=box)
        if has_targets:
            below = y + 0.2 * min(len(ranked), GENES_DRAWN) + 0.25
            axes.text(x, below, count(len(ranked), "shared target"), ha="center", size=7.5, color=style.GREY)

    axes.add_collection(LineCollection(mirnas, colors=style.BLUE, linewidths=3, label="Epistasis", zorder=1))
    _nodes(axes, [end for ends in mirnas for end in ends], "miRNA", marker="^", s=110, color=style.YELLOW)
    if links:
        axes.add_collection(LineCollection(links, colors=style.GREY, linewidths=0.5, label="Targets", zorder=1))
    _nodes(axes, [spot for spot in genes if not genes[spot]], "Shared target", s=40, color=style.SKY)
    _nodes(axes, [spot for spot in genes if genes[spot]], "Disease gene", marker="s", s=40, color=style.VERMILION)
    axes.set(xlim=(0, CELL_WIDTH * across), ylim=(CELL_HEIGHT * down, 0))
    axes.set_axis_off()
    which = (
        f"The {len(drawn)} strongest of {len(pairs)} pairs" if len(pairs) > len(drawn) else count(len(pairs), "pair")
    )
    axes.set_title(
        f"{which}, with up to {GENES_DRAWN} shared targets each" if has_targets else f"{which}; no targets given"
    )
    figure.legend(loc="outside upper right", ncols=5)
    return figure


def enrichment(annotation: Annotation) -> Figure | NotRun:
    table = annotation.tables["published/enrichment"]
    if isinstance(table, NotRun):
        return table
    if table.empty:
        return NotRun("no validated target of the reported miRNAs is in a gene set")
    best = {library: part.head(TERMS_DRAWN) for library, part in table.groupby("library", sort=False)}
    sizes = [len(part) + 1 for part in best.values()]
    height = 0.21 * sum(sizes) + 0.8 * len(best)
    figure, panels = style.new_figure(
        len(best), 2, width=9, height=height, sharey="row", height_ratios=sizes, squeeze=False
    )
    for (counts, strengths), (library, part) in zip(panels, best.items(), strict=True):
        places = np.arange(len(part))
        counts.barh(places, part["overlap"], color=style.BLUE)
        counts.set_yticks(places, [style.plain(term.split(" (GO:")[0], 66) for term in part["term"]])
        counts.set(title=style.plain(library, 40), xlabel="Target genes in the set", ylim=(len(part) - 0.4, -0.6))
        counts.locator_params(axis="x", integer=True)
        strengths.barh(places, -part["log10_p"], color=style.ORANGE)
        strengths.set_xlabel("−log10 P")
    return figure


def _nodes(axes: Axes, spots: list[tuple[float, float]], label: str, **looks: Any) -> None:
    if spots:
        axes.scatter(*zip(*spots, strict=True), label=label, edgecolors=style.BLACK, linewidths=0.6, zorder=4, **looks)
