"""Where an experiment's genes have sites: by the sequences of their UTRs, or by a table of targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import examples
from remir.formats.utrs import Utrs, read_utrs
from remir.identifiers.genes import GeneSymbols, strip_versions
from remir.methods.baseline import Baseline, fit_baseline, null_spread
from remir.methods.seed_scan import LEAST_GENES, SeedScan, scan_seeds, usable_genes, utr_covariates
from remir.methods.sites import SITE_TYPES, STRONG_SITES, SiteIndex, index_sites
from remir.stats.trends import orthonormal, spline_basis
from remir.studies.offtarget.findings.strands import Strand
from remir.studies.offtarget.results import Response
from remir.studies.offtarget.species import organism_of_ids

LEAST_SHARE_OF_FIELD = 0.2
"""A field of the headers that matches fewer genes, relative to the best field, holds other words or numbers."""


@dataclass(frozen=True)
class GeneSites:
    """The sites of one experiment's tested genes."""

    response: Response
    target_sets: Sequence[frozenset[str]]
    """The distinct sets of targets that the table of targets lists."""
    index: SiteIndex | None = None
    utrs: np.ndarray | None = None
    """Each gene's place in the index, or -1."""
    are_borrowed: bool = False
    """Whether the UTRs are another species'. Most sites are not conserved, so effects then look smaller."""

    @property
    def lack_utr(self) -> np.ndarray:
        """Marks the genes that may have any site, since the others' UTRs are known and theirs is not."""
        return np.zeros(len(self.response.genes), dtype=bool) if self.utrs is None else self.utrs < 0

    def counts(self, strand: Strand) -> np.ndarray:
        """Genes x `SITE_TYPES`."""
        if self.index is None or self.utrs is None or not strand.seed:
            return np.zeros((len(self.response.genes), len(SITE_TYPES)), dtype=int)
        return self.index.sites(strand.seed)[self.utrs] * (self.utrs >= 0)[:, None]

    def listed(self, strand: Strand) -> np.ndarray:
        return self.response.genes["human"].isin(strand.listed).to_numpy()

    def matched(self, strand: Strand) -> np.ndarray:
        """Marks the genes with a 7mer or 8mer site, or a listed one."""
        return self.counts(strand)[:, STRONG_SITES].any(axis=1) | self.listed(strand)

    def scan(self, changes: np.ndarray) -> SeedScan | None:
        return None if self.index is None else scan_seeds(self.index, changes, self.response.level, self.utrs)

    def unexplained_changes(self, strands: Sequence[Strand]) -> np.ndarray:
        """Each gene's mean change, less what expression, its UTR and the sites of these strands explain."""
        changes = self.response.contrasts.changes.mean(axis=1)
        terms = [spline_basis(self.response.level), self._covariates()]
        terms += [np.column_stack([self.counts(one) > 0, self.listed(one)]) for one in strands]
        basis = orthonormal(np.column_stack(terms))
        return changes - basis @ (basis.T @ changes)

    def _covariates(self) -> np.ndarray:
        """Genes x terms for the length and composition of their UTRs, which are zero for a gene without one."""
        if self.index is None or self.utrs is None:
            return np.empty((len(self.response.genes), 0))
        genes = usable_genes(self.index, self.utrs, self.response.level)
        own = utr_covariates(self.index, self.utrs[genes])[0]
        terms = np.zeros((len(self.utrs), own.shape[1]))
        terms[genes] = own
        return terms

    def baseline_without_utrs(self, changes: np.ndarray, strand: Strand) -> Baseline:
        """Without sequences, the number of other miRNAs that target a gene stands for the length of its UTR."""
        others = [
            places for genes, places in zip(self.target_sets, self._places, strict=True) if genes != strand.listed
        ]
        times = np.bincount(np.concatenate([[], *others]).astype(int), minlength=len(changes))
        baseline = fit_baseline(np.arange(len(changes)), changes, self.response.level, spline_basis(np.log1p(times)))
        scores = [baseline.residuals[places].sum() / np.sqrt(len(places)) for places in others if len(places)]
        return replace(baseline, inflation=null_spread(np.array(scores) / baseline.residuals.std()))

    @cached_property
    def _places(self) -> list[np.ndarray]:
        place = {gene: number for number, gene in enumerate(self.response.genes["human"].tolist())}
        return [
            np.array([place[gene] for gene in sorted(genes) if gene in place], dtype=int) for genes in self.target_sets
        ]


def locate_sites(
    responses: Mapping[str, Response],
    organisms: Mapping[str, str],
    paths: Sequence[Path],
    symbols: GeneSymbols,
    target_sets: Sequence[frozenset[str]],
) -> tuple[dict[str, GeneSites], list[str]]:
    """Each experiment's sites in the FASTA file that suits it best, and notes on those that none suits."""
    sites = {name: GeneSites(response, target_sets) for name, response in responses.items()}
    if not paths:
        return sites, []
    files = {path: _Headers(read_utrs(path), symbols) for path in paths}
    chosen: dict[Path, dict[str, np.ndarray]] = {}
    notes = []
    for name, response in responses.items():
        found = {path: headers.records(response.genes) for path, headers in files.items()}
        path = max(files, key=lambda one: (files[one].organism == organisms[name], (found[one] >= 0).sum()))
        chosen.setdefault(path, {})[name] = found[path]
    for path, experiments in chosen.items():
        headers = files[path]
        # Only the UTRs of tested genes are indexed, and the first, so that there is one.
        needed = np.unique(np.concatenate([[0], *experiments.values()]).clip(min=0))
        index = index_sites([headers.utrs.sequences[record] for record in needed])
        for name, records in experiments.items():
            utrs, genes = np.where(records >= 0, np.searchsorted(needed, records), -1), responses[name].genes["gene"]
            if (count := len(usable_genes(index, utrs, np.zeros(len(utrs))))) < LEAST_GENES:
                notes.append(
                    f"Seeds were not tested in {name}: {count} of its {len(genes):,} genes have a UTR in {path.name}, "
                    f"and {LEAST_GENES} are needed. Its genes are named as {examples(genes[:2])}, and the UTRs as "
                    f"{examples(headers.utrs.names['name'][:2])}."
                )
                continue
            are_borrowed = headers.organism not in {"", organisms[name]}
            sites[name] = GeneSites(responses[name], target_sets, index, utrs, are_borrowed)
            if are_borrowed:
                notes.append(f"{name} was tested on the UTRs of its genes' {headers.organism} counterparts.")
    return sites, notes


class _Headers:
    """Finds genes among the words of a FASTA file's headers. Of several UTRs of a gene, the longest is taken."""

    def __init__(self, utrs: Utrs, symbols: GeneSymbols) -> None:
        self.utrs = utrs
        names = strip_versions(utrs.names["name"])
        self.organism = organism_of_ids(names.head(1000))
        lengths = np.array([len(sequence) for sequence in utrs.sequences])
        longest_first = np.argsort(-lengths[utrs.names["record"]], kind="stable")
        ranked = utrs.names.assign(name=names).iloc[longest_first]
        words = list(zip(ranked["name"].tolist(), ranked["field"].tolist(), ranked["record"].tolist(), strict=True))
        self._fields: dict[int, dict[str, int]] = {field: {} for field in sorted(set(utrs.names["field"]))}
        for name, field, record in words:
            self._fields[field].setdefault(name.upper(), record)
        if self.organism in {"", "human"}:
            current = symbols.spellings(name for name, *_ in words)
            for name, field, record in words:
                self._fields[field].setdefault(current[name], record)

    def records(self, genes: pd.DataFrame) -> np.ndarray:
        """Each gene's record, or -1: by its feature, symbol or human symbol, in the first field that has it."""
        # A probe's number must not pass for an Entrez id.
        features = strip_versions(genes["feature"].mask(genes["feature"].str.isdigit(), ""))
        keys = [[name.upper() for name in names.tolist()] for names in (features, genes["gene"], genes["human"])]
        wanted = set().union(*keys) - {""}
        hits = {field: wanted & names.keys() for field, names in self._fields.items()}
        least = LEAST_SHARE_OF_FIELD * max(map(len, hits.values()))
        known: dict[str, int] = {}
        for field, names in hits.items():
            if len(names) >= least:
                known = {name: self._fields[field][name] for name in names} | known
        records = np.full(len(genes), -1)
        for names_of_genes in keys:
            records = np.where(records < 0, [known.get(name, -1) for name in names_of_genes], records)
        return records
