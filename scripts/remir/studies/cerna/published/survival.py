"""Survival as the paper tests it (Figure 5)."""

from itertools import groupby

import numpy as np
import pandas as pd

from remir.errors import examples
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.stats.survival import cox, high_risk, log_rank
from remir.studies.cerna.prepare.targets import find_genes, mirna_columns
from remir.studies.cerna.results import Cohort, Signatures

MODELS_PER_BATCH = 1000
COX_COLUMNS = ["signature", "rna", "coefficient", "hazard_ratio", "lower_95", "upper_95", "p", "log_rank_p"]


def resolve_signatures(
    cohort: Cohort, names: MirnaNames, signatures: dict[str, list[str]]
) -> tuple[Signatures, list[str]]:
    """The config's signatures as columns of the cohort, and a note on each that has an unknown RNA."""
    if not signatures:
        return {}, []
    written = list(dict.fromkeys(rna for rnas in signatures.values() for rna in rnas))
    genes = dict(zip(written, find_genes(cohort, written, [""] * len(written), GeneSymbols()), strict=True))
    mirnas, ids = mirna_columns(cohort, names, written), cohort.features["feature"].str.upper()
    resolved, notes = {}, []
    for signature, rnas in signatures.items():
        found: dict[str, list[int]] = {}
        for rna in rnas:
            # A gene or a row of the miRNAs' matrix, and otherwise a mature miRNA, which may sum several rows.
            if own := genes[rna] or np.flatnonzero(ids == rna.upper())[:1].tolist():
                found[cohort.names[own[0]]] = own
            else:
                found[rna] = mirnas.get(rna, [])
        if absent := [rna for rna, columns in found.items() if not columns]:
            notes.append(f"The signature {signature} was not tested, as no expressed RNA is named {examples(absent)}.")
        else:
            resolved[signature] = found
    return resolved, notes


def published_models(cohort: Cohort, signatures: Signatures) -> pd.DataFrame:
    """A Cox model of each signature's RNAs, and a log-rank test of its fitted score, both unadjusted."""
    time, event = cohort.outcome
    distinct = list({tuple(columns) for rnas in signatures.values() for columns in rnas.values()})
    place = {columns: number for number, columns in enumerate(distinct)}
    expression = cohort.expression([list(columns) for columns in distinct])[cohort.followed.index].T
    rows = []
    for size, same_size in groupby(signatures, key=lambda name: len(signatures[name])):
        names = list(same_size)
        for start in range(0, len(names), MODELS_PER_BATCH):
            batch = names[start : start + MODELS_PER_BATCH]
            x = expression[[[place[tuple(columns)] for columns in signatures[name].values()] for name in batch]].mT
            fits = cox(x, time, event)
            split = np.repeat(log_rank(high_risk(x, fits.coefficient), time, event).p, size)
            numbers = np.column_stack(
                [part.ravel() for part in (fits.coefficient, *fits.hazard_ratio(), fits.p, split)]
            )
            labels = [(name, rna) for name in batch for rna in signatures[name]]
            rows += [(*label, *values) for label, values in zip(labels, numbers.tolist(), strict=True)]
    return pd.DataFrame(rows, columns=COX_COLUMNS)
