"""Simulated experiments in which nothing responds."""

from dataclasses import replace

import numpy as np

from remir.studies.offtarget.simulate import simulate_values, simulate_world
from tests.offtarget.builders import experiment

NULLS = ["counts", "two against two", "paired counts", "shallow counts", "unequal depth", "two miRNAs"]
NULLS += ["intensities", "TPM", "log TPM", "noisier treated", "three miRNAs of unequal depth"]


def null_experiment(kind, rng):
    groups = {"two against two": (2, 2), "three miRNAs of unequal depth": (2, 6)}
    controls, treated = groups.get(kind, (3, 3))
    world, size = simulate_world(rng, 3000), controls + treated
    if "depth" in kind or kind in {"shallow counts", "TPM", "log TPM"}:
        world = replace(world, level=rng.normal(4, 3.5, 3000))
    pairs = list("abc") * 2 if kind == "paired counts" else [""] * size
    values = simulate_values(world, [""] * size, pairs, rng, counts=kind != "intensities")
    if "depth" in kind:
        values[:, :controls] = rng.binomial(values[:, :controls].astype(int), 0.1)
    if kind == "noisier treated":
        values[:, controls:] = rng.poisson(values[:, controls:] * rng.gamma(10, 0.1, (3000, treated)))
    if "TPM" in kind:
        values = values / rng.lognormal(0, 0.7, (3000, 1))
        values *= 1e5 / values.sum(axis=0)
    mirnas = {"two miRNAs": [""] * 3 + list("aab"), "three miRNAs of unequal depth": [""] * 2 + list("aabbcc")}
    values = np.log2(values + 1) if kind == "log TPM" else values
    return experiment(values, np.arange(size) >= controls, pair=pairs, mirna=mirnas.get(kind, ""))
