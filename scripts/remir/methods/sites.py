"""The canonical sites of every possible seed in a set of 3' UTRs (Bartel 2009, Cell 136:215).

A seed is positions 2 to 8 of a small RNA. Its core site is the six bases that pair with positions 2 to 7. The base
before them may pair with position 8, and the base after them may be an A, which gives the four kinds of site.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

SITE_TYPES = ("8mer", "7mer-m8", "7mer-A1", "6mer")
STRONG_SITES = slice(3)
"""The kinds that repress on their own: all but the 6mer."""
WHOLE_SITES = slice(2)
"""The kinds that pair with all seven bases of the seed."""
SEED_LENGTH = 7
SEEDS = 4**SEED_LENGTH
CORES = SEEDS // 4
UNKNOWN = 4
"""The code of any base but A, C, G and T or U, and of the gap between two UTRs."""
CONTEXTS = 2 * (UNKNOWN + 1)
"""Each base before a core, with or without an A after it."""

_CODES = np.full(256, UNKNOWN, dtype=np.uint8)
_CODES[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2


def site_of(seed: str) -> str:
    """The 7mer-m8 site of a seed, as DNA: `AAGGCAC` gives `GTGCCTT`."""
    return seed.translate(str.maketrans("ACGU", "TGCA"))[::-1]


def seed_number(seed: str) -> int:
    """A seed's place among all 16,384, which is its site read as a number in base 4."""
    if len(seed) != SEED_LENGTH or set(seed) - set("ACGU"):
        raise ValueError(f"a seed is seven of the letters A, C, G and U, unlike {seed!r}")
    return int(site_of(seed).translate(str.maketrans("ACGT", "0123")), 4)


def seed_text(number: int) -> str:
    """The seed with that `seed_number`."""
    return "".join("UGCA"[number >> 2 * place & 3] for place in range(SEED_LENGTH))


class SiteIndex(NamedTuple):
    """Where each core stands in each context. Make one with `index_sites`."""

    counts: csr_array
    """(core, context) x UTRs."""
    presence: csr_array
    """The same with ones, so that a repeat in one UTR cannot pass for many genes."""
    lengths: np.ndarray
    """Each UTR's number of known bases."""
    composition: np.ndarray
    """UTRs x the shares of the 16 dinucleotides."""

    def sites(self, seed: str) -> np.ndarray:
        """UTRs x `SITE_TYPES`: the number of sites of each kind. A site counts as its best kind only."""
        before, core = divmod(seed_number(seed), CORES)
        by_context = self.counts[core * CONTEXTS : (core + 1) * CONTEXTS].toarray().reshape(UNKNOWN + 1, 2, -1)
        paired = by_context[before]
        unpaired = by_context.sum(axis=0) - paired
        return np.column_stack([paired[1], paired[0], unpaired[1], unpaired[0]]).astype(int)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """`SITE_TYPES` x seeds: the sum of one value for each UTR, over the UTRs with such a site."""
        by_context = (self.presence @ values.astype(np.float32)).astype(float).reshape(CORES, UNKNOWN + 1, 2).T
        paired = by_context[:, :UNKNOWN]
        unpaired = by_context.sum(axis=1, keepdims=True) - paired
        return np.stack([paired[1], paired[0], unpaired[1], unpaired[0]]).reshape(len(SITE_TYPES), SEEDS)


def index_sites(utrs: Sequence[str]) -> SiteIndex:
    """Indexes the sites of all seeds at once.

    Parameters
    ----------
    utrs
        Sense-strand sequences, DNA or RNA in either case. No site spans any other letter, such as N.

    Examples
    --------
    >>> index_sites(["ccGTGCCTTAcc", "ccATGCCTTCcc"]).sites("AAGGCAC").tolist()  # miR-124
    [[1, 0, 0, 0], [0, 0, 0, 1]]
    """
    if isinstance(utrs, str) or not len(utrs):
        raise ValueError("utrs must be a list of one or more sequences")
    bases = _CODES[np.frombuffer(f"N{'N'.join(utrs)}NNNNNNN".encode("ascii", "replace"), dtype=np.uint8)]
    sizes = np.array([len(utr) + 1 for utr in utrs])
    starts = np.append(0, np.cumsum(sizes))
    total = starts[-1]

    keys, has_gap = np.zeros(total, dtype=np.uint16), np.zeros(total, dtype=bool)
    for place in range(1, SEED_LENGTH):
        keys <<= 2
        keys |= bases[place : place + total] & 3
        has_gap |= bases[place : place + total] == UNKNOWN
    keys *= CONTEXTS
    keys += 2 * bases[:total] + (bases[SEED_LENGTH : SEED_LENGTH + total] == 0)
    kept = np.add.reduceat(~has_gap, starts[:-1], dtype=np.int32)
    columns, pointers = keys[~has_gap].astype(np.int32), np.append(0, np.cumsum(kept)).astype(np.int32)
    by_utr = csr_array((np.ones(len(columns), dtype=np.int32), columns, pointers), (len(utrs), CORES * CONTEXTS))
    counts = by_utr.T.tocsr()
    counts.sum_duplicates()
    presence = csr_array((np.ones(counts.nnz, dtype=np.float32), counts.indices, counts.indptr), counts.shape)

    # The first two bases of a core are the leading digits of its key.
    first_pairs = np.arange(17) * (CORES * CONTEXTS // 16)
    pairs = np.column_stack([counts[first:last].sum(axis=0) for first, last in pairwise(first_pairs)])
    lengths = np.add.reduceat(bases[:total] != UNKNOWN, starts[:-1], dtype=np.int32)
    return SiteIndex(counts, presence, lengths, pairs / np.maximum(kept, 1)[:, None])
