"""A user's matrix, matched to its sample sheet. Every study reads its matrices through here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.bundles import is_bundle, read_bundle
from remir.formats.cells import simplify
from remir.formats.grid import Grid, as_text, read_grids
from remir.identifiers.tcga import one_per_patient, parse_barcode
from remir.samples.features import are_mirnas, require_no_repeats
from remir.samples.locating import locate
from remir.samples.matching import match_names
from remir.samples.measured import Measured, left_out
from remir.samples.orientation import column_views, row_views
from remir.samples.scale import with_scale
from remir.samples.sheets import SAMPLE_COLUMNS, read_sheets


def read_measured(
    path: Path, sheet: Path | None = None, *, trait: str = "", scale: str = "", undo_logs: bool = True
) -> Measured:
    """A matrix as features x samples, under the sheet's sample names and in its order.

    Samples that only one of the files has are left out, and so are control probes. Each rule that was applied leaves a
    sentence in `.notes`. Missing values stay, for `remir.samples.missing.without_missing`.

    Parameters
    ----------
    path : the matrix, or an archive with a file for each sample.
    sheet : the sample sheet. Whichever of its columns matches the matrix names the samples.
    trait : the name of a phenotype, which is then never a feature. Without a sheet it is taken from the matrix.
    scale : what the values are, if known: `counts`, `intensities`, `log2`, `ln` or `log10`.
    undo_logs : whether log2(count + 1) becomes counts again.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "counts.csv").write_text("id,bam/a.bam,bam/b.bam\\nmiR-21,5,9\\nmiR-16,80,70\\n")
    ...     _ = Path(folder, "runs.csv").write_text("run,group\\nb,case\\na,control\\n")
    ...     measured = read_measured(Path(folder, "counts.csv"), Path(folder, "runs.csv"))
    >>> measured.values.loc["miR-21"].to_dict(), measured.scale, measured.sample_column
    ({'b': 9.0, 'a': 5.0}, 'counts', 'run')
    """
    if sheet is None:
        measured, lines = _read_alone(next(_grids(Path(path))), trait)
    else:
        located = locate(_grids(Path(path)), read_sheets(Path(sheet)), trait)
        measured, lines = located.measure(trait), located.view.grid.names
        measured = measured.noting(
            left_out(located.only_in_sheet, "sample", "found only in the sample sheet"),
            left_out(located.only_in_matrix, "sample", "found only in the matrix"),
        )
        del located  # the table as parsed is as large as the matrix
    return _finish(measured, lines, scale, undo_logs)


def read_together(paths: Sequence[Path], sheet: Path, scales: Sequence[str] = ()) -> list[Measured]:
    """Several matrices of the same samples, as `read_measured` gives them, for the samples that all have.

    The first matrix names the samples. Of the aliquots of one TCGA sample, one is kept. `scales` has what is known
    of each matrix, as `read_measured` takes it.
    """
    sheets, parts, listed = read_sheets(Path(sheet)), [], set()
    for path, scale in zip(map(Path, paths), scales or [""] * len(paths), strict=True):
        located = locate(_grids(path), sheets)
        part, lines, table = located.measure(), located.view.grid.names, located.sheet.table
        part = part.noting(left_out(located.only_in_matrix, "sample", f"of {path.name} that the sample sheet lacks"))
        del located
        parts.append(_finish(part, lines, scale, undo_logs=True))
        listed |= set(part.sheet.index)
    first, own_names = parts[0], [_own_names(parts[0], part) for part in parts]
    shared = [name for name in first.values.columns if all(name in names for names in own_names)]
    if not shared:
        firsts = examples(part.values.columns[0] for part in parts)
        raise InputError(f"No sample of {sheet} is in all of {examples(paths)}. Their samples start with {firsts}.")
    repeats = _further_aliquots(shared)
    samples = [name for name in shared if name not in repeats]
    lacking = [table[first.sample_column][line] for line in table.index if line not in listed]
    for part, names in zip(parts, own_names, strict=True):
        lacking += sorted(set(part.values.columns) - {names[name] for name in shared})
    first = first.select(samples).noting(
        left_out(dict.fromkeys(lacking), "sample", "missing from a matrix"),
        left_out(sorted(repeats), "further aliquot", "of a sample"),
    )
    together = [first]
    for part, names in zip(parts[1:], own_names[1:], strict=True):
        values = part.values[[names[name] for name in samples]].set_axis(first.values.columns, axis=1)
        columns = {name: part.columns[names[name]] for name in samples}
        together.append(replace(part, values=values, sheet=first.sheet, columns=columns))
    return together


def _grids(path: Path) -> Iterator[Grid]:
    return iter([read_bundle(path)]) if is_bundle(path) else read_grids(path)


def _finish(measured: Measured, lines: pd.Series, scale: str, undo_logs: bool) -> Measured:
    measured = measured.without(measured.is_control, "control probe", "of the assay")
    if measured.values.empty:
        raise InputError(f"{measured.path} has only control probes.")
    require_no_repeats(measured, lines)
    return with_scale(measured, scale, undo_logs=undo_logs)


def _own_names(first: Measured, other: Measured) -> dict[str, str]:
    """What another matrix calls the samples of the first. Each assay may have a column of run names in the sheet."""
    ours, theirs = first.sheet["sample"], other.sheet["sample"]
    if first.sample_column != other.sample_column and ours.index.is_unique and theirs.index.is_unique:
        return {name: theirs[line] for line, name in ours.items() if line in theirs.index}
    pairs = match_names(list(ours), list(theirs), inside=False).pairs
    return {ours.iloc[pair.row]: theirs.iloc[pair.column] for pair in pairs}


def _further_aliquots(samples: list[str]) -> set[str]:
    aliquots: dict[str, list[str]] = {}
    for name in samples:
        if (barcode := parse_barcode(name)) and barcode.group:
            aliquots.setdefault(barcode.sample, []).append(name)
    return {name for names in aliquots.values() for name in set(names) - set(one_per_patient(names))}


def _read_alone(grid: Grid, trait: str) -> tuple[Measured, pd.Series]:
    """Without a sheet, samples are in rows if the trait or the miRNAs are columns, or the file is PLINK's."""
    wanted = {simplify(trait)} - {""}
    headings = {simplify(str(name)) for name in [grid.names.name, *grid.cells.columns, *grid.descriptions.columns]}
    is_trait = grid.names.map(simplify).isin(wanted).to_numpy() if trait else np.zeros(len(grid.names), dtype=bool)
    looks_turned = "iid" in headings or (are_mirnas(grid.cells.columns) and grid.cells.shape[1] > len(grid.names))
    in_rows = not is_trait.any() and (wanted <= headings if trait else looks_turned)
    if trait and not in_rows and is_trait.sum() != 1:
        raise InputError(
            f"{grid.path} needs one row or column named {trait!r}, since no `samples` sheet is given. Add either."
        )
    view = next(row_views(grid) if in_rows else column_views(grid))
    chosen = [place for place, label in enumerate(view.labels) if label]
    samples = [view.labels[place] for place in chosen]
    measured = view.measure(chosen, samples, wanted)
    if in_rows:
        facts = grid.cells.drop(columns=grid.cells.columns[view.features(wanted)])
        sheet = grid.descriptions.assign(**{name: as_text(cells) for name, cells in facts.items()}).iloc[chosen]
        sheet = sheet.loc[:, [simplify(name) not in SAMPLE_COLUMNS for name in sheet.columns]]
    else:
        sheet = pd.DataFrame(index=range(len(samples)))
        if trait:
            sheet[trait] = as_text(grid.cells.iloc[is_trait.argmax(), view.places]).to_numpy()
    sheet.insert(0, "sample", samples)
    return replace(measured, sheet=sheet.astype(str)), grid.names
