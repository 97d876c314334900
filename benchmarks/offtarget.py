"""The off-target study beside tensorly, PyDESeq2 and GEOparse, and at ten times the paper's largest experiment."""

import gzip
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import GEOparse
import numpy as np
import pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.ds import DeseqStats
from scipy.stats import spearmanr
from tensorly.decomposition import tucker

from benchmarks.harness import Result, time_call, time_workflow
from remir.formats.geo import read_series_matrix
from remir.formats.results import write_table
from remir.methods.extraction import standardise
from remir.methods.hosvd import hosvd
from remir.studies.offtarget.prepare import read_experiments
from remir.studies.offtarget.response import measure_response
from remir.studies.offtarget.simulate import simulate_values, simulate_world
from tests.loopback import Loopback
from tests.offtarget import geo_files
from tests.offtarget.stand_in import StandIn


def speed() -> Iterator[Result]:
    for shape in [(62976, 19, 2), (9987, 6, 3), (200_000, 40, 2)]:
        yield _hosvd(shape)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield _moderated_test(folder)
        yield _reader(folder)
        with Loopback() as server:
            config = StandIn(server).config(folder)
            time_workflow(folder, config, "download")
        yield Result("Off-target study after download", "the paper's 11 experiments", time_workflow(folder, config))


def scale() -> Iterator[Result]:
    for genes, pairs in [(62976, 19), (62976, 190), (629_760, 19)]:
        with tempfile.TemporaryDirectory() as scratch:
            sheet = _write_experiment(Path(scratch), genes, pairs, counts=False)
            config = {"offline": True, "offtarget": {"scale": {"samples": sheet.name}}}
            yield Result("Off-target study", f"{genes:,} x {pairs} x 2", time_workflow(sheet.parent, config))


def _hosvd(shape: tuple[int, int, int]) -> Result:
    rng = np.random.default_rng(0)
    tensor = standardise(rng.lognormal(6, 1.5, (shape[0], 1, 1)) * rng.lognormal(0, 0.2, shape))
    ours, vectors = time_call(lambda: hosvd(tensor).row_vectors(), 5)
    theirs, (_, factors) = time_call(lambda: tucker(tensor, [shape[1] * shape[2], *shape[1:]], n_iter_max=0))
    mine, peer = vectors[:, :10], factors[0][:, :10]
    error = np.abs(mine * np.sign((mine * peer).sum(axis=0)) - peer).max()
    size = " x ".join(f"{length:,}" for length in shape)
    return Result("HOSVD", size, ours, "tensorly tucker(n_iter_max=0)", theirs, f"ten leading vectors to {error:.0e}")


def _moderated_test(folder: Path) -> Result:
    (experiment,), _ = read_experiments(_write_experiment(folder, 5000, 4, counts=True))

    def peer() -> pd.DataFrame:
        samples = experiment.samples[["pair", "treated"]].astype(str).reset_index(drop=True)
        counts = pd.DataFrame(experiment.values.T.astype(int), columns=experiment.features["gene"])
        fit = DeseqDataSet(counts=counts, metadata=samples, design="~pair + treated", n_cpus=1, quiet=True)
        fit.deseq2()
        test = DeseqStats(fit, contrast=["treated", "True", "False"], n_cpus=1, quiet=True)
        test.summary()
        return test.results_df

    ours, response = time_call(lambda: measure_response(experiment))
    with warnings.catch_warnings(action="ignore"):
        theirs, results = time_call(peer, 1)
    rho = spearmanr(response.genes["log2_fold_change"], results["log2FoldChange"][response.genes["gene"]]).statistic
    return Result("Test of response", "5,000 genes, 4 pairs", ours, "PyDESeq2", theirs, f"fold changes, rho {rho:.3f}")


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
    return Result("Read a GEO series", "45,000 x 24", ours, "GEOparse, from the family SOFT", theirs, agreement)


def _write_experiment(folder: Path, genes: int, pairs: int, *, counts: bool) -> Path:
    rng = np.random.default_rng(0)
    world = simulate_world(rng, genes)
    sheet = pd.DataFrame(
        [(f"{group}{pair}", group, f"pair{pair}") for pair in range(pairs) for group in ("control", "treated")],
        columns=["sample", "group", "pair"],
    )
    values = simulate_values(world, ["", "miR-9001"] * pairs, list(sheet["pair"]), rng, counts=counts)
    write_table(pd.DataFrame(values, world.genes, sheet["sample"]).reset_index(names="gene"), folder / "values.tsv")
    write_table(sheet.assign(experiment="simulated", file="values.tsv"), folder / "samples.tsv")
    return folder / "samples.tsv"
