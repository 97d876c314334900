"""Whether each strand moved the genes with its sites."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtri

from remir.methods.baseline import Baseline, Shift
from remir.methods.seed_scan import SeedScan
from remir.methods.sites import SITE_TYPES, STRONG_SITES, seed_number
from remir.results import NotRun
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.findings.sites import GeneSites
from remir.studies.offtarget.findings.strands import Strand, cores, is_inhibitor
from remir.studies.offtarget.findings.targets import find_targets
from remir.studies.offtarget.results import (
    DISCOVERED,
    FAILED,
    GUIDE,
    LISTED,
    NO_SITE,
    UNCLEAR,
    UNTESTED,
    WORKED,
    Curves,
    Reagent,
)

LEAST_SHIFT = 0.04
"""In log2. Half the shift of the weakest mimic that is known to have worked; one that is surely less did not work."""
Z_95 = float(ndtri(0.975))
WRONG_WAY = -2 * Z_95
"""A score that chance does not give, even among the strands of a large screen."""
STRAND = ["experiment", "mirna", "strand", "seed"]
EFFECTS = [
    *STRAND,
    *("targets", "effect", "lower_95", "upper_95", "median_shift", "log10_p", "p_adjusted", "verdict", "reason"),
]
SITE_SHIFTS = [*STRAND, "site", "genes", "effect", "lower_95", "upper_95"]
TARGETS = ["experiment", "mirna", "gene", "log2_fold_change", "p", "p_adjusted", "strand", "seed", "sites", "listed"]
DECOY_COUNTS = [*STRAND, "genes_with_site", "targets", "opposite_direction", "other_seeds"]
UNKNOWN_GUIDE = "the sheet gives no `guide`, and no name that miRBase or the table of targets knows"
UNKNOWN_MIRNA = "an inhibitor's seed comes from its miRNA's name, which neither miRBase nor the table of targets knows"
NO_STRAND = NotRun(
    "it needs a reagent with a known or discovered seed and the genes' UTRs, or a table of its targets",
    lacks_reference=True,
)


class _Evidence(NamedTuple):
    """What the genes with a strand's sites did. The masks are of the genes of `baseline`."""

    baseline: Baseline
    by_kind: dict[str, np.ndarray]
    """Marks the genes whose best site is of each kind."""
    has_site: np.ndarray
    """Marks those with a 7mer, an 8mer or a listed site, whose `shift` is given."""
    shift: Shift
    z: float


@dataclass
class StrandTests:
    """Gathers the tests of all strands of a run, since their verdicts are adjusted together."""

    rng: np.random.Generator
    effects: list[dict] = field(default_factory=list)
    shifts: list[dict] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)
    targets: dict[int, pd.DataFrame] = field(default_factory=dict)
    """By the strand's place among `effects`."""
    decoys: list[dict] = field(default_factory=list)

    def test_experiment(self, name: str, reagents: list[Reagent], strands: list[Strand], sites: GeneSites) -> None:
        """A discovered seed is followed up only where it stands in for a reagent whose own is not known."""
        response = sites.response
        for reagent in reagents:
            if reagent.name not in response.mirnas and not reagent.is_control:
                self._skip(name, Strand(reagent, GUIDE, ""), "too few samples tell it from the other reagents")
                continue
            own = [one for one in strands if one.reagent == reagent]
            named = [one for one in own if one.kind != DISCOVERED]
            if not named and (reagent.name or reagent.target):
                self._skip(name, Strand(reagent, GUIDE, ""), UNKNOWN_MIRNA if is_inhibitor(reagent) else UNKNOWN_GUIDE)
            if not own:
                continue
            every = response.contrasts.changes
            changes = every.mean(axis=1) if reagent.is_control else every[:, response.column_of(reagent)]
            scan, unrelated = sites.scan(changes), _unrelated(reagent, response.mirnas, strands)
            for strand in named or own:
                self._test(name, strand, sites, _evidence(strand, sites, changes, scan), unrelated)

    def verdicts(self, fdr: float) -> pd.DataFrame:
        """A row of `EFFECTS` for each strand."""
        effects = pd.DataFrame(self.effects).reindex(columns=[*EFFECTS, "z", "largest_shift", "are_borrowed"])
        # A discovered seed has passed a far stricter test already, and must not make the named ones look better.
        is_named = ~effects["strand"].astype(str).str.endswith(DISCOVERED)
        effects["p_adjusted"] = benjamini_hochberg(10 ** effects["log10_p"].where(is_named).astype(float))
        verdicts = [_verdict(row, fdr) for row in effects.to_dict("records")]
        effects[["verdict", "reason"]] = pd.DataFrame(verdicts, columns=["verdict", "reason"], dtype=str)
        return effects[EFFECTS].astype({"targets": "Int64"})

    def tables(self, verdicts: pd.DataFrame) -> dict[str, pd.DataFrame | NotRun]:
        """Direct targets are given only for the strands that worked."""
        targets: pd.DataFrame | NotRun = NO_STRAND
        if self.targets:
            found = pd.concat(self.targets)
            worked = verdicts["verdict"][found.index.get_level_values(0)].to_numpy() == WORKED
            targets = found.loc[worked, TARGETS].reset_index(drop=True)
        return {
            "findings/seed_effects": verdicts if len(verdicts) else NO_STRAND,
            "findings/site_types": pd.DataFrame(self.shifts, columns=SITE_SHIFTS) if self.shifts else NO_STRAND,
            "findings/targets": targets,
            "controls/target_decoys": pd.DataFrame(self.decoys, columns=DECOY_COUNTS) if self.decoys else NO_STRAND,
        }

    def _skip(self, experiment: str, strand: Strand, reason: str) -> None:
        self.effects.append(_key(experiment, strand) | {"verdict": UNTESTED, "reason": reason})

    def _test(
        self, experiment: str, strand: Strand, sites: GeneSites, evidence: _Evidence | None, unrelated: list[int]
    ) -> None:
        if evidence is None:
            self._skip(experiment, strand, "there are no UTRs for its genes, and no table lists its targets")
            return
        baseline, by_kind, has_site, shift, z = evidence
        marks = np.column_stack(list(by_kind.values()))
        without_site = ~np.any(marks, axis=1)
        if np.isnan(shift.effect) or not without_site.any():
            self._skip(experiment, strand, f"{shift.genes} of the {len(marks):,} expressed genes have its site")
            return

        key, changes = _key(experiment, strand), baseline.unexplained(baseline.changes)
        changes -= np.median(changes[without_site])
        row = {
            "targets": shift.genes,
            "median_shift": np.median(changes[has_site]),
            # These three count the expected direction as positive.
            "z": strand.direction * z,
            "log10_p": log_ndtr(-strand.direction * z) / np.log(10),
            "largest_shift": strand.direction * shift.effect + Z_95 * shift.error,
            "are_borrowed": sites.are_borrowed,
        }
        self.effects.append(key | row | _interval(shift))
        for kind, one in zip(by_kind, baseline.shifts(marks), strict=True):
            self.shifts.append(key | {"site": kind, "genes": one.genes} | _interval(one))
        self.curves.append(_curves(key, changes, by_kind | {NO_SITE: without_site}))
        if not strand.reagent.is_control:
            genes, counts = find_targets(strand, sites, baseline, unrelated, self.rng)
            self.targets[len(self.effects) - 1] = genes.assign(**key)
            self.decoys.append(key | counts)


def acting(experiment: str, strands: list[Strand], verdicts: pd.DataFrame) -> list[Strand]:
    """All but the strands that were shown not to act, whose sites then explain nothing."""
    failed = verdicts.loc[verdicts["verdict"] == FAILED, STRAND].to_dict("records")
    return [strand for strand in strands if _key(experiment, strand) not in failed]


def _unrelated(reagent: Reagent, mirnas: list[str], strands: list[Strand]) -> list[int]:
    """The places among `mirnas` of the other reagents, but for those with this one's seed."""
    own = set(cores(strands, reagent.name))
    return [place for place, name in enumerate(mirnas) if name != reagent.name and own.isdisjoint(cores(strands, name))]


def _evidence(strand: Strand, sites: GeneSites, changes: np.ndarray, scan: SeedScan | None) -> _Evidence | None:
    """From the `scan` of those `changes` if the experiment has UTRs, and else from the strand's listed targets."""
    if scan and strand.seed:
        best = scan.best_sites(strand.seed)
        by_kind, has_site = dict(zip(SITE_TYPES, best.T, strict=True)), np.any(best[:, STRONG_SITES], axis=1)
        return _Evidence(scan, by_kind, has_site, scan.shift(strand.seed), scan.z[seed_number(strand.seed)])
    if not strand.listed:
        return None
    baseline, listed = sites.baseline_without_utrs(changes, strand), sites.listed(strand)
    spread = np.linalg.norm(baseline.unexplained(listed.astype(float))) * baseline.residuals.std()
    z = baseline.residuals[listed].sum() / (spread * baseline.inflation or 1)
    return _Evidence(baseline, {LISTED: listed}, listed, baseline.shifts(listed[:, None])[0], z)


def _key(experiment: str, strand: Strand) -> dict[str, str]:
    kind = f"control's {strand.kind}" if strand.reagent.is_control else strand.kind
    return {"experiment": experiment, "mirna": strand.reagent.name, "strand": kind, "seed": strand.seed}


def _interval(shift: Shift) -> dict[str, float]:
    margin = Z_95 * shift.error
    return {"effect": shift.effect, "lower_95": shift.effect - margin, "upper_95": shift.effect + margin}


def _curves(key: dict[str, str], changes: np.ndarray, groups: dict[str, np.ndarray]) -> Curves:
    percentiles = {kind: np.percentile(changes[genes], np.arange(101)) for kind, genes in groups.items() if genes.any()}
    sizes = {kind: int(genes.sum()) for kind, genes in groups.items()}
    return Curves(key["experiment"], key["mirna"], f"{key['strand']} {key['seed']}", percentiles, sizes)


def _verdict(row: dict, fdr: float) -> tuple[str, str]:
    if row["verdict"] == UNTESTED:
        return UNTESTED, row["reason"]
    is_sure = row["p_adjusted"] <= fdr and row["lower_95"] * row["upper_95"] > 0
    if is_sure or row["strand"].endswith(DISCOVERED):
        return WORKED, f"the genes with its sites {'fall' if row['effect'] < 0 else 'rise'}"
    if row["z"] < WRONG_WAY:
        return FAILED, "the genes with its sites move the wrong way, so the groups may be swapped"
    if row["are_borrowed"]:
        return UNCLEAR, "another species' UTRs show too few of its sites; give this species' under `utrs`"
    if row["largest_shift"] < LEAST_SHIFT:
        return FAILED, f"a shift of {LEAST_SHIFT} log2, which is weak for a mimic, is ruled out"
    return UNCLEAR, f"the experiment is too noisy to rule out a shift of {row['largest_shift']:.2f} log2"
