"""Seed-matched targets: those of the transfected miRNAs, and how many miRNAs target each gene."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import betainc

from remir.formats.interactions import read_interactions
from remir.identifiers.genes import GeneSymbols, symbol_or_id
from remir.identifiers.mirna import MirnaNames, split_name


def read_targets(paths: list[Path], symbols: GeneSymbols, names: MirnaNames | None = None) -> pd.DataFrame:
    """Distinct pairs of `mirna` and `human` gene."""
    table = read_interactions(paths, names)
    genes = symbol_or_id(table)
    human = genes.map(symbols.spellings(genes.unique()))
    return pd.DataFrame({"mirna": table["mirna"], "human": human}).drop_duplicates()


def transfected_targets(mirnas: Iterable[str], targets: pd.DataFrame, names: MirnaNames) -> dict[str, set[str]]:
    """The targets of each miRNA that the table knows.

    A mimic is one mature strand, so miR-155 has the targets of miR-155-5p and not those of both arms. A rodent's
    miRNA is taken for the human one of its name.
    """
    listed, found = targets["mirna"].unique(), {}
    for mirna in set(mirnas) - {""}:
        human = mirna[4:] if split_name(mirna).stem.startswith(("mmu-", "rno-")) else mirna
        matures = names.match(names.matures(human, as_mature=True), listed)["mirna"]
        if len(matures):
            found[mirna] = set(targets["human"][targets["mirna"].isin(matures)])
    return found


def correlate_targeting(lists: Mapping[str, set[str]], targets: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each gene ever selected, its number of `experiments` and of `mirnas`; and the correlations of the two."""
    times = pd.Series(Counter(gene for genes in lists.values() for gene in genes), dtype=int).sort_index()
    counts = pd.DataFrame(
        {"experiments": times, "mirnas": targets["human"].value_counts().reindex(times.index, fill_value=0)}
    )
    rows = []
    for method, values in [("Pearson", counts), ("Spearman", counts.rank())]:
        r = values.corr().iloc[0, 1]
        # The two-sided t test of a correlation, written as a beta integral.
        rows.append((method, len(counts), r, betainc((len(counts) - 2) / 2, 0.5, np.maximum(1 - r**2, 0))))
    return counts, pd.DataFrame(rows, columns=["correlation", "genes", "r", "p"])
