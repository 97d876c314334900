"""The genes of an array's probes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.archives import read_start
from remir.formats.cells import SYMBOL_COLUMNS, simplify, symbol_column
from remir.formats.geo import read_soft
from remir.formats.tables import read_table
from remir.formats.text import decode

# GENE_NAME is the description on Agilent's platforms, so it comes last.
_SPELLINGS = [*SYMBOL_COLUMNS[:-1], "ILMN_Gene", "gene_assignment", "ORF", "gene", SYMBOL_COLUMNS[-1]]
_NO_GENE = "---"


def read_probe_symbols(path: Path, probes: pd.Index) -> np.ndarray:
    """The symbol of each probe, or an empty string, from GEO platform records or a table of probes and symbols.

    A probe of several genes keeps GEO's ` /// ` between them.
    """
    is_soft = decode(read_start(path)).lstrip().startswith("^")
    tables = [record.table() for record in read_soft(path, "platform").values()] if is_soft else [read_table(path)]
    found = pd.Series("", index=probes, dtype=object).to_numpy(copy=True)
    for table in tables:
        column = symbol_column(table.columns, _SPELLINGS)
        if column is None or table.shape[1] < 2:
            raise InputError(
                f"{path} needs a column of probes and one of gene symbols, but has {examples(table.columns, 12)}. "
                "Use the platform's .annot.gz file, or a table with the columns probe and symbol."
            )
        symbols = table[column].map(_assigned_genes) if simplify(column) == "geneassignment" else table[column]
        # Agilent platforms number their spots, and give the probe's name in a later column.
        key = max(table.columns[:6].drop(column, errors="ignore"), key=lambda name: probes.isin(table[name]).sum())
        lookup = symbols.set_axis(table[key])
        found = np.where(found == "", lookup[~lookup.index.duplicated()].reindex(probes, fill_value=""), found)
    if (found == "").all():
        raise InputError(f"{path} gives no symbol to any probe, such as {examples(probes)}. Is it the right platform?")
    return found


def _assigned_genes(assignment: str) -> str:
    """Affymetrix lists `transcript // symbol // ...` for each transcript, with `///` between transcripts."""
    symbols = re.findall(r"(?:^|/// )\S+ // (\S+)", assignment)
    return " /// ".join(symbol for symbol in dict.fromkeys(symbols) if symbol != _NO_GENE)
