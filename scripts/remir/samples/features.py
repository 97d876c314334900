"""The rows of a matrix: control probes, repeats of one miRNA, and names that join several ids."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.agilent import control_spots
from remir.formats.cells import simplify, symbol_column
from remir.formats.numbers import is_missing
from remir.samples.measured import Measured

if TYPE_CHECKING:
    from remir.identifiers.genes import GeneSymbols
    from remir.identifiers.mirna import MirnaNames

MIRNA = re.compile(r"(?:[a-z]{3,4}[-._])?(?:mir|let)[-._]?[a-z]?\d|MI(?:MAT)?\d{7}", re.IGNORECASE)
# With so few, leaving out rows whose names cannot be told apart loses little. More are a fault in the table.
MOST_AMBIGUOUS = 0.01
_CLASS_COLUMNS = ("code_class", "class_name", "probe_class", "probe_type", "control_type")
_CONTROL_CLASSES = r"(?:positive|negative|ligation|spike.?in|binding|purification|control).*|-?1"
_SPIKES = r"(?:LIG_)?(?:POS|NEG)_[A-H](?:\s?\([\d.]+\))?|ERCC[-._]\d{5}|UniSp\d+.*"
_MIRNA_ARRAY_CONTROLS = r"AFFX-.*|spike_in-control.*|(?:Dark|Bright)Corner|NC\d_\d+|miRNABrightCorner\d*"
# GDC's isoform files count reads outside the mature miRNAs under these.
_OTHER_REGIONS = ("precursor", "stemloop", "unannotated")
_ENSEMBL = r"ENS[A-Z]*[GT]\d+(?:\.\d+)?(?:_PAR_Y)?"
_MIRNA_NAME = r"[a-z]{3,4}-(?:miR|mir|let)-[^_|,\s]+"
_MATURE_NAME = r"[a-z]{3,4}-(?:miR-[^|]+|let-[^|]+[35]p)"
_JOINED = [
    re.compile(pattern)
    for pattern in (
        # ENSG00000141510_TP53
        rf"(?P<name>{_ENSEMBL})(?:[_|:;,]+|\s+\(?)(?!PAR_Y$)(?P<symbol>[^|()\s]+)\)?",
        # TP53|ENSG00000141510
        rf"(?P<symbol>[^|()\s]+?)(?:[_|:;,]+|\s+\(?)(?P<name>{_ENSEMBL})\)?",
        # hsa-let-7a-5p|MIMAT0000062
        rf"(?P<name>{_MATURE_NAME})\|MIMAT\d+",
        # hsa-mir-21|MIMAT0000076 and mature,MIMAT0000076
        r"(?:\S*-mir-\S+[|,]|\S*-let-\S+[|,])?(?:mature,|star,)?(?P<name>MIMAT\d+)(?:_st)?",
        # hsa-miR-21-5p_MIMAT0000076_Homo_sapiens, hsa-miR-21-5p|0.04 and hsa-miR-21-5p_st
        rf"(?P<name>{_MIRNA_NAME})(?:[_ ]MI(?:MAT)?\d+.*|\|[\d.]+|_st|\s*\(\++ See note below\))",
        # TP53|7157 and ?|100130426
        r"(?P<name>[^|\s?]+)\|(?P<id>\d+)(?:_calculated)?",
        r"\?\|(?P<name>\d+)(?:_calculated)?",
    )
]
_SEVERAL_MIRNAS = re.compile(r"[a-z]{3,4}-(?:miR|mir|let)-[\w-]+[/+]\w")
_ENTREZ_HEADING = re.compile(r"(?:ncbi)?gene(?:id)?|entrez.*")


def are_mirnas(names: pd.Index | pd.Series) -> bool:
    """Whether most names are those of miRNAs."""
    sampled = names[:: max(1, len(names) // 1000)]
    return sum(bool(MIRNA.match(name)) for name in sampled) > len(sampled) / 2


def describe_features(measured: Measured, descriptions: pd.DataFrame, heading: str = "") -> Measured:
    """Marks control probes, splits joined names and keeps one row of each miRNA. `descriptions` goes row for row."""
    names = measured.values.index
    column = symbol_column(descriptions.columns)
    measured = replace(
        measured,
        symbols=descriptions[column].to_numpy(dtype=object) if column else measured.symbols,
        is_control=measured.is_control | _controls(names, descriptions),
        numbers_are_genes=bool(_ENTREZ_HEADING.fullmatch(simplify(heading))),
    )
    entrez = next((name for name in descriptions if simplify(name).startswith("entrez")), None)
    measured, ids = _split_names(measured)
    if entrez and symbol_column([heading]):
        ids = descriptions[entrez].mask(is_missing(descriptions[entrez]), "").to_numpy(dtype=object)
    regions = names.isin(_OTHER_REGIONS) & names.str.contains("mature,", regex=False).any()
    measured = measured.without(regions, "row", "of reads outside the mature miRNAs")
    if len(merged := names[names.str.match(_SEVERAL_MIRNAS)]):
        note = f"Rows that name several miRNAs stay whole, and stand for each of them: {examples(merged)}."
        measured = measured.noting(note)
    if ids.any():
        return _ids_for_unclear_names(measured, ids[~regions])
    by_precursor = "precursor" in map(simplify, descriptions.columns) or bool(re.search("[|,]MIMAT", names[0]))
    return _one_row_per_mirna(measured, by_precursor=by_precursor)


def with_names(measured: Measured, mirnas: "MirnaNames | None" = None, genes: "GeneSymbols | None" = None) -> Measured:
    """Shows miRBase accessions and Entrez ids by name, wherever that name is known and no other row has it."""
    written = measured.values.index
    names = {}
    if mirnas:
        for accession in written[written.str.fullmatch(r"MI(?:MAT)?\d{7}")]:
            names[accession] = (mirnas.matures if accession.startswith("MIMAT") else mirnas.precursors)(accession)[0]
    if measured.numbers_are_genes:
        is_id = np.asarray(written.str.isdigit())
        if genes:
            names |= dict(genes.current(written[is_id])[["name", "symbol"]].itertuples(index=False))
        names |= {name: symbol for name, symbol in zip(written[is_id], measured.symbols[is_id], strict=True) if symbol}
    shown = written.map(lambda name: names.get(name, name))
    shown = shown.where(~shown.duplicated(keep=False), written)
    if not (changed := shown != written).any():
        return measured
    first = changed.argmax()
    note = f"Ids are shown by name: {written[first]} is {shown[first]}."
    return replace(measured, values=measured.values.set_axis(shown)).noting(note)


def _controls(names: pd.Index, descriptions: pd.DataFrame) -> np.ndarray:
    # Among miRNAs a housekeeping mRNA is a control, but in a panel of genes it is one of them.
    of_mirnas = are_mirnas(names)
    found = control_spots(names) | names.str.fullmatch(f"{_SPIKES}|{_MIRNA_ARRAY_CONTROLS}" if of_mirnas else _SPIKES)
    if column := symbol_column(descriptions.columns, _CLASS_COLUMNS):
        classes = f"{_CONTROL_CLASSES}|housekeeping" if of_mirnas else _CONTROL_CLASSES
        found |= descriptions[column].str.fullmatch(classes, case=False).to_numpy()
    return np.asarray(found, dtype=bool)


def _split_names(measured: Measured) -> tuple[Measured, np.ndarray]:
    """Also the Entrez id that stood beside each name, or an empty string."""
    written = measured.values.index.to_numpy(dtype=object)
    names, symbols, ids = written.copy(), measured.symbols.copy(), np.full(len(written), "", dtype=object)
    for row in np.flatnonzero(measured.values.index.str.contains(r"[_|:;, ]")):
        if match := next(filter(None, (pattern.fullmatch(written[row]) for pattern in _JOINED)), None):
            parts = match.groupdict()
            names[row], symbols[row] = parts["name"], symbols[row] or parts.get("symbol", "")
            ids[row] = parts.get("id", "")
    index = pd.Index(names, dtype=str)
    # Two rows that differ only in what would be cut off keep their whole names.
    index = index.where(~index.duplicated(keep=False) | (ids != "") | index.str.match("MIMAT"), written)
    if not (changed := np.asarray(index != written)).any():
        return measured, ids
    first = changed.argmax()
    note = f"Feature names that join several parts were cut to one: {written[first]!r} is {index[first]!r}."
    return replace(measured, values=measured.values.set_axis(index), symbols=symbols).noting(note), ids


def _ids_for_unclear_names(measured: Measured, ids: np.ndarray) -> Measured:
    """cBioPortal and Firehose give some genes no symbol, or that of another row. Their Entrez ids stand in."""
    names = measured.values.index
    unclear = (names.duplicated(keep=False) | names.isin(["", "?"])) & (ids != "")
    names = names.where(~unclear, ids)
    measured = replace(measured, values=measured.values.set_axis(names), numbers_are_genes=True)
    if unclear.any():
        measured = measured.noting(f"Rows without a symbol of their own ({unclear.sum():,}) go by their Entrez id.")
    repeated = names.duplicated(keep=False) | (names == "")
    few = repeated.mean() <= MOST_AMBIGUOUS
    return measured.without(repeated, "row", "that neither symbol nor id tells apart") if few else measured


def _one_row_per_mirna(measured: Measured, *, by_precursor: bool) -> Measured:
    """miRDeep2 lists a mature miRNA once for each precursor, with the same reads, so a sum would count them twice."""
    names = measured.values.index
    rows = np.flatnonzero(names.duplicated(keep=False))
    if not len(rows) or not (by_precursor or are_mirnas(names[rows])):
        return measured
    repeats = measured.values.iloc[rows]
    by_name = repeats.groupby(level=0)
    if not by_precursor and not by_name.max().equals(by_name.min()):
        return measured  # isomiRs or an array's spots
    most_reads_first = rows[np.argsort(-repeats.sum(axis=1).to_numpy(), kind="stable")]
    surplus = most_reads_first[names[most_reads_first].duplicated()]
    note = (
        f"miRNAs that stand once for each of their precursors ({examples(names[rows].unique())}) keep the row with "
        "the most reads. The rows share their reads, so they were not summed."
    )
    return measured.take(np.delete(np.arange(len(names)), surplus)).noting(note)


def require_no_repeats(measured: Measured, lines: pd.Series) -> None:
    """No feature stands twice. `lines` has the file's names by line, to say where."""
    names = measured.values.index
    if len(repeated := names[names.duplicated()].unique()):
        found = lines.index[lines == repeated[0]]
        # The rows of a series matrix or an archive are numbered from 0, and not by line.
        place = f", lines {found[0]} and {found[1]}" if len(found) > 1 and lines.index[0] > 0 else ""
        raise InputError(
            f"{measured.path}{place}: duplicate feature names: {examples(repeated)}. Merge or rename them."
        )
