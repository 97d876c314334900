"""Models side by side, with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from remir.report.style import BLUE, GREEN, GREY, LIGHT_GREY, ORANGE, PURPLE, SKY, VERMILION, new_figure, plain
from remir.results import NotRun, Result
from remir.studies.association import results

COLOURS = {
    results.COUNT: GREY,
    results.PRINTED: VERMILION,
    results.RECIPE: ORANGE,
    results.PREDICTOR: BLUE,
    results.FORECAST: SKY,
    results.RECOVERY: SKY,
    results.SPECIFICITY: GREEN,
}
MEASURES = {"auc": "Mean AUC", "average_precision": "Mean average precision", "crossed_pairs": "Crossed pairs won"}
SOURCE_LABELS = {"mesh": "MeSH", "pubmed": "PubMed ids", "mirbase": "twins, seniority"}


def protocols(controls: Result) -> Figure | NotRun:
    if isinstance(table := controls.tables["controls/protocols"], NotRun):
        return table
    groups = table.groupby("protocol", sort=False)
    # Each protocol takes a line for its heading.
    table = table.assign(place=np.arange(len(table)) + 1.5 * groups.ngroup() + 1)
    figure, panels = new_figure(1, len(MEASURES), width=9, height=1 + 0.17 * table["place"].max())
    for axes, (column, label) in zip(panels, MEASURES.items(), strict=True):
        for _, rows in table.groupby("protocol", sort=False):
            span = rows["place"].min() - 0.5, rows["place"].max() + 0.5
            axes.vlines(rows[column].iloc[0], *span, color=LIGHT_GREY, zorder=0)
        _intervals(axes, table, column, ".3f")
        axes.set(xlabel=label, yticks=[], ylim=(table["place"].max() + 0.8, -0.6))
    headings = table.drop_duplicates("protocol")
    titles = [f"{row['protocol'].capitalize()} ({row['diseases']})" for _, row in headings.iterrows()]
    labels = [*titles, *(plain(model, 34) for model in table["model"])]
    panels[0].set_yticks([*headings["place"] - 1, *table["place"]], labels, size=8)
    for label in panels[0].get_yticklabels()[: len(titles)]:
        label.set_weight("bold")
    panels[0].tick_params(left=False)
    figure.supxlabel("With 95% intervals. Grey lines mark the count; in brackets, the diseases tested.", size=8)
    return figure


def against_count(accuracy: results.Accuracy, published: results.Accuracy) -> Figure | NotRun:
    if isinstance(aucs := published.tables["published/tableS1"], NotRun):
        return aucs
    measured = accuracy.beside(published)
    names = [name for name in results.PROTOCOLS if results.RECIPE in measured.get(name, {})]
    figure, axes = new_figure(width=4.6, height=1.1 + 0.45 * len(names))
    for shift, model in ((-0.19, results.RECIPE), (0.19, results.COUNT)):
        means = np.array([measured[name][model].diseases["auc"].mean() for name in names])
        bars = axes.barh(np.arange(len(names)) + shift, means - 0.5, 0.36, 0.5, color=COLOURS[model], label=model)
        axes.bar_label(bars, [f"{mean:.3f}" for mean in means], padding=2, size=8)
    axes.set_yticks(range(len(names)), [name.capitalize() for name in names])
    axes.set_xlim(right=1.05)
    axes.set(xlabel="Mean AUC (guessing gives 0.5)", ylim=(len(names) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def ablation(ablation: Result) -> Figure | NotRun:
    if isinstance(changes := ablation.tables["controls/ablation"], NotRun):
        return changes
    count = changes["protocol"].nunique()
    figure, panels = new_figure(count, 2, width=8.5, height=0.5 + 2.1 * count, sharex=True, squeeze=False)
    groups = changes.groupby(["protocol", "model"], sort=False)
    for axes, ((protocol, model), rows) in zip(panels.flat, groups, strict=True):
        axes.axvline(0, color=LIGHT_GREY, zorder=0)
        _intervals(axes, rows.assign(place=range(len(rows))), "auc_change", "+z.3f")
        axes.set_yticks(range(len(rows)), [f"without {SOURCE_LABELS.get(one, one)}" for one in rows["without"]])
        axes.set(title=f"{model}, {protocol}", ylim=(len(rows) - 0.4, -0.6))
    figure.supxlabel("Change in mean AUC, with 95% interval", size=9)
    return figure


def _intervals(axes: Axes, rows: pd.DataFrame, column: str, number_format: str) -> None:
    rows = rows.dropna(subset=column)
    colours = [COLOURS.get(model, PURPLE) for model in rows["model"]]
    axes.hlines(rows["place"], rows[f"{column}_low"], rows[f"{column}_high"], color=colours)
    axes.scatter(rows[column], rows["place"], color=colours, s=20, zorder=3)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    beside = axes.get_yaxis_transform()
    for number, (place, value) in enumerate(zip(rows["place"], rows[column], strict=True)):
        # The first is as wide as the others, so the layout needs to measure no more.
        axes.text(1, place, format(value, number_format), va="center", size=8, transform=beside, in_layout=number == 0)
