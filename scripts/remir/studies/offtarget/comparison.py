"""The overlap of two experiments' gene lists, beside what chance and expression level alone would give."""

from collections.abc import Iterable, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from remir.stats.network import log_poisson_tail
from remir.stats.overlap import log_two_sided, odds_ratio

BLOCK = 50
COLUMNS = [
    *("experiment_1", "experiment_2", "universe", "genes_1", "genes_2", "shared", "expected", "odds_ratio", "log10_p"),
    *("expected_matched", "log10_p_matched", "same_direction", "p_direction"),
]


class GeneList:
    """The genes that an experiment measures, as rows `human`, `expression` and `change`, ready to be compared.

    Genes are kept as positions in `catalogue`, which the experiments share. A gene is listed if any of its rows is.
    """

    def __init__(self, rows: pd.DataFrame, catalogue: pd.Index) -> None:
        self._codes = catalogue.get_indexer(rows["human"])
        self._change = rows["change"].to_numpy()
        self._size = len(catalogue)
        known = self._codes >= 0
        expression = rows["expression"][known].groupby(self._codes[known]).max().round(9)
        self.ranked = expression.sort_values(ascending=False, kind="stable").index.to_numpy()
        """The measured genes, best expressed first."""

    def marked(self, selected: np.ndarray) -> pd.DataFrame:
        """The list for a mask of rows."""
        rows = selected & (self._codes >= 0)
        return self._table(self._codes[rows], self._change[rows])

    def top(self, count: int) -> pd.DataFrame:
        """The list of the best expressed genes."""
        return self.marked(np.isin(self._codes, self.ranked[:count]))

    def _table(self, codes: np.ndarray, changes: np.ndarray) -> pd.DataFrame:
        listed = np.bincount(codes, minlength=self._size) > 0
        blocks = np.arange(len(self.ranked)) // BLOCK
        measured, rate = np.zeros(self._size, dtype=bool), np.zeros(self._size)
        measured[self.ranked] = True
        rate[self.ranked] = (np.bincount(blocks, listed[self.ranked]) / np.bincount(blocks))[blocks]
        direction = np.sign(np.bincount(codes, changes, minlength=self._size))
        return pd.DataFrame({"measured": measured, "listed": listed, "rate": rate, "direction": direction})


def gene_catalogue(names: Iterable[pd.Series]) -> pd.Index:
    """Every gene that any experiment measures."""
    return pd.Index(sorted(set().union(*(column.tolist() for column in names)) - {""}), dtype=object)


def compare(lists: Mapping[str, pd.DataFrame], pairs: Iterable[tuple[str, str]] | None = None) -> pd.DataFrame:
    """A row of `COLUMNS` for each pair of lists of `GeneList`, on the genes that both experiments measure.

    `log10_p` is Fisher's two-sided test. `expected_matched` gives each gene the share of listed genes in its block of
    50 by expression, and sums the products of the two experiments' shares; `log10_p_matched` is the Poisson tail.
    """
    arrays = {name: {column: table[column].to_numpy() for column in table} for name, table in lists.items()}
    rows = []
    for first, second in combinations(lists, 2) if pairs is None else pairs:
        a, b = arrays[first], arrays[second]
        both = a["listed"] & b["listed"]
        parts = both, a["listed"] & b["measured"], b["listed"] & a["measured"], a["measured"] & b["measured"]
        shared, size_a, size_b, universe = (int(np.count_nonzero(part)) for part in parts)
        counts = shared, size_a, size_b, universe
        matched = float(a["rate"] @ b["rate"])
        agreeing = int((a["direction"][both] == b["direction"][both]).sum())
        rows.append(
            {
                "experiment_1": first,
                "experiment_2": second,
                "universe": universe,
                "genes_1": size_a,
                "genes_2": size_b,
                "shared": shared,
                "expected": size_a * size_b / max(universe, 1),
                "odds_ratio": float(odds_ratio(*counts)),
                # Adding zero turns -0 into 0.
                "log10_p": round(log_two_sided(*counts) / np.log(10), 6) + 0,
                "expected_matched": matched,
                "log10_p_matched": log_poisson_tail(shared, matched) / np.log(10),
                "same_direction": agreeing,
                "p_direction": _sign_test(agreeing, shared),
            }
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _sign_test(agreeing: int, shared: int) -> float:
    return min(2 * float(bdtrc(max(agreeing, shared - agreeing) - 1, shared, 0.5)), 1) if shared else 1
