"""Figure 2 and the controls on the decomposition."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from remir.report.style import BLUE, GREY, LIGHT_GREY, VERMILION, new_figure, plain, save
from remir.studies.cerna.charts import strips
from remir.studies.cerna.cohort import Cohort

MOST_POINTS = 20_000


def figure2(
    cohort: Cohort,
    x: np.ndarray,
    rebuilt: np.ndarray,
    r: pd.DataFrame,
    seed: int,
    paths: list[Path],
    *,
    simulated: bool,
) -> None:
    figure, axes = new_figure(2, len(cohort.blocks), width=9, height=5.6, squeeze=False)
    samples = np.random.default_rng(seed).choice(len(x), len(cohort.blocks), replace=False)
    for (top, bottom), (name, block), sample in zip(axes.T, cohort.blocks.items(), samples, strict=True):
        mean, spread = r[name].mean(), r[name].std()
        # With as many components as samples, every r is 1.
        limits = min(r[name].min(), r[name].max() - 0.01), r[name].max() + 1e-4
        heights, _, _ = top.hist(r[name], bins=20, range=limits, histtype="stepfilled")
        top.errorbar(mean, heights.max() * 1.07, xerr=spread, color=VERMILION, marker="o", capsize=3)
        top.set(
            title=f"A  {name}: mean r {mean:.2f}, SD {spread:.3f}", xlabel="r with the reconstruction", ylabel="Samples"
        )
        top.locator_params(nbins=4)
        shown = slice(block.start, block.stop, 1 + (block.stop - block.start) // MOST_POINTS)
        bottom.plot(x[sample, shown], rebuilt[sample, shown], ".", ms=2.5, alpha=0.5, rasterized=True)
        title = f"B  {plain(cohort.samples['sample'][sample], 20)}: r {r[name][sample]:.2f}"
        bottom.set(title=title, xlabel=f"Original {name}", ylabel="Reconstructed")
        bottom.locator_params(nbins=4)
    save(figure, paths, simulated=simulated)


def reconstruction(fits: dict[str, pd.DataFrame], paths: list[Path], *, simulated: bool) -> None:
    figure, axes = new_figure(height=4.2)
    rows = {f"{name}: {method}": fit[name] for name in fits["sparse ICA"] for method, fit in fits.items()}
    strips(axes, rows, (BLUE, GREY, GREY, LIGHT_GREY) * 3)
    axes.set(title="Reconstruction beside methods with no ICA", xlabel="r of each sample with its reconstruction")
    save(figure, paths, simulated=simulated)


def variants(table: pd.DataFrame, variant: str, paths: list[Path], *, simulated: bool) -> None:
    figure, axes = new_figure(height=2.8)
    _agreement(axes, table, variant)
    save(figure, paths, simulated=simulated)


def wavelet(table: pd.DataFrame, sparsity: dict[str, float], node: str, paths: list[Path], *, simulated: bool) -> None:
    figure, (left, right) = new_figure(1, 2, width=9.5, height=3, width_ratios=(2, 3))
    left.plot([len(path) for path in sparsity], list(sparsity.values()), "o", color=GREY, alpha=0.6)
    left.plot(len(node), sparsity[node], "o", color=VERMILION, label="used for ICA")
    left.set_xticks(range(max(map(len, sparsity)) + 1))
    left.set(title="Sparsity of the packet nodes", xlabel="Depth (0: no transform)", ylabel="Score (lower is sparser)")
    left.legend()
    _agreement(right, table, "no wavelet step")
    save(figure, paths, simulated=simulated)


def planted(table: pd.DataFrame, paths: list[Path]) -> None:
    figure, axes = new_figure(height=2.8)
    strips(axes, {str(method): rows["jaccard"] for method, rows in table.groupby("method", sort=False)}, (BLUE, GREY))
    axes.set(title="Recovery of planted modules", xlabel="Best Jaccard index with the truth", xlim=(-0.02, 1.02))
    save(figure, paths, simulated=True)


def _agreement(axes: Axes, table: pd.DataFrame, variant: str) -> None:
    shown = [variant, "another seed"]
    is_module = table["module"] == "co-module"
    strips(axes, {name: table["jaccard"][~is_module & (table["variant"] == name)] for name in shown}, (BLUE, GREY))
    overlap = table[is_module].set_index("variant")["jaccard"][shown]
    axes.plot(overlap, [0, 1], "D", color=VERMILION, label="the co-module (dots are clusters)")
    axes.set(title="Members that return after one change", xlabel="Best Jaccard index with the published run")
    axes.set(xlim=(-0.03, 1.03), ylim=(1.5, -0.9))
    axes.legend(loc="upper left")
