"""Which miRNAs repress their listed targets, and which of those targets, each measured against decoy genes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, ndtr

from remir.methods.columns import MAD_TO_SD, unit_columns
from remir.methods.decoys import MAX_PAIR_P, clump_p, decoy_p
from remir.stats.correlation import LARGEST_R, correlation_p
from remir.stats.multiple import benjamini_hochberg

# Strata cross bins of abundance with bins of how often a gene is a target. Each must leave enough decoys.
MOST_BINS, GENES_PER_STRATUM = 5, 100
# With fewer lists, neither their spread nor how often a gene is on one means anything.
MIN_LISTS = 20
# A shorter list is not tested as a whole, though its targets may stand out singly.
MIN_TARGETS = 5
MIRNAS_PER_BLOCK = 32


@dataclass(frozen=True)
class Pool:
    """The genes of one type of RNA."""

    scores: np.ndarray  # samples x genes, from `remove_confounders`; each gene's are adjacent in memory
    support: csr_array  # miRNAs x genes: how many databases list the pair
    strata: np.ndarray  # genes

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of each miRNA's targets."""
        return np.diff(self.support.indptr).astype(int)

    def targets(self, mirna: int) -> np.ndarray:
        return self.support.indices[self.support.indptr[mirna] : self.support.indptr[mirna + 1]]

    def is_target(self, mirna: int) -> np.ndarray:
        marked = np.zeros(len(self.strata), dtype=bool)
        marked[self.targets(mirna)] = True
        return marked

    def lowest(self, mirnas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each miRNA's target that falls most, and their correlation; 0 for a miRNA without targets.

        `mirnas` is samples x miRNAs, or a stack of such, which costs little more than one: the time goes into
        gathering the targets' scores.
        """
        shape = (*mirnas.shape[:-2], len(self.sizes))
        gene, r = np.zeros(shape, dtype=int), np.zeros(shape)
        for mirna in np.flatnonzero(self.sizes).tolist():
            listed = self.targets(mirna)
            own = mirnas[..., mirna].astype(np.float32) @ self.scores[:, listed]
            gene[..., mirna], r[..., mirna] = listed[own.argmin(axis=-1)], own.min(axis=-1)
        return gene, np.maximum(r, -LARGEST_R)

    @cached_property
    def profiles(self) -> np.ndarray:
        """Samples x miRNAs: the mean of each list's genes, weighted by their support, less that of its decoy sets."""
        centred = self.scores.T.copy()
        for stratum in np.unique(self.strata):
            centred[self.strata == stratum] -= centred[self.strata == stratum].mean(axis=0)
        return (self.support @ centred).T / np.maximum(self.support.sum(axis=1), 1)


@dataclass(frozen=True)
class Shifts:
    """For each miRNA; NaN where it has too few targets."""

    effect: np.ndarray  # its mean correlation with its targets, less that with decoy sets
    z: np.ndarray
    p: np.ndarray  # two-sided
    p_adjusted: np.ndarray

    def falling(self, fdr: float) -> np.ndarray:
        """Targets that only rise less than the other lists do have a negative z, but do not fall."""
        return (self.p_adjusted <= fdr) & (self.z < 0) & (self.effect < 0)

    def rising(self, fdr: float) -> np.ndarray:
        return (self.p_adjusted <= fdr) & (self.z > 0) & (self.effect > 0)


@dataclass(frozen=True)
class Pairs:
    """Listed pairs of a miRNA and a gene of one pool."""

    mirna: np.ndarray
    gene: np.ndarray
    r: np.ndarray
    p: np.ndarray  # the share of the miRNA's decoys that fall as much


@dataclass(frozen=True)
class RankedPairs(Pairs):
    """Those with a P of at most `MAX_PAIR_P`, by rising P."""

    p_adjusted: np.ndarray

    def rows(self, mirna: np.ndarray, gene: np.ndarray) -> np.ndarray:
        """Where these pairs stand."""
        keys = self.mirna << 32 | self.gene
        order = np.argsort(keys)
        return order[np.searchsorted(keys[order], mirna << 32 | gene)]


@dataclass(frozen=True)
class Regulation:
    shifts: Shifts  # of the mRNA targets
    chosen: np.ndarray  # the miRNAs whose pairs were tested: regulators, and those with a target that stands out
    mrnas: RankedPairs
    lncrnas: RankedPairs


def make_pool(scores: np.ndarray, support: np.ndarray | csr_array, abundance: np.ndarray) -> Pool:
    """Sort genes into strata by their abundance and by the number of lists that they are on.

    Parameters
    ----------
    scores : samples x genes, from `remove_confounders`.
    support : miRNAs x genes, dense or sparse: the number of databases that list each pair, or whether any does.
    abundance : each gene's mean expression.

    Examples
    --------
    >>> make_pool(np.eye(4), np.array([[1, 0, 2, 0]]), np.ones(4)).targets(0).tolist()
    [0, 2]
    """
    if np.ndim(support) != 2 or not np.shape(support)[1] == np.shape(scores)[1] == len(abundance):
        raise ValueError(f"`support` and `abundance` must each cover the {np.shape(scores)[1]} genes of `scores`")
    bins = int(np.clip(np.sqrt(len(abundance) / GENES_PER_STRATUM), 1, MOST_BINS))
    listed = csr_array(support).astype(np.uint8).sorted_indices()
    listed.eliminate_zeros()
    frequency = np.bincount(listed.indices, minlength=len(abundance))
    if np.count_nonzero(np.diff(listed.indptr)) < MIN_LISTS:
        frequency[:] = 0
    # Genes on no list are strata of their own, so that the bins divide those that matter.
    often = np.where(frequency > 0, 1 + _bin(frequency, frequency[frequency > 0], bins), 0)
    strata = np.unique(often * bins + _bin(abundance, abundance, bins), return_inverse=True)[1]
    return Pool(np.asfortranarray(scores, dtype=np.float32), listed, strata)


def find_regulation(
    mirnas: np.ndarray, mrnas: Pool, lncrnas: Pool, abundance: np.ndarray, *, degrees_of_freedom: int, fdr: float = 0.05
) -> Regulation:
    """Choose the miRNAs that show regulation, and test the pairs of those alone.

    Half of `fdr` goes to miRNAs whose targets fall as a whole (one side of a two-sided test), and half to those with a
    target that stands out. So with no regulation at all, the chance of any pair is at most `fdr`.

    Parameters
    ----------
    mirnas : samples x miRNAs, from `remove_confounders`.
    mrnas : from `make_pool`.
    lncrnas : likewise; it may have no genes.
    abundance : each miRNA's mean expression.
    degrees_of_freedom : from `remove_confounders`.
    fdr : of the chosen miRNAs.

    Examples
    --------
    >>> from remir.methods.confounders import remove_confounders
    >>> rng = np.random.default_rng(0)
    >>> genes, mirnas, listed = rng.normal(size=(80, 900)), rng.normal(size=(80, 30)), rng.random((30, 900)) < 0.03
    >>> genes[:, listed[7]] -= 0.3 * mirnas[:, [7]]
    >>> x, types = remove_confounders(genes, mirnas), (slice(0, 700), slice(700, 900))
    >>> pools = [make_pool(x.genes[:, own], listed[:, own], genes.mean(axis=0)[own]) for own in types]
    >>> found = find_regulation(x.mirnas, *pools, np.ones(30), degrees_of_freedom=x.degrees_of_freedom)
    >>> np.flatnonzero(found.shifts.falling(0.05)).tolist()
    [7]
    """
    if np.ndim(mirnas) != 2 or not np.shape(mirnas)[1] == len(mrnas.sizes) == len(lncrnas.sizes) == len(abundance):
        raise ValueError(f"`mirnas`, of shape {np.shape(mirnas)}, needs a column for each miRNA of the pools")
    return next(regulation_in_each(np.asarray(mirnas)[None], [mrnas, lncrnas], abundance, degrees_of_freedom, fdr))


def regulation_in_each(
    versions: np.ndarray, pools: list[Pool], abundance: np.ndarray, degrees_of_freedom: int, fdr: float
) -> Iterator[Regulation]:
    """`find_regulation` for each of a stack of miRNA scores, such as permuted ones. The mRNAs' pool comes first."""
    lowest = np.stack([pool.lowest(versions)[1] for pool in pools], axis=-1)
    for mirnas, lowest_r in zip(versions, lowest, strict=True):
        shifts = find_shifts(mirnas, pools[0], abundance, degrees_of_freedom)
        chosen = shifts.falling(fdr) | _stand_out(mirnas, pools, lowest_r, abundance, degrees_of_freedom, fdr / 2)
        pairs = listed_pairs(mirnas, pools, np.flatnonzero(chosen), degrees_of_freedom)
        yield Regulation(shifts, chosen, *map(_rank, pairs))


def _bin(values: np.ndarray, reference: np.ndarray, bins: int) -> np.ndarray:
    edges = np.quantile(reference, np.arange(1, bins) / bins) if len(reference) else []
    return np.searchsorted(edges, values)


def find_shifts(mirnas: np.ndarray, pool: Pool, abundance: np.ndarray, degrees_of_freedom: int) -> Shifts:
    """Test each miRNA's correlation with the profile of its own list.

    As a test of one correlation, this allows for any correlation among the targets. A miRNA that follows what is left
    of a confounder correlates with every list, so its z is then measured against those with other miRNAs' lists.
    """
    tested = (pool.sizes >= MIN_TARGETS) & mirnas.any(axis=0) & pool.profiles.any(axis=0)
    r = mirnas[:, tested].T @ unit_columns(pool.profiles[:, tested])
    # Wallace's (1959) normal deviate for a t statistic, here in terms of r.
    every = np.sign(r) * np.sqrt((0.5 - degrees_of_freedom) * np.log1p(-np.minimum(r**2, LARGEST_R)))
    own = every.diagonal()
    if len(own) >= MIN_LISTS:
        centre = _row_medians(every)
        spread = MAD_TO_SD * _row_medians(np.abs(every - centre[:, None]))
        own = (own - centre) / np.maximum(spread, 1)
    effect, z = np.full((2, len(tested)), np.nan)
    effect[tested], z[tested] = np.vecdot(mirnas.T, pool.profiles.T)[tested], own
    p = 2 * ndtr(-np.abs(z))
    return Shifts(effect, z, p, _weighted_adjustment(p, abundance, pool.sizes))


def _row_medians(x: np.ndarray) -> np.ndarray:
    """NumPy's sort uses vector instructions, which makes this several times as fast as its median."""
    ordered, size = np.sort(x, axis=1), x.shape[1]
    return (ordered[:, (size - 1) // 2] + ordered[:, size // 2]) / 2


def _weighted_adjustment(p: np.ndarray, abundance: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A rare miRNA can repress little and a short list can show little, so each P is weighted by both ranks."""
    tested, weight = np.isfinite(p), np.ones(len(p))
    for values in (abundance[tested], sizes[tested]):
        weight[tested] *= np.searchsorted(np.sort(values), values, side="right")
    weight *= max(tested.sum(), 1) / max(weight[tested].sum(), 1)
    return np.maximum(benjamini_hochberg(np.minimum(p / weight, 1)), p)


def listed_pairs(mirnas: np.ndarray, pools: list[Pool], rows: np.ndarray, degrees_of_freedom: int) -> list[Pairs]:
    """For each pool, every listed pair of the miRNAs in `rows`, tested against decoys."""
    parts = [[np.empty((4, 0))] for _ in pools]
    for start in range(0, len(rows), MIRNAS_PER_BLOCK):
        block = rows[start : start + MIRNAS_PER_BLOCK]
        products = [mirnas[:, block].T.astype(np.float32) @ pool.scores for pool in pools]
        for row, *correlations in zip(block, *products, strict=True):
            masks = [pool.is_target(row) for pool in pools]
            unlisted = np.concatenate(correlations)[~np.concatenate(masks)]
            for part, r, listed, pool in zip(parts, correlations, masks, pools, strict=True):
                if len(genes := pool.targets(row)):
                    p = decoy_p(r, listed, pool.strata, degrees_of_freedom)
                    p = np.maximum(p, clump_p(r[genes], unlisted, degrees_of_freedom))
                    part.append(np.array([np.full(len(genes), row), genes, r[genes], p]))
    return [Pairs(mirna.astype(int), gene.astype(int), r, p) for mirna, gene, r, p in map(np.hstack, parts)]


def _stand_out(
    mirnas: np.ndarray,
    pools: list[Pool],
    lowest_r: np.ndarray,
    abundance: np.ndarray,
    degrees_of_freedom: int,
    fdr: float,
) -> np.ndarray:
    """The miRNAs that repress a few targets strongly, as a lone sponge's does. `lowest_r` is miRNAs x pools.

    The test is Fisher's combination of the chances of the best target in each pool. Decoys can only raise a P, so they
    are consulted only for the miRNAs that pass by the t test.
    """
    sizes = np.column_stack([pool.sizes for pool in pools])

    def passing(best_p: np.ndarray) -> np.ndarray:
        chances = np.where(sizes > 0, -np.expm1(-sizes * best_p), 1)
        p = chdtrc(2 * (sizes > 0).sum(axis=1), -2 * np.log(chances).sum(axis=1))
        return _weighted_adjustment(np.where(sizes.any(axis=1), p, np.nan), abundance, sizes.sum(axis=1)) <= fdr

    best_p = correlation_p(lowest_r, degrees_of_freedom)
    promising = np.flatnonzero(passing(best_p))
    best_p[promising] = 1
    for of_pool, pairs in zip(best_p.T, listed_pairs(mirnas, pools, promising, degrees_of_freedom), strict=True):
        np.minimum.at(of_pool, pairs.mirna, pairs.p)
    return passing(best_p)


def _rank(pairs: Pairs) -> RankedPairs:
    """Benjamini-Hochberg over one pool's `listed_pairs`."""
    order = np.lexsort((pairs.r, pairs.p))
    order = order[pairs.p[order] <= MAX_PAIR_P]
    adjusted = benjamini_hochberg(pairs.p)
    return RankedPairs(pairs.mirna[order], pairs.gene[order], pairs.r[order], pairs.p[order], adjusted[order])
