"""An analysis's finished tables, for the summary and the claims."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from remir.formats.results import NOT_RUN, read_result
from remir.studies.cerna.cohort import Cohort

NAME_COLUMNS = ("feature", "name", "id", "signature", "rna", "lncrna", "mirna", "mrna", "term")


@dataclass
class Results:
    """`results["published/table1"]` is that table, or None if it was not run."""

    cohort: Cohort
    folder: Path
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pd.DataFrame | None:
        return None if self.why_not(name) else self.table(name)

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = read_result(self.folder / f"{name}.tsv", text=NAME_COLUMNS)
        return self._tables[name]

    def why_not(self, name: str) -> str:
        return self.table(name)[NOT_RUN].iloc[0] if NOT_RUN in self.table(name) else ""

    @property
    def decomposition(self) -> dict[str, Any]:
        return json.loads((self.folder / "work" / "decomposition.json").read_bytes())
