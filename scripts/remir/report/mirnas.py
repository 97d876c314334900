"""`mirnas.tsv`: each miRNA's evidence from every analysis, under one naming."""

import pandas as pd

from remir.identifiers.mirna import MirnaNames
from remir.report.names import Match, Query
from remir.report.run import Run

COLUMNS = ["mirna", "study", "analysis", "kind", "evidence", "name_in_analysis", "data"]
KINDS = {"finding": "finding", "published": "paper's method", "tested": "tested, nothing found", "input": "input"}
"""By weight, each with its label in the page."""


def gather_evidence(run: Run) -> pd.DataFrame:
    """The miRNAs with findings in the most studies come first, and a miRNA's findings before the rest."""
    used = {file.name: file.path for analysis in run.analyses for file in analysis.inputs}
    names = MirnaNames.load([used[name] for name in ("mirbase", "mirbase_aliases") if name in used])
    rows = [
        (names.canonical(row.mirna), one.study, one.name, row.kind, row.evidence, row.mirna, one.data)
        for one in run.analyses
        if one.summary
        for row in one.summary.mirnas
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).drop_duplicates()
    with_findings = table["study"].where(table["kind"] == "finding").groupby(table["mirna"]).transform("nunique")
    with_anything = table.groupby("mirna")["study"].transform("nunique")
    order = {
        "most_findings": -with_findings,
        "most_studies": -with_anything,
        "mirna": table["mirna"],
        "weightiest_kind": table["kind"].map(list(KINDS).index),
        "study": table["study"],
    }
    return table.loc[pd.DataFrame(order).sort_values(list(order), kind="stable").index]


def renamed(evidence: pd.DataFrame) -> list[list[str]]:
    """For each miRNA that an analysis knows by a name that no spelling leads to: all such names, and its own."""
    others: dict[str, list[str]] = {}
    for mirna, name in evidence[["mirna", "name_in_analysis"]].drop_duplicates().itertuples(index=False):
        if name != mirna and Query(mirna).match([name]) > Match.SYNONYM:
            others.setdefault(mirna, []).append(name)
    return [[mirna, *names] for mirna, names in others.items()]
