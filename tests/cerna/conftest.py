import pandas as pd
import pytest

from remir.studies.cerna import prepare
from remir.studies.cerna.cohort import Cohort, Targets
from remir.studies.cerna.cohort_simulation import simulate_cohort
from remir.studies.cerna.simulate import write_cohort


class Inputs:
    """A small simulated cohort's files, to edit and then prepare."""

    def __init__(self, folder):
        self.folder = folder
        self.truth = simulate_cohort(3, tumours=60, normals=6, mrnas=150, mirnas=20, lncrnas=60, modules=3, hubs=3)
        write_cohort(self.truth, folder, 3)

    def edit(self, name, change):
        path = self.folder / f"{name}.tsv"
        change(pd.read_csv(path, sep="\t", dtype=str, na_filter=False)).to_csv(path, sep="\t", index=False)

    def prepare(self, **changes):
        tables = {name: self.folder / f"{name}.tsv" for name in ("genes", "mirnas", "samples", "annotation", "table1")}
        files = {name: self.folder / f"{name}.npz" for name in ("cohort", "targets")}
        prepare.run(**tables, hgnc=None, min_mean_count=1, cohort=files["cohort"])
        defaults = {"interactions": [self.folder / "interactions.tsv"], "min_databases": 1, "signatures": {}}
        prepare.read_targets(**files, mirbase=None, hgnc=None, **defaults | changes)
        return Cohort.read(files["cohort"]), Targets.read(files["targets"])


@pytest.fixture
def inputs(tmp_path):
    return Inputs(tmp_path)
