"""`report.html`: one page that holds its own figures, styles and scripts."""

import base64
import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd

from remir.formats.results import NOT_RUN, read_result
from remir.report.claims import NOT_RUN as CLAIM_NOT_RUN
from remir.report.claims import VERDICTS
from remir.report.papers import PAPERS
from remir.report.summary import Summary

# Keeps the page small enough to send by mail.
ROWS_SHOWN = 200
LONGEST_CELL = 160
MIRNA_COLUMNS = ["mirna", "evidence", "kind", "study", "analysis", "name_in_analysis", "data"]


@dataclass(frozen=True)
class TableView:
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    total: int
    not_run: str = ""


def write_page(
    *,
    summaries: list[Path] | None,
    claims: Path,
    mirnas: Path,
    provenance: Path,
    analyses: list[dict[str, Any]],
    absent: dict[str, str],
    page: Path,
) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("remir.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embedded": lambda figure: f"data:image/png;base64,{base64.b64encode(figure.read_bytes()).decode()}",
        "link": lambda file: quote(Path(os.path.relpath(file, page.parent)).as_posix()),
        "table": _view_of_file,
    }
    judged = read_result(claims, text=["published", "reproduced", "reason", "analysis"])
    ran = [
        analysis | {"folder": path.parent, "summary": Summary.read(path), "claims": _claims_of(judged, analysis)}
        for analysis, path in zip(analyses, summaries or [], strict=True)
    ]
    studies = [
        {
            "name": study,
            "paper": paper,
            "verdicts": {
                verdict: int((judged["verdict"][judged["study"] == study] == verdict).sum()) for verdict in VERDICTS
            },
            "analyses": [analysis for analysis in ran if analysis["study"] == study],
            "absent": absent.get(study, ""),
        }
        for study, paper in PAPERS.items()
    ]
    origin = json.loads(provenance.read_bytes())
    html = environment.get_template("page.html").render(
        studies=studies,
        simulated=[analysis for analysis in ran if analysis["data"] == "simulated"],
        analyses=ran,
        mirnas=view(read_result(mirnas, text=MIRNA_COLUMNS)[MIRNA_COLUMNS], rows=None),
        files={"claims": claims, "mirnas": mirnas, "provenance": provenance},
        provenance=origin,
        sources=view(pd.DataFrame(origin["sources"]), rows=None),
        config=json.dumps(origin["config"], indent=2, ensure_ascii=False),
    )
    page.write_text(html, encoding="utf-8")


def view(table: pd.DataFrame, rows: int | None = ROWS_SHOWN) -> TableView:
    if list(table.columns) == [NOT_RUN]:
        return TableView([], [], [], 0, not_run=table.iloc[0, 0])
    shown = table.iloc[:rows].astype(object)
    return TableView(
        columns=[str(name).replace("_", " ") for name in table.columns],
        numeric=[dtype.kind in "iuf" for dtype in table.dtypes],
        rows=[list(map(_cell, row)) for row in shown.itertuples(index=False)],
        total=len(table),
    )


def _view_of_file(path: Path) -> TableView:
    """Only the rows that are shown are kept in memory, since a table may have millions."""
    as_text = read_result(path, text=list(read_result(path, rows=0).columns), rows=ROWS_SHOWN)
    # Our numbers are never written with a leading zero, but sample 001 is.
    names = [name for name, cells in as_text.items() if cells.str.match(r"0\d").any()]
    head = view(read_result(path, text=names, rows=ROWS_SHOWN))
    if head.total < ROWS_SHOWN:
        return head
    with pd.read_csv(path, sep="\t", usecols=[0], dtype=object, skip_blank_lines=False, chunksize=10**6) as chunks:
        return replace(head, total=sum(map(len, chunks)))


def _claims_of(claims: pd.DataFrame, analysis: dict[str, Any]) -> TableView:
    own = claims[(claims["study"] == analysis["study"]) & (claims["analysis"] == analysis["name"])]
    measured = own[(own["reproduced"] != "") & (own["verdict"] != CLAIM_NOT_RUN)]
    columns = {
        "description": "claim",
        "published": "paper",
        "reproduced": "here",
        "verdict": "verdict",
        "reason": "reason",
    }
    return view(measured[list(columns)].rename(columns=columns), rows=None)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.3g}"
    text = str(value)
    return text if len(text) <= LONGEST_CELL else f"{text[: LONGEST_CELL - 1]}…"
