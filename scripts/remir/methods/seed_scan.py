"""Which seeds explain the changes of genes: all 16,384 are tested, with no knowledge of what was transfected."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtri

from remir.methods.baseline import LEAST_SITES, Baseline, Shift, fit_baseline, null_spread
from remir.methods.sites import SEED_LENGTH, SEEDS, STRONG_SITES, WHOLE_SITES, SiteIndex, seed_number, seed_text
from remir.stats.trends import spline_basis

SITE_STRENGTH = np.array([1, 0.5, 0.35, 0.12])
"""The usual repression through each of `SITE_TYPES`, relative to an 8mer's (Grimson et al. 2007, Mol Cell 27:91)."""
LEAST_GENES = 200
"""Fewer leave most seeds without a site, and so give no null."""
LEAST_LENGTH = 20
"""A shorter UTR lies in the path of the ribosome, where sites do not act."""
TYPICAL_LENGTH = 1000
"""A site in a longer UTR does less, and such a UTR holds more sites by chance, so it counts for less."""
MOST_SITES = 3
"""Of one kind in one UTR. More are a repeat, and add no more repression."""
MOST_SEEDS = 10
MOST_CANDIDATES = 40
"""Of one contrast, the most seeds that are reported and that are tried. Two duplexes have four strands."""
SHARED_BASES = 5
"""A weaker seed that has a run of so many bases in common with a stronger one is taken for its echo."""


@dataclass(frozen=True)
class SeedScan(Baseline):
    """One contrast's changes, set against the sites of every seed. Make one with `scan_seeds`."""

    index: SiteIndex
    utrs: np.ndarray
    """The UTR of each gene that takes part."""
    weights: np.ndarray
    z: np.ndarray
    """For each seed by `seed_number`; negative if the genes with its sites fall. Standard normal under the null."""
    whole_z: np.ndarray
    """The same for just the sites that pair with all seven bases."""

    def sites(self, seed: str) -> np.ndarray:
        """Genes x `SITE_TYPES`."""
        return self.index.sites(seed)[self.utrs]

    def best_sites(self, seed: str) -> np.ndarray:
        """Genes x `SITE_TYPES`, marking each gene's best kind of site if it has any."""
        has = self.sites(seed) > 0
        return has & (has.argmax(axis=1)[:, None] == np.arange(has.shape[1]))

    def genes_with_site(self) -> np.ndarray:
        """For each seed, the number of 8mer and 7mer-m8 sites, counting each kind once in a gene."""
        takes_part = np.bincount(self.utrs, minlength=len(self.index.lengths))
        return self.index.sums(takes_part)[WHOLE_SITES].sum(axis=0).astype(np.int32)

    def shift(self, seed: str) -> Shift:
        """Of the genes with a 7mer or 8mer site."""
        best = self.best_sites(seed)
        strong = best[:, STRONG_SITES].any(axis=1)
        # Genes with a 6mer are fitted too, so that they do not count among those without a site.
        return self.shifts(np.column_stack([strong, best.any(axis=1) & ~strong]))[0]


def usable_genes(index: SiteIndex, utrs: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The places of the genes that have a change and a UTR. Of several with one UTR, the first."""
    usable = np.flatnonzero((utrs >= 0) & np.isfinite(changes) & (index.lengths[utrs] >= LEAST_LENGTH))
    return usable[np.sort(np.unique(utrs[usable], return_index=True)[1])]


def utr_covariates(index: SiteIndex, utrs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Terms for the length and composition of some UTRs, and the weight of a site in each."""
    lengths, composition = index.lengths[utrs], index.composition[utrs]
    weights = 1 / np.sqrt(1 + lengths / TYPICAL_LENGTH)
    # The number of chance sites is the product of length and composition.
    by_length = composition * (weights * lengths / TYPICAL_LENGTH)[:, None]
    return np.column_stack([spline_basis(np.log(lengths)), weights, composition, by_length]), weights


def scan_seeds(
    index: SiteIndex, changes: np.ndarray, expression: np.ndarray | None = None, utrs: np.ndarray | None = None
) -> SeedScan:
    """Scores every seed by how far the genes with its sites move, beyond what their UTRs and expression explain.

    Sites count by their kind, which is what tells a seed from its neighbours one base to either side. The scores are
    scaled by their own spread, since nearly all seeds do nothing.

    Parameters
    ----------
    index
        Of `remir.methods.sites.index_sites`.
    changes
        Each gene's log2 fold change; NaN leaves a gene out.
    expression
        Each gene's mean log expression, if known.
    utrs
        Each gene's place in the index, or -1. By default the genes are in the index's order.

    Examples
    --------
    >>> from remir.methods.sites import index_sites
    >>> rng = np.random.default_rng(0)
    >>> index = index_sites(["".join(rng.choice(list("ACGT"), 1000)) for _ in range(2000)])
    >>> changes = rng.normal(0, 0.2, 2000) - 0.5 * index.sites("AAGGCAC") @ SITE_STRENGTH
    >>> discover_seeds(scan_seeds(index, changes))["seed"].tolist()
    ['AAGGCAC']
    """
    changes = np.asarray(changes, dtype=float)
    utrs = np.arange(len(index.lengths)) if utrs is None else np.asarray(utrs)
    level = np.zeros(len(changes)) if expression is None else np.asarray(expression, dtype=float)
    if not changes.shape == utrs.shape == level.shape:
        raise ValueError(f"changes {changes.shape}, expression {level.shape} and utrs {utrs.shape} differ in shape")
    genes = usable_genes(index, utrs, changes)
    if len(genes) < LEAST_GENES:
        raise ValueError(f"only {len(genes)} genes have a change and a UTR; the scan needs {LEAST_GENES}")
    utrs, changes, level = utrs[genes], changes[genes], level[genes]

    covariates, weights = utr_covariates(index, utrs)
    baseline = fit_baseline(genes, changes, level, covariates)

    scores, variance = np.zeros((2, len(index.lengths)))
    scores[utrs], variance[utrs] = baseline.residuals * weights, baseline.residuals.var() * weights**2
    sums = SITE_STRENGTH[:, None] * index.sums(scores)
    variances = SITE_STRENGTH[:, None] ** 2 * index.sums(variance)
    z, whole_z = _combine(sums, variances), _combine(sums[WHOLE_SITES], variances[WHOLE_SITES])
    inflation = null_spread(z[variances.any(axis=0)])
    shared = vars(replace(baseline, inflation=inflation))
    return SeedScan(**shared, index=index, utrs=utrs, weights=weights, z=z / inflation, whole_z=whole_z / inflation)


def _combine(sums: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Each seed's score over some kinds of site, or 0 if it has none."""
    return sums.sum(axis=0) / np.sqrt(variances.sum(axis=0) + np.finfo(float).tiny)


def critical_z(level: float) -> float:
    """The score that the strongest of all seeds, in either direction, passes with a chance of at most `level`."""
    return float(-ndtri(level / (2 * SEEDS)))


def strongest_p(scan: SeedScan) -> float:
    """The adjusted P-value of the strongest seed, whether or not it is a discovery."""
    return min(2 * float(np.exp(log_ndtr(-np.abs(scan.z).max()))) * SEEDS, 1)


def discover_seeds(scan: SeedScan, level: float = 0.05) -> pd.DataFrame:
    """One row for each independent signal, strongest first: `seed`, `effect`, `p`, `p_adjusted`, `z` and `genes`.

    Each seed is tested once the sites of the stronger ones are allowed for. `p_adjusted` is Bonferroni's, over all
    seeds, and `level` is the chance of any row where no seed acts.

    Parameters
    ----------
    scan
        Of `scan_seeds`, which has an example.
    level
        The family-wise error rate.
    """
    threshold = critical_z(level)
    passing = np.flatnonzero(np.abs(scan.z) >= threshold)
    # Of seeds that share most of their sites, the true one is that whose whole sites act too.
    order = np.argsort(-np.abs(scan.z + scan.whole_z)[passing].round(4), kind="stable")
    candidates = [seed_text(number) for number in passing[order]]
    found: dict[str, float] = {}
    allowed_for: list[np.ndarray] = []
    tried = 0
    for seed in candidates:
        z = scan.z[seed_number(seed)]
        if any(z * other > 0 and is_echo(seed, stronger) for stronger, other in found.items()):
            continue
        sites = scan.sites(seed)
        if allowed_for:
            # Allowing for other seeds may weaken a score, but neither strengthen it nor turn it over.
            z = np.clip(_score_beside(scan, sites, np.hstack(allowed_for)), min(z, 0), max(z, 0))
        if abs(z) >= threshold and np.count_nonzero(sites[:, STRONG_SITES].any(axis=1)) >= LEAST_SITES:
            found[seed] = z
            capped = np.minimum(sites, MOST_SITES)
            allowed_for.append(scan.unexplained(np.hstack([capped, capped * scan.weights[:, None]])))
        tried += 1
        if len(found) == MOST_SEEDS or tried == MOST_CANDIDATES:
            break
    rows = []
    for seed in sorted(found, key=lambda seed: -abs(found[seed])):
        shift, p = scan.shift(seed), 2 * np.exp(log_ndtr(-abs(found[seed])))
        rows.append((seed, shift.effect, p, min(p * SEEDS, 1), found[seed], shift.genes))
    columns = {"seed": str, "effect": float, "p": float, "p_adjusted": float, "z": float, "genes": int}
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _score_beside(scan: SeedScan, sites: np.ndarray, others: np.ndarray) -> float:
    """A seed's score on what the terms for `others` leave of the changes."""
    fitted = others @ np.linalg.lstsq(others.T @ others, others.T @ scan.residuals, rcond=1e-10)[0]
    terms = (sites > 0) * SITE_STRENGTH * scan.weights[:, None]
    return (scan.residuals - fitted) @ terms.sum(axis=1) / np.linalg.norm(terms) / scan.residuals.std() / scan.inflation


def is_echo(seed: str, stronger: str) -> bool:
    """Shifted, bulged and mismatched sites of a strong seed are the perfect sites of seeds that resemble it."""
    # Position 1 counts as U whatever it is, since sites are helped by an A there.
    stronger = f"U{stronger}"
    runs = (seed[start : start + SHARED_BASES] for start in range(SEED_LENGTH - SHARED_BASES + 1))
    mismatches = sum(mine != theirs for mine, theirs in zip(seed, stronger[1:], strict=True))
    return mismatches <= 1 or any(run in stronger for run in runs)
