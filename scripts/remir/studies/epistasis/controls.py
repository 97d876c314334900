"""Tables and figures of the controls: permuted phenotypes, other folds, and nested cross-validation."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from remir.formats.results import write_table
from remir.formats.work import restore, store
from remir.report import style
from remir.studies.epistasis.records import FOLD_SEED, OUTER_FOLD, PERMUTATION, Cohort, Controls, Published

KINDS = {"main_effects": "Main effects", "pairs": "Pairs"}


def run(
    *,
    cohort: Path,
    published: Path,
    replicates: list[Path],
    permutations: Path,
    permutations_figure: list[Path],
    stability: Path,
    stability_figure: list[Path],
    prediction: Path,
    prediction_figure: list[Path],
    result: Path,
    simulated: bool,
) -> None:
    data: Cohort = restore(cohort)
    fitted: Published = restore(published)
    done = sorted((task, value) for path in replicates for task, value in restore(path).items())
    permuted, reseeded, held_out = (
        [value for task, value in done if task[0] == kind] for kind in (PERMUTATION, FOLD_SEED, OUTER_FOLD)
    )

    is_pair = fitted.effects["feature_2"] != ""
    observed = {"main_effects": int((~is_pair).sum()), "pairs": int(is_pair.sum())}
    counts = pd.DataFrame([{kind: len(_of_kind(one["terms"], kind)) for kind in KINDS} for one in permuted])
    write_table(_numbered(counts, "permutation"), permutations)
    _draw_permutations(counts, observed, data.phenotype, permutations_figure, simulated)

    term_sets = [set(one["terms"]) for one in reseeded]
    recurrence = _recurrence(term_sets, data.features)
    write_table(recurrence, stability)
    _draw_stability(recurrence, len(term_sets), stability_figure, simulated)

    errors = pd.DataFrame(held_out)
    errors[["four_steps", "training_mean"]] *= fitted.response.unit**2
    write_table(_numbered(errors, "fold"), prediction)
    nested, baseline = (np.average(errors[name], weights=errors["samples"]) for name in ("four_steps", "training_mean"))
    controls = Controls(
        permuted_median=counts.median().to_dict(),
        permutation_p={kind: (1 + (counts[kind] >= observed[kind]).sum()) / (1 + len(counts)) for kind in KINDS},
        agreement={kind: _mean_jaccard([set(_of_kind(terms, kind)) for terms in term_sets]) for kind in KINDS},
        nested_error=float(nested),
        baseline_error=float(baseline),
    )
    _draw_prediction(errors, controls, fitted, prediction_figure, simulated)
    store(controls, result)


def _of_kind(terms: Any, kind: str) -> list[tuple[int, int]]:
    return [(i, j) for i, j in terms if (i != j) == (kind == "pairs")]


def _numbered(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name=name)).reset_index()


def _mean_jaccard(sets: list[set]) -> float:
    indices = [len(a & b) / len(a | b) for a, b in combinations(sets, 2) if a | b]
    return float(np.mean(indices)) if indices else np.nan


def _recurrence(term_sets: list[set], features: list[str]) -> pd.DataFrame:
    seen = Counter(term for terms in term_sets for term in terms)
    order = sorted(seen, key=lambda term: (term[0] != term[1], -seen[term], term))
    rows = [(features[i], "" if i == j else features[j], seen[i, j], len(term_sets)) for i, j in order]
    return pd.DataFrame(rows, columns=["feature_1", "feature_2", "reported", "fold_seeds"])


def _draw_permutations(
    counts: pd.DataFrame, observed: dict[str, int], phenotype: str, paths: list[Path], simulated: bool
) -> None:
    figure, panels = style.new_figure(1, 2, height=3.1)
    name = style.plain(phenotype, 24)
    for axes, (kind, title) in zip(panels, KINDS.items(), strict=True):
        width = 1 + np.ptp(counts[kind]) // 20
        edges = np.arange(counts[kind].min(), counts[kind].max() + width + 1, width) - 0.5
        axes.hist(counts[kind], edges, color=style.LIGHT_GREY, edgecolor="white", label=f"Permuted {name}")
        axes.axvline(observed[kind], color=style.VERMILION, linewidth=2, label=f"Real {name}")
        _label_counts(axes, f"{title} reported", "Permutations")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    style.save(figure, paths, simulated=simulated)


def _draw_stability(recurrence: pd.DataFrame, seeds: int, paths: list[Path], simulated: bool) -> None:
    figure, panels = style.new_figure(1, 2, height=2.9)
    for axes, (kind, title) in zip(panels, KINDS.items(), strict=True):
        times = recurrence["reported"][(recurrence["feature_2"] != "") == (kind == "pairs")]
        heights = np.bincount(times.to_numpy(dtype=int), minlength=seeds + 1)[1:]
        axes.bar_label(axes.bar(range(1, seeds + 1), heights, color=[*[style.LIGHT_GREY] * (seeds - 1), style.BLUE]))
        axes.set_ylim(0, 1.12 * max(heights.max(), 1))
        _label_counts(axes, f"Fold seeds that report the term, of {seeds}", title)
    style.save(figure, paths, simulated=simulated)


def _label_counts(axes: Any, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _draw_prediction(
    errors: pd.DataFrame, controls: Controls, fitted: Published, paths: list[Path], simulated: bool
) -> None:
    figure, axes = style.new_figure(height=2.6)
    bars = {
        "Step 4's own cross-validation\n(terms chosen on all samples)": (fitted.claimed_error, style.ORANGE),
        "All four steps, nested": (controls.nested_error, style.SKY),
        "Training mean": (controls.baseline_error, style.LIGHT_GREY),
    }
    lengths, colours = zip(*bars.values(), strict=True)
    axes.barh(range(len(bars)), lengths, color=colours, tick_label=list(bars))
    folds = errors[["four_steps", "training_mean"]].to_numpy()
    axes.scatter(folds, np.broadcast_to([1, 2], folds.shape), color=style.BLACK, s=12, label="One held-out fold")
    axes.invert_yaxis()
    axes.set_xlabel(f"Mean squared error of {style.plain(fitted.response.name, 30)}")
    figure.legend(loc="outside upper right")
    style.save(figure, paths, simulated=simulated)
