"""Regulators, triplets, their nulls, named triplets and modules."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report.quality_figure import quality_figure
from remir.report.style import BLUE, GREY, LIGHT_GREY, VERMILION, new_figure, plain
from remir.results import NotRun, Result
from remir.studies.cerna.figures.panels import say, strips
from remir.studies.cerna.results import LEVEL, LNCRNA, MIRNA, MRNA, NOT_TESTED, Findings, Hypotheses, Inputs, Modules

LABELLED_MIRNAS = 10
# A file with more triplets than this is a database, of which only the best few are drawn.
MOST_HYPOTHESES, BEST_HYPOTHESES = 20, 3
SHOWN_SOURCES = 3


def quality(prepare: Inputs) -> Figure:
    return quality_figure(prepare.quality)


def regulation(findings: Findings) -> Figure | NotRun:
    if isinstance(mirnas := findings.tables["findings/mirnas"], NotRun):
        return mirnas
    figure, (left, middle, right) = new_figure(1, 3, width=11.5, height=3.8, width_ratios=(1.25, 1, 1.1))
    _volcano(left, mirnas.dropna(subset="p"))
    if findings.best_regulator is None:
        say(middle, "No miRNA's targets fall.")
    else:
        for (label, r), colour in zip(findings.best_regulator.items(), (BLUE, GREY), strict=True):
            if len(r):
                share = np.linspace(0, 1, 201)
                middle.plot(np.quantile(r, share), share, color=colour, label=f"{label} ({len(r):,})")
        name = plain(mirnas["mirna"][mirnas["effect"] < 0].iloc[0], 24)
        middle.set(title=f"B  {name}", xlabel="Correlation with the miRNA", ylabel="Share of genes below it")
        middle.legend(loc="upper left", fontsize=8, handlelength=1)
        middle.set(ylim=(0, 1.18), yticks=[0, 0.5, 1])
    if (scores := findings.best_triplet) is None:
        say(right, "No miRNA has both a lncRNA and an mRNA that fall as it rises.")
        return figure
    is_finding = len(findings.table("findings")) > 0
    lncrna, mirna, mrna = findings.table("findings" if is_finding else "findings/candidates").iloc[0, :3]
    x = scores * np.sqrt(len(scores))
    figure.colorbar(right.scatter(x[LNCRNA], x[MRNA], 14, x[MIRNA]), label=f"{plain(mirna, 24)}, SD")
    right.set(xlabel=f"{plain(lncrna, 24)} (lncRNA), SD", ylabel=f"{plain(mrna, 24)} (mRNA), SD")
    right.set_title("C  The best triplet" if is_finding else "C  The best candidate, not a finding")
    return figure


def _volcano(axes: Axes, mirnas: pd.DataFrame) -> None:
    if mirnas.empty:
        return say(axes, "No miRNA has enough listed targets for a test of them as a whole.")
    height = -np.log10(mirnas["p"].clip(lower=1e-300))
    axes.axvline(0, color=LIGHT_GREY, linewidth=0.8)
    axes.plot(mirnas["effect"], height, ".", color=LIGHT_GREY, ms=4)
    for result, label, colour in (("regulator", "targets fall", BLUE), ("targets rise", "targets rise", VERMILION)):
        own = mirnas["result"] == result
        axes.plot(mirnas["effect"][own], height[own], "o", color=colour, ms=4, label=f"{label} ({own.sum()})")
    # Names stand in a column to the left, in the order of their points, so that none covers another.
    for rank, row in enumerate(mirnas.index[mirnas["result"] == "regulator"][:LABELLED_MIRNAS]):
        axes.annotate(
            plain(mirnas["mirna"][row].removeprefix("hsa-"), 16),
            (mirnas["effect"][row], height[row]),
            (0.25, 0.96 - 0.08 * rank),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": LIGHT_GREY, "linewidth": 0.5, "relpos": (1, 0.5)},
            ha="right",
            va="center",
            fontsize=7.5,
        )
    widest = max(mirnas["effect"].abs().max(), 1e-3)
    axes.set(title=f"A  {len(mirnas):,} miRNAs", xlabel="Mean correlation with targets, less that with decoys")
    axes.set(ylabel="−log10 P", xlim=(-2 * widest, 1.1 * widest), ylim=(0, max(1.08 * height.max(), 4)))
    axes.locator_params("x", nbins=5)
    axes.legend(loc="upper right", fontsize=8, handletextpad=0)
    return None


def nulls(controls: Result) -> Figure | NotRun:
    if isinstance(counts := controls.tables["controls/triplet_nulls"], NotRun):
        return counts
    figure, panels = new_figure(1, 3, width=9.5, height=2.3, sharey=True)
    for axes, level in zip(panels, ("regulators", "targets", "triplets"), strict=True):
        strips(axes, {str(name): found for name, found in counts.groupby("data", sort=False)[level]}, (BLUE, GREY))
        most = max(counts[level].max(), 1)
        axes.set(xlabel=f"{level.capitalize()} reported", xlim=(-0.05 * most, 1.05 * most))
        axes.locator_params("x", integer=True, nbins=4)
    return figure


def hypotheses(judged: Hypotheses) -> dict[str, Figure] | NotRun:
    table = judged.table("findings/hypotheses")
    tested = table[table["result"] != NOT_TESTED].reset_index(names="line")
    by_source = tested.groupby("source")["p"]
    shown = tested[(by_source.transform("size") <= MOST_HYPOTHESES) | (by_source.rank("first") <= BEST_HYPOTHESES)]
    if shown.empty:
        return NotRun("None of the named triplets has three RNAs that are expressed in these tumours.")
    figures = {}
    for number, row in zip(shown.index, shown.to_dict("records"), strict=True):
        name = re.sub(r"[^A-Za-z0-9-]+", "_", f"{row['line'] + 1} {row['lncrna']} {row['mirna']} {row['mrna']}")
        figures[name[:80]] = _hypothesis(row, judged.scores[number])
    return figures


def _hypothesis(row: dict[Hashable, Any], scores: np.ndarray) -> Figure:
    figure, panels = new_figure(1, 3, width=9, height=3)
    values = dict(zip(("lncrna", "mirna", "mrna"), scores * np.sqrt(scores.shape[1]), strict=True))
    pairs = ("lncrna", "mirna", "fall"), ("mrna", "mirna", "fall"), ("lncrna", "mrna", "rise")
    for axes, (y, x, expected) in zip(panels, pairs, strict=True):
        r, p = row[f"r_{y}_{x}"], row[f"p_{y}_{x}"]
        colour, ends = BLUE if p <= LEVEL else GREY, np.array([values[x].min(), values[x].max()])
        axes.plot(values[x], values[y], ".", color=colour, ms=4, alpha=0.6)
        axes.plot(ends, r * ends, color=colour)
        axes.set(xlabel=f"{plain(row[x], 24)}, SD", ylabel=f"{plain(row[y], 24)}, SD")
        axes.set_title(f"Should {expected}: r {r:.2f}, P {p:.2g}", fontsize=9)
        axes.locator_params(nbins=3)
    names = " / ".join(plain(row[part], 24) for part in values)
    figure.suptitle(f"{names}: {row['result']} (drop in correlation {row['effect']:z.2f}, P {row['p_drop']:.2g})")
    return figure


def matched(judged: Hypotheses) -> Figure | NotRun:
    sources = list(judged.table("controls/hypotheses").groupby("source", sort=False))[:SHOWN_SOURCES]
    if not sources:
        return NotRun("None of the named triplets could be tested.")
    figure, panels = new_figure(1, len(sources), width=3.5 + 3 * len(sources), height=3, sharey=True, squeeze=False)
    for axes, (source, rows) in zip(panels[0], sources, strict=True):
        y, tested = np.arange(len(rows)), rows["tested"].iloc[0]
        bars = axes.barh(y - 0.2, rows["met"], 0.4, color=BLUE, label="named")
        axes.bar_label(bars, [f" {met} (P {p:.2g})" for met, p in zip(rows["met"], rows["p"], strict=True)], fontsize=8)
        axes.barh(y + 0.2, rows["met_by_random"], 0.4, color=LIGHT_GREY, label="random")
        axes.set_yticks(y, rows["condition"])
        axes.set(title=plain(source, 32), xlabel=f"Of {tested}, triplets with P ≤ 0.05", ylim=(len(y) - 0.4, -0.6))
        axes.set_xlim(0, 1.6 * max(rows["met"].max(), rows["met_by_random"].max(), 1))
        axes.locator_params("x", integer=True, nbins=5)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower left", ncols=2)
    return figure


def modules(modules: Modules) -> Figure | NotRun:
    table = modules.table("findings/modules")
    if table.empty:
        return NotRun("No module rises above the noise.")
    facts, y = table.filter(regex="_r$"), np.arange(len(table))
    widths = [3, 1.3, 0.5 * facts.shape[1] + 0.6][: 3 if facts.shape[1] else 2]
    figure, panels = new_figure(1, len(widths), width=9.5, height=1.3 + 0.22 * len(y), sharey=True, width_ratios=widths)
    left = np.zeros(len(y))
    for kind in table.columns.intersection([MRNA, MIRNA, LNCRNA]):
        panels[0].barh(y, table[kind], left=left, label=kind)
        left = left + table[kind]
    panels[0].set_yticks(
        y, [f"{plain(name, 44)}  {number + 1}" for number, name in enumerate(table["name"])], fontsize=8
    )
    panels[0].set(xlabel="Members", ylim=(len(y) - 0.5, -0.5))
    panels[0].legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1), fontsize=8, columnspacing=1, handlelength=1)
    panels[1].plot(table["stability"], y, "o", ms=4, color=GREY)
    panels[1].set(xlabel="Stability", xlim=(0, 1.08))
    if facts.shape[1]:
        figure.colorbar(panels[2].imshow(facts, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto"), label="Correlation")
        labels = [{"group": "tumour", "sex": "male"}.get(name[:-2], name[:-2]) for name in facts]
        panels[2].set_xticks(range(len(labels)), labels, rotation=45, ha="right")
    return figure
