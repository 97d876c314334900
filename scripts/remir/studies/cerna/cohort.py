"""The checked inputs of an analysis, as they pass from `prepare` to the other rules."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from remir.methods.count_scaling import normalise, size_factors

MRNA, MIRNA, LNCRNA = RNA_TYPES = ("mRNA", "miRNA", "lncRNA")
MIN_NORMALS = 2
MIN_DEATHS = 10


@dataclass(frozen=True)
class Cohort:
    """Samples are sorted by name, and features by type and id, so the order within users' files changes nothing."""

    counts: np.ndarray  # samples x features
    features: pd.DataFrame  # feature, name, type
    samples: pd.DataFrame  # sample, group, independent (one tumour of each patient), stage, age, sex, time, event
    notes: list[str]

    def write(self, path: Path) -> None:
        described = {"features": self.features.to_dict("list"), "samples": self.samples.to_dict("list")}
        np.savez(path, counts=self.counts, described=json.dumps(described | {"notes": self.notes}).encode())

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as stored:
            described = json.loads(stored["described"].item())
            features, samples = pd.DataFrame(described["features"]), pd.DataFrame(described["samples"])
            return cls(stored["counts"], features, samples, described["notes"])

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The columns of each type of RNA that the cohort has."""
        columns = {name: np.flatnonzero(self.is_type(name)) for name in RNA_TYPES}
        return {name: slice(found[0], found[-1] + 1) for name, found in columns.items() if len(found)}

    @cached_property
    def size_factors(self) -> dict[str, np.ndarray]:
        return {name: size_factors(self.counts[:, block]) for name, block in self.blocks.items()}

    @cached_property
    def names(self) -> np.ndarray:
        return self.features["name"].to_numpy()

    @property
    def tumour(self) -> np.ndarray:
        return (self.samples["group"] == "tumour").to_numpy()

    @property
    def why_no_comparison(self) -> str:
        """Empty if tumours can be compared with normal samples."""
        enough = (~self.tumour).sum() >= MIN_NORMALS
        return "" if enough else f"Differential expression needs at least {MIN_NORMALS} normal samples."

    @property
    def followed(self) -> pd.DataFrame:
        """The rows of `samples` for survival: one tumour of each patient with a known outcome and some follow-up."""
        return self.samples[self.samples["independent"] & (self.samples["time"] > 0) & self.samples["event"].notna()]

    @property
    def why_no_survival(self) -> str:
        """Empty if survival can be analysed."""
        if self.followed.empty:
            return "Survival needs the columns time and event in the sample sheet."
        if self.followed["time"].nunique() == 1:
            return "Survival cannot be tested, since every patient has the same time."
        deaths = int(self.followed["event"].sum())
        return "" if deaths >= MIN_DEATHS else f"Survival needs at least {MIN_DEATHS} deaths, and there are {deaths}."

    def is_type(self, name: str) -> np.ndarray:
        return (self.features["type"] == name).to_numpy()

    def normalised(self, kind: str = "log2") -> np.ndarray:
        """Each type of RNA is scaled alone."""
        return np.hstack([normalise(self.counts[:, block], kind) for block in self.blocks.values()])

    def expression(self, rnas: list[list[int]]) -> np.ndarray:
        """log2(normalised count + 1), samples x RNAs. An RNA is the sum of columns, as a miRNA is of its precursors."""
        types = self.features["type"].to_numpy()
        scaled = np.empty((len(rnas), len(self.counts)))
        for row, columns in zip(scaled, rnas, strict=True):
            row[:] = self.counts[:, columns].sum(axis=1) / self.size_factors[types[columns[0]]]
        return np.log2(scaled + 1).T


@dataclass(frozen=True)
class Targets:
    """The mature miRNAs that were measured and have known targets, and the signatures named in the config."""

    mirnas: list[str]
    columns: list[list[int]]  # of the cohort: the precursors of each
    targets: np.ndarray  # mirnas x features, boolean
    signatures: dict[str, dict[str, list[int]]]  # the columns of each RNA of each
    why_no_triplets: str
    notes: list[str]

    def write(self, path: Path) -> None:
        described = {key: value for key, value in vars(self).items() if key != "targets"}
        np.savez_compressed(path, targets=self.targets, described=json.dumps(described).encode())

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(targets=stored["targets"], **json.loads(stored["described"].item()))

    def made_by(self, marked: np.ndarray) -> np.ndarray:
        """Which mature miRNAs come from any of the marked features."""
        return np.array([marked[columns].any() for columns in self.columns], dtype=bool)
