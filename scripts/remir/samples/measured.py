"""What the readers of users' matrices return."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import examples


@dataclass(frozen=True)
class Measured:
    """A matrix under its sheet's sample names, and what was done to read it."""

    values: pd.DataFrame
    """Features x samples, NaN where missing."""
    path: Path
    symbols: np.ndarray
    """The gene symbol that the file gives each feature, or an empty string."""
    is_control: np.ndarray
    """Marks control probes. Only `read_samples` keeps any."""
    scale: str = "unclear"
    """One of `remir.samples.scale.SCALES`."""
    notes: list[str] = field(default_factory=list)
    """A sentence for each rule that was applied."""
    numbers_are_genes: bool = False
    """Whether the file calls its numeric names Entrez ids. On an array they are probes."""
    taxon: str = ""
    sheet: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The sheet's row for each sample, as text, with its name under `sample`. A line may repeat in the index."""
    sample_column: str = "sample"
    """What the sheet's file calls that column."""
    columns: dict[str, str] = field(default_factory=dict)
    """What the matrix's file calls each sample."""

    @classmethod
    def of(cls, values: pd.DataFrame, path: Path) -> "Measured":
        """With no symbols and no control probes."""
        return cls(values, path, np.full(len(values), "", dtype=object), np.zeros(len(values), dtype=bool))

    def take(self, rows: np.ndarray) -> "Measured":
        """Some features, by their places or a mask."""
        return replace(
            self, values=self.values.iloc[rows], symbols=self.symbols[rows], is_control=self.is_control[rows]
        )

    def select(self, samples: Iterable[str]) -> "Measured":
        """Some samples, in the given order, with their rows of the sheet."""
        samples = list(samples)
        sheet = self.sheet.iloc[self.values.columns.get_indexer(samples)] if len(self.sheet) else self.sheet
        return replace(self, values=self.values[samples], sheet=sheet)

    def noting(self, *notes: str) -> "Measured":
        """The same with more notes. Empty ones are passed over."""
        return replace(self, notes=[*self.notes, *filter(None, notes)])

    def without(self, rows: np.ndarray, noun: str, reason: str) -> "Measured":
        """The features that a mask does not mark, with a note on those that it does."""
        return self.take(~rows).noting(left_out(self.values.index[rows], noun, reason)) if rows.any() else self


def left_out(names: Iterable[str], noun: str, reason: str) -> str:
    """`Left out: 2 samples found only in the matrix ('a', 'b').`, or nothing for no names."""
    names = list(names)
    plural = "" if len(names) == 1 else "s"
    return f"Left out: {len(names):,} {noun}{plural} {reason} ({examples(dict.fromkeys(names))})." if names else ""
