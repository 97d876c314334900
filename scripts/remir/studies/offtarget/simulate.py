"""Simulated transfection experiments with a planted common response and planted seed targets, for the demo."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.genesets import write_gmt
from remir.formats.results import write_table

MIRNAS = [f"miR-{number}" for number in range(9001, 9009)]
"""No human miRNA has such a number."""


@dataclass(frozen=True)
class World:
    """What all simulated experiments share."""

    genes: np.ndarray
    level: np.ndarray
    """log2 expression."""
    common: np.ndarray
    """The log2 change under any transfection."""
    targets: dict[str, np.ndarray]
    """Each miRNA's targets, as positions."""


def simulate_world(rng: np.random.Generator, genes: int = 3000, mirnas: list[str] = MIRNAS) -> World:
    """2% of genes change two- to fourfold under any transfection, and each miRNA has 3% as targets."""
    common = np.zeros(genes)
    changed = rng.choice(genes, genes // 50, replace=False)
    common[changed] = rng.choice([-1, 1], len(changed)) * rng.uniform(1, 2, len(changed))
    targets = {mirna: rng.choice(genes, 3 * genes // 100, replace=False) for mirna in mirnas}
    return World(np.array([f"SIM{number:05d}" for number in range(genes)]), rng.normal(8, 2, genes), common, targets)


def simulate_values(
    world: World, mirnas: list[str], pairs: list[str], rng: np.random.Generator, *, counts: bool = True
) -> np.ndarray:
    """Genes x samples. A sample whose miRNA is empty is untreated, and the samples of a pair share a disturbance."""
    size = len(world.genes)
    shifts = {pair: rng.normal(0, 0.3, size) for pair in dict.fromkeys(pairs)}
    spread = 0.15 * np.sqrt(8 / rng.chisquare(8, size))
    logs = (world.level + rng.normal(0, 0.5, size))[:, None] + spread[:, None] * rng.standard_normal(
        (size, len(mirnas))
    )
    for sample, (mirna, pair) in enumerate(zip(mirnas, pairs, strict=True)):
        logs[:, sample] += shifts[pair] + rng.normal(0, 0.3) + (world.common if mirna else 0)
        if mirna in world.targets:
            logs[world.targets[mirna], sample] -= 1.2
    if counts:
        return rng.poisson(2**logs).astype(float)
    return (2**logs + rng.gamma(20, 1, logs.shape)).round(2)


def run(*, seed: int, values: Path, sheet: Path, truth: Path, **references: Path) -> None:
    rng = np.random.default_rng(seed)
    world = simulate_world(rng)
    designs = {
        "three_mimics": (["", *MIRNAS[:3]] * 3, [f"day{day}" for day in (1, 2, 3) for _ in range(4)]),
        "one_mimic": ([""] * 4 + [MIRNAS[3]] * 4, [""] * 8),
        "arrays": (
            [name for mirna in MIRNAS[4:6] * 2 for name in ("", mirna)],
            [f"array{number // 2 + 1}" for number in range(8)],
        ),
        "nothing_transfected": ([""] * 6, [""] * 6),
    }
    columns, rows = {"gene": world.genes}, []
    for name, (mirnas, pairs) in designs.items():
        simulated = simulate_values(world, mirnas, pairs, rng, counts=name != "arrays")
        for number, (mirna, pair) in enumerate(zip(mirnas, pairs, strict=True)):
            is_treated = bool(mirna) if any(mirnas) else number >= 3
            group = "treated" if is_treated else "control"
            columns[sample := f"{name}_{number + 1}"] = simulated[:, number]
            rows.append((name, sample, group, values.name, pair, mirna, "yes" if any(mirnas) else "no"))
    write_table(pd.DataFrame(columns), values)
    write_table(
        pd.DataFrame(rows, columns=["experiment", "sample", "group", "file", "pair", "mirna", "transfection"]), sheet
    )
    write_table(pd.DataFrame({"gene": world.genes, "common_log2_change": world.common})[world.common != 0], truth)
    write_references(world, rng, **references)


def write_references(
    world: World,
    rng: np.random.Generator,
    *,
    symbols: Path,
    orthologs: Path,
    targets: Path,
    sets: Path,
    network: Path,
    bound: Path,
) -> None:
    """Reference tables for the simulated genes, each of which has a mouse ortholog."""
    write_table(pd.DataFrame({"Symbol": world.genes, "Approved Symbol": world.genes}), symbols)
    homologs = [
        (group, taxon, f"{taxon}{group}", name)
        for group, gene in enumerate(world.genes)
        for taxon, name in [(9606, gene), (10090, gene.title())]
    ]
    write_table(pd.DataFrame(homologs, columns=["HID", "Taxonomy", "Gene ID", "Gene Symbol"]), orthologs)
    pairs_table = [(mirna, gene) for mirna, places in world.targets.items() for gene in world.genes[places]]
    write_table(pd.DataFrame(pairs_table, columns=["mirna", "gene_symbol"]), targets)

    # As in real libraries, some terms and a dense part of the network are made of well expressed genes.
    abundant = world.genes[np.argsort(-world.level)[:150]]
    terms = {f"Simulated abundant genes {number}": rng.choice(abundant, 50, replace=False) for number in range(1, 4)}
    terms |= {f"Dicer1 simulated knockout {number}": rng.choice(abundant, 40, replace=False) for number in (1, 2)}
    terms |= {f"Simulated random genes {number}": rng.choice(world.genes, 60, replace=False) for number in range(1, 31)}
    terms |= {mirna: world.genes[places] for mirna, places in world.targets.items()}
    write_gmt(terms, sets)
    edges = np.vstack([rng.choice(abundant, (1200, 2)), rng.choice(world.genes, (12_000, 2))])
    write_table(pd.DataFrame(edges, columns=["gene1", "gene2"]), network)
    write_table(pd.DataFrame({"gene": rng.choice(abundant, 50, replace=False)}), bound)
