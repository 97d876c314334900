"""Figure 2 and the controls on the decomposition."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from remir.report.style import BLUE, GREY, LIGHT_GREY, VERMILION, new_figure, plain
from remir.studies.cerna.figures.panels import strips
from remir.studies.cerna.results import NO_WAVELET, REORDERED, RESTARTED, Inputs, Published, Variants

MOST_POINTS = 20_000


def figure2(prepare: Inputs, published: Published) -> Figure:
    figure, axes = new_figure(2, len(published.examples), width=9, height=5.6, squeeze=False)
    r = published.fits["sparse ICA"]
    for (top, bottom), (name, (sample, x, rebuilt)) in zip(axes.T, published.examples.items(), strict=True):
        mean, spread = r[name].mean(), r[name].std()
        # With as many components as samples, every r is 1.
        limits = min(r[name].min(), r[name].max() - 0.01), r[name].max() + 1e-4
        heights, _, _ = top.hist(r[name], bins=20, range=limits, histtype="stepfilled")
        top.errorbar(mean, heights.max() * 1.07, xerr=spread, color=VERMILION, marker="o", capsize=3)
        top.set(
            title=f"A  {name}: mean r {mean:.2f}, SD {spread:.3f}", xlabel="r with the reconstruction", ylabel="Samples"
        )
        top.locator_params(nbins=4)
        step = 1 + len(x) // MOST_POINTS
        bottom.plot(x[::step], rebuilt[::step], ".", ms=2.5, alpha=0.5, rasterized=True)
        title = f"B  {plain(prepare.cohort.samples['sample'][sample], 20)}: r {r[name][sample]:.2f}"
        bottom.set(title=title, xlabel=f"Original {name}", ylabel="Reconstructed")
        bottom.locator_params(nbins=4)
    return figure


def reconstruction(published: Published) -> Figure:
    fits = published.fits
    figure, axes = new_figure(height=4.2)
    rows = {f"{name}: {method}": fit[name] for name in fits["sparse ICA"] for method, fit in fits.items()}
    strips(axes, rows, (BLUE, GREY, GREY, LIGHT_GREY) * 3)
    axes.set(title="Reconstruction beside methods with no ICA", xlabel="r of each sample with its reconstruction")
    return figure


def gene_order(variants: Variants) -> Figure:
    figure, axes = new_figure(height=2.8)
    _agreement(axes, variants.table("controls/gene_order"), REORDERED)
    return figure


def wavelet(published: Published, variants: Variants) -> Figure:
    sparsity, node = published.sparsity, published.node
    figure, (left, right) = new_figure(1, 2, width=9.5, height=3, width_ratios=(2, 3))
    left.plot([len(path) for path in sparsity], list(sparsity.values()), "o", color=GREY, alpha=0.6)
    left.plot(len(node), sparsity[node], "o", color=VERMILION, label="used for ICA")
    left.set_xticks(range(max(map(len, sparsity)) + 1))
    left.set(title="Sparsity of the packet nodes", xlabel="Depth (0: no transform)", ylabel="Score (lower is sparser)")
    left.legend()
    _agreement(right, variants.table("controls/wavelet"), NO_WAVELET)
    return figure


def planted(variants: Variants) -> Figure:
    table = variants.table("controls/planted_modules")
    figure, axes = new_figure(height=2.8)
    strips(axes, {str(method): rows["jaccard"] for method, rows in table.groupby("method", sort=False)}, (BLUE, GREY))
    axes.set(title="Recovery of planted modules", xlabel="Best Jaccard index with the truth", xlim=(-0.02, 1.02))
    return figure


def _agreement(axes: Axes, table: pd.DataFrame, variant: str) -> None:
    shown = [variant, RESTARTED]
    labels = [variant, "other random starts"]
    is_module = table["module"] == "co-module"
    strips(axes, {name: table["jaccard"][~is_module & (table["variant"] == name)] for name in shown}, (BLUE, GREY))
    axes.set_yticks([0, 1], labels)
    overlap = table[is_module].set_index("variant")["jaccard"][shown]
    axes.plot(overlap, [0, 1], "D", color=VERMILION, label="the co-module (dots are clusters)")
    axes.set(title="Members that return after one change", xlabel="Best Jaccard index with the published run")
    axes.set(xlim=(-0.03, 1.03), ylim=(1.5, -0.9))
    axes.legend(loc="upper left")
