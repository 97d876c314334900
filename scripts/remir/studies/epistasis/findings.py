"""Main effects and pairs at a controlled family-wise error rate, each with its plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.formats.work import restore, store
from remir.methods.stepwise import Discovery, feature_scores, find_effects
from remir.report import style
from remir.studies.epistasis.covariates import read_covariates
from remir.studies.epistasis.records import Cohort, Findings

COLUMNS = ["feature_1", "feature_2", "effect", "p", "p_adjusted", "effect_unit", "alternatives"]
TCGA_COVARIATES = ("age", "sex")
PANELS_ACROSS = 3


def run(
    *,
    cohort: Path,
    samples: Path | None,
    table: Path,
    plots: list[Path],
    result: Path,
    covariates: Sequence[str] | None,
    level: float,
    permutations: int,
    tcga: str | None,
    seed: int,
    simulated: bool,
    threads: int,
) -> None:
    data: Cohort = restore(cohort)
    if tcga and covariates is None:
        covariates = [name for name in TCGA_COVARIATES if name != data.phenotype]
    adjusted = read_covariates(samples, covariates, data)
    x, y = data.x[data.independent], data.y[data.independent]
    search = find_effects(
        x,
        y,
        adjusted.columns,
        ordinal=bool(data.labels),
        level=level,
        permutations=permutations,
        seed=seed,
        threads=threads,
    )
    found = pd.DataFrame([_row(one, data) for one in search.discoveries], columns=COLUMNS)
    write_table(found, table)
    unfinished = "The search for findings stopped at its limit of terms or for want of samples; there may be more."
    notes = adjusted.notes + [unfinished] * (not search.complete)
    store(Findings(found, adjusted.names, notes, level, permutations), result)
    if search.discoveries:
        _draw(search.discoveries, data, feature_scores(x), y, plots, simulated)
    else:
        message = f"No main effect or pair is linked to {data.phenotype} at a family-wise error rate of {level:g}."
        style.save_message(message, plots, simulated=simulated)


def _row(found: Discovery, data: Cohort) -> tuple:
    def names(i: int, j: int) -> list[str]:
        return [data.features[i], "" if i == j else data.features[j]]

    labels = list(data.labels.values())
    higher = f"{data.phenotype} {labels[1]}" if len(labels) == 2 else f"higher {data.phenotype}"
    unit = f"log odds of {higher}" if labels else data.phenotype
    alternatives = ";".join(" x ".join(filter(None, names(*term))) for term in found.alternatives)
    return *names(found.i, found.j), found.effect, found.p, found.p_adjusted, unit, alternatives


def _draw(
    discoveries: list[Discovery], data: Cohort, scores: np.ndarray, y: np.ndarray, paths: list[Path], simulated: bool
) -> None:
    across = min(len(discoveries), PANELS_ACROSS)
    down = -(-len(discoveries) // across)
    figure, panels = style.new_figure(down, across, width=0.6 + 3.3 * across, height=3.3 * down, squeeze=False)
    # Levels are spread a little so that their samples can be told apart.
    gap = np.diff(list(data.labels)).min() if data.labels else 0
    spread = gap * np.random.default_rng(0).uniform(-0.12, 0.12, len(y))
    for axes, found in zip(panels.flat, discoveries, strict=False):
        first, second = (style.plain(data.features[k], 26) for k in (found.i, found.j))
        if found.i == found.j:
            _trend(axes, scores[:, found.i], y, spread, style.BLUE, None)
        else:
            for name, members, colour in _thirds(scores[:, found.j]):
                _trend(axes, scores[members, found.i], y[members], spread[members], colour, name)
            axes.legend(title=second, ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.2)
            axes.set_ylim(top=y.max() + 0.35 * np.ptp(y), bottom=y.min() - 0.15 * np.ptp(y))
        kind = "Main effect" if found.i == found.j else "Interaction"
        axes.set(title=f"{kind}, adjusted P = {found.p_adjusted:.2g}", xlabel=f"{first} (score)")
        axes.set_ylabel(style.plain(data.phenotype, 30))
        if data.labels:
            axes.set_yticks(list(data.labels), [style.plain(label, 14) for label in data.labels.values()])
    for axes in panels.flat[len(discoveries) :]:
        axes.remove()
    style.save(figure, paths, simulated=simulated)


def _thirds(scores: np.ndarray) -> list[tuple[str, np.ndarray, str]]:
    """The samples by thirds of a feature, or by value for a genotype."""
    values, groups = np.unique(scores, return_inverse=True)
    if len(values) > 3:
        groups = np.digitize(scores, np.quantile(scores, [1 / 3, 2 / 3]), right=True)
    present = np.unique(groups)
    looks = [("low", style.BLUE), *[("middle", style.GREY)] * (len(present) == 3), ("high", style.VERMILION)]
    return [(name, groups == group, colour) for group, (name, colour) in zip(present, looks, strict=False)]


def _trend(axes: Any, x: np.ndarray, y: np.ndarray, spread: np.ndarray, colour: str, label: str | None) -> None:
    axes.scatter(x, y + spread, s=9, color=colour, alpha=0.45, linewidths=0)
    slope, intercept = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, intercept + slope * ends, color=colour, linewidth=2, label=label)
