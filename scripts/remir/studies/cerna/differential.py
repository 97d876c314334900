"""Tumours against normal samples, each type of RNA alone."""

from pathlib import Path

import pandas as pd

from remir.formats.results import write_not_run, write_table
from remir.methods.differential import differential_expression
from remir.studies.cerna.cohort import Cohort


def run(*, cohort: Path, differential: Path) -> None:
    data = Cohort.read(cohort)
    if data.why_no_comparison:
        return write_not_run(data.why_no_comparison, differential)
    fits = [
        differential_expression(data.counts[:, block], data.tumour, data.size_factors[name])
        for name, block in data.blocks.items()
    ]
    return write_table(data.features.join(pd.concat(fits, ignore_index=True)), differential)
