"""The triplets, their nulls and the stable modules."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.report.style import BLUE, GREY, LIGHT_GREY, new_figure, plain, save, save_message
from remir.studies.cerna.charts import strips
from remir.studies.cerna.cohort import Cohort

SHOWN_MIRNAS = 12


def triplets(
    cohort: Cohort, table: pd.DataFrame, best: dict[str, list[int]], paths: list[Path], *, simulated: bool
) -> None:
    figure, (left, right) = new_figure(1, 2, width=9.5, height=3.8)
    beyond = table.groupby("mirna")["beyond_modules"].sum()
    counts = table["mirna"].value_counts()
    counts = counts[beyond[counts.index].sort_values(ascending=False, kind="stable").index[:SHOWN_MIRNAS]]
    left.barh(range(len(counts)), counts, color=LIGHT_GREY, label="all")
    left.barh(range(len(counts)), beyond[counts.index], color=BLUE, label="beyond the modules")
    left.legend(loc="lower right")
    left.set_yticks(range(len(counts)), [plain(name, 24) for name in counts.index])
    left.set(title=f"The leading miRNAs of {len(table):,} triplets", xlabel="Triplets", xlim=(0, 2 * counts.max()))
    left.locator_params("x", integer=True, nbins=5)
    left.invert_yaxis()
    x = cohort.expression(list(best.values()))[cohort.samples["independent"]]
    lncrna, mirna, mrna = (plain(name, 24) for name in table.iloc[0, :3])
    points = right.scatter(x[:, 0], x[:, -1], 14, x[:, 1])
    figure.colorbar(points, label=f"{mirna}, log2")
    right.set(title="The best triplet, in tumours", xlabel=f"{lncrna} (lncRNA), log2", ylabel=f"{mrna} (mRNA), log2")
    save(figure, paths, simulated=simulated)


def nulls(counts: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    figure, axes = new_figure(height=2.6)
    runs = counts.groupby("data", sort=False)["triplets"]
    strips(axes, {f"{name} ({found.median():,.0f})": found for name, found in runs}, (BLUE, GREY))
    most = max(counts["triplets"].max(), 1)
    axes.set(
        title="Triplets reported in each run, and their median", xlabel="Triplets", xlim=(-0.03 * most, 1.05 * most)
    )
    axes.locator_params("x", integer=True, nbins=5)
    save(figure, paths, simulated=simulated)


def modules(ranking: pd.DataFrame, paths: list[Path], *, simulated: bool) -> None:
    if ranking.empty:
        return save_message("No module rises above the noise.", paths, simulated=simulated)
    figure, (top, bottom) = new_figure(2, height=4.6, sharex=True)
    rank = np.arange(len(ranking)) + 1
    top.plot(rank, ranking["stability"], "o")
    top.set(title="Modules, ranked by stability over ICA runs", ylabel="Stability (mean |r|)", ylim=(0, 1.05))
    below = np.zeros(len(ranking))
    for name in ranking.columns[2:]:
        bottom.bar(rank, ranking[name], bottom=below, label=name)
        below = below + ranking[name]
    bottom.set(xlabel="Module", ylabel="Members", ylim=(0, below.max() * 1.25), xlim=(0.4, len(rank) + 0.6))
    bottom.locator_params("x", integer=True, min_n_ticks=1)
    bottom.legend(ncols=3, loc="upper right")
    return save(figure, paths, simulated=simulated)
