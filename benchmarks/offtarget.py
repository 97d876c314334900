"""The off-target study beside tensorly, limma-voom, DESeq2 and GEOparse, and at ten times the usual sizes."""

import gzip
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import GEOparse
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from tensorly.decomposition import tucker

from benchmarks.harness import Result, Timing, time_call, time_workflow
from remir.formats.geo import read_series_matrix
from remir.formats.results import write_table
from remir.methods.extraction import standardise
from remir.methods.hosvd import hosvd
from remir.methods.seed_scan import SITE_STRENGTH, discover_seeds, scan_seeds
from remir.methods.sites import index_sites
from remir.studies.offtarget.prepare import read_experiments
from remir.studies.offtarget.response import measure_response
from remir.studies.offtarget.simulate import MIRNAS, simulate_utrs, simulate_values, simulate_world
from tests.loopback import Loopback
from tests.offtarget import geo_files
from tests.offtarget.stand_in import StandIn

# Each peer is timed from counts in memory to adjusted P-values, as ours is.
R_TEST = """
suppressMessages(library({package}))
counts <- as.matrix(read.delim("values.tsv", row.names = 1))
samples <- read.delim("samples.tsv", stringsAsFactors = TRUE)
design <- model.matrix(~ pair + group, samples)
time <- system.time({{ {test} }})
changes <- data.frame(gene = rownames(result), change = result[, {column}])
write.table(changes, "peer.tsv", sep = "\\t", row.names = FALSE)
cat(time[["elapsed"]], time[["user.self"]] + time[["sys.self"]])
"""
_VOOM = """y <- calcNormFactors(DGEList(counts)[filterByExpr(counts, design), ])
result <- topTable(eBayes(lmFit({}(y, design), design)), ncol(design), Inf)"""
R_PEERS = {
    "limma-voom": ("edgeR", _VOOM.format("voom"), '"logFC"'),
    "limma-voom with sample weights": ("edgeR", _VOOM.format("voomWithQualityWeights"), '"logFC"'),
    "DESeq2": (
        "DESeq2",
        "result <- results(DESeq(DESeqDataSetFromMatrix(counts, samples, ~ pair + group), quiet = TRUE))",
        '"log2FoldChange"',
    ),
}


def speed() -> Iterator[Result]:
    for shape in [(62976, 19, 2), (9987, 6, 3)]:
        yield _hosvd(shape)
    yield from _seed_scan(19_000, 1500)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _test_of_genes(folder)
        yield _reader(folder)
    yield _users_run(20_000, 4)


def scale() -> Iterator[Result]:
    # No genome has ten times the UTRs.
    yield from _seed_scan(57_000, 1500)
    yield _users_run(20_000, 40)
    for genes, pairs in [(62976, 190), (629_760, 19)]:
        with tempfile.TemporaryDirectory() as scratch:
            sheet = _write_experiment(Path(scratch), genes, pairs, counts=False)
            config = {"offline": True, "offtarget": {"scale": {"samples": sheet.name, "published": True}}}
            yield Result("Off-target study", f"{genes:,} × {pairs} × 2", time_workflow(sheet.parent, config))
    with tempfile.TemporaryDirectory() as scratch:
        with Loopback() as server:
            config = StandIn(server).config(Path(scratch))
            time_workflow(Path(scratch), config, "download")
        yield Result(
            "Off-target study after download", "the paper's 11 experiments", time_workflow(Path(scratch), config)
        )


def has_r(package: str) -> bool:
    if not shutil.which("Rscript"):
        return False
    return run_r(f'cat(nzchar(system.file(package = "{package}")))', Path.cwd()) == "TRUE"


def run_r(code: str, folder: Path) -> str:
    return subprocess.run(["Rscript", "-"], input=code, cwd=folder, capture_output=True, text=True, check=True).stdout


def _hosvd(shape: tuple[int, int, int]) -> Result:
    """Both give the core and every vector of every mode, in double precision. Neither iterates."""
    rng = np.random.default_rng(0)
    tensor = standardise(rng.lognormal(6, 1.5, (shape[0], 1, 1)) * rng.lognormal(0, 0.2, shape))
    ours, vectors = time_call(lambda: hosvd(tensor).row_vectors(), 5)
    # Its other solver, symeig_svd, builds a square matrix of the tensor's longest side.
    theirs, (_, factors) = time_call(lambda: tucker(tensor, [shape[1] * shape[2], *shape[1:]], n_iter_max=0))
    mine, peer = vectors[:, :10], factors[0][:, :10]
    error = np.abs(mine * np.sign((mine * peer).sum(axis=0)) - peer).max()
    size = " x ".join(f"{length:,}" for length in shape)
    return Result("HOSVD", size, ours, "tensorly tucker(n_iter_max=0)", theirs, f"ten leading vectors to {error:.0e}")


def _seed_scan(genes: int, length: int) -> Iterator[Result]:
    rng = np.random.default_rng(0)
    bases = np.frombuffer(b"ACGT", np.uint8)
    utrs = [
        bases[rng.integers(0, 4, size)].tobytes().decode() for size in 20 + rng.exponential(length, genes).astype(int)
    ]
    size = f"{genes:,} UTRs, {sum(map(len, utrs)) / 1e6:.0f} million bases"
    indexing, index = time_call(lambda: index_sites(utrs), 1)
    yield Result("Index the sites of all seeds", size, indexing)
    changes, level = rng.normal(0, 0.3, genes) - 0.4 * index.sites("AAGGCAC") @ SITE_STRENGTH, rng.normal(5, 2, genes)
    yield Result(
        "Discover the seeds of one contrast",
        size,
        time_call(lambda: discover_seeds(scan_seeds(index, changes, level)))[0],
    )


def _test_of_genes(folder: Path) -> Iterator[Result]:
    (experiment,), _ = read_experiments(_write_experiment(folder, 15_000, 4, counts=True))
    ours, response = time_call(lambda: measure_response(experiment))
    for peer, (package, test, column) in R_PEERS.items():
        if has_r(package):
            times = run_r(R_TEST.format(package=package, test=test, column=column), folder)
            both = response.genes.merge(pd.read_csv(folder / "peer.tsv", sep="\t"))
            agreement = f"fold changes, rho {spearmanr(both['log2_fold_change'], both['change']).statistic:.3f}"
            yield Result(
                "Test of genes", "15,000 genes, 4 pairs", ours, peer, Timing(*map(float, times.split())), agreement
            )


def _users_run(genes: int, pairs: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        sheet = _write_experiment(Path(scratch), genes, pairs, counts=True, with_utrs=True)
        analysis = {"samples": sheet.name, "utrs": "utrs.fa", "published": False}
        timing = time_workflow(sheet.parent, {"offline": True, "offtarget": {"mine": analysis}})
    return Result("Off-target, from command to report", f"{genes:,} genes, {pairs} pairs, with UTRs", timing)


def _reader(folder: Path) -> Result:
    rng = np.random.default_rng(0)
    probes = [f"A_23_P{number}" for number in range(45000)]
    values = pd.DataFrame(rng.gamma(2, 500, (45000, 24)).round(2), probes, [f"GSM{n}" for n in range(100, 124)])
    matrix, family = folder / "GSE1_series_matrix.txt.gz", folder / "GSE1_family.soft.gz"
    matrix.write_bytes(geo_files.packed(geo_files.series_matrix(values, "GPL1")))
    tables = {name: column.rename_axis("ID_REF").reset_index(name="VALUE") for name, column in values.items()}
    with gzip.open(family, "wt") as text:
        text.write("^SERIES = GSE1\n!Series_title = Simulated\n")
        text.writelines(geo_files.soft_record("sample", name, table) for name, table in tables.items())
    ours, series = time_call(lambda: read_series_matrix(matrix))
    theirs, pivot = time_call(lambda: GEOparse.get_GEO(filepath=str(family), silent=True).pivot_samples("VALUE"), 1)
    agreement = "equal" if np.array_equal(series.values, pivot.loc[values.index]) else "DIFFERENT"
    return Result("Read a GEO series", "45,000 × 24", ours, "GEOparse, from the family SOFT", theirs, agreement)


def _write_experiment(folder: Path, genes: int, pairs: int, *, counts: bool, with_utrs: bool = False) -> Path:
    rng = np.random.default_rng(0)
    world = simulate_world(rng, genes)
    sheet = pd.DataFrame(
        [(f"{group}{pair}", group, f"pair{pair}") for pair in range(pairs) for group in ("control", "treated")],
        columns=["sample", "group", "pair"],
    )
    values = simulate_values(world, ["", MIRNAS[0]] * pairs, list(sheet["pair"]), rng, counts=counts)
    write_table(pd.DataFrame(values, world.genes, sheet["sample"]).reset_index(names="gene"), folder / "values.tsv")
    if with_utrs:
        (folder / "utrs.fa").write_text(simulate_utrs(world, rng, length=1300))
        sheet["guide"] = ["", world.guides[MIRNAS[0]]] * pairs
    write_table(sheet.assign(experiment="simulated", file="values.tsv"), folder / "samples.tsv")
    return folder / "samples.tsv"
