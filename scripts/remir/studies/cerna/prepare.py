"""Read and check every input, and write Table 1."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most, require_counts
from remir.formats.genesets import read_gmt
from remir.formats.interactions import read_interactions
from remir.formats.lncrnadisease import read_lncrna_diseases
from remir.formats.matrix import read_matrix
from remir.formats.results import write_table
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.studies.cerna.annotation import annotate
from remir.studies.cerna.cohort import MIRNA, RNA_TYPES, Cohort
from remir.studies.cerna.matching import match_targets
from remir.studies.cerna.sheet import read_matched

MIN_TUMOURS = 10
MIN_GENES = 10
MIN_MIRNAS = 3
MOST_SAMPLES = 5_000
MOST_COUNTS = 150_000_000


def run(
    *,
    genes: Path,
    mirnas: Path,
    samples: Path,
    annotation: Path | list[Path] | None,
    hgnc: Path | None,
    min_mean_count: float,
    cohort: Path,
    table1: Path,
) -> None:
    annotations = [annotation] if isinstance(annotation, Path) else annotation or []
    checked = read_cohort(genes, mirnas, samples, annotations, min_mean_count, hgnc)
    checked.write(cohort)
    write_table(describe_samples(checked.samples), table1)


def read_targets(
    *,
    cohort: Path,
    interactions: list[Path] | None,
    mirbase: list[Path] | None,
    hgnc: Path | None,
    min_databases: int,
    signatures: dict[str, list[str]],
    targets: Path,
) -> None:
    """Apart from `run`, so that a bad matrix is reported before the target databases have been downloaded."""
    names = MirnaNames.load(mirbase or [])
    pairs = read_interactions(interactions, names) if interactions else None
    match_targets(Cohort.read(cohort), pairs, names, GeneSymbols.load(hgnc), min_databases, signatures).write(targets)


def read_libraries(
    *, kegg: Path | None, go: Path | None, disgenet: Path | None, lncrna_diseases: Path | None, libraries: Path
) -> None:
    """Apart from `run`, since only the published network needs them."""
    files = {"KEGG": kegg, "GO": go, "DisGeNET": disgenet}
    gene_sets = {name: read_gmt(path) for name, path in files.items() if path}
    diseases = read_lncrna_diseases(lncrna_diseases).to_dict("list") if lncrna_diseases else None
    libraries.write_text(json.dumps({"gene_sets": gene_sets, "lncrna_diseases": diseases}))


def read_cohort(
    genes: Path,
    mirnas: Path,
    samples: Path,
    annotations: Sequence[Path],
    min_mean_count: float,
    hgnc: Path | None = None,
) -> Cohort:
    if genes.samefile(mirnas):
        raise InputError(f"{genes} is given as both `genes` and `mirnas`. Each needs a matrix of its own.")
    matrices = {path: read_matrix(path) for path in (genes, mirnas)}
    sheet, (gene_counts, mirna_counts), notes = read_matched(samples, matrices)
    del matrices
    require_at_least(sheet["independent"].sum(), MIN_TUMOURS, "patients with a tumour in both matrices", samples)
    require_at_most(len(sheet), MOST_SAMPLES, "samples", samples)

    gene_table = annotate(gene_counts.index, genes, annotations, hgnc)
    mirna_table = pd.DataFrame({"feature": mirna_counts.index, "name": mirna_counts.index, "type": MIRNA})
    tables, blocks = [], []
    for path, matrix, table, least in (
        (genes, gene_counts, gene_table, MIN_GENES),
        (mirnas, mirna_counts, mirna_table, MIN_MIRNAS),
    ):
        counts = require_counts(matrix, path).to_numpy()
        typed, unknown = (table["type"] != "").to_numpy(), table["feature"].isna().to_numpy()
        expressed, varies = counts.mean(axis=1) >= min_mean_count, np.ptp(counts, axis=1) > 0
        kept = typed & expressed & varies
        require_at_least(kept.sum(), least, f"varying features with a mean count of {min_mean_count:g} or more", path)
        require_at_most(kept.sum() * len(sheet), MOST_COUNTS, "counts of expressed features", path)
        _require_reads(counts[kept], table["type"][kept], sheet["sample"], path)
        dropped = {
            f"not in the annotation ({examples(matrix.index[unknown & expressed][:3])})": unknown & expressed,
            "not annotated as mRNA or lncRNA": ~typed & ~(unknown & expressed),
            f"with a mean count below {min_mean_count:g}": typed & ~expressed,
            "constant": typed & expressed & ~varies,
        }
        if reasons := [f"{rows.sum():,} {reason}" for reason, rows in dropped.items() if rows.any()]:
            notes.append(f"Rows of {path.name} left out: {'; '.join(reasons)}.")
        tables.append(table[kept])
        blocks.append(counts[kept].astype(np.int64))
    if not annotations:
        notes.append("There is no annotation, so every gene counts as an mRNA.")
    features = pd.concat(tables, ignore_index=True)
    order = features.assign(rank=features["type"].map(RNA_TYPES.index)).sort_values(["rank", "feature"]).index
    return Cohort(np.vstack(blocks)[order].T, features.loc[order].reset_index(drop=True), sheet, notes)


def describe_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """Table 1. As in the paper it counts samples, so a patient may stand in both columns."""

    def describe(rows: pd.DataFrame) -> dict[str, float]:
        counted = {
            "male": rows["sex"] == "male",
            "female": rows["sex"] == "female",
            "alive": rows["event"] == 0,
            "dead": rows["event"] == 1,
            "status_unknown": rows["event"].isna(),
        }
        facts = {"samples": len(rows), "age_mean": rows["age"].mean(), "age_sd": rows["age"].std()}
        for name, marked in counted.items():
            facts |= {name: marked.sum(), f"{name}_percent": 100 * marked.mean()}
        return facts

    columns = {group: describe(samples[samples["group"] == group]) for group in ("tumour", "normal")}
    return pd.DataFrame(columns).round(1).rename_axis("parameter").reset_index()


def _require_reads(counts: np.ndarray, types: pd.Series, samples: pd.Series, path: Path) -> None:
    for name in types.unique():
        if len(empty := samples[~counts[types == name].any(axis=0)]):
            raise InputError(f"{path} has no {name} reads for {examples(empty)}. Remove such samples from the sheet.")
