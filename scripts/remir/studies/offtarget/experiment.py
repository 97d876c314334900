"""One experiment, checked and ready for every step of the study."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Layout:
    """The samples as the paper's method takes them: a list for a matrix, or pairs x arms for a tensor."""

    columns: np.ndarray
    """Positions among the experiment's samples. A control may stand in several pairs."""
    treated: np.ndarray
    """Marks the treated entries of the last axis."""
    labels: tuple[list[str], ...]
    """Names along each axis."""


@dataclass(frozen=True)
class Experiment:
    name: str
    values: np.ndarray
    """Features x samples, as deposited."""
    scale: str
    features: pd.DataFrame
    """`feature` as in the file; `gene`, its symbol where known and empty for a probe of no one gene; `human`, the
    name under which experiments are compared, or empty."""
    samples: pd.DataFrame
    """`sample`, `treated`, `mirna`, and the nuisance factors `pair`, `batch` and `platform`."""
    layout: Layout
    settings: dict[str, str] = field(default_factory=dict)
    """The sheet's settings for this experiment, where given."""

    @property
    def transfected(self) -> bool:
        return self.settings.get("transfection") != "no"

    @property
    def shape(self) -> str:
        return " x ".join(map(str, (len(self.values), *self.layout.columns.shape)))
