"""Reads and checks every experiment of a sheet. All that can be wrong with users' samples is found here."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from remir.errors import DownloadError, InputError
from remir.formats.checks import require_at_most
from remir.methods.progress import progress_bar
from remir.results import NotRun, Unavailable
from remir.samples.quality import assess
from remir.studies.offtarget.prepare.changes import read_finished
from remir.studies.offtarget.prepare.naming import GeneNames, NameFiles
from remir.studies.offtarget.prepare.overview import design_table, inputs_table, reading_notes, understood
from remir.studies.offtarget.prepare.plan import failure, require_any
from remir.studies.offtarget.prepare.rows import check_rows
from remir.studies.offtarget.prepare.sheet import VALUES, Sheet, SheetFiles, files_of, read_sheet
from remir.studies.offtarget.prepare.values import Read, read_values
from remir.studies.offtarget.results import Experiment, Experiments, Reagent, Response, SheetPlan

MOST_VALUES = 100_000_000
"""Features times samples, over all experiments."""
DEFAULT_UTRS = {"gencode_human_transcripts": {"human"}, "gencode_mouse_transcripts": {"mouse", "rat"}}
# The cost of the paper's method and its controls, in CPU seconds: fixed, for each pair of experiments, and for each
# decomposition of a million values and of a thousand samples.
FIXED_SECONDS, PAIR_SECONDS, MILLION_SECONDS, THOUSAND_SECONDS = 15, 0.01, 0.04, 0.5
DECOMPOSITIONS = 13
"""Of each experiment: one for the paper's method, and for its controls one true, one logged and ten scrambled."""


def prepare(
    plan: SheetPlan,
    files: SheetFiles,
    named_files: Mapping[str, Path | Unavailable],
    name_files: NameFiles,
    covariates: list[str] | None,
) -> Experiments:
    sheet, names = read_sheet(files), GeneNames(name_files)
    paths = {**named_files, VALUES: files.values} if files.values else named_files
    read, reagents, failed = {}, {}, dict(plan.failed)
    for name, rows in progress_bar(sheet.by_experiment().items(), "Experiments"):
        if name in failed or name in plan.skipped:
            continue
        try:
            read[name], reagents[name] = _read_one(rows, sheet, paths, names, covariates)
        except (InputError, DownloadError) as error:
            failed[name] = failure(sheet, name, error)
        size = sum(one.content.values.size for one in read.values() if isinstance(one.content, Experiment))
        require_at_most(size, MOST_VALUES, "values", sheet.path)
    experiments = [one.content for one in read.values() if isinstance(one.content, Experiment)]
    finished = {name: one.content for name, one in read.items() if isinstance(one.content, Response)}
    transfections = [one.name for one in experiments if one.transfected]
    require_any(len(transfections) + len(finished), failed, sheet)

    organisms = {name: str(read[name].record["organism"]) for name in [*transfections, *finished]}
    matches = [match for name, one in read.items() if (match := names.match(name, one.tested, one.record["organism"]))]
    quality = assess([one.assay for one in read.values() if one.assay], matches)
    inputs, design = inputs_table(sheet, read, plan.skipped, failed), design_table(sheet, read)
    used = sheet.rows[sheet.rows["experiment"].isin(list(read))]
    return Experiments(
        tables={
            "design": design,
            "quality": quality.table if experiments else NotRun("finished tests have no samples"),
            "published/inputs": inputs,
        },
        notes=[*sheet.notes, *reading_notes(read)],
        failures=list(failed.values()),
        understood=[*quality.unmatched, understood(read, reagents, design)],
        paper_minutes=_paper_minutes(experiments),
        paper_obstacle="it needs the samples' values, not finished tests" if finished else "",
        unneeded=_unneeded(organisms, reagents),
        figures=[f"published/figureS{number}" for number in range(1, len(transfections) + 1)],
        experiments=experiments,
        finished=finished,
        reagents=reagents,
        organisms=organisms,
        quality=quality,
        datasets=sorted(set(re.findall(r"GSE\d+", " ".join([*used["series"].unique(), *files_of(used, "file")])))),
    )


def read_experiments(
    samples: Path,
    experiments: Path | None = None,
    paths: Mapping[str, Path] | None = None,
    *,
    symbols: Path | None = None,
    orthologs: Path | None = None,
) -> tuple[list[Experiment], pd.DataFrame]:
    """A sample sheet's experiments, and a table of what each had and lost. The first fault raises `InputError`.

    Parameters
    ----------
    samples, experiments, symbols, orthologs
        The files of the config's keys of those names.
    paths
        Where each name in the sheet's `file` and `platform` leads. By default the files lie beside the sheet.
    """
    sheet = read_sheet(SheetFiles(Path(samples), experiments=experiments))
    names = GeneNames(NameFiles(symbols, orthologs))
    beside = {
        name: sheet.path.parent / name for column in ("file", "platform") for name in files_of(sheet.rows, column)
    }
    read = {}
    for name, rows in sheet.by_experiment().items():
        try:
            read[name] = _read_one(rows, sheet, paths or beside, names, None)[0]
        except InputError as error:
            raise InputError(failure(sheet, name, error)) from error
    return [one.content for one in read.values() if isinstance(one.content, Experiment)], inputs_table(
        sheet, read, {}, {}
    )


def _read_one(
    rows: pd.DataFrame,
    sheet: Sheet,
    files: Mapping[str, Path | Unavailable],
    names: GeneNames,
    covariates: list[str] | None,
) -> tuple[Read, list[Reagent]]:
    rows, reagents = check_rows(rows, sheet)
    paths = {}
    for name in [*files_of(rows, "file"), *(one for one in files_of(rows, "platform") if one in files)]:
        found = files.get(name, Unavailable(f"{name} is skipped"))
        if isinstance(found, Unavailable):
            raise DownloadError(found.cause)
        paths[name] = found
    if sheet.is_of_changes:
        return read_finished(rows, paths, names), reagents
    return read_values(rows, sheet, paths, names, covariates), reagents


def _unneeded(organisms: Mapping[str, str], reagents: Mapping[str, list[Reagent]]) -> list[str]:
    """The references that need not be fetched."""
    unneeded = [source for source, species in DEFAULT_UTRS.items() if species.isdisjoint(organisms.values())]
    if not any(reagent.name for name in organisms for reagent in reagents[name]):
        unneeded.append("targets")
    return unneeded


def _paper_minutes(experiments: list[Experiment]) -> float:
    each = sum(
        MILLION_SECONDS * one.values.size / 1e6 + THOUSAND_SECONDS * (len(one.samples) / 1e3) ** 3
        for one in experiments
    )
    return (FIXED_SECONDS + PAIR_SECONDS * len(experiments) ** 2 + DECOMPOSITIONS * each) / 60
