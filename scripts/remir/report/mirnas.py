"""`mirnas.tsv`: each miRNA's evidence from every analysis, under one naming."""

from pathlib import Path
from typing import Any

import pandas as pd

from remir.formats.results import write_table
from remir.identifiers.mirna import MirnaNames
from remir.report.summary import Summary

COLUMNS = ["mirna", "study", "analysis", "kind", "evidence", "name_in_analysis", "data"]


def write_mirnas(
    *, summaries: list[Path] | None, mirbase: list[Path] | None, analyses: list[dict[str, Any]], mirnas: Path
) -> None:
    """The miRNAs with findings in the most studies come first."""
    names = MirnaNames.load(mirbase or [])
    rows = [
        (names.canonical(row.mirna), one["study"], one["name"], row.kind, row.evidence, row.mirna, one["data"])
        for one, path in zip(analyses, summaries or [], strict=True)
        for row in Summary.read(path).mirnas
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).drop_duplicates()
    with_findings = table["study"].where(table["kind"] == "finding").groupby(table["mirna"]).transform("nunique")
    with_anything = table.groupby("mirna")["study"].transform("nunique")
    ranked = table.assign(first=-with_findings, second=-with_anything)
    write_table(ranked.sort_values(["first", "second", "mirna", "study"], kind="stable")[COLUMNS], mirnas)
