"""MiRAI, the link predictor and the tests of predictors, beside NumPy, SciPy and scikit-learn."""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import yaml
from scipy import sparse
from scipy.special import logit
from sklearn.linear_model import LinearRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.harness import DATA, ROOT, Result, time_call, time_workflow
from remir.formats.mesh import read_mesh
from remir.methods import mirai
from remir.methods.link_predictor import forecast
from remir.methods.network import Network, incidence, reciprocal
from remir.methods.specificity import specificity
from remir.stats.roc import auc, average_precision
from remir.steps import Step
from remir.store import restore
from remir.studies.association.controls import measures, models, protocols
from remir.studies.association.controls.splits import scores_of_function
from remir.studies.association.results import COUNT, LATER_RELEASE, RANDOM_FOLDS, RECIPE, Dataset
from remir.studies.association.simulate import simulate
from remir.workflow.work.steps import write_files

PAPER = {"mirnas": 558, "diseases": 367, "studies": 4000}
TEN_TIMES_THE_MIRNAS = {"mirnas": 5580, "diseases": 367, "studies": 40_000}
TEN_TIMES_THE_DISEASES = {"mirnas": 558, "diseases": 3670, "studies": 40_000}
AS_HMDD_4 = {"mirnas": 1800, "diseases": 2400, "studies": 22_000}
FOLDER = "results/association/timed"


def speed() -> Iterator[Result]:
    size = None if DATA else PAPER
    yield _run(size, published=False)[0]
    whole, data = _run(size, published=True)
    yield whole
    yield _mesh()
    yield from methods(data)


def scale() -> Iterator[Result]:
    yield _run(AS_HMDD_4, published=False)[0]
    for size in (AS_HMDD_4, TEN_TIMES_THE_DISEASES, TEN_TIMES_THE_MIRNAS):
        whole, data = _run(size, published=True)
        yield whole
    yield from methods(data, repeats=1)


def _run(size: dict[str, int] | None, *, published: bool) -> tuple[Result, Dataset]:
    """The study from command to report, and the data that it prepared. Without a size, these are HMDD 2.0."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = _simulated_config(folder, size) if size else _real_config()
        analysis = config["association"]["timed"]
        analysis["published"] = published
        if not published and not size:
            analysis["data"] = "own"  # the paper's data always run its method
        timing = time_workflow(folder, config)
        data = restore(folder / FOLDER / "work/prepare.npz")
    task = "Association study, whole run" if published else "Associations, from command to report"
    return Result(task, _size(data), timing), data


def methods(data: Dataset, repeats: int = 3) -> Iterator[Result]:
    """Each peer starts from the same input, in the same precision, and ends with the same answer."""
    network, size = data.network, _size(data)

    def beside(task: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any]) -> Result:
        (mine, answer), (other, expected) = time_call(ours, repeats), time_call(theirs, repeats)
        return Result(task, size, mine, peer, other, f"within {np.abs(np.subtract(answer, expected)).max():.0e}")

    # A copy of the network has none of the products that an earlier call cached.
    yield beside(
        "MiRAI recipe, all pairs",
        lambda: mirai.score_all(replace(network), mirai.RECIPE),
        "The five matrices in full, then NumPy's eigh of X X'",
        lambda: _by_dense_matrices(replace(network)),
    )
    folds = protocols.trials_of(RANDOM_FOLDS, data, None, 1)
    fold = replace(folds[0], diseases=folds[0].diseases[:20])
    yield beside(
        "MiRAI recipe, one fold of 20 diseases",
        lambda: models.mirai_scores(replace(fold, network=replace(network)), RECIPE, mirai.PAPER_RANK),
        "The same, with the test rows rebuilt for each disease",
        lambda: _fold_by_dense_matrices(replace(network), fold),
    )
    timing, _ = time_call(lambda: models.predictor_scores(folds[0], RANDOM_FOLDS, 1), repeats)
    yield Result("Link predictor, one fold", size, timing)

    probability, is_new = forecast(network, seed=1).probability, ~network.links_of_product
    yield beside(
        "Specificity",
        lambda: specificity(probability, is_new)[is_new],
        "scikit-learn's sparse LinearRegression",
        lambda: _by_regression(probability, is_new),
    )
    (trial,) = trials = protocols.trials_of(LATER_RELEASE, data, None, 1)
    scores = probability[:, trial.diseases]
    rankings = [(trial.truth[kept, place], scores[kept, place]) for place, kept in enumerate(trial.candidates.T)]
    yield beside(
        f"AUC and average precision of {len(rankings)} diseases",
        lambda: [(auc(*one), average_precision(*one)) for one in rankings],
        "scikit-learn",
        lambda: [(roc_auc_score(*one), average_precision_score(*one)) for one in rankings],
    )
    judge = partial(scores_of_function, COUNT, _count, data, LATER_RELEASE, trials)
    timing, _ = time_call(lambda: measures.record({}, LATER_RELEASE, trials, {COUNT: judge()}), repeats)
    yield Result("Judging a predictor on a later release, with crossed pairs", size, timing)


def _count(training: pd.DataFrame, candidates: pd.DataFrame) -> pd.Series:
    return candidates["mirna"].map(training.groupby("mirna")["disease"].nunique())


def _dense(network: Network, rows: np.ndarray) -> np.ndarray:
    return np.hstack(list(mirai.matrices(network, mirai.RECIPE, rows).values()))


def _leading(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Singular values and left vectors, the fastest exact way in NumPy: its SVD takes several times as long."""
    values, vectors = (part[..., -mirai.PAPER_RANK :] for part in np.linalg.eigh(matrix @ matrix.T))
    return np.sqrt(values), vectors


def _cosines(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    rows, columns = (side * reciprocal(np.linalg.norm(side, axis=1).round(10))[:, None] for side in (rows, columns))
    return rows @ columns.T


def _by_dense_matrices(network: Network) -> np.ndarray:
    values, vectors = _leading(matrix := _dense(network, np.ones(network.shape[0], bool)))
    return _cosines(vectors * values, matrix[:, : network.shape[1]].T @ vectors / values)


def _fold_by_dense_matrices(network: Network, fold: protocols.Trial) -> np.ndarray:
    test = np.isin(np.arange(network.shape[0]), fold.mirnas)
    values, vectors = _leading(matrix := _dense(network, ~test))
    right, scores = matrix.T @ vectors / values, []
    # Only the test rows' own links matter, which spares the peer the similarities of all other rows.
    reports = network.reports[test[network.reports[:, 0]]]
    for disease in fold.diseases:
        blind = replace(network, reports=reports[reports[:, 1] != disease], words=0 * network.words)
        scores.append(_cosines(_dense(blind, test) @ right, right[[disease]]))
    return np.hstack(scores)


def _by_regression(probability: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    log_odds, pairs = logit(probability[is_new]) / np.log(2), np.arange(is_new.sum())
    sides = zip(np.nonzero(is_new), is_new.shape, strict=True)
    levels = sparse.hstack([incidence(pairs, side, (len(pairs), size)) for side, size in sides], format="csr")
    return log_odds - LinearRegression().fit(levels, log_odds).predict(levels)


def write_mesh(path: Path, descriptors: int) -> None:
    """Generated records of the size and form of NLM's: a year has 30,000, of 10 kB each, with 8 terms."""
    qualifier = (
        "   <AllowableQualifier>\n    <QualifierReferredTo>\n     <QualifierUI>Q000008</QualifierUI>\n"
        "      <QualifierName>\n      <String>administration &amp; dosage</String>\n      </QualifierName>\n"
        "    </QualifierReferredTo>\n    <Abbreviation>AD</Abbreviation>\n   </AllowableQualifier>\n"
    )
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write("<DescriptorRecordSet>\n")
        for number in range(descriptors):
            terms = "".join(
                f'<Term IsPermutedTermYN="N" LexicalTag="NON">\n<TermUI>T{number}</TermUI>\n<String>Simulated term '
                f"{term}, {number}</String>\n<DateCreated><Year>1999</Year><Month>01</Month></DateCreated>\n</Term>\n"
                for term in range(8)
            )
            file.write(
                f"<DescriptorRecord>\n<DescriptorUI>D{number}</DescriptorUI>\n<DescriptorName><String>Heading "
                f"{number}</String></DescriptorName>\n<AllowableQualifiersList>{qualifier * 30}"
                f"</AllowableQualifiersList>\n<TreeNumberList><TreeNumber>{'CDE'[number % 3]}01.{number}</TreeNumber>"
                f"</TreeNumberList>\n<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList>\n"
                "</DescriptorRecord>\n"
            )
        file.write("</DescriptorRecordSet>\n")


def _mesh() -> Result:
    def with_a_parser(path: Path) -> set[str | None]:
        headings = set()
        with gzip.open(path) as file:
            for _, record in ElementTree.iterparse(file):
                if record.tag == "DescriptorRecord":
                    headings.add(record.findtext("DescriptorName/String"))
                    record.clear()
        return headings

    with tempfile.TemporaryDirectory() as name:
        write_mesh(path := Path(name) / "desc.gz", 10_000)
        ours, mesh = time_call(partial(read_mesh, path), 1)
        theirs, headings = time_call(partial(with_a_parser, path), 1)
    agreement = "the same headings" if set(mesh.headings.values()) == headings else "other headings"
    return Result("Reading MeSH's XML", "10,000 generated descriptors", ours, "ElementTree", theirs, agreement)


def _size(data: Dataset) -> str:
    kind = "simulated" if data.diseases[0].startswith("Simulated") else "HMDD 2.0"
    return f"{len(data.mirnas):,} miRNAs × {len(data.diseases):,} diseases, {kind}"


def _real_config() -> dict[str, Any]:
    analysis = yaml.safe_load((ROOT / "tests/configs/association.yaml").read_text())["association"]["hmdd2"]
    return {"results": "results", "offline": True, "mirror": str(DATA), "association": {"timed": analysis}}


def _simulated_config(folder: Path, size: dict[str, int]) -> dict[str, Any]:
    write_files(simulate(1, **size), Step("simulate", ""), folder)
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
