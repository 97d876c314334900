"""Error rates and power of the ceRNA findings on TCGA-LIHC, and its two halves as each other's validation.

    python -m benchmarks.cerna_error_rates [nulls] [sponge] [detectable] [halves] [--results FOLDER]

It starts from a finished run of tests/configs/cerna.yaml, and takes a few minutes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

import remir
from remir.methods.columns import unit_columns
from remir.methods.triplets import detectable_correlation
from remir.store import restore
from remir.studies.cerna.controls.regulation import count_discoveries, shuffle_lists
from remir.studies.cerna.findings.search import Search, adjust_tumours, prepare_search
from remir.studies.cerna.results import LNCRNA, MIRNA, MRNA, Cohort, Targets

FDR, TARGET_FDR = 0.05, 0.2
CONFOUNDERS, PERMUTATIONS = 8, 5
SPONGES = 100


@dataclass(frozen=True)
class Null:
    name: str
    genes: float = 0  # the share that the batch moves
    mirnas: float = 0
    spread: float = 0  # of its log2 effects
    is_named: bool = False
    varies_purity: bool = False
    tumours: int = 154


NULLS = [
    Null("no confounder"),
    Null("diffuse batch, hidden", 1, 1, 0.5),
    Null("diffuse batch, named", 1, 1, 0.5, is_named=True),
    Null("sparse batch, hidden", 0.03, 0.1, 2),
    Null("sparse batch, named", 0.03, 0.1, 2, is_named=True),
    Null("very sparse batch, hidden", 0.002, 0.03, 3),
    Null("purity from 0.3 to 1", varies_purity=True),
    Null("36 tumours, hidden batch and purity", 1, 1, 0.5, varies_purity=True, tumours=36),
]


def discoveries(search: Search) -> dict[str, int]:
    return count_discoveries(*search.run(FDR), FDR, TARGET_FDR)


def draw_tumours(cohort: Cohort, size: int, rng: np.random.Generator) -> Cohort:
    rows = np.sort(rng.choice(np.flatnonzero(cohort.independent), size, replace=False))
    samples, covariates = (one.loc[rows].reset_index(drop=True) for one in (cohort.samples, cohort.tumour_covariates))
    return replace(cohort, values=cohort.values[rows].astype(float), samples=samples, tumour_covariates=covariates)


def confounded_runs(whole: Cohort, targets: Targets, null: Null, rng: np.random.Generator) -> Iterator[dict[str, int]]:
    """The miRNAs of other patients, after which one confounder acts on them and on the genes."""
    cohort, is_mirna = draw_tumours(whole, null.tumours, rng), whole.is_type(MIRNA)
    batch = rng.random(null.tumours) < 0.5
    moved = rng.random(len(is_mirna)) < np.where(is_mirna, null.mirnas, null.genes)
    factors = np.exp2(np.outer(batch, rng.normal(0, null.spread, len(moved)) * moved))
    purity = rng.uniform(0.3, 1, (null.tumours, 1)) if null.varies_purity else 1
    normal = whole.values[~whole.tumour].mean(axis=0)
    covariates = cohort.tumour_covariates.assign(batch=batch * null.is_named)
    search = None
    for _ in range(PERMUTATIONS):
        values = np.where(is_mirna, rng.permutation(cohort.values), cohort.values)
        for block in whole.blocks.values():
            depth = values[:, block].sum(axis=1, keepdims=True) / normal[block].sum()
            values[:, block] = purity * values[:, block] + (1 - purity) * depth * normal[block]
        changed = replace(cohort, values=np.rint(values * factors), tumour_covariates=covariates)
        if search is None:
            tumours = adjust_tumours(changed)
            search = prepare_search(tumours, targets)
        x = changed.expression([targets.columns[row] for row in search.rows])
        yield discoveries(replace(search, mirnas=tumours.adjusted.scores(x)))


def nulls(cohort: Cohort, targets: Targets) -> None:
    rng = np.random.default_rng(1)
    for null in NULLS:
        runs = pd.DataFrame([run for _ in range(CONFOUNDERS) for run in confounded_runs(cohort, targets, null, rng)])
        print(null.name, f"of {len(runs)} runs:", (runs[["regulators", "targets", "triplets"]] > 0).sum().to_dict())
    search = prepare_search(adjust_tumours(cohort), targets)
    shuffled = pd.DataFrame([discoveries(shuffle_lists(search, rng)) for _ in range(20)])
    print("shuffled lists, mean and most of 20:", shuffled.agg(["mean", "max"]).to_dict("list"))


def is_sponge_found(whole: Cohort, targets: Targets, rng: np.random.Generator, r: float = 0.85) -> bool:
    """One listed lncRNA and one listed mRNA of a well expressed miRNA are made to follow it, in 36 tumours."""
    cohort = draw_tumours(whole, 36, rng)
    listed = (targets.support(cohort).toarray() > 0) & (np.median(cohort.values, axis=0) >= 20)
    mirnas, kinds = cohort.expression(targets.columns), [cohort.is_type(kind) for kind in (LNCRNA, MRNA)]
    row = rng.choice(np.flatnonzero((mirnas.mean(axis=0) > 5) & np.all([listed[:, k].any(axis=1) for k in kinds], 0)))
    columns = [rng.choice(np.flatnonzero(listed[row] & kind)) for kind in kinds]
    driver = (mirnas[:, row] - mirnas[:, row].mean()) / mirnas[:, row].std()
    for kind, column in zip((LNCRNA, MRNA), columns, strict=True):
        logs = 9 - r * driver + np.sqrt(1 - r**2) * rng.standard_normal(len(driver))
        cohort.values[:, column] = np.rint(np.exp2(logs) * cohort.size_factors[kind])
    search = prepare_search(adjust_tumours(cohort), targets)
    found = search.run(FDR)[1]
    triplets = search.columns[LNCRNA][found.lncrna], search.rows[found.mirna], search.columns[MRNA][found.mrna]
    return (columns[0], row, columns[1]) in zip(*triplets, strict=True)


def sponge(cohort: Cohort, targets: Targets) -> None:
    rng = np.random.default_rng(2)
    print(f"lone sponges found of {SPONGES}:", sum(is_sponge_found(cohort, targets, rng) for _ in range(SPONGES)))


def detectable(whole: Cohort, targets: Targets) -> None:
    """Sponges of the strength that the report says would usually have shown, planted in the adjusted scores."""
    rng = np.random.default_rng(4)
    for size in (154, 80, 36):
        tumours = adjust_tumours(draw_tumours(whole, size, rng))
        search = prepare_search(tumours, targets)
        pools, chosen = (search.lncrnas, search.mrnas), search.run(FDR)[0].chosen
        r, found = detectable_correlation(search.mrnas, search.lncrnas, chosen, search.degrees_of_freedom, FDR), 0
        for mirna in rng.choice(np.flatnonzero(search.lncrnas.sizes * search.mrnas.sizes), SPONGES):
            genes = [rng.choice(pool.targets(mirna)) for pool in pools]
            before = [pool.scores[:, gene].copy() for pool, gene in zip(pools, genes, strict=True)]
            noise = tumours.adjusted.residuals(rng.standard_normal((size, 2)))
            planted = unit_columns(r * search.mirnas[:, [mirna]] + np.sqrt(1 - r**2) * noise)
            search.lncrnas.scores[:, genes[0]], search.mrnas.scores[:, genes[1]] = planted.T
            triplets = search.run(FDR)[1]
            found += (genes[0], mirna, genes[1]) in zip(triplets.lncrna, triplets.mirna, triplets.mrna, strict=True)
            search.lncrnas.scores[:, genes[0]], search.mrnas.scores[:, genes[1]] = before
        print(f"{size} tumours, correlations of {r:.2f}: {found} of {SPONGES} found")


def halves(cohort: Cohort, _: Targets) -> None:
    config = yaml.safe_load(Path("tests/configs/cerna.yaml").read_text())
    analysis = config["cerna"]["lihc"]
    patients = np.random.default_rng(3).permutation(cohort.samples["patient"].unique())
    in_first = cohort.samples["patient"].isin(patients[::2])
    sheet = cohort.samples[["sample", "group", "patient", "age", "sex", "stage", "time", "event"]]
    answer = remir.cerna(
        analysis["genes"],
        analysis["mirnas"],
        sheet[in_first],
        validation={"genes": analysis["genes"], "mirnas": analysis["mirnas"], "samples": sheet[~in_first]},
        **{key: analysis[key] for key in ("interactions", "hgnc")},
        **{key: config[key] for key in ("mirror", "offline")},
        published=False,
    )
    print(*answer.summary, sep="\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nulls, sponge, detectable, halves)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--results", type=Path, default=Path("results/real/cerna/lihc"))
    arguments = parser.parse_args()
    threadpool_limits(1)
    work = arguments.results / "work"
    for name in arguments.parts:
        parts[name](restore(work / "prepare.npz").cohort, restore(work / "targets.npz"))
