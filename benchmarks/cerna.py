"""The ceRNA study beside scikit-learn, pydeseq2's default solvers, statsmodels and a loop over triplets."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydeseq2.default_inference import DefaultInference
from sklearn.decomposition import FastICA
from statsmodels.duration.hazard_regression import PHReg

from benchmarks.harness import DATA, Result, time_call, time_code, time_workflow
from remir.methods.count_scaling import normalise, size_factors
from remir.methods.differential import differential_expression
from remir.methods.ica import contrast, repeated_ica, whiten
from remir.methods.triplets import find_triplets, sensitivity, unit_scores
from remir.stats.survival import cox
from remir.studies.cerna.cohort_simulation import simulate_cohort
from remir.studies.cerna.prepare import read_cohort

PAPER = {"tumours": 374, "normals": 50, "mrnas": 20_060, "mirnas": 1_448, "lncrnas": 7_305}
PAPER |= {"modules": 30, "idle_targets": 0.02}
RUNS = 20


def speed() -> Iterator[Result]:
    small = simulate_cohort(11)
    yield ica(normalise(small.counts), 6, "simulated")
    yield differential([small.counts], small.tumour, "simulated")
    if DATA:
        files = ["lihc/gene_counts.tsv.gz", "lihc/mirna_counts.tsv.gz", "lihc/clinical.tsv"]
        annotation = DATA / "cerna/annotation/gencode.gene.info.v22.tsv.gz"
        real = read_cohort(*(DATA / "cerna" / file for file in files), [annotation], 1)
        yield ica(real.normalised(), 40, "TCGA-LIHC")
        yield differential([real.counts[:, block] for block in real.blocks.values()], real.tumour, "TCGA-LIHC")
    else:
        large = simulate_cohort(12, **PAPER | {"modules": 40})
        yield ica(normalise(large.counts), 40, "simulated")
    yield from triplets()
    yield survival()
    yield whole_study(PAPER)


def scale() -> Iterator[Result]:
    yield whole_study(PAPER | {"tumours": 3_740, "normals": 500})
    yield whole_study(PAPER | {"mrnas": 200_600, "lncrnas": 86_000, "idle_targets": 0.002})


def ica(x: np.ndarray, components: int, label: str) -> Result:
    def ours() -> tuple[np.ndarray, np.ndarray]:
        signals = whiten(x, components).signals
        return repeated_ica(signals, runs=RUNS, seed=1).unmixing, signals

    mine, (rotations, signals) = time_call(ours, 2)
    peer, fits = time_call(lambda: [FastICA(components, random_state=run).fit(x.T) for run in range(RUNS)], 1)
    reached = np.mean([contrast(rotation @ signals) for rotation in rotations])
    theirs = np.mean([contrast(fit.transform(x.T).T) for fit in fits])
    size = f"{x.shape[0]} × {x.shape[1]:,}, {label}"
    return Result("20 ICA runs", size, mine, "FastICA", peer, f"mean contrast {reached:.4f} against {theirs:.4f}")


def differential(blocks: list[np.ndarray], tumour: np.ndarray, label: str) -> Result:
    def hits(inference: DefaultInference | None) -> np.ndarray:
        fits = [differential_expression(counts, tumour, size_factors(counts), inference) for counts in blocks]
        return np.concatenate([(fit["p"] < 0.05) & (fit["log2_fold_change"].abs() > 2) for fit in fits])

    mine, ours = time_call(lambda: hits(None), 1)
    peer, theirs = time_call(lambda: hits(DefaultInference(n_cpus=1)), 1)
    agreement = f"{(ours != theirs).sum()} of {theirs.sum():,} hits differ"
    return Result(
        "Differential expression", f"{len(tumour)} × {len(ours):,}, {label}", mine, "pydeseq2", peer, agreement
    )


def triplets() -> Iterator[Result]:
    """The worst case: one factor drives every RNA, so no candidate is passed over and all are discoveries."""
    rng = np.random.default_rng(13)
    factor = rng.normal(size=(374, 1))
    data = [sign * factor + rng.normal(size=(374, 100)) for sign in (1, -2, 1)]

    def ours(count: int) -> float:
        targets = np.ones((count, count), dtype=bool)
        return find_triplets(*(unit_scores(x[:, :count]) for x in data), targets, targets).effect.mean()

    def loop(count: int) -> float:
        lncrnas, mirnas, mrnas = (unit_scores(x[:, :count]).T for x in data)
        r = np.array([np.corrcoef([m, a, b]) for m in mirnas for a in lncrnas for b in mrnas])
        return sensitivity(r[:, 0, 1], r[:, 0, 2], r[:, 1, 2]).mean()

    (mine, effect), (peer, theirs) = time_call(lambda: ours(30)), time_call(lambda: loop(30), 1)
    agreement = f"mean effects differ by {abs(effect - theirs):.0e}"
    yield Result("Triplet tests", "27,000 in 374 tumours", mine, "numpy.corrcoef for each", peer, agreement)
    yield Result("Triplet tests", "1,000,000 in 374 tumours", time_call(lambda: ours(100))[0])


def survival() -> Result:
    cohort = simulate_cohort(14, tumours=374, normals=0)
    x = normalise(cohort.counts)[:, :600].T.reshape(200, 3, -1).mT
    mine, fits = time_call(lambda: cox(x, cohort.time, cohort.event))
    with warnings.catch_warnings(action="ignore"):
        peer, theirs = time_call(
            lambda: [PHReg(cohort.time, one, cohort.event, ties="efron").fit().params for one in x], 1
        )
    agreement = f"coefficients within {np.abs(fits.coefficient - theirs).max():.0e}"
    return Result("Cox models", "200 of 3 terms, 374 patients", mine, "statsmodels", peer, agreement)


def whole_study(sizes: dict) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, whose memory would otherwise count towards the workflow's peak.
        time_code(
            "from pathlib import Path; from remir.studies.cerna.simulate import simulate_cohort, write_cohort; "
            f"write_cohort(simulate_cohort(15, **{sizes}), Path({folder!r}), 15)"
        )
        analysis = {name: f"{name}.tsv" for name in ("genes", "mirnas", "samples", "annotation", "interactions")}
        analysis |= dict.fromkeys(("kegg", "go", "disgenet"), "gene_sets.gmt") | {"data": "simulated"}
        timing = time_workflow(Path(folder), {"offline": True, "cerna": {"timed": analysis}})
    features = sizes["mrnas"] + sizes["mirnas"] + sizes["lncrnas"]
    return Result("The whole ceRNA study", f"{sizes['tumours'] + sizes['normals']:,} × {features:,}, simulated", timing)
