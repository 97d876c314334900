"""From a reagent to its strands: their seeds, and the genes that a table of targets lists for them."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from remir.identifiers.genes import GeneSymbols
from remir.identifiers.matures import MatureSequences
from remir.methods.sites import SEED_LENGTH, site_of
from remir.studies.offtarget.results import DISCOVERED, GUIDE, INHIBITED, PASSENGER, Reagent

_INHIBITOR = re.compile(r"(?i)^(?:anti|antago)[-_ ]?(?=(?:\w{3}-)?(?:mir|let-?7))|[-_ ]inhibitor$")
_MIMIC = re.compile(r"(?i)^pre[-_ ]|[-_ ]mimic$")
_SIRNA = re.compile(r"(?i)s[ih](?:RNA)?[-_ ]?(?P<rest>.*)")


class Strand(NamedTuple):
    reagent: Reagent
    kind: str
    seed: str
    """Empty if only a table of targets knows it."""
    listed: frozenset[str] = frozenset()
    """Its targets in that table, as human genes."""
    sequence: str = ""

    @property
    def direction(self) -> int:
        """The way in which its targets should move, treated against control."""
        return 1 if self.reagent.is_control != (self.kind == INHIBITED) else -1


def is_inhibitor(reagent: Reagent) -> bool:
    return bool(_INHIBITOR.search(reagent.name))


def mirna_named(reagent: Reagent) -> str:
    """`anti-miR-21` and `miR-21 mimic` are about miR-21."""
    return _MIMIC.sub("", _INHIBITOR.sub("", reagent.name))


def strands_of(
    reagent: Reagent, organism: str, matures: MatureSequences, listed: Mapping[str, frozenset[str]]
) -> list[Strand]:
    """Empty if the reagent cannot be resolved. A name that leaves open which arm was used gives both."""
    by_name = matures.sequences(mirna_named(reagent), organism)
    if is_inhibitor(reagent):
        # An inhibitor's own sequence is antisense and often trimmed, so only its name gives the miRNA's seed.
        kind, sequences = INHIBITED, by_name
    else:
        kind, sequences = GUIDE, [reagent.guide] if reagent.guide else by_name
    by_seed = {seed_of(sequence): sequence for sequence in sequences}
    # The targets that are listed under a name are those of one seed, which a given guide may not have.
    is_one_seed = len({seed_of(sequence) for sequence in [*sequences, *by_name]}) <= 1
    genes = listed.get(mirna_named(reagent), frozenset()) if is_one_seed else frozenset()
    strands = [Strand(reagent, kind, seed, genes, sequence) for seed, sequence in by_seed.items()]
    if genes and not strands:
        strands = [Strand(reagent, kind, "", genes)]
    if reagent.passenger:
        strands.append(Strand(reagent, PASSENGER, seed_of(reagent.passenger)))
    return strands


def seed_of(sequence: str) -> str:
    return sequence[1 : 1 + SEED_LENGTH]


def fits_passenger(seed: str, guide: Strand) -> bool:
    """Whether the guide's complement has that seed, which stands in for a passenger that the sheet does not give."""
    return not guide.reagent.passenger and site_of(seed).replace("T", "U") in guide.sequence[SEED_LENGTH:]


def with_targets(reagents: list[Reagent], genes: pd.DataFrame, symbols: GeneSymbols) -> list[Reagent]:
    """Each target as the experiment spells that gene, also where only an siRNA's name gives one."""
    spelt = {gene.upper(): gene for gene in genes["gene"].tolist()}
    current = symbols.spellings(one.target for one in reagents)
    aimed = []
    for reagent in reagents:
        readings = [reagent.target.upper(), current[reagent.target]] if reagent.target else _named_targets(reagent)
        aimed.append(reagent._replace(target=next((spelt[one] for one in readings if one in spelt), reagent.target)))
    return aimed


def _named_targets(reagent: Reagent) -> list[str]:
    """`siTP53_2` may be aimed at TP53_2 or at TP53."""
    named = _SIRNA.fullmatch(reagent.name)
    if reagent.is_control or not named:
        return []
    rest = named["rest"].upper()
    return [rest, re.sub(r"[-_ .#]+[^-_ .#]*$", "", rest)]


def is_aimless(reagent: Reagent) -> bool:
    """Whether it is named as an siRNA, but has no known target."""
    return bool(_SIRNA.fullmatch(reagent.name)) and not reagent.target and not reagent.is_control


def family_labels(marks: Iterable[Iterable[str]]) -> np.ndarray:
    """A label for each reagent, the same for those that are joined by any of their marks."""
    sets = [set(some) for some in marks]
    joined = np.array([[not mine.isdisjoint(theirs) for theirs in sets] for mine in sets])
    return connected_components(joined, directed=False)[1]


def cores(strands: Iterable[Strand], name: str) -> list[str]:
    """Positions 2 to 7 of a reagent's guide: its own if known, and else the strongest that was discovered."""
    own = [one for one in strands if one.reagent.name == name and one.seed and not one.reagent.is_control]
    guides = [one for one in own if one.kind in {GUIDE, INHIBITED}]
    discovered = [one for one in own if one.kind == DISCOVERED]
    return [one.seed[:-1] for one in guides or discovered[:1]]
