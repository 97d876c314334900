"""The seeds that were discovered blind, and whose they are."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from remir.identifiers.matures import MatureSequences
from remir.methods.progress import progress_bar
from remir.methods.seed_scan import critical_z, discover_seeds, is_echo, strongest_p
from remir.methods.sites import seed_number, site_of
from remir.studies.offtarget.findings.sites import GeneSites
from remir.studies.offtarget.findings.strands import Strand, fits_passenger
from remir.studies.offtarget.response import screen_factor
from remir.studies.offtarget.results import (
    DISCOVERED,
    LIKELY_CONTROL,
    LIKELY_PASSENGER,
    UNKNOWN_SOURCE,
    Landscape,
    Reagent,
)

COLUMNS = ["experiment", "mirna", "seed", "effect", "p", "p_adjusted", "source", "mirnas", "site", "genes", "z"]
UNNAMED_CONTROL = Reagent("control duplex", is_control=True)
SEEN_AGAIN = 3
"""The score at which a seed that one contrast has discovered counts as seen in another."""


def discover(sites: Mapping[str, GeneSites], fdr: float) -> tuple[pd.DataFrame, list[Landscape]]:
    """The seeds of every contrast that has UTRs, best first in each experiment; and the scores of all seeds."""
    tables, landscapes, least_p = [], [], []
    for name, one in progress_bar(list(sites.items()), "Seeds"):
        with_site = None
        for mirna, changes in zip(one.response.mirnas, one.response.contrasts.changes.T, strict=True):
            if scan := one.scan(changes):
                with_site = scan.genes_with_site() if with_site is None else with_site
                tables.append(discover_seeds(scan, fdr).assign(experiment=name, mirna=mirna))
                landscapes.append(Landscape(name, mirna, scan.z.astype(np.float32), with_site, threshold=0))
                least_p.append(strongest_p(scan))
    if not tables:
        return pd.DataFrame(columns=COLUMNS), []
    found, factor = pd.concat(tables, ignore_index=True), screen_factor(least_p, fdr)
    found["p_adjusted"] *= factor
    found = found[found["p_adjusted"] <= fdr]
    experiments = pd.Categorical(found["experiment"], list(sites)).codes
    best_first = found.iloc[np.lexsort([-found["z"].abs().round(4), experiments])].reset_index(drop=True)
    return best_first, [one._replace(threshold=critical_z(fdr / factor)) for one in landscapes]


def explain_seeds(
    found: pd.DataFrame,
    landscapes: Sequence[Landscape],
    reagents: Mapping[str, list[Reagent]],
    strands: Mapping[str, list[Strand]],
) -> pd.DataFrame:
    """Adds each seed's `source` among the reagents. The mappings are by experiment."""
    # Finished tests may name an experiment for each reagent, and still share their controls.
    lone = [one for one in landscapes if len(_treated(reagents[one.experiment])) < 2]
    sources = []
    for name, mirna, seed, z in found[["experiment", "mirna", "seed", "z"]].itertuples(index=False):
        source = _named_source(seed, z, mirna, strands[name])
        if not source and z > 0 and not any(one.reagent.is_control for one in strands[name]):
            own = [one for one in landscapes if one.experiment == name]
            source = _control_source(seed, own if len(own) > 1 else lone)
        sources.append(source or UNKNOWN_SOURCE)
    return found.assign(source=sources)


def with_mirnas(found: pd.DataFrame, organisms: Mapping[str, str], matures: MatureSequences) -> pd.DataFrame:
    """Adds each seed's `site`, and the `mirnas` of its experiment's organism that have it."""
    of_rows = [organisms[name] for name in found["experiment"]]
    by_seed = {organism: matures.with_seeds(organism) for organism in set(of_rows)}
    mirnas = [" ".join(by_seed[organism].get(seed, [])) for organism, seed in zip(of_rows, found["seed"], strict=True)]
    return found.assign(mirnas=mirnas, site=found["seed"].map(site_of))[COLUMNS]


def discovered_strands(
    seeds: pd.DataFrame, reagents: Sequence[Reagent], targets: Mapping[str, frozenset[str]]
) -> list[Strand]:
    """Those of one experiment's seeds that no named strand accounts for: the falling, and the control duplex's."""
    by_name = {one.name: one for one in _treated(reagents)}
    strands = []
    for mirna, seed, z, source, owners in seeds[["mirna", "seed", "z", "source", "mirnas"]].itertuples(index=False):
        if z > 0 and source.startswith(LIKELY_CONTROL):
            listed = frozenset().union(*(targets.get(owner, ()) for owner in owners.split()))
            strands.append(Strand(UNNAMED_CONTROL, DISCOVERED, seed, listed))
        elif z < 0 and source.startswith((UNKNOWN_SOURCE, LIKELY_PASSENGER)):
            strands.append(Strand(by_name.get(mirna, Reagent(mirna)), DISCOVERED, seed))
    return list(dict.fromkeys(strands))


def _treated(reagents: Sequence[Reagent]) -> list[Reagent]:
    return [one for one in reagents if not one.is_control]


def _control_source(seed: str, peers: Sequence[Landscape]) -> str:
    """What rises under most of the reagents that share a control is silenced in that control."""
    # Where sites are few, any of the four seeds that differ at position 8 alone may come first.
    alike = [seed_number(seed[:-1] + base) for base in "ACGU"]
    reagents = {one.mirna or one.experiment for one in peers}
    rising = {one.mirna or one.experiment for one in peers if one.z[alike].max() >= SEEN_AGAIN}
    if len(rising) < max(2, len(reagents) / 2):
        return ""
    return f"{LIKELY_CONTROL}: it rises under {len(rising)} of {len(reagents)} reagents"


def _named_source(seed: str, z: float, mirna: str, strands: Sequence[Strand]) -> str:
    def whose(reagent: Reagent) -> str:
        return f"the control {reagent.name}" if reagent.is_control else reagent.name

    acting = [one for one in strands if one.seed and (one.reagent.is_control or mirna in {"", one.reagent.name})]
    for strand in sorted(acting, key=lambda one: one.direction * z < 0):
        if strand.seed == seed:
            turned = "" if strand.direction * z > 0 else ", in the wrong direction, so the groups may be swapped"
            return f"{strand.kind} of {whose(strand.reagent)}{turned}"
    for strand in acting:
        if strand.direction * z > 0 and is_echo(seed, strand.seed):
            return f"near the seed of the {strand.kind} of {whose(strand.reagent)}"
        if strand.direction * z > 0 and fits_passenger(seed, strand):
            return f"{LIKELY_PASSENGER} of {whose(strand.reagent)}"
    return ""
