"""Checks an analysis's files and joins them into one dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most
from remir.formats.results import write_table
from remir.formats.work import restore, store
from remir.methods.link_predictor import is_dated
from remir.report.summary import count
from remir.studies.association.dataset import Benchmark, Dataset
from remir.studies.association.naming import read_pairs, read_reports
from remir.studies.association.references import References

MOST_ROWS = 1_000_000
MOST_MIRNAS = 6_000
MOST_DISEASES = 6_000
MOST_PAIRS = 21_000_000


def check_table(*, associations: Path, reports: Path) -> None:
    """Apart from `prepare`, so that a bad table is reported before the references have been downloaded."""
    given = read_reports(associations)
    require_at_most(len(given), MOST_ROWS, "rows", associations)
    store(given, reports)


def prepare(
    *,
    associations: Path,
    checked: Path,
    later: Path | None,
    benchmark_train: Path | None,
    benchmark_test: Path | None,
    exact_names: bool,
    new_diseases: list[str],
    case_study: str | None,
    dataset: Path,
    names: Path,
    **reference_files: Any,
) -> None:
    given = restore(checked)
    references = References(**reference_files)
    naming = references.naming
    reports = naming.resolve(given, exact=exact_names)
    if reports.empty:
        raise InputError(
            f"{associations}: no miRNA has a precursor's name in miRBase ({examples(given['mirna'].unique())}). "
            "Set exact_names to false, or do not skip miRBase."
        )
    added = [heading for headings in naming.diseases(new_diseases).values() for heading in headings]
    _check_size(reports["mirna"].nunique(), len({*reports["disease"], *added}), associations)

    data = references.describe(reports, added)
    _check_new_diseases(data, added)
    data = replace(data, rows=reports.index.nunique(), notes=_notes(data, reports, reference_files))
    if case_study:
        data = replace(data, case_study=data.find_disease(naming.diseases([case_study])[case_study][0]))
    if later:
        data = replace(data, later=_links_among(naming.resolve(read_reports(later)), data, later))
    if benchmark_train and benchmark_test:
        data = replace(data, benchmark=_benchmark(benchmark_train, benchmark_test, references, reports))
    write_table(naming.changes(given, exact=exact_names), names)
    store(data, dataset)


def _check_size(mirnas: int, diseases: int, path: Path) -> None:
    require_at_least(mirnas, 2, "miRNAs", path)
    require_at_least(diseases, 2, "diseases", path)
    require_at_most(mirnas, MOST_MIRNAS, "miRNAs", path)
    require_at_most(diseases, MOST_DISEASES, "diseases", path)
    require_at_most(mirnas * diseases, MOST_PAIRS, "possible pairs of a miRNA and a disease", path)


def _check_new_diseases(data: Dataset, added: list[str]) -> None:
    """A disease without links can be ranked only through its relatives in MeSH."""
    linked = data.network.links.any(axis=0)
    isolated = [name for name in added if not data.network.similarity[data.diseases == name][:, linked].any()]
    if isolated:
        raise InputError(
            f"In the config, under new_diseases: MeSH relates no disease of the table to {examples(isolated)}. "
            "Give a MeSH heading or descriptor id, and do not skip the source mesh."
        )


def _notes(data: Dataset, reports: pd.DataFrame, reference_files: dict[str, Any]) -> list[str]:
    notes = []
    if absent := [key for key, file in reference_files.items() if not file and key != "hairpins"]:
        notes.append(f"The models ran without these references: {', '.join(absent)}.")
    if not is_dated(data.network.reports[:, 2]):
        notes.append("The table has too few PubMed ids to be ordered in time, so the forecast used a random order.")
    elif undated := reports.index[reports["pmid"] == 0].nunique():
        notes.append(f"Of the table's rows, {count(undated, 'has', 'have')} no PubMed id; such rows count as early.")
    return notes


def _links_among(reports: pd.DataFrame, data: Dataset, path: Path) -> np.ndarray:
    links = _matrix(reports, pd.Index(data.mirnas), pd.Index(data.diseases))
    if not links.any():
        raise InputError(f"{path} has no association between a miRNA and a disease of the earlier table.")
    return links


def _matrix(pairs: pd.DataFrame, mirnas: pd.Index, diseases: pd.Index) -> np.ndarray:
    rows, columns = mirnas.get_indexer(pairs["mirna"]), diseases.get_indexer(pairs["disease"])
    inside = (rows >= 0) & (columns >= 0)
    matrix = np.zeros((len(mirnas), len(diseases)), bool)
    matrix[rows[inside], columns[inside]] = True
    return matrix


def _benchmark(train_path: Path, test_path: Path, references: References, reports: pd.DataFrame) -> Benchmark:
    """The training pairs alone make the network. They take their PubMed ids from the analysis's own table."""
    train, test = read_pairs(train_path), read_pairs(test_path)
    naming = references.naming
    pairs = naming.resolve(train.assign(pmids=0)).drop(columns="pmid")
    data = references.describe(pairs.merge(reports, how="left").fillna({"pmid": 0}).astype({"pmid": int}), [])
    mirnas, diseases = naming.mirnas(train["mirna"]), naming.diseases(train["disease"])
    return Benchmark(
        data.network,
        [np.searchsorted(data.mirnas, used).tolist() for used in mirnas.values()],
        [np.searchsorted(data.diseases, used).tolist() for used in diseases.values()],
        *(_matrix(table, pd.Index(mirnas), pd.Index(diseases)) for table in (train, test)),
    )
