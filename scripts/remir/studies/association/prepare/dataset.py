"""Checks an analysis's files and joins them into one dataset."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_at_least, require_at_most
from remir.methods.link_predictor import is_dated
from remir.report.summary import count
from remir.studies.association.prepare import naming
from remir.studies.association.prepare.references import Described, NameFiles, ReferenceFiles, References
from remir.studies.association.results import NOUNS, Benchmark, Dataset, Reports

MOST_ROWS = 1_000_000
MOST_MIRNAS = 6_000
MOST_DISEASES = 6_000
MOST_PAIRS = 21_000_000
# The keys whose references say nothing of other kinds of RNA.
MIRNA_KEYS = [*(field.name for field in fields(NameFiles)), "targets", "abstracts"]


@dataclass(frozen=True)
class Options:
    associations: Path
    later: Path | None = None
    benchmark_train: Path | None = None
    benchmark_test: Path | None = None
    exact_names: bool = False
    new_diseases: list[str] | None = None
    case_study: str | None = None


def plan(associations: Path) -> Reports:
    """Apart from `prepare`, so that a bad table is reported before the references have been downloaded."""
    kind, given = naming.read_reports(associations)
    require_at_most(given.index.nunique(), MOST_ROWS, "rows", associations)
    return Reports(kind=kind, given=given, files={}, unneeded=[] if kind == "mirna" else MIRNA_KEYS)


def prepare(plan: Reports, options: Options, files: ReferenceFiles) -> Dataset:
    references, noun = References(files), NOUNS[plan.kind]
    names, exact = references.naming, options.exact_names and plan.kind == "mirna"
    reports = names.resolve(plan.given, exact=exact)
    if reports.empty:
        raise InputError(
            f"{options.associations}: no miRNA has a precursor's name in miRBase "
            f"({examples(plan.given['mirna'].unique())}). Set exact_names to false, or do not skip miRBase."
        )
    added = [heading for headings in names.diseases(options.new_diseases or []).values() for heading in headings]
    _check_size(reports["mirna"].nunique(), len({*reports["disease"], *added}), noun, options.associations)
    described = references.describe(reports, added)
    _check_new_diseases(described, added)

    network, changes = described.network, names.changes(plan.given, exact=exact)
    if plan.kind != "mirna":
        network = replace(network, twins=np.arange(network.shape[0]))
        changes = changes[(changes["kind"] == "disease") | (changes["given"] != changes["used"])]
    dated = is_dated(network.reports[:, 2])
    data = Dataset(
        tables={"names": changes.replace({"kind": {"mirna": plan.kind}})},
        understood=_describe(described, reports.index.nunique(), changes["outcome"], noun),
        notes=_notes(reports, files, plan.unneeded, dated=dated),
        paper_minutes=paper_minutes(*network.shape),
        kind=plan.kind,
        network=network,
        mirnas=described.mirnas.to_numpy(),
        diseases=described.diseases.to_numpy(),
        genes=described.genes,
        rows=reports.index.nunique(),
        is_dated=dated,
        vocabulary=references.mesh.only(described.diseases),
        members=names.members(list(described.mirnas)) if plan.kind == "mirna" else {},
        later=_later_links(options.later, names, described) if options.later else None,
        benchmark=_benchmark(options, references, reports),
        case_study=int(network.links.sum(axis=0).argmax()),
    )
    if case := options.case_study:
        data = replace(data, case_study=data.find_disease(names.diseases([case])[case][0]))
    return data


def paper_minutes(mirnas: int, diseases: int) -> float:
    """A rough fit to timings on simulated tables: the features grow with the pairs, and the kernels with the miRNAs."""
    return (50 * mirnas * diseases / 1e6 + 12 * (mirnas / 1000) ** 2) / 60


def _check_size(mirnas: int, diseases: int, noun: str, path: Path) -> None:
    require_at_least(mirnas, 2, f"{noun}s", path)
    require_at_least(diseases, 2, "diseases", path)
    require_at_most(mirnas, MOST_MIRNAS, f"{noun}s", path)
    require_at_most(diseases, MOST_DISEASES, "diseases", path)
    require_at_most(mirnas * diseases, MOST_PAIRS, f"possible pairs of a {noun} and a disease", path)


def _check_new_diseases(data: Described, added: list[str]) -> None:
    """A disease without links can be ranked only through its relatives in MeSH."""
    linked = data.network.links.any(axis=0)
    isolated = [name for name in added if not data.network.similarity[data.diseases == name][:, linked].any()]
    if isolated:
        raise InputError(
            f"In the config, under new_diseases: MeSH relates no disease of the table to {examples(isolated)}. "
            "Give a MeSH heading or descriptor id, and do not skip the source mesh."
        )


def _describe(data: Described, rows: int, outcomes: pd.Series, noun: str) -> list[str]:
    links = data.network.links
    fates = {
        "updated": outcomes.isin([naming.RENAMED, naming.EXPANDED]).sum(),
        "dropped": (outcomes == naming.DROPPED).sum(),
        "kept although the references lack them": (outcomes == naming.UNKNOWN).sum(),
    }
    named = "; ".join(f"{number:,} {fate}" for fate, number in fates.items() if number)
    return [
        f"{count(int(links.sum()), 'link')} between {count(links.shape[0], noun)} and "
        f"{count(links.shape[1], 'disease')}, from {count(rows, 'row')}.",
        f"Names of {noun}s and diseases: {named}." if named else "Every name is a current one.",
    ]


def _notes(reports: pd.DataFrame, files: ReferenceFiles, unneeded: list[str], *, dated: bool) -> list[str]:
    notes = []
    given = vars(files) | vars(files.mirbase)
    if absent := [key for key, file in given.items() if not file and key not in {"hairpins", *unneeded}]:
        notes.append(f"The models ran without these references: {', '.join(absent)}.")
    if not dated:
        notes.append("The table has too few PubMed ids to be ordered in time, so the forecast used a random order.")
    elif undated := reports.index[reports["pmid"] == 0].nunique():
        notes.append(f"Of the table's rows, {count(undated, 'has', 'have')} no PubMed id; such rows count as early.")
    return notes


def _later_links(path: Path, names: naming.Naming, data: Described) -> np.ndarray:
    links = _matrix(names.resolve(naming.read_reports(path)[1]), data.mirnas, data.diseases)
    if not links.any():
        raise InputError(f"{path} has no association between an RNA and a disease of the earlier table.")
    return links


def _matrix(pairs: pd.DataFrame, mirnas: pd.Index, diseases: pd.Index) -> np.ndarray:
    rows, columns = mirnas.get_indexer(pairs["mirna"]), diseases.get_indexer(pairs["disease"])
    inside = (rows >= 0) & (columns >= 0)
    matrix = np.zeros((len(mirnas), len(diseases)), bool)
    matrix[rows[inside], columns[inside]] = True
    return matrix


def _benchmark(options: Options, references: References, reports: pd.DataFrame) -> Benchmark | None:
    """The training pairs alone make the network. They take their PubMed ids from the analysis's own table."""
    if not (options.benchmark_train and options.benchmark_test):
        return None
    train, test = naming.read_pairs(options.benchmark_train), naming.read_pairs(options.benchmark_test)
    names = references.naming
    dated = names.resolve(train).merge(reports, how="left").fillna({"pmid": 0}).astype({"pmid": int})
    data = references.describe(dated, [])
    mirnas, diseases = names.mirnas(train["mirna"]), names.diseases(train["disease"])
    known, later = (_matrix(table, pd.Index(mirnas), pd.Index(diseases)) for table in (train, test))
    if not (later & ~known).any() or (later | known).all():
        raise InputError(
            f"{options.benchmark_test} must have some, but not all, of the pairs that {options.benchmark_train} lacks "
            "between its miRNAs and its diseases. Check that both files use the same names."
        )
    return Benchmark(
        data.network,
        [data.mirnas.get_indexer(pd.Index(used)).tolist() for used in mirnas.values()],
        [data.diseases.get_indexer(pd.Index(used)).tolist() for used in diseases.values()],
        known,
        later,
    )
