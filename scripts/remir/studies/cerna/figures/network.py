"""Figures 3 and 4."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from remir.report.style import BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, VERMILION, new_figure, plain
from remir.results import NotRun
from remir.studies.cerna.figures.panels import say
from remir.studies.cerna.results import GENE_LISTS, LNCRNA, MIRNA, MRNA, Network

ACCESSION = re.compile(r" (\(GO:\d+\)|Homo sapiens hsa\d+)$")
TERMS_PER_PANEL = 10
NODES_PER_COLUMN = 35
SHOWN_DISEASES = 15
LIBRARY_MARKS = {"KEGG": ("^", ORANGE), "GO": ("o", BLUE)}
NODE_SHAPES = {LNCRNA: "D", MIRNA: "s", MRNA: "o"}
CHANGE_COLOURS = {"up": VERMILION, "down": BLUE, "unchanged": GREY, "not tested": GREY}


def figure3(network: Network) -> Figure | NotRun:
    if isinstance(terms := network.tables["published/enrichment"], NotRun):
        return terms
    figure, axes = new_figure(2, 2, width=12.5, height=6.8)
    panels = zip("ABCD", axes.flat, (GENE_LISTS[n] for n in (0, 1, 0, 2)), strict=True)
    for letter, panel, name in panels:
        wanted = [one for one in (LIBRARY_MARKS if letter in "AB" else ["DisGeNET"]) if one in network.libraries]
        rows = terms[(terms["list"] == name) & terms["library"].isin(wanted) & (terms["overlap"] > 1)]
        rows = rows.sort_values("log10_p", kind="stable")
        panel.set_title(f"{letter}  {name[0].upper()}{name[1:]}")
        if rows.empty:
            say(
                panel,
                "No term with two or more of these genes has P below 0.05." if wanted else "The library was skipped.",
            )
            continue
        rows = rows.groupby("library").head(TERMS_PER_PANEL // len(wanted))
        if letter in "AB":
            _dots(panel, rows)
        else:
            panel.barh(range(len(rows)), -rows["log10_p"], color=GREEN)
            panel.set_xlabel("DisGeNET, −log10 P")
        labels = [f"{plain(ACCESSION.sub('', row['term']), 44)} (P {row['p']:.1g})" for row in rows.to_dict("records")]
        panel.set_yticks(range(len(rows)), labels, fontsize=8)
        panel.set_ylim(len(rows) - 0.3, -0.7)
    return figure


def figure4(network: Network) -> Figure | NotRun:
    nodes, links = network.tables["published/network_nodes"], network.tables["published/lncrna_diseases"]
    if isinstance(nodes, NotRun):
        return nodes
    if nodes.empty:
        return NotRun(
            "The network is empty: no miRNA targets both a selected lncRNA and a selected mRNA of the co-module."
        )
    longest = min(max(nodes["type"].value_counts().max(), 2 * (nodes["type"] == MIRNA).sum()), NODES_PER_COLUMN)
    figure, (left, right) = new_figure(1, 2, width=11, height=max(4, 1.2 + 0.19 * longest), width_ratios=(2, 1))
    _draw_network(left, nodes, network.table("published/network_edges"))
    right.set_title("B  Diseases of the lncRNAs")
    if isinstance(links, NotRun):
        say(right, "No table of diseases was given.")
    elif not links["relevant"].any():
        say(right, "None has a recorded, relevant disease.")
    else:
        _diseases(right, links[links["relevant"]])
    return figure


def _dots(axes: Axes, rows: pd.DataFrame) -> None:
    ratio = (rows["overlap"] / rows["list_size"]).to_numpy(dtype=float)
    area = 20 + 100 * (rows["overlap"] / rows["overlap"].max()).to_numpy(dtype=float)
    for library, (marker, colour) in LIBRARY_MARKS.items():
        if len(at := np.flatnonzero(rows["library"] == library)):
            axes.scatter(ratio[at], at, area[at], marker=marker, color=colour, label=library)
    axes.set(xlabel=f"Share of the {rows['list_size'].iloc[0]} genes", xlim=(0, ratio.max() * 1.45))
    axes.legend(loc="lower right", markerscale=0.7)


def _draw_network(axes: Axes, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """Three columns, with the best connected nodes of each; targets stand in the order of their miRNAs."""
    degree = pd.concat([edges["mirna"], edges["target_id"]]).value_counts()
    nodes = nodes.assign(degree=nodes["id"].map(degree)).sort_values("degree", ascending=False, kind="stable")
    # A miRNA's name stands above its mark, so it takes two rows.
    room = np.where(nodes["type"] == MIRNA, NODES_PER_COLUMN // 2, NODES_PER_COLUMN)
    shown = nodes[nodes.groupby("type").cumcount() < room]
    rank = {mirna: number for number, mirna in enumerate(shown.loc[shown["type"] == MIRNA, "id"])}
    level = edges["mirna"].map(rank).groupby(edges["target_id"]).mean().to_dict() | rank
    shown = shown.assign(level=shown["id"].map(level)).sort_values("level", kind="stable")
    place = {}
    for x, (kind, marker) in enumerate(NODE_SHAPES.items()):
        column = shown[shown["type"] == kind]
        heights = 1 - (np.arange(len(column)) + 0.5) / len(column)
        axes.scatter([x] * len(column), heights, 45, column["change"].map(CHANGE_COLOURS), marker=marker, zorder=3)
        axes.text(x, 1.02, kind, ha="center", weight="bold")
        for node, name, y in zip(column["id"], column["name"], heights, strict=True):
            place[node] = (x, y)
            offset, side = (((-7, 0), "right"), ((0, 10), "center"), ((7, 0), "left"))[x]
            axes.annotate(plain(name, 20), (x, y), offset, textcoords="offset points", ha=side, va="center", fontsize=8)
    pairs = zip(edges["mirna"], edges["target_id"], strict=True)
    lines = [(place[mirna], place[target]) for mirna, target in pairs if mirna in place and target in place]
    axes.add_collection(LineCollection(lines, colors=LIGHT_GREY, linewidths=0.7))
    part = "" if len(shown) == len(nodes) else f": the {len(shown)} best connected of {len(nodes)} nodes"
    axes.set(title=f"A  The ceRNA network{part}", xlim=(-0.6, 2.6), ylim=(-0.08, 1.08))
    changes = [change for change in CHANGE_COLOURS if change in set(shown["change"])]
    marks = [Line2D([], [], marker="o", linestyle="", color=CHANGE_COLOURS[change]) for change in changes]
    axes.legend(marks, [f"{change} in tumours" for change in changes], loc="lower center", ncols=3)
    axes.set_axis_off()


def _diseases(axes: Axes, links: pd.DataFrame) -> None:
    for column, most in (("disease", SHOWN_DISEASES), ("lncrna", NODES_PER_COLUMN)):
        links = links[links[column].isin(links[column].value_counts().index[:most])]
    (x, diseases), (y, lncrnas) = pd.factorize(links["disease"], sort=True), pd.factorize(links["lncrna"], sort=True)
    axes.plot(x, y, "s", color=GREEN)
    axes.set_xticks(range(len(diseases)), [plain(name, 30) for name in diseases], rotation=60, ha="right", fontsize=8)
    axes.set_yticks(range(len(lncrnas)), [plain(name, 20) for name in lncrnas], fontsize=8)
    axes.set(xlim=(-0.5, len(diseases) - 0.5), ylim=(len(lncrnas) - 0.5, -0.5))
    axes.grid(color=LIGHT_GREY, linewidth=0.4)
