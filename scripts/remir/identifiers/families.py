"""The human members of a seed family that is named in TargetScan 6's shorthand, as miRcode names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

from remir.identifiers.mirna import MirnaNames

_MEMBER = re.compile(r"(?:(mir|let)-)?(\d+)([a-z]*)(-[35]p)?")


def family_members(families: Iterable[str], names: MirnaNames) -> pd.DataFrame:
    """`family` and `mirna` for every human miRNA with the seed of a family such as `miR-148ab-3p/152`.

    A family's name lists members from many species, whose human namesakes may have another seed. So the named
    miRNAs vote for a seed, a tie going to the first, and whatever has that seed is a member.
    """
    seeds = names.seeds()
    with_seed = defaultdict(list)
    for mirna, seed in sorted(seeds.items()):
        with_seed[seed].append(mirna)
    rows = []
    for family in dict.fromkeys(families):
        named = (mature for name in _spell_out(family) for mature in names.matures(name, as_mature=True))
        votes = Counter(seeds[mature] for mature in dict.fromkeys(named) if mature in seeds)
        rows += [(family, mirna) for seed, _ in votes.most_common(1) for mirna in with_seed[seed]]
    return pd.DataFrame(rows, columns=["family", "mirna"], dtype=str)


def _spell_out(family: str) -> list[str]:
    spelt = []
    for member in family.lower().removeprefix("hsa-").split("/"):
        if parts := _MEMBER.match(member.strip()):
            kind, number, letters, arm = parts.groups(default="")
            # Other species' miR-1a and miR-1b are the human miR-1, and let-7 is the human let-7a.
            variants = [*letters, ""] if letters else ["", "a"]
            spelt += [f"hsa-{kind or 'mir'}-{number}{letter}{arm}" for letter in variants]
    return spelt
