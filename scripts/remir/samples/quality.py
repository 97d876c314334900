"""The checks that open an analysis: depth, components, correlations, suspect samples and confounded batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import fdtrc

from remir.errors import examples
from remir.samples.covariates import residualise
from remir.samples.design import Design
from remir.samples.profiles import AMOUNTS, profiles, unit_rows
from remir.samples.sexes import find_wrong_sexes
from remir.samples.suspects import LEAST_IN_GROUP, Neighbours, find_duplicates, find_outliers, find_swaps, nearest

FEW_MATCHED = 0.5  # of the feature names
SHALLOW = 0.1  # of the median depth
CONFOUNDED = 0.3  # the share of the groups' variance that a batch explains, beyond what its size would by chance
CONFOUNDED_LEVEL = 0.01
LEAST_FEATURES = 20  # for distances between samples to mean anything
MOST_GROUPS = 6  # among which swaps are sought
MOST_IN_HEATMAP, MOST_FLAGGED_IN_HEATMAP = 300, 30
FEW_IN_HEATMAP = 30  # so few stand by condition, and more by batch and component
FLAGS = ("shallow", "outlier", "swap", "duplicate")  # a sample gets the last that applies
COLUMNS = ["matrix", "sample", "group", "batch", "depth", "detected", "pc1", "pc2", "correlation", "nearest", "flag"]


@dataclass(frozen=True)
class Assay:
    """One matrix of an analysis, or one of its experiments."""

    name: str
    values: pd.DataFrame
    """Features x the design's samples, before any filter of features, so that depths are true."""
    scale: str
    design: Design


@dataclass(frozen=True)
class NameMatch:
    """How feature names fared against a reference."""

    features: str
    """As in `genes of counts.tsv`."""
    reference: str
    """As in `HGNC's symbols`."""
    names: Sequence[str]
    matched: Sequence[bool] | np.ndarray


@dataclass(frozen=True)
class Panel:
    """What the figure needs of one assay, beside its rows of the table."""

    name: str
    scale: str
    explained: list[float]
    """The shares of the variance of the two leading components."""
    batch: str
    """The name of the column that gives the batch, or `pair` if a few pairs stand in for it, or empty."""
    shown: np.ndarray
    """The samples of the heatmap, in order: all, or the flagged ones and an even choice of the rest."""
    correlation: np.ndarray
    is_checked: bool
    """Whether it has enough features for its samples to be compared."""
    shows_swaps: bool
    """Whether it also has groups between which a swap could be seen."""


@dataclass(frozen=True)
class Quality:
    table: pd.DataFrame
    """quality.tsv: a row for each sample of each assay."""
    unmatched: list[str]
    """A sentence for each reference that few names match, which a study says before anything else."""
    warnings: list[str]
    """All that is wrong, starting with `unmatched`."""
    panels: list[Panel]

    @property
    def sentences(self) -> list[str]:
        """The warnings, or a sentence that there are none."""
        if self.warnings or not self.panels:
            return self.warnings
        has_batch = any(panel.batch not in ("", "pair") for panel in self.panels)
        if not any(panel.is_checked for panel in self.panels):
            return ["The features are too few to show an outlying, swapped or duplicated sample."]
        batches = ", and no batch is confounded with the groups" if has_batch else ""
        if all(panel.shows_swaps for panel in self.panels):
            return [f"No sample is outlying or looks swapped or duplicated{batches}."]
        return [
            f"No sample is outlying or looks duplicated{batches}. A swap would show only between groups of at least "
            f"{LEAST_IN_GROUP} samples, and at most {MOST_GROUPS} groups."
        ]


class _Alarm(NamedTuple):
    flag: str
    places: list[int]
    """Of the samples that raised it."""
    sentence: str


def assess(assays: Sequence[Assay], matches: Sequence[NameMatch] = ()) -> Quality:
    """Check the samples of each assay, and say first if few feature names match a reference. Nothing is removed."""
    unmatched = [sentence for match in matches if (sentence := _unmatched(match))]
    tables, panels, warnings = [], [], list(unmatched)
    is_one_sheet = all(assay.design is assays[0].design for assay in assays)
    for assay in assays:
        table, panel, found = _assess(assay)
        tables.append(table)
        panels.append(panel)
        batches = _confounded_batches(assay.design)
        placed = found if is_one_sheet else found + batches
        warnings += [f"In {assay.name!r}, {one}" if len(assays) > 1 else _capitalised(one) for one in placed]
    if assays and is_one_sheet:
        warnings += map(_capitalised, _confounded_batches(assays[0].design))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
    return Quality(table, unmatched, warnings, panels)


def _capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def _unmatched(match: NameMatch) -> str:
    matched = np.asarray(match.matched, dtype=bool)
    if not len(matched) or matched.mean() >= FEW_MATCHED:
        return ""
    how_many = f"Only {matched.sum():,}" if matched.any() else "None"
    unmatched = np.asarray(match.names, dtype=object)[~matched][:3]
    return (
        f"{how_many} of the {len(matched):,} {match.features} match {match.reference}, so the results that need "
        f"those names are {'incomplete' if matched.any() else 'missing'}. Unmatched are, for example, "
        f"{examples(unmatched)}. Check the species and the kind of identifier."
    )


def _assess(assay: Assay) -> tuple[pd.DataFrame, Panel, list[str]]:
    values, samples = assay.values.to_numpy(), assay.design.samples
    if values.shape[1] != len(samples):
        raise ValueError(f"{assay.name!r} has {values.shape[1]} columns, but its design has {len(samples)} samples.")
    logs = profiles(values, assay.scale)
    is_checked = logs.shape[1] >= LEAST_FEATURES
    if is_checked and assay.scale != "genotypes":
        # An array that is brighter throughout is not another kind of sample.
        logs = logs - np.median(logs - logs.mean(axis=0), axis=1, keepdims=True)
    scores, explained = _components(logs)
    rows, neighbours = unit_rows(logs), nearest(logs)
    has_zeros = assay.scale in AMOUNTS or (assay.scale != "genotypes" and np.nanmin(values) == 0)
    table = samples[["sample", "group", "batch"]].assign(
        matrix=assay.name,
        depth=np.nansum(values, axis=0) if assay.scale in AMOUNTS else np.nan,
        detected=np.count_nonzero(values > 0 if has_zeros else ~np.isnan(values), axis=0),
        pc1=scores[:, 0],
        pc2=scores[:, 1],
        correlation=(rows @ rows.sum(axis=0) - (rows**2).sum(axis=1)) / (len(rows) - 1),
        nearest=samples["sample"].to_numpy()[neighbours.places[:, 0]],
    )
    batch = str(next(iter(assay.design.batches.columns), ""))
    if not batch and 1 < samples["pair"].nunique() <= MOST_GROUPS:
        table["batch"], batch = samples["pair"], "pair"

    alarms = [*(_suspects(logs, neighbours, samples) if is_checked else []), _wrong_sexes(assay)]
    alarms = [alarm for alarm in [*alarms, _shallow(table, assay.scale)] if alarm.places]
    table["flag"] = ""
    for alarm in sorted(alarms, key=lambda alarm: FLAGS.index(alarm.flag)):
        table.loc[alarm.places, "flag"] = alarm.flag
    shown = _heatmap_order(table.assign(condition=samples["condition"]))
    correlation = (rows[shown] @ rows[shown].T).astype(np.float32)
    shows_swaps = is_checked and _can_show_swaps(samples["group"])
    panel = Panel(assay.name, assay.scale, explained, batch, shown, correlation, is_checked, shows_swaps)
    return table[COLUMNS], panel, [alarm.sentence for alarm in alarms]


def _suspects(logs: np.ndarray, neighbours: Neighbours, samples: pd.DataFrame) -> list[_Alarm]:
    names, conditions = samples["sample"].to_numpy(), samples["condition"].to_numpy()
    groups, patients = samples["group"].to_numpy(dtype=object), samples["patient"].to_numpy(dtype=object)
    duplicates = find_duplicates(neighbours, patients, conditions)
    # A sample far from all would blur the groups. One that is only far for its own group may be the swap.
    far = find_outliers(neighbours, np.zeros(len(groups)), conditions)
    usable = np.where(np.isin(np.arange(len(groups)), list(far)), "", groups)
    swaps = find_swaps(_within_pairs(logs, samples), usable, patients) if _can_show_swaps(samples["group"]) else {}
    outliers = find_outliers(neighbours, groups, conditions)
    outliers = {place: ratio for place, ratio in outliers.items() if place not in swaps}
    return [
        _Alarm("duplicate", [place for pair in duplicates for place in pair], _of_duplicates(duplicates, names)),
        _Alarm("swap", list(swaps), _of_swaps(swaps, names, groups)),
        _Alarm("outlier", list(outliers), _of_outliers(outliers, names)),
    ]


def _can_show_swaps(groups: pd.Series) -> bool:
    sizes = groups[groups != ""].value_counts()
    return groups.nunique() <= MOST_GROUPS and (sizes >= LEAST_IN_GROUP).sum() >= 2


def _wrong_sexes(assay: Assay) -> _Alarm:
    samples = assay.design.samples
    wrong = find_wrong_sexes(assay.values, assay.scale, samples["sex"].to_numpy())
    sentence = (
        f"the genes of the sex chromosomes contradict the stated sex of {examples(samples['sample'][wrong], 5)}. "
        "A swap is likely: check the labels."
    )
    return _Alarm("swap", wrong, sentence)


def _shallow(table: pd.DataFrame, scale: str) -> _Alarm:
    names = table["sample"][(scale == "counts") & (table["depth"] < SHALLOW * table["depth"].median())]
    verb = "has" if len(names) == 1 else "have"
    sentence = f"{examples(names, 5)} {verb} under a tenth of the usual number of reads."
    return _Alarm("shallow", list(names.index), sentence)


def _components(logs: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The samples' scores on the two leading components, and those components' shares of the variance."""
    centred = np.pad(logs - logs.mean(axis=0), [(0, 0), (0, max(0, 2 - logs.shape[1]))])
    is_wide = centred.shape[1] >= len(centred)
    products = centred @ centred.T if is_wide else centred.T @ centred
    variances, vectors = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if is_wide else centred @ vectors
    signs = np.sign(scores[np.abs(scores).argmax(axis=0), [0, 1]])
    return scores * signs, (variances / max(np.trace(products), 1e-300)).tolist()


def _within_pairs(logs: np.ndarray, samples: pd.DataFrame) -> np.ndarray:
    """Where every pair holds both groups, its own level is taken off, since it may outweigh the groups."""
    if (samples.groupby("patient")["group"].nunique() < 2).any():
        return logs
    return logs - pd.DataFrame(logs).groupby(samples["patient"].to_numpy()).transform("mean").to_numpy()


def _heatmap_order(table: pd.DataFrame) -> np.ndarray:
    is_few = len(table) <= FEW_IN_HEATMAP
    ordered = table.sort_values(["group", "condition"] if is_few else ["group", "batch", "pc1"], kind="stable")
    is_sampled = np.arange(len(table)) % math.ceil(len(table) / MOST_IN_HEATMAP) == 0
    flagged = ordered["flag"] != ""
    return ordered.index[is_sampled | (flagged & (flagged.cumsum() <= MOST_FLAGGED_IN_HEATMAP))].to_numpy()


def _of_outliers(outliers: dict[int, float], names: np.ndarray) -> str:
    if not outliers:
        return ""
    worst = sorted(outliers, key=lambda place: -outliers[place])
    what = "is an outlier," if len(worst) == 1 else "are outliers, up to"
    return (
        f"{examples(names[worst], 5)} {what} {outliers[worst[0]]:.1f} times as far from the nearest samples as is "
        "usual. Look for degraded RNA or another tissue."
    )


def _of_duplicates(pairs: list[tuple[int, int]], names: np.ndarray) -> str:
    if not pairs:
        return ""
    listed = "; ".join(f"{names[first]!r} and {names[second]!r}" for first, second in pairs[:3])
    more = f", as are {len(pairs) - 3} more pairs" if len(pairs) > 3 else ""
    return f"{listed} are so alike that they are likely duplicates{more}. Keep one of each, or give them one patient."


def _of_swaps(swaps: dict[int, str], names: np.ndarray, groups: np.ndarray) -> str:
    if not swaps:
        return ""
    listed = [f"{names[place]!r} is labelled {groups[place]} but looks {group}" for place, group in swaps.items()]
    more = f", and {len(swaps) - 4} more likewise" if len(swaps) > 4 else ""
    is_impure = all((groups[place], group) == ("tumour", "normal") for place, group in swaps.items())
    cause = "That is a swap, or a tumour of low purity" if is_impure else "A swap is likely"
    return f"{'; '.join(listed[:4])}{more}. {cause}: check the labels."


def _confounded_batches(design: Design) -> list[str]:
    """By an analysis of variance of the groups' indicators. `left` is the share that the batch does not explain."""
    sentences = []
    for column, labels in design.batches.items():
        known = ((labels != "") & (design.samples["group"] != "")).to_numpy()
        batches = pd.get_dummies(labels[known]).to_numpy(dtype=float)
        groups = pd.get_dummies(design.samples["group"][known]).to_numpy(dtype=float)
        samples, levels = batches.shape
        if not 2 <= levels <= samples / 2 or groups.shape[1] < 2:
            continue
        left = (residualise(groups, batches) ** 2).sum() / ((groups - groups.mean(axis=0)) ** 2).sum()
        beyond_chance = 1 - left * (samples - 1) / (samples - levels)
        ratio = (1 - left) / (levels - 1) / max(left / (samples - levels), 1e-300)
        if left < 1e-9:
            sentences.append(
                f"the batch {column!r} is wholly confounded with the groups: none of its {levels} labels holds more "
                "than one. Any difference between the groups may be the batch's."
            )
        elif beyond_chance >= CONFOUNDED and fdtrc(levels - 1, samples - levels, ratio) < CONFOUNDED_LEVEL:
            effect = (
                "Adjusting for it costs power" if column in design.terms else "The findings are not adjusted for it"
            )
            sentences.append(
                f"the batch {column!r} is partly confounded with the groups, and explains {1 - left:.0%} of their "
                f"variance. {effect}."
            )
    return sentences
