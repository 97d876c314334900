"""Read and check the matrices and the sample sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.samples.design import TISSUES, Design, Question, read_design
from remir.samples.features import with_names
from remir.samples.matrix import read_together
from remir.samples.measured import Measured
from remir.samples.missing import without_missing
from remir.samples.quality import Assay, NameMatch, assess
from remir.samples.scale import as_counts, as_in_tissue, as_log2, require_clear
from remir.studies.cerna.prepare.annotation import annotate
from remir.studies.cerna.results import MIRNA, RNA_TYPES, Cohort, Inputs

MIN_TUMOURS = 10
MIN_GENES = 10
MIN_MIRNAS = 3
MIN_DEGREES_OF_FREEDOM = 6
MOST_SAMPLES = 5_000
MOST_COUNTS = 150_000_000
# Values that are not counts have no natural threshold, so a feature stays if so many of the samples show it.
MIN_SHARE_DETECTED = 0.2
# CPU time of the paper's method: the ICA grows with the features, and DESeq2 and the PCA with the cells.
SECONDS_PER_FEATURE, SECONDS_PER_CELL = 1e-3, 1.5e-6


@dataclass(frozen=True)
class Sources:
    """The config's keys that make a cohort."""

    genes: Path
    mirnas: Path
    samples: Path
    annotation: Sequence[Path] | None = None
    hgnc: Path | None = None
    mirbase: Sequence[Path] | None = None
    covariates: Sequence[str] | None = None
    min_mean_count: float = 1
    scales: Mapping[str, str] | None = None


@dataclass(frozen=True)
class _Block:
    """The kept features of one matrix."""

    features: pd.DataFrame
    values: np.ndarray  # features x samples
    offset: float
    notes: list[str]
    expressed: np.ndarray  # of the matrix's rows


def prepare(sources: Sources) -> Inputs:
    genes, mirnas = _read_matrices(sources)
    question = Question(groups=TISSUES, survival=True, covariates=sources.covariates)
    design = read_design(
        genes.sheet, sources.samples, question, genes.values, genes.scale, sample_column=genes.sample_column
    )
    tumours = design.samples["independent"].to_numpy()
    require_at_least(tumours.sum(), MIN_TUMOURS, "patients with a tumour in both matrices", sources.samples)
    covariates = design.covariates(tumours)
    # The mean, the partner of a correlation and one broad component each take a degree of freedom too.
    if tumours.sum() - covariates.shape[1] - 3 < MIN_DEGREES_OF_FREEDOM:
        raise InputError(
            f"{sources.samples}: {tumours.sum()} tumours are too few to adjust for {examples(design.terms.columns)}, "
            f"which take {covariates.shape[1]} terms. Name fewer under `covariates`."
        )

    gene_table = annotate(genes.values.index, sources.genes, sources.annotation or [], sources.hgnc)
    mirna_table = pd.DataFrame({"feature": mirnas.values.index, "name": mirnas.values.index, "type": MIRNA})
    blocks = [
        _keep_expressed(genes, gene_table, design, sources.min_mean_count, MIN_GENES),
        _keep_expressed(mirnas, mirna_table, design, sources.min_mean_count, MIN_MIRNAS),
    ]
    cohort = _join(blocks, design, covariates, has_counts=genes.scale == mirnas.scale == "counts")

    notes = [*genes.notes, *mirnas.notes, *design.notes, *(note for block in blocks for note in block.notes)]
    if len(repeats := design.samples["sample"][cohort.tumour & ~tumours]):
        notes.append(f"Correlations and survival use one tumour of each patient, and so not {examples(repeats)}.")
    if not sources.annotation:
        notes.append("There is no annotation, so every gene counts as an mRNA.")
    expressed, known = blocks[0].expressed, gene_table["feature"].notna().to_numpy()
    names = NameMatch(
        f"genes of {sources.genes.name}", "the annotation", genes.values.index[expressed], known[expressed]
    )
    matrices = {"genes": genes, "miRNAs": mirnas}
    assays = [Assay(name, design.merge(one.values, one.scale), one.scale, design) for name, one in matrices.items()]
    quality = assess(assays, [names])
    return Inputs(
        tables={"design": design.table, "quality": quality.table},
        notes=list(dict.fromkeys(notes)),
        understood=[*quality.unmatched, cohort.description, design.sentence],
        paper_minutes=(SECONDS_PER_FEATURE * len(cohort.features) + SECONDS_PER_CELL * cohort.values.size) / 60,
        cohort=cohort,
        quality=quality,
    )


def _join(blocks: list[_Block], design: Design, covariates: pd.DataFrame, *, has_counts: bool) -> Cohort:
    features = pd.concat([block.features for block in blocks], ignore_index=True)
    order = features.assign(rank=features["type"].map(RNA_TYPES.index)).sort_values(["rank", "feature"]).index
    return Cohort(
        values=np.vstack([block.values for block in blocks])[order].T,
        offsets={name: block.offset for block in blocks for name in block.features["type"].unique()},
        has_counts=has_counts,
        features=features.loc[order].reset_index(drop=True),
        samples=design.samples,
        tumour_covariates=covariates,
        group_covariates=design.covariates(beside=design.samples["normal"].to_numpy(dtype=float)),
    )


def _read_matrices(sources: Sources) -> tuple[Measured, Measured]:
    if sources.genes.samefile(sources.mirnas):
        raise InputError(f"{sources.genes} is given as both `genes` and `mirnas`. Each needs a matrix of its own.")
    scales = [(sources.scales or {}).get(matrix, "") for matrix in ("genes", "mirnas")]
    genes, mirnas = map(as_in_tissue, read_together([sources.genes, sources.mirnas], sources.samples, scales))
    require_at_most(genes.values.shape[1], MOST_SAMPLES, "samples", sources.samples)
    if genes.numbers_are_genes:
        genes = with_names(genes, genes=GeneSymbols.load(sources.hgnc))
    if sources.mirbase and has_accessions(mirnas):
        mirnas = with_names(mirnas, MirnaNames.load(sources.mirbase))
    samples = sorted(genes.values.columns)
    return without_missing(genes.select(samples)), without_missing(mirnas.select(samples))


def has_accessions(mirnas: Measured) -> bool:
    return bool(mirnas.values.index.str.match(r"MI(MAT)?\d").any())


def _abundances(measured: Measured, design: Design) -> tuple[np.ndarray, float]:
    """Values that start at zero and are not logged, and the offset that gives their logarithms back."""
    if measured.scale == "counts":
        counts = design.merge(as_counts(measured), "counts").to_numpy()
        return counts.astype(np.int32 if counts.max() < 2**31 else np.int64), 1
    require_clear(measured, "State it under `scales`, as in `scales: {mirnas: log2}`.")
    values = np.exp2(design.merge(as_log2(measured), "log2").to_numpy())
    return values - values.min(), values.min()


def _keep_expressed(measured: Measured, table: pd.DataFrame, design: Design, min_mean: float, least: int) -> _Block:
    path, names = measured.path, measured.values.index
    values, offset = _abundances(measured, design)
    notes = []
    if measured.scale == "counts":
        expressed, rare = values.mean(axis=1) >= min_mean, f"with a mean count below {min_mean:g}"
    else:
        expressed = (values > 0).mean(axis=1) >= MIN_SHARE_DETECTED
        rare = f"detected in under {MIN_SHARE_DETECTED:.0%} of the samples"
        kind = "normalised values, such as TPM" if measured.scale == "intensities" else "logarithms"
        notes.append(f"{path.name} holds {kind}, not counts.")
    typed, unknown = (table["type"] != "").to_numpy(), table["feature"].isna().to_numpy() & expressed
    varies = np.ptp(values, axis=1) > 0
    kept = typed & expressed & varies
    require_at_least(kept.sum(), least, f"varying features, after leaving out those {rare}", path)
    require_at_most(kept.sum() * values.shape[1], MOST_COUNTS, "counts of expressed features", path)
    for kind in table["type"][kept].unique():
        if len(empty := design.samples["sample"][~values[kept & (table["type"] == kind)].any(axis=0)]):
            raise InputError(f"{path} has no {kind} reads for {examples(empty)}. Remove such samples from the sheet.")
    dropped = {
        f"not in the annotation ({examples(names[unknown][:3])})": unknown,
        "not annotated as mRNA or lncRNA": ~typed & ~unknown,
        rare: typed & ~expressed,
        "constant": typed & expressed & ~varies,
    }
    if reasons := [f"{rows.sum():,} {reason}" for reason, rows in dropped.items() if rows.any()]:
        notes.append(f"Rows of {path.name} left out: {'; '.join(reasons)}.")
    return _Block(table[kept], values[kept], float(offset), notes, expressed)
