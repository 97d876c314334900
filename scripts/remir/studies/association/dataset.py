"""An analysis's checked input, as it passes from the first rule to the others."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from remir.errors import InputError, examples
from remir.methods.network import Network


@dataclass(frozen=True)
class Benchmark:
    """A published training and test set, whose pairs keep the benchmark's own names."""

    network: Network
    mirna_rows: list[list[int]]
    """For each of the benchmark's miRNAs, its loci in the network; `disease_columns` likewise."""
    disease_columns: list[list[int]]
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Dataset:
    network: Network
    mirnas: np.ndarray
    diseases: np.ndarray
    genes: np.ndarray
    rows: int = 0
    """Rows of the association table that were kept."""
    later: np.ndarray | None = None
    """The links of a later release, shaped like the network's."""
    benchmark: Benchmark | None = None
    case_study: int | None = None
    notes: list[str] = field(default_factory=list)

    def find_disease(self, name: str) -> int:
        """The column of a disease. Its name may have any letter case, and `_` for spaces and punctuation."""
        columns = {slug(disease): column for column, disease in enumerate(self.diseases)}
        if name in self.diseases:
            return list(self.diseases).index(name)
        if slug(name) not in columns:
            close = [self.diseases[columns[key]] for key in get_close_matches(slug(name), columns, cutoff=0.4)]
            hint = f" The closest are {examples(close)}." if close else ""
            raise InputError(f"The association table has no disease {name!r}.{hint}")
        return columns[slug(name)]


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
