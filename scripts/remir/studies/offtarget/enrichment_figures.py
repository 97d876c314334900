"""Figures 2 and 3."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from remir.report.style import new_figure
from remir.studies.offtarget.libraries import SIGNIFICANT
from remir.studies.offtarget.published_figures import heatmap


def draw_summary(
    genes: pd.Series, terms: dict[str, pd.Series], pairs: pd.DataFrame, network: pd.DataFrame, dicer: pd.DataFrame
) -> Figure:
    """Figure 2: what was found in each experiment, a row for each table that could be made."""
    rows = {"Genes selected": genes}
    if len(pairs):
        overlapping = pairs[(pairs["log10_p"] < np.log10(SIGNIFICANT)) & (pairs["odds_ratio"] > 1)]
        ends = pd.concat([overlapping["experiment_1"], overlapping["experiment_2"]])
        rows["Experiments overlapped"] = ends.value_counts().reindex(genes.index, fill_value=0)
    rows |= {f"{title}: terms": counts for title, counts in terms.items()}
    if "observed" in network:
        rows["Protein edges / expected"] = network["observed"] / network["expected"].where(network["expected"] > 0)
    for direction in ("up", "down"):
        if f"{direction}_significant" in dicer:
            rows[f"Dicer knockouts, {direction}"] = dicer[f"{direction}_significant"]
    figure, axes = new_figure(width=min(5 + 0.45 * len(genes), 16), height=1.8 + 0.3 * len(rows))
    grid = np.array([values.to_numpy(dtype=float) for values in rows.values()])
    heatmap(axes, grid, list(rows), list(genes.index), "")
    figure.suptitle(f"Results of the paper's method; counts are of tests with P < {SIGNIFICANT}")
    return figure


def draw_targeting(counts: pd.DataFrame, correlations: pd.DataFrame) -> Figure:
    """Figure 3: the number of miRNAs that target a gene, by the number of experiments that select it."""
    figure, panels = new_figure(1, 2, width=8.5, height=3.6)
    measures = {"miRNAs that target the gene": counts["mirnas"], "Rank of that number": counts["mirnas"].rank()}
    for axes, (label, values), test in zip(panels, measures.items(), correlations.to_dict("records"), strict=True):
        if groups := dict(list(values.groupby(counts["experiments"]))):
            axes.boxplot(list(groups.values()), positions=list(groups), sym=".", manage_ticks=len(groups) <= 20)
        result = "undefined" if np.isnan(test["r"]) else f"{test['r']:.2f}, P = {test['p']:.2g}"
        axes.set(title=f"{test['correlation']} correlation {result}", ylabel=label)
        axes.set_xlabel("Experiments that select the gene")
    return figure
