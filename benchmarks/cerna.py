"""The ceRNA study beside R's DESeq2 and survival, pydeseq2's own solvers, statsmodels and plain NumPy.

Each peer gets the same prepared input, in the same precision, on one thread. R's times leave out its start and its
reading of files. The ICA is scikit-learn's, and so has no peer.
"""

import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydeseq2.default_inference import DefaultInference
from statsmodels.regression.mixed_linear_model import MixedLM

from benchmarks.harness import Result, Timing, time_call, time_code, time_workflow
from remir.methods.confounders import remove_confounders
from remir.methods.count_scaling import normalise, size_factors
from remir.methods.differential import differential_expression
from remir.methods.mixed_model import fit_mixed
from remir.methods.regulation import find_regulation, make_pool
from remir.methods.triplets import drop_p, find_triplets, supported_triplets, unit_scores
from remir.stats.correlation import correlation_p
from remir.stats.multiple import benjamini_hochberg
from remir.stats.survival import cox
from remir.studies.cerna.simulate import as_files, simulate_cohort

PAPER = {"tumours": 374, "normals": 50, "mrnas": 20_060, "mirnas": 1_448, "lncrnas": 7_305}
PAPER |= {"modules": 30, "idle_targets": 0.02}
MORE_SAMPLES = PAPER | {"tumours": 3_740, "normals": 500}
MORE_FEATURES = PAPER | {"mrnas": 200_600, "lncrnas": 86_000, "idle_targets": 0.002}
DESEQ2 = """
suppressMessages(library(DESeq2))
counts <- t(x[, -(1:2)]); storage.mode(counts) <- "integer"
model <- DESeqDataSetFromMatrix(counts, data.frame(group = factor(x[, 1])), ~group)
sizeFactors(model) <- x[, 2]
spent <- system.time(fit <- results(DESeq(model, quiet = TRUE)))
answer <- (fit$pvalue < 0.05 & abs(fit$log2FoldChange) > 2) %in% TRUE
"""
COXPH = """
library(survival)
y <- Surv(x[, 1], x[, 2]); control <- coxph.control()
fit <- function(i) coxph.fit(x[, i + 0:2], y, NULL, NULL, NULL, control, NULL, "efron", NULL, FALSE)$coefficients
spent <- system.time(answer <- sapply(seq(3, ncol(x), 3), fit))
"""


def speed() -> Iterator[Result]:
    yield from differential()
    yield mixed_model()
    yield triplets()
    yield from survival()
    yield regulation(PAPER)
    yield whole_study(PAPER, published=False)


def scale() -> Iterator[Result]:
    yield whole_study(PAPER, published=True)
    for sizes in (MORE_SAMPLES, MORE_FEATURES):
        yield regulation(sizes)
        yield whole_study(sizes, published=True)


def in_r(code: str, x: np.ndarray) -> tuple[Timing, np.ndarray] | None:
    """Runs code that reads the matrix `x` and sets `spent` and `answer`. None if R or its package is absent."""
    if not shutil.which("Rscript"):
        return None
    script = f"x <- matrix(readBin('x', 'double', {x.size}), {len(x)}, byrow = TRUE)\n{code}"
    script += "cat(format(c(spent[[3]], spent[[1]] + spent[[2]], answer), digits = 15))"
    with tempfile.TemporaryDirectory() as folder:
        x.astype(float).tofile(Path(folder) / "x")
        done = subprocess.run(["Rscript", "-"], input=script, cwd=folder, capture_output=True, text=True)
    if "there is no package" in done.stderr:
        return None
    done.check_returncode()
    numbers = np.array(done.stdout.split(), dtype=float)
    return Timing(*numbers[:2]), numbers[2:]


def differential() -> Iterator[Result]:
    cohort = simulate_cohort(11, tumours=156, normals=21, mrnas=3000, lncrnas=900)
    factors = size_factors(cohort.counts)

    def hits(inference: DefaultInference | None) -> np.ndarray:
        fit = differential_expression(cohort.counts, cohort.tumour, factors, inference)
        return ((fit["p"] < 0.05) & (fit["log2_fold_change"].abs() > 2)).to_numpy()

    mine, ours = time_call(lambda: hits(None), 2)
    peers = {
        "pydeseq2": time_call(lambda: hits(DefaultInference(n_cpus=1)), 1),
        "R's DESeq2": in_r(DESEQ2, np.column_stack([cohort.tumour, factors, cohort.counts])),
    }
    for name, peer in peers.items():
        if peer:
            agreement = f"{(ours != peer[1]).sum()} of {peer[1].sum():,.0f} hits differ"
            yield Result("The paper's differential expression", f"177 × {len(ours):,}", mine, name, peer[0], agreement)


def mixed_model() -> Result:
    rng = np.random.default_rng(12)
    patients = np.r_[np.arange(374), np.arange(50)]
    design = np.column_stack([np.arange(424) < 374, np.ones(424), rng.normal(size=374)[patients]])
    x = rng.normal(size=(374, 10))[patients] + rng.normal(size=(424, 10))
    mine, fit = time_call(lambda: fit_mixed(x, design, patients))
    with warnings.catch_warnings(action="ignore"):
        peer, theirs = time_call(lambda: [MixedLM(one, design, patients).fit().fe_params[0] for one in x.T], 1)
    agreement = f"fold changes within {np.abs(fit.coefficient - theirs).max():.0e}"
    return Result("Tumour against normal, partly paired", "424 × 10", mine, "statsmodels", peer, agreement)


def triplets() -> Result:
    cohort = simulate_cohort(13, tumours=374, normals=0, mrnas=4000, mirnas=200, lncrnas=1500)
    kinds = [cohort.kind == kind for kind in ("lncrna", "mirna", "mrna")]
    lncrnas, mirnas, mrnas = (unit_scores(normalise(cohort.counts[:, kind])) for kind in kinds)
    left, right = cohort.targets[:, kinds[0]], cohort.targets[:, kinds[2]]

    def every_candidate() -> int:
        parts = []
        for mirna, some, others in zip(mirnas.T, left, right, strict=True):
            a, b = mirna @ lncrnas[:, some], mirna @ mrnas[:, others]
            parts.append(np.reshape(np.broadcast_arrays(a[:, None], b, lncrnas[:, some].T @ mrnas[:, others]), (3, -1)))
        a, b, c = np.hstack(parts)
        p = correlation_p(np.maximum.reduce([a, b, -c]), 372)
        small = p <= 0.05
        p[small] = np.where(drop_p(a[small], b[small], c[small], 372) <= 0.05, p[small], 1)
        return int((benjamini_hochberg(p) <= 0.05).sum())

    mine, found = time_call(lambda: find_triplets(lncrnas, mirnas, mrnas, left, right))
    peer, theirs = time_call(every_candidate, 1)
    size, agreement = f"{found.tested:,} in 374 tumours", f"{len(found.p)} triplets against {theirs}"
    return Result("Triplet tests", size, mine, "NumPy, over all candidates at once", peer, agreement)


def survival() -> Iterator[Result]:
    cohort = simulate_cohort(14, tumours=374, normals=0, mrnas=3000)
    x = normalise(cohort.counts)[:, :3000]
    mine, fits = time_call(lambda: cox(x.T.reshape(1000, 3, -1).mT, cohort.time, cohort.event))
    if peer := in_r(COXPH, np.column_stack([cohort.time, cohort.event, x])):
        agreement = f"coefficients within {np.abs(fits.coefficient.ravel() - peer[1]).max():.0e}"
        yield Result("Cox models", "1,000 of 3 terms, 374 patients", mine, "R's coxph.fit", peer[0], agreement)


def regulation(sizes: dict) -> Result:
    cohort = simulate_cohort(15, **sizes)
    x, is_gene = np.log1p(cohort.counts[cohort.tumour]), cohort.kind != "mirna"
    genes, mirnas, listed, kind = x[:, is_gene], x[:, ~is_gene], cohort.targets[:, is_gene], cohort.kind[is_gene]

    def search() -> None:
        adjusted, abundance = remove_confounders(genes, mirnas), genes.mean(axis=0)
        types = kind == "mrna", kind == "lncrna"
        data = adjusted.mirnas, *(make_pool(adjusted.genes[:, own], listed[:, own], abundance[own]) for own in types)
        options = {"degrees_of_freedom": adjusted.degrees_of_freedom, "fdr": 0.05}
        supported_triplets(*data, find_regulation(*data, mirnas.mean(axis=0), **options), **options)

    return Result("Regulators, targets and triplets", f"{len(x):,} × {x.shape[1]:,}", time_call(search, 1)[0])


def write_cohort(sizes: dict, folder: Path) -> None:
    files = as_files(simulate_cohort(15, **sizes), 15)
    for name in ("genes", "mirnas", "samples", "annotation", "interactions"):
        files.table(name).to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    (folder / "gene_sets.gmt").write_text(files.texts["gene_sets.gmt"])


def whole_study(sizes: dict, *, published: bool) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, whose memory would otherwise count towards the workflow's peak.
        time_code(f"from benchmarks.cerna import Path, write_cohort; write_cohort({sizes}, Path({folder!r}))")
        analysis = {name: f"{name}.tsv" for name in ("genes", "mirnas", "samples", "annotation", "interactions")}
        analysis |= dict.fromkeys(("kegg", "go", "disgenet"), "gene_sets.gmt")
        analysis |= {"data": "simulated", "published": published}
        timing = time_workflow(Path(folder), {"offline": True, "cerna": {"timed": analysis}})
    size = (
        f"{sizes['tumours'] + sizes['normals']:,} × {sizes['mrnas'] + sizes['mirnas'] + sizes['lncrnas']:,}, simulated"
    )
    return Result("The whole ceRNA study" if published else "The ceRNA study with `published: false`", size, timing)
