"""The pair scan beside R/qtl and PLINK, the screens beside statsmodels, and EBEN beside scikit-learn's elastic net."""

import json
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import PredefinedSplit
from statsmodels.duration.hazard_regression import PHReg
from threadpoolctl import threadpool_limits

from benchmarks.harness import ROOT, Result, Timing, first_release, time_call, time_code, time_command, time_workflow
from remir.formats.results import read_result, write_table
from remir.methods import eben, eben_steps
from remir.methods.columns import term_columns
from remir.methods.feature_coding import code_features, feature_scores
from remir.methods.interaction_scan import PairScan, Term
from remir.methods.outcomes import Outcome
from remir.methods.stepwise import find_effects
from remir.report.summary import count
from remir.studies.epistasis.simulate import cohort_tables, correlated_scores

SAMPLES, FEATURES = 233, 376
PERMUTATIONS = 100
# R/qtl's fastest form of scantwo's permutations. The markers have no gaps, so its regression is ours.
SCANTWO = f"""
library(qtl)
cross <- calc.genoprob(read.cross("csv", file="cross.csv", genotypes=c("0", "1")), error.prob=1e-10)
took <- system.time({{
  lod <- scantwo(cross, method="hk", verbose=FALSE)$lod
  scantwopermhk(cross, n.perm={PERMUTATIONS}, verbose=FALSE)
}})
interaction <- (t(lod) - lod) * upper.tri(lod)
cat("\\n", took[["elapsed"]], took[["user.self"]], which(interaction == max(interaction), arr.ind=TRUE)[1, ] - 1)
"""
# The call that both releases have. It prints its seconds, its CPU seconds and the terms that it found.
SEARCH = """
import json, sys, time, numpy
from threadpoolctl import threadpool_limits
from remir.methods.stepwise import find_effects
cohort = dict(numpy.load(sys.argv[1]))
wall, cpu = time.perf_counter(), time.process_time()
with threadpool_limits(1):
    found = find_effects(**cohort, threads=2).discoveries
terms = sorted((int(one.i), int(one.j)) for one in found)
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, terms]))
"""


def speed() -> Iterator[Result]:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        if (
            shutil.which("Rscript")
            and not subprocess.run(["Rscript", "-e", "library(qtl)"], capture_output=True).returncode
        ):
            yield beside_scantwo(Path(folder))
        if plink := shutil.which("plink1.9") or shutil.which("plink"):
            yield beside_plink(plink, Path(folder))
        yield beside_cox_screen()
        yield beside_elastic_net()
        yield from designs(SAMPLES, FEATURES)
    yield command_to_report(*cohort_tables(SAMPLES, FEATURES, np.random.default_rng(0)))


def scale() -> Iterator[Result]:
    yield beside_first_release(SAMPLES, 3000)
    yield command_to_report(*_three_pairs(SAMPLES, 20_000))
    yield from designs(10 * SAMPLES, FEATURES)
    yield from designs(SAMPLES, 10 * FEATURES)
    yield eben_fits(SAMPLES, 10 * FEATURES)


def beside_first_release(samples: int, features: int) -> Result:
    """The whole search on 2 cores, which finds two main effects and a pair, and then nothing."""
    rng = np.random.default_rng(0)
    x = correlated_scores(samples, features, rng)
    y = 0.9 * x[:, 2] - 0.8 * x[:, 7] + x[:, 4] * x[:, 10] + rng.normal(size=samples)
    with first_release() as earlier:
        np.savez(file := earlier / "cohort.npz", x=x, y=y)
        (ours, our_terms), (theirs, their_terms) = (_time_search(project, file) for project in (ROOT, earlier))
    agreement = f"the same {len(our_terms)} terms" if our_terms == their_terms else "other terms"
    return Result("Epistasis findings, 2 cores", _size(x), ours, "remir 0.1.0", theirs, agreement)


def beside_scantwo(folder: Path, samples: int = 250, markers: int = 200) -> Result:
    rng = np.random.default_rng(0)
    x = (rng.random((samples, markers)) < np.where(np.arange(markers) % 10, 0.1, 0.5)).cumsum(axis=1) % 2
    y = (x[:, 14] == x[:, 133]) + 0.7 * rng.normal(size=samples)
    places = [["", *np.arange(markers) // 10 + 1], ["", *np.arange(markers) % 10 * 11]]
    rows = [*places, *([value, *calls] for value, calls in zip(y, x, strict=True))]
    pd.DataFrame(rows, columns=["y", *(f"m{k}" for k in range(markers))]).to_csv(folder / "cross.csv", index=False)
    done = subprocess.run(["Rscript", "-e", SCANTWO], cwd=folder, capture_output=True, text=True, check=True)
    seconds, cpu_seconds, *pair = map(float, done.stdout.split()[-4:])
    ours, best = time_call(lambda: _scan(x, y, PERMUTATIONS))
    task, size = f"Pair scan with {PERMUTATIONS} permutations, one core", f"{samples} × {markers}, backcross"
    return Result(
        task, size, ours, "R/qtl scantwo, scantwopermhk", Timing(seconds, cpu_seconds), _agreement(best, pair)
    )


def beside_plink(plink: str, folder: Path, samples: int = 1000, markers: int = 2000) -> Result:
    rng = np.random.default_rng(0)
    x = rng.binomial(2, 0.4, (samples, markers))
    y = 0.6 * (x[:, 14] - 0.8) * (x[:, 133] - 0.8) + rng.normal(size=samples)
    two_bits = np.array([3, 2, 0])[x.T].reshape(markers, -1, 4)
    (folder / "x.bed").write_bytes(b"\x6c\x1b\x01" + (two_bits @ 4 ** np.arange(4)).astype(np.uint8).tobytes())
    (folder / "x.bim").write_text("".join(f"1 {k} 0 {k + 1} A G\n" for k in range(markers)))
    (folder / "x.fam").write_text("".join(f"s{k} s{k} 0 0 1 {value}\n" for k, value in enumerate(y)))
    theirs = time_command([plink, "--bfile", "x", "--epistasis", "--threads", "1", "--memory", "1000"], folder)
    found = pd.read_csv(folder / "plink.epi.qt", sep=r"\s+").nlargest(1, "STAT")[["SNP1", "SNP2"]].iloc[0]
    ours, best = time_call(lambda: _scan(x, y, 0))
    task, size = "Pair scan with no permutation, one core", f"{samples:,} × {markers:,}, additive"
    return Result(task, size, ours, "PLINK 1.9 --epistasis", theirs, _agreement(best, list(found)))


def beside_cox_screen() -> Result:
    rng = np.random.default_rng(0)
    x, known = correlated_scores(SAMPLES, FEATURES, rng), rng.normal(size=(SAMPLES, 2))
    time, event = rng.exponential(size=SAMPLES), rng.random(SAMPLES) < 0.5
    ours, effects = time_call(lambda: Outcome(time, event=event).estimates(x, known).effect)
    some = x.T[:: (step := 8)]
    theirs, fits = time_call(lambda: [PHReg(time, np.c_[one, known], event).fit().params[0] for one in some], repeats=1)
    theirs = Timing(theirs.seconds * step, theirs.cpu_seconds * step)
    gap = f"effects within {np.abs(effects[::step] - fits).max():.0e}"
    return Result(
        "Cox model of each feature", _size(x), ours, f"statsmodels PHReg, from 1 feature in {step}", theirs, gap
    )


def beside_elastic_net() -> Result:
    """Like for like: the pair design, one mixing value, a path of penalties and five folds."""
    x, y = _null_cohort(SAMPLES, FEATURES)
    design, folds = term_columns(x, *np.triu_indices(FEATURES)), np.arange(SAMPLES) % 5
    eben.fit(x, y, alpha=1, lam=100)  # compiles, if this is the first use
    ours, _ = time_call(
        lambda: eben_steps.cross_validate(eben.Problem(x, y, pairs=True), folds, alphas=np.array([0.5])), repeats=1
    )
    peer = ElasticNetCV(l1_ratio=0.5, alphas=20, cv=PredefinedSplit(folds))
    with warnings.catch_warnings(action="ignore"):
        theirs, _ = time_call(lambda: peer.fit(design, y), repeats=1)
    task = "EBEN: cross-validating all pairs at one mixing value"
    return Result(task, _size(x), ours, "scikit-learn ElasticNetCV", theirs, "another penalty and stopping rule")


def designs(samples: int, features: int) -> Iterator[Result]:
    """The whole search on 2 cores, which finds a planted pair and then nothing."""
    rng = np.random.default_rng(0)
    x = correlated_scores(samples, features, rng)
    y = x[:, 10] * x[:, 200] + rng.normal(size=samples)
    calls = np.where(rng.random(x.shape) < 0.02, np.nan, np.digitize(x, [-0.7, 0.7]))
    for name, values, phenotype, options in [
        ("a number", x, y, {}),
        ("stages", x, np.digitize(y, [-1, 0, 1]), {"ordinal": True}),
        ("survival", x, np.exp(y), {"event": rng.random(samples) < 0.7}),
        ("pairs of samples", x, y, {"patients": np.arange(samples) // 2}),
        ("genotypes with dominance and missing calls", calls, y, {}),
    ]:
        timing, _ = time_call(partial(find_effects, values, phenotype, threads=2, **options), repeats=1)
        yield Result(f"Epistasis findings: {name}", _size(x), timing)


def command_to_report(expression: pd.DataFrame, sheet: pd.DataFrame) -> Result:
    """A user's run with `published: false`. The phenotype is the sheet's second column."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(expression, folder / "x.tsv")
        write_table(sheet, folder / "samples.tsv")
        analysis = {"expression": "x.tsv", "samples": "samples.tsv", "phenotype": sheet.columns[1], "published": False}
        timing = time_workflow(folder, {"results": "out", "offline": True, "epistasis": {"mine": analysis}})
        found = read_result(folder / "out/epistasis/mine/findings.tsv", text=["feature_2"])
    size = f"{len(sheet):,} × {len(expression):,}, with {count((found['feature_2'] != '').sum(), 'pair')} found"
    return Result("Epistasis, from command to report", size, timing)


def eben_fits(samples: int, features: int) -> Result:
    """Of the 200 or more such fits that step 3 makes."""
    with tempfile.TemporaryDirectory() as folder:
        x, y = _null_cohort(samples * 4 // 5, features)
        np.savez(file := Path(folder) / "cohort.npz", x=x, y=y)
        timing = time_code(
            "import numpy; from remir.methods.eben import Problem;"
            f"one = Problem(**numpy.load({str(file)!r}), pairs=True);"
            "[one.fit(alpha=alpha, lam=one.largest_penalty()) for alpha in (1, 0.5, 0.1)]"
        )
    return Result("EBEN: three fits of all pairs to a training set", f"{samples:,} × {features:,}", timing)


def _time_search(project: Path, cohort: Path) -> tuple[Timing, list[list[int]]]:
    done = subprocess.run(["./run", "python", "-c", SEARCH, cohort], cwd=project, stdout=subprocess.PIPE, check=True)
    seconds, cpu_seconds, terms = json.loads(done.stdout)
    return Timing(seconds, cpu_seconds), terms


def _three_pairs(samples: int, features: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair is strong enough to be found once the one before it is."""
    rng = np.random.default_rng(0)
    expression, sheet = cohort_tables(samples, features, rng)
    x = feature_scores(expression.iloc[:, 1:].to_numpy().T)
    y = term_columns(x, np.array([0, 10, 20]), np.array([5, 15, 25])) @ [2.5, 1.6, 1.1] + rng.normal(size=samples)
    return expression, pd.DataFrame({"sample": sheet["sample"], "response": y, "age": sheet["age"]})


def _scan(x: np.ndarray, y: np.ndarray, permutations: int) -> Term:
    """From calls to the best additive pair, with the largest score of each permutation."""
    null = Outcome(y).null(np.empty((len(y), 0)))
    scan = PairScan(code_features(x.astype(float)), null, np.arange(x.shape[1]))
    if permutations:
        scan.largest(null.shuffled(permutations, np.random.default_rng(0)), 1)
    return scan.top(1)[0][0]


def _null_cohort(samples: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Like the paper's: normal scores, and log stages that they do not explain."""
    rng = np.random.default_rng(0)
    return eben_steps.paper_scores(correlated_scores(samples, features, rng)), np.log(rng.integers(1, 5, samples))


def _agreement(ours: Term, theirs: list[float]) -> str:
    return "the same best pair" if list(ours) == sorted(theirs) else "another best pair"


def _size(x: np.ndarray) -> str:
    return f"{len(x):,} × {x.shape[1]:,}"
