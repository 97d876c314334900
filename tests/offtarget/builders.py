"""Small simulated experiments, in memory and as files."""

import numpy as np
import pandas as pd

from remir.methods.normalisation import guess_scale
from remir.studies.offtarget.design import arrange
from remir.studies.offtarget.experiment import Experiment
from remir.studies.offtarget.simulate import simulate_values, simulate_world


def experiment(values, treated, *, genes=None, pair="", mirna="", name="test"):
    genes = [f"G{number}" for number in range(len(values))] if genes is None else genes
    samples = pd.DataFrame({"treated": np.asarray(treated, dtype=bool), "mirna": mirna, "pair": pair})
    samples = samples.assign(sample=samples.index.astype(str), position=samples.index, arm="", batch="", platform="")
    features = pd.DataFrame({"feature": genes, "gene": genes, "human": genes})
    return Experiment(name, values, guess_scale(values), features, samples, arrange(samples))


def counts_and_sheet(genes=300, seed=0):
    """Three controls and three treated samples, as a matrix named counts.tsv and its sheet."""
    rng = np.random.default_rng(seed)
    world = simulate_world(rng, genes)
    names = ["c1", "c2", "c3", "t1", "t2", "t3"]
    values = simulate_values(world, [""] * 3 + ["any"] * 3, [""] * 6, rng).astype(int)
    sheet = {"experiment": "one", "sample": names, "group": ["control"] * 3 + ["treated"] * 3, "file": "counts.tsv"}
    return pd.DataFrame(values, pd.Index(world.genes, name="gene"), names), pd.DataFrame(sheet), world


def write(folder, counts, sheet):
    counts.to_csv(folder / "counts.tsv", sep="\t")
    sheet.to_csv(folder / "samples.tsv", sep="\t", index=False)
    return folder / "samples.tsv"
