"""The study's charts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from remir.report.style import BLACK, BLUE, GREY, LIGHT_GREY, ORANGE, SKY, VERMILION, new_figure, plain
from remir.stats.roc import auc, roc_curve
from remir.studies.association import models

COLOURS = {models.COUNT: GREY, models.PRINTED: VERMILION, models.RECIPE: ORANGE, models.PREDICTOR: BLUE}
SOURCE_LABELS = {"mesh": "MeSH", "pubmed": "PubMed ids", "mirbase": "twins, seniority"}


def auc_distribution(aucs: pd.DataFrame) -> Figure:
    figure, panels = new_figure(2, 1, height=5, sharex=True)
    lowest = min(aucs[["auc_recipe", "auc_printed"]].min().min(), 0.5)
    edges = np.linspace(0, 1, 41)
    for axes, model, column in zip(panels, models.MIRAI, ("auc_recipe", "auc_printed"), strict=True):
        axes.hist(aucs[column], edges[edges > lowest - 0.025], color=COLOURS[model], edgecolor="white")
        axes.plot(aucs[column], np.full(len(aucs), 0.03), "|", color=BLACK, transform=axes.get_xaxis_transform())
        axes.set(title=f"{model}: mean AUC {aucs[column].mean():.3f}", ylabel="Diseases")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[1].set_xlabel(f"Cross-validated AUC of each of {len(aucs)} diseases")
    return figure


def roc_curves(disease: str, folds: dict[str, list[tuple[np.ndarray, np.ndarray]]]) -> Figure:
    """`folds` holds each model's labels and scores, fold by fold."""
    figure, panels = new_figure(1, len(folds), width=8, height=4.3, sharey=True)
    for axes, (model, results) in zip(panels, folds.items(), strict=True):
        axes.plot([0, 1], [0, 1], "--", color=LIGHT_GREY, label="Chance")
        for fold, (truth, scores) in enumerate(results, 1):
            if truth.any() and not truth.all():
                axes.plot(*roc_curve(truth, scores), label=f"Fold {fold}: {auc(truth, scores):.3f}")
        axes.set(title=model, xlabel="False positive rate")
        axes.legend(title="AUC", loc="best", fontsize=8)
    panels[0].set_ylabel("True positive rate")
    figure.suptitle(plain(disease))
    return figure


def rank_sweep(sweep: pd.DataFrame, rank: int) -> Figure:
    figure, axes = new_figure(height=3.5)
    axes.axvline(rank, color=LIGHT_GREY, linestyle="--", label="Rank used")
    for model, rows in sweep.groupby("model", sort=False):
        axes.plot(rows["rank"], rows["mean_auc"], "o-", color=COLOURS[str(model)], label=model)
    axes.set(xlabel="Rank (capped at the number of training miRNAs)", ylabel="Mean AUC")
    axes.legend()
    return figure


def protocols(summary: pd.DataFrame) -> Figure:
    groups = summary.groupby("protocol", sort=False)
    heights = [len(rows) + 0.5 for _, rows in groups]
    size = {"width": 8.5, "height": 0.7 + 0.24 * sum(heights) + 0.3 * len(heights)}
    figure, panels = new_figure(
        len(heights), 2, sharex="col", sharey="row", squeeze=False, height_ratios=heights, **size
    )
    for pair, (protocol, rows) in zip(panels, groups, strict=True):
        for axes, column in zip(pair, ("auc", "average_precision"), strict=True):
            axes.axvline(rows[column].iloc[0], color=LIGHT_GREY, zorder=0)
            _intervals(axes, rows, column, list(rows["model"]), ".3f")
        pair[0].set_title(f"{str(protocol).capitalize()} ({rows['diseases'].iloc[0]} diseases)")
    panels[-1, 0].set_xlabel("Mean AUC, with 95% interval")
    panels[-1, 1].set_xlabel("Mean average precision, with 95% interval")
    return figure


def ablation(changes: pd.DataFrame) -> Figure:
    groups = changes.groupby(["protocol", "model"], sort=False)
    count = changes["protocol"].nunique()
    figure, panels = new_figure(count, 2, width=8.5, height=0.5 + 2.1 * count, sharex=True, squeeze=False)
    for axes, ((protocol, model), rows) in zip(panels.flat, groups, strict=True):
        axes.axvline(0, color=LIGHT_GREY, zorder=0)
        labels = [f"without {SOURCE_LABELS.get(source, source)}" for source in rows["without"]]
        _intervals(axes, rows, "auc_change", labels, "+.3f")
        axes.set_title(f"{model}, {protocol}")
    figure.supxlabel("Change in mean AUC, with 95% interval", size=9)
    return figure


def top_pairs(top: pd.DataFrame) -> Figure:
    figure, axes = new_figure(width=7.5, height=1 + 0.22 * len(top))
    labels = [f"{plain(row.mirna, 24)} – {plain(row.disease, 40)}" for row in top.itertuples()]
    axes.barh(range(len(top)), top["score"], color=BLUE)
    axes.set_yticks(range(len(top)), labels)
    axes.set(title="Highest-ranked pairs that the table lacks", xlabel="Forecast score", ylim=(len(top) - 0.4, -0.6))
    return figure


def _intervals(axes: Axes, rows: pd.DataFrame, column: str, labels: list[str], number_format: str) -> None:
    colours = [COLOURS.get(model, SKY) for model in rows["model"]]
    places = np.arange(len(rows))
    axes.hlines(places, rows[f"{column}_low"], rows[f"{column}_high"], color=colours)
    axes.scatter(rows[column], places, color=colours, s=22, zorder=3)
    for place, value in enumerate(rows[column]):
        axes.text(1, place, format(value, number_format), va="center", size=8, transform=axes.get_yaxis_transform())
    axes.set_yticks(places, labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)
