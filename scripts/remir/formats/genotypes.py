"""Genotype calls written in letters, as numbers of copies of one allele."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.cells import clean_cell
from remir.formats.numbers import MISSING

CALL = re.compile(r"[A-Z][/|: ]?[A-Z]|[01][/|][01]|[ABCDGHTRYSWKM]")
NO_CALL = re.compile(r"([-.?0N])(?:[/|: ]?\1)?|NC|No.?Call|U", re.IGNORECASE)
# In a cross, C and D stand for "not A" and "not B", which is no full call.
_CROSS = {"A": "AA", "H": "AB", "B": "BB", "C": "", "D": ""}
# Recombinant inbred lines name their parents, as the BXD mice do B6 and DBA/2.
_BXD = {"B": "BB", "H": "BD", "D": "DD"}
_IUPAC = {base: base * 2 for base in "ACGT"} | {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}


def are_calls(cells: list[str]) -> bool:
    """Whether some cells of a column are genotypes in letters. A few may be anything, as a marker's position is."""
    present = [cell for cell in cells if not _is_no_call(cell)]
    return bool(present) and sum(bool(CALL.fullmatch(cell)) for cell in present) > len(present) / 2


def count_alleles(calls: pd.DataFrame, path: Path) -> tuple[np.ndarray, str]:
    """Markers x samples as 0, 1 and 2, with NaN for no call; and a sentence on which allele was counted.

    That is the one later in the alphabet, and not the rarer, so that two cohorts count the same.
    """
    codes, distinct = pd.factorize(calls.to_numpy(dtype=object).ravel(order="F"), use_na_sentinel=False)
    codes = codes.reshape(calls.shape, order="F")
    written = [clean_cell(str(cell)) for cell in distinct]
    pairs = _as_pairs(written)
    if unread := [call for call in written if call not in pairs]:
        row, column = np.argwhere(codes == written.index(unread[0]))[0]
        raise InputError(
            f"{path}: {unread[0]!r}, of {calls.index[row]!r} in {calls.columns[column]!r}, is no genotype."
        )
    alleles = sorted(set("".join(pairs.values())), reverse=True) or ["A"]
    copies = np.array([[pairs[call].count(allele) for call in written] for allele in alleles], dtype=np.int8)
    is_seen = np.array([of_allele[codes].any(axis=1) for of_allele in copies])  # alleles x markers
    if (too_many := is_seen.sum(axis=0) > 2).any():
        raise InputError(f"{path}: more than two alleles at {examples(calls.index[too_many])}. Split or remove them.")
    if len(alleles) == 2:
        counted, name = np.zeros(len(calls), dtype=int), f"the allele {alleles[0]}"
    else:
        counted, name = is_seen.argmax(axis=0), "whichever of a marker's alleles is later in the alphabet"
    is_called = np.any(copies, axis=0)[codes]
    return np.where(is_called, copies[counted[:, None], codes], np.nan), f"Genotypes count the copies of {name}."


def _as_pairs(written: list[str]) -> dict[str, str]:
    """The two alleles of each spelling that is a genotype, and `""` for each that stands for no call."""
    if {"B", "D"} <= set(written) and not {"A", "C"} & set(written):
        single = _BXD
    else:
        single = _CROSS if {"B", "H"} & set(written) else _IUPAC
    # 0/0 is no call beside letters, but the reference allele twice beside 0/1.
    is_vcf = any("1" in call for call in written)
    pairs = {}
    for call in written:
        if _is_no_call(call) and not (is_vcf and CALL.fullmatch(call)):
            pairs[call] = ""
        elif CALL.fullmatch(call) and (len(call) > 1 or call in single):
            pairs[call] = single.get(call, call[0] + call[-1])
    return pairs


@lru_cache(maxsize=1024)
def _is_no_call(cell: str) -> bool:
    return cell.casefold() in MISSING or bool(NO_CALL.fullmatch(cell))
