"""A second cohort, scored with the first one's modules and risk model frozen, and the findings tested again in it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from remir.errors import InputError, examples
from remir.identifiers.mirna import MirnaNames
from remir.methods.columns import unit_columns
from remir.methods.regulation import find_shifts, listed_pairs
from remir.methods.risk_groups import standardise
from remir.results import NotRun, Result
from remir.stats.multiple import benjamini_hochberg
from remir.stats.survival import concordance
from remir.studies.cerna.findings.hypotheses import PARTS, judge_triplets, why_untested
from remir.studies.cerna.findings.search import Search, Tumours, adjust_tumours, prepare_search
from remir.studies.cerna.findings.survival import adjusted_test, covariates, hazard_ratios
from remir.studies.cerna.prepare.annotation import MIN_SHARE_KNOWN
from remir.studies.cerna.prepare.cohort import Sources
from remir.studies.cerna.prepare.cohort import prepare as read_cohort
from remir.studies.cerna.prepare.targets import mirna_columns
from remir.studies.cerna.results import LEVEL, LNCRNA, MIRNA, MRNA, Cohort, Findings, Inputs, Modules, Targets

COLUMNS = ["kind", "name", "effect", "validation_effect", "p"]
RANDOM_MODULES = 999
LEADING_MEMBERS = 100
MIN_MEMBERS = 4
FINGERPRINT = 2000  # features by which a sample is recognised


def validate(
    prepare: Inputs,
    targets: Targets,
    findings: Findings,
    modules: Modules,
    survival: Result,
    sources: Sources,
    validation: dict[str, Any],
    seed: int,
) -> Result:
    inputs, place = _read_second(sources, validation, prepare.cohort)
    first, second = prepare.cohort, inputs.cohort
    mirnas = mirna_columns(second, MirnaNames.load(sources.mirbase or []), targets.mirnas)
    x = second.logs()
    x -= x.mean(axis=0)
    activity = pd.DataFrame(x[:, place[place >= 0]] @ modules.loadings[:, place >= 0].T, columns=modules.names)

    rows = _modules(first, x, place, modules, seed)
    if not targets.why_none:
        tumours, moved = adjust_tumours(second), _move_targets(targets, mirnas, place)
        search = prepare_search(tumours, moved)
        rows += _regulators(findings, search, moved)
        rows += _targets(findings, search, moved, place)
        rows += _triplets(findings, tumours, mirnas, place, seed)
    table = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:], float))
    table["p_adjusted"] = table.groupby("kind")["p"].transform(benjamini_hochberg)
    table["replicates"] = np.select([table["p"].isna(), table["p_adjusted"] <= LEVEL], ["not measured", "yes"], "no")

    measured = {name: mirnas.get(name) or _moved(own[0], place) for name, own in findings.rnas.items()}
    measured = {name: own for name, own in measured.items() if own}
    rnas = pd.DataFrame(second.expression(list(measured.values())), columns=list(measured))
    risk, groups = score_risk(second, survival, activity.join(rnas))
    remarks = [f"Second cohort: {note}" for note in [*inputs.quality.warnings, *inputs.notes]]
    return Result(
        tables={
            "findings/validation": table,
            "findings/validation_scores": second.samples[["sample", "group"]].join(activity).join(groups),
            "findings/validation_risk": risk,
        },
        notes=[f"The second cohort has {second.description}", *remarks],
    )


def _read_second(sources: Sources, validation: dict[str, Any], first: Cohort) -> tuple[Inputs, np.ndarray]:
    """The cohort and its `_places`.

    A key that `validation` lacks is as for the first cohort, but for `scales`, which describes other files.
    """
    given = {key: value for key, value in validation.items() if key in vars(sources) and value is not None}
    inputs = read_cohort(replace(replace(sources, scales=None), **given))
    second = inputs.cohort
    place = _places(first, second)
    if (place[~first.is_type(MIRNA)] >= 0).mean() < MIN_SHARE_KNOWN:
        raise InputError(
            f"{given['genes']} has hardly a gene of the first cohort: it names {examples(second.features['feature'])}, "
            f"and the first {examples(first.features['feature'])}. Give an `annotation` that has both."
        )
    _require_other_patients(first, second, place, given["samples"])
    return inputs, place


def _places(first: Cohort, second: Cohort) -> np.ndarray:
    """For each feature of the first cohort, its column in the second, or -1."""
    keys = [pd.Index(one.features["type"] + one.features["feature"].str.upper()) for one in (first, second)]
    columns = pd.Series(np.arange(len(keys[1])), keys[1])
    return columns[~keys[1].duplicated()].reindex(keys[0], fill_value=-1).to_numpy()


def _moved(column: int, place: np.ndarray) -> list[int]:
    return [int(place[column])] if place[column] >= 0 else []


def _require_other_patients(first: Cohort, second: Cohort, place: np.ndarray, sheet: Path) -> None:
    """Two cohorts may use the same names, so a sample is known by its values, and a patient only by a TCGA barcode."""
    shared = np.flatnonzero(place >= 0)
    seen = {row.astype(float).tobytes() for row in first.values[:, shared[:FINGERPRINT]]}
    repeated = np.array([row.astype(float).tobytes() in seen for row in second.values[:, place[shared[:FINGERPRINT]]]])
    patients = second.samples["patient"]
    repeated |= (patients.str.startswith("TCGA-") & patients.isin(first.samples["patient"])).to_numpy()
    if repeated.any():
        raise InputError(
            f"{sheet}: the first cohort also has {examples(second.samples['sample'][repeated])}, or their patients, so "
            "they cannot validate it. Remove them from one of the sheets."
        )


def _move_targets(targets: Targets, mirnas: dict[str, list[int]], place: np.ndarray) -> Targets:
    row = pd.Index(list(mirnas)).get_indexer(targets.mirnas)
    pairs = targets.pairs.assign(row=row[targets.pairs["row"]], column=place[targets.pairs["column"]])
    measured = pairs[(pairs["row"] >= 0) & (pairs["column"] >= 0)]
    return replace(targets, mirnas=list(mirnas), columns=list(mirnas.values()), pairs=measured)


def _modules(first: Cohort, x: np.ndarray, place: np.ndarray, modules: Modules, seed: int) -> list[tuple]:
    """Whether two halves of a module's leading members still move together, more than random RNAs given their signs."""
    rng, rows = np.random.default_rng(seed), []
    own, other = (np.ascontiguousarray(unit_columns(one - one.mean(axis=0)).T) for one in (first.logs(), x))
    for name, loadings, members in zip(modules.names, modules.loadings, modules.members, strict=True):
        shared = np.flatnonzero(members & (place >= 0))
        shared = shared[np.argsort(-np.abs(loadings[shared]), kind="stable")[:LEADING_MEMBERS]]
        if len(shared) < MIN_MEMBERS:
            rows.append(("module", name, np.nan, np.nan, np.nan))
            continue
        signs = np.sign(loadings[shared])
        seen = _coherence(other[place[shared]], signs)
        drawn = (other[rng.choice(len(other), len(shared), replace=False)] for _ in range(RANDOM_MODULES))
        p = (1 + sum(_coherence(one, signs) >= seen for one in drawn)) / (1 + RANDOM_MODULES)
        rows.append(("module", name, _coherence(own[shared], signs), seen, p))
    return rows


def _coherence(members: np.ndarray, signs: np.ndarray) -> float:
    odd, even = signs[::2] @ members[::2], signs[1::2] @ members[1::2]
    return float(odd @ even / max(np.linalg.norm(odd) * np.linalg.norm(even), 1e-12))


def _regulators(findings: Findings, search: Search, targets: Targets) -> list[tuple]:
    shifts = find_shifts(search.mirnas, search.mrnas, search.abundance, search.degrees_of_freedom)
    again = {targets.mirnas[row]: (shifts.effect[n], ndtr(shifts.z[n])) for n, row in enumerate(search.rows)}
    found = findings.table("findings/regulators")[["mirna", "effect"]].to_numpy()
    return [("regulator", mirna, effect, *again.get(mirna, (np.nan, np.nan))) for mirna, effect in found]


def _targets(findings: Findings, search: Search, targets: Targets, place: np.ndarray) -> list[tuple]:
    found, again = findings.table("findings/targets"), {}
    rows = np.flatnonzero(np.isin(np.array(targets.mirnas, dtype=object)[search.rows], found["mirna"]))
    tested = listed_pairs(search.mirnas, [search.mrnas, search.lncrnas], rows, search.degrees_of_freedom)
    for kind, own in zip((MRNA, LNCRNA), tested, strict=True):
        for row, column, r, p in zip(search.rows[own.mirna], search.columns[kind][own.gene], own.r, own.p, strict=True):
            again[targets.mirnas[row], column] = r, p
    pairs = zip(found["mirna"], found["gene"], found["effect"], place[findings.target_columns], strict=True)
    return [
        ("target", f"{mirna} / {gene}", effect, *again.get((mirna, column), (np.nan, np.nan)))
        for mirna, gene, effect, column in pairs
    ]


def _triplets(
    findings: Findings, tumours: Tumours, mirnas: dict[str, list[int]], place: np.ndarray, seed: int
) -> list[tuple]:
    if not findings.triplets:
        return []
    found = findings.table("findings")
    moved = [
        [_moved(lncrna, place), mirnas.get(mirna, []), _moved(mrna, place)]
        for mirna, ([lncrna], _, [mrna]) in zip(found["mirna"], findings.triplets, strict=True)
    ]
    tested = [row for row, triplet in enumerate(moved) if not why_untested(tumours.cohort, PARTS, triplet)]
    tests = judge_triplets(tumours, [moved[row] for row in tested], seed).tests.set_axis(tested).reindex(found.index)
    names = found[PARTS].agg(" / ".join, axis=1)
    return [("triplet", *row) for row in zip(names, found["effect"], tests["effect"], tests["p"], strict=True)]


def score_risk(cohort: Cohort, survival: Result, terms: pd.DataFrame) -> tuple[pd.DataFrame | NotRun, pd.DataFrame]:
    """The frozen model's test, and each followed patient's score. A term that the cohort lacks counts as average."""
    model = survival.tables["findings/risk_model"]
    if isinstance(model, NotRun):
        return model, pd.DataFrame()
    if cohort.why_no_survival:
        return NotRun(f"Second cohort: {cohort.why_no_survival}"), pd.DataFrame()
    known, (time, event) = covariates(cohort), cohort.outcome
    x = terms.reindex(columns=model["signature"], fill_value=0.0).to_numpy()[cohort.followed.index]
    score = standardise(x, known.to_numpy(dtype=float)) @ model["weight"].to_numpy()
    fit, two_sided = adjusted_test(score[None, :, None] / max(score.std(), 1e-9), known, time, event)
    test = {
        "patients": len(x),
        "deaths": event.sum(),
        "concordance": concordance(score, time, event),
        **hazard_ratios(fit),
        # A score that predicts the opposite has not replicated.
        "p": np.where(fit.coefficient[:, 0] > 0, two_sided / 2, 1 - two_sided / 2),
        "terms_missing": (~model["signature"].isin(terms.columns)).sum(),
    }
    risk = np.where(score > np.median(score), "high", "low")
    return pd.DataFrame(test), cohort.followed[["time", "event"]].assign(score=score, risk=risk)
