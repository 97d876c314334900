"""MiRAI and the link predictor, beside a dense SVD and scikit-learn."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from sklearn.metrics import roc_auc_score

from benchmarks.harness import DATA, ROOT, Result, time_call, time_workflow
from remir.formats.work import restore
from remir.methods import mirai
from remir.methods.network import Network
from remir.stats.roc import auc
from remir.studies.association import models, protocols
from remir.studies.association.simulate import write_study

PAPER = {"mirnas": 558, "diseases": 367, "studies": 4000}
DATASET = "results/association/timed/work/dataset.pickle"
FINDINGS = "results/association/timed/findings.tsv"


def speed() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = _real_config() if DATA else _simulated_config(folder, **PAPER)
        whole = time_workflow(folder, config)
        network = restore(folder / DATASET).network
    size = f"{network.shape[0]} miRNAs x {network.shape[1]} diseases, {'HMDD 2.0' if DATA else 'simulated'}"
    yield Result("Association study, whole run", size, whole)

    trials = protocols.cross_validation(network, protocols.testable_diseases(network, None), seed=1)
    ours, _ = time_call(lambda: _validate_recipe(network), repeats=5)
    dense = [np.hstack(list(mirai.matrices(network, mirai.RECIPE, ~one.held_out).values())) for one in trials]
    theirs, _ = time_call(lambda: [np.linalg.svd(matrix, full_matrices=False)[1] for matrix in dense], repeats=2)
    peer = f"NumPy's SVD of each fold ({dense[0].shape[0]} x {dense[0].shape[1]:,}), without scoring"
    yield Result("MiRAI recipe, five-fold validation", size, ours, peer, theirs, _agreement_with_svd(network))
    yield Result("Link predictor, five-fold validation", size, time_call(lambda: _predict(trials), repeats=1)[0])

    random = np.random.default_rng(1)
    for rankings, length in ((400, 110), (1, 2_000_000)):
        cases = [(random.random(length) < 0.2, random.random(length)) for _ in range(rankings)]
        ours, mine = time_call(lambda cases=cases: [auc(*case) for case in cases])
        theirs, others = time_call(lambda cases=cases: [roc_auc_score(*case) for case in cases], repeats=1)
        agreement = f"within {np.abs(np.subtract(mine, others)).max():.0e}"
        yield Result("AUC", f"{rankings} x {length:,} scores", ours, "scikit-learn", theirs, agreement)


def scale() -> Iterator[Result]:
    yield larger(1, 10)
    yield larger(10, 1)
    yield larger(10, 10, FINDINGS)


def larger(more_mirnas: int, more_diseases: int, *targets: str) -> Result:
    """With ten times the reports."""
    mirnas, diseases = PAPER["mirnas"] * more_mirnas, PAPER["diseases"] * more_diseases
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = _simulated_config(folder, mirnas=mirnas, diseases=diseases, studies=10 * PAPER["studies"])
        timing = time_workflow(folder, config, *targets)
        shape = restore(folder / DATASET).network.shape
    part = "findings.tsv" if targets else "whole run"
    return Result(f"Association study, {part}", f"{shape[0]:,} miRNAs x {shape[1]:,} diseases", timing)


def _validate_recipe(network: Network) -> None:
    # A copy, so that no repeat finds the products that an earlier one cached.
    fresh = replace(network)
    trials = protocols.cross_validation(fresh, protocols.testable_diseases(fresh, None), seed=1)
    protocols.measure(trials, [models.mirai_scores(one, models.RECIPE, mirai.PAPER_RANK) for one in trials])


def _predict(trials: list[protocols.Trial]) -> None:
    for trial in trials:
        models.predictor_scores(trial, seed=1)


def _agreement_with_svd(network: Network) -> str:
    matrix = np.hstack(list(mirai.matrices(network, mirai.RECIPE, np.ones(network.shape[0], bool)).values()))
    vectors = np.linalg.svd(matrix, full_matrices=False)[2][: mirai.PAPER_RANK].T
    rows, columns = (
        side / np.linalg.norm(side, axis=1)[:, None] for side in (matrix @ vectors, vectors[: network.shape[1]])
    )
    return f"scores within {np.abs(rows @ columns.T - mirai.score_all(network, mirai.RECIPE)).max():.0e}"


def _real_config() -> dict[str, Any]:
    analysis = yaml.safe_load((ROOT / "tests/configs/association.yaml").read_text())["association"]["hmdd2"]
    return {"results": "results", "offline": True, "mirror": str(DATA), "association": {"timed": analysis}}


def _simulated_config(folder: Path, **size: int) -> dict[str, Any]:
    write_study(folder, **size)
    analysis = {
        "data": "simulated",
        "associations": "associations.tsv",
        "later": "later.tsv",
        "mesh": "mtrees.bin",
        "records": "miRNA.dat",
        "aliases": "aliases.txt",
        "coordinates": "hsa.gff3",
        "families": "miFam.dat",
        "targets": ["targets.tsv"],
        "abstracts": "abstracts.xml",
    }
    return {"results": "results", "offline": True, "association": {"timed": analysis}}
