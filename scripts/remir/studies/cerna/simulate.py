"""The demo's input files: a simulated cohort, its reference tables, and the planted answers."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.genesets import write_gmt
from remir.formats.results import write_table
from remir.studies.cerna.cohort_simulation import Simulation, simulate_cohort

HUBS = 3
PREFIXES = {"mrna": "SIMGENE", "mirna": "sim-miR-", "lncrna": "SIMLNC"}
BIOTYPES = {"mrna": "protein_coding", "lncrna": "lncRNA"}
IDLE_TERMS = 20


def run(*, seed: int, files: list[Path]) -> None:
    write_cohort(simulate_cohort(seed, hubs=HUBS), files[0].parent, seed)


def write_cohort(cohort: Simulation, folder: Path, seed: int) -> None:
    names = np.array([f"{PREFIXES[kind]}{number + 1}" for number, kind in enumerate(cohort.kind)])
    samples = [f"simulated_{number + 1:04}" for number in range(len(cohort.counts))]
    is_mirna, is_mrna, is_lncrna = (cohort.kind == kind for kind in ("mirna", "mrna", "lncrna"))
    counts = pd.DataFrame(cohort.counts.T, index=pd.Index(names, name="feature"), columns=samples)
    clinical = {name: getattr(cohort, name) for name in ("age", "stage", "time", "event")}
    mirna, target = np.nonzero(cohort.targets)
    module, member = np.nonzero(cohort.modules)
    planted = [
        (lncrna, name, mrna)
        for name, repressed in zip(names[is_mirna], cohort.repressed, strict=True)
        for lncrna in names[repressed & is_lncrna]
        for mrna in names[repressed & is_mrna]
    ]
    sponges = sorted({lncrna for lncrna, _, _ in planted})
    tables = {
        "genes": counts[~is_mirna].reset_index(),
        "mirnas": counts[is_mirna].reset_index(),
        "samples": {"sample": samples, "group": np.where(cohort.tumour, "tumour", "normal")} | clinical,
        "annotation": {"gene_id": names[~is_mirna], "biotype": [BIOTYPES[kind] for kind in cohort.kind[~is_mirna]]},
        "interactions": {"mirna": names[is_mirna][mirna], "gene_id": names[target]},
        "lncrna_diseases": {
            "lncrna": sponges,
            "disease": [f"simulated disease {n % 3 + 1}" for n in range(len(sponges))],
        },
        "planted_triplets": pd.DataFrame(planted, columns=["lncrna", "mirna", "mrna"]),
        "planted_modules": {"module": module + 1, "feature": names[member]},
    }
    for name, table in tables.items():
        write_table(pd.DataFrame(table), folder / f"{name}.tsv")

    rng = np.random.default_rng(seed)
    terms = {f"Planted module {n + 1}": names[row & is_mrna] for n, row in enumerate(cohort.modules)}
    terms |= {f"Random set {n + 1}": rng.permutation(names[is_mrna])[:25] for n in range(IDLE_TERMS)}
    write_gmt(terms, folder / "gene_sets.gmt")
