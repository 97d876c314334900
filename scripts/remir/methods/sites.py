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
DINUCLEOTIDES = 16
UNKNOWN = 4
"""The code of any base but A, C, G and T or U, and of the gap between two UTRs."""
CONTEXTS = 2 * (UNKNOWN + 1)
"""Each base before a core, with or without an A after it."""
BLOCK_BASES = 2_000_000
"""UTRs are indexed in blocks of about this size, which bounds the memory that the work takes and fits the caches."""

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


class _Block(NamedTuple):
    """The sites in a run of UTRs. Both matrices are (core, context) x UTRs."""

    utrs: slice
    counts: csr_array
    presence: csr_array
    """Ones, so that a repeat in one UTR cannot pass for many genes."""


class SiteIndex(NamedTuple):
    """Where each core stands in each context. Make one with `index_sites`."""

    blocks: list[_Block]
    lengths: np.ndarray
    """Each UTR's number of known bases."""
    composition: np.ndarray
    """UTRs x the shares of the 16 dinucleotides."""

    def sites(self, seed: str) -> np.ndarray:
        """UTRs x `SITE_TYPES`: the number of sites of each kind. A site counts as its best kind only."""
        before, core = divmod(seed_number(seed), CORES)
        by_context = np.zeros((CONTEXTS, len(self.lengths)), dtype=int)
        for utrs, counts, _ in self.blocks:
            starts = counts.indptr[core * CONTEXTS : (core + 1) * CONTEXTS + 1]
            entries, contexts = slice(starts[0], starts[-1]), np.repeat(np.arange(CONTEXTS), np.diff(starts))
            by_context[contexts, utrs.start + counts.indices[entries]] = counts.data[entries]
        by_base = by_context.reshape(UNKNOWN + 1, 2, -1)
        paired = by_base[before]
        unpaired = by_base.sum(axis=0) - paired
        return np.column_stack([paired[1], paired[0], unpaired[1], unpaired[0]])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """`SITE_TYPES` x seeds: the sum of one value for each UTR, over the UTRs with such a site."""
        totals = np.zeros(CORES * CONTEXTS)
        for utrs, _, presence in self.blocks:
            totals += presence @ values[utrs].astype(np.float32)
        by_context = totals.reshape(CORES, UNKNOWN + 1, 2).T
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
    utrs = list(utrs)
    block_of_utr = np.cumsum([len(utr) for utr in utrs]) // BLOCK_BASES
    edges = [0, *(np.flatnonzero(np.diff(block_of_utr)) + 1).tolist(), len(utrs)]
    spans = [slice(first, last) for first, last in pairwise(edges)]
    counts, lengths, composition = zip(*(_count_sites(utrs[span]) for span in spans), strict=True)
    # One array of ones serves all blocks.
    ones = np.ones(max(one.nnz for one in counts), dtype=np.float32)
    blocks = [
        _Block(span, one, csr_array((ones[: one.nnz], one.indices, one.indptr), one.shape))
        for span, one in zip(spans, counts, strict=True)
    ]
    return SiteIndex(blocks, np.concatenate(lengths), np.concatenate(composition))


def _count_sites(utrs: list[str]) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """A block's `counts`, and its UTRs' `lengths` and `composition`."""
    # An N stands before each UTR, and a site's length of them after the last.
    text = "N" + "N".join(utrs) + "N" * SEED_LENGTH
    bases = _CODES[np.frombuffer(text.encode("ascii", "replace"), dtype=np.uint8)]
    starts = np.cumsum([0, *(len(utr) + 1 for utr in utrs)])
    starts, total = starts[:-1], starts[-1]

    # The key of each place is the next six bases as a number, followed by their context.
    keys, has_gap = np.zeros(total, dtype=np.uint16), np.zeros(total, dtype=bool)
    for place in range(1, SEED_LENGTH):
        keys <<= 2
        keys |= bases[place : place + total] & 3
        has_gap |= bases[place : place + total] == UNKNOWN
    keys *= CONTEXTS
    keys += 2 * bases[:total] + (bases[SEED_LENGTH : SEED_LENGTH + total] == 0)
    kept = np.add.reduceat(~has_gap, starts, dtype=np.int32)
    columns, pointers = keys[~has_gap].astype(np.int32), np.append(0, np.cumsum(kept)).astype(np.int32)
    by_utr = csr_array((np.ones(len(columns), dtype=np.uint16), columns, pointers), (len(utrs), CORES * CONTEXTS))
    counts = by_utr.T.tocsr()
    counts.sum_duplicates()

    # The first two bases of a core are the leading digits of its key.
    first_pairs = np.repeat(np.arange(len(utrs)) * DINUCLEOTIDES, kept) + columns // (CORES * CONTEXTS // DINUCLEOTIDES)
    pairs = np.bincount(first_pairs, minlength=len(utrs) * DINUCLEOTIDES).reshape(-1, DINUCLEOTIDES)
    lengths = np.add.reduceat(bases[:total] != UNKNOWN, starts, dtype=np.int32)
    return counts, lengths, pairs / np.maximum(kept, 1)[:, None]
