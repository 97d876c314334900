"""What the steps returned, and the keys that the sentences quote."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from remir.results import NotRun, Result
from remir.studies.cerna.results import Findings, Hypotheses, Inputs, Modules, Network, Published, Targets, Variants


@dataclass(frozen=True)
class Results:
    prepare: Inputs
    targets: Targets
    findings: Findings
    modules: Modules
    comparison: Result
    controls: Result
    survival: Result
    judged: Hypotheses | None
    validated: Result | None
    published: Published | None
    variants: Variants | None
    network: Network | None

    @property
    def made(self) -> list[Result]:
        return [result for result in vars(self).values() if result is not None]

    @property
    def facts(self) -> dict[str, float]:
        """Of the paper's method, if it ran."""
        steps = self.published, self.variants, self.network
        return {name: value for step in steps if step for name, value in step.facts.items()}

    def __getitem__(self, name: str) -> pd.DataFrame | None:
        """A table of any step, or None if it was not made."""
        table = next((result.tables[name] for result in self.made if name in result.tables), None)
        return None if isinstance(table, NotRun) else table


@dataclass(frozen=True)
class Options:
    fdr: float
    target_fdr: float
    normalisation: str
    ica: dict[str, Any]
    de_p: float
    de_log2_fold_change: float
    tcga: str | None

    @property
    def fdr_of_targets(self) -> float:
        return max(self.fdr, self.target_fdr)
