"""An experiment from finished tests of expression, one for each reagent."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from remir.formats.changes import read_changes
from remir.formats.checks import require_at_least
from remir.formats.platforms import read_probe_symbols
from remir.samples.measured import Measured
from remir.stats.contrasts import Contrasts, with_shared_controls
from remir.stats.trends import local_spread
from remir.studies.offtarget.prepare.naming import GeneNames
from remir.studies.offtarget.prepare.values import Read
from remir.studies.offtarget.response import LEAST_GENES, best_rows
from remir.studies.offtarget.results import LEAST_P, Response


def read_finished(rows: pd.DataFrame, paths: Mapping[str, Path], names: GeneNames) -> Read:
    """Several files are joined on the genes that all of them tested."""
    rows = rows[rows["treated"]]
    path, tables = paths[rows["file"].iloc[0]], [read_changes(paths[file]) for file in rows["file"]]
    joined = pd.concat(map(_without_repeats, tables), axis=1, join="inner").sort_index()
    require_at_least(len(joined), LEAST_GENES, "tested genes in every file" if tables[1:] else "tested genes", path)
    symbols = joined[["symbol"]].iloc[:, 0].to_numpy(dtype=object)
    if (platform := rows["platform"].iloc[0]) in paths:
        symbols = read_probe_symbols(paths[platform], joined.index)
    measured = Measured(
        joined[["change"]], path, symbols, np.zeros(len(joined), dtype=bool), numbers_are_genes=not platform
    )
    features, losses = names.of_features(measured, rows["organism"].iloc[0])
    genes = best_rows(features.assign(mean_log2=joined[["level"]].mean(axis=1).to_numpy()))
    require_at_least(len(genes), LEAST_GENES, "named genes", path)

    changes, p = (joined[[column]].to_numpy()[genes.index] for column in ("change", "p"))
    has_p = not np.isnan(p).any()
    errors = np.column_stack([local_spread(one, genes["mean_log2"].fillna(0).to_numpy()) for one in changes.T])
    if has_p:
        # The errors with which a normal test gives the table's own P-values. A change of zero implies none.
        z = np.maximum(-ndtri(np.maximum(p, LEAST_P) / 2), 1e-3)
        errors = np.where(changes != 0, np.abs(changes) / z, errors)
    contrasts = Contrasts(changes, errors, np.full(len(genes), np.inf), with_shared_controls(len(tables)))
    response = Response(genes.reset_index(drop=True), list(rows["reagent"]), contrasts, has_p)
    longest = max(map(len, tables))
    record = {
        "samples": 0,
        "scale": "finished test",
        "rows_read": longest,
        "rows_not_in_every_file": longest - len(joined),
    }
    return Read(response, genes, record | losses | {"genes_tested": len(genes)}, [])


def _without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Of a name that stands twice, the better expressed row counts."""
    ranked = table.sort_values("level", ascending=False, kind="stable")
    return ranked[~ranked.index.duplicated()]
