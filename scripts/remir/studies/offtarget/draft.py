"""A draft sample sheet for a GEO series. The user checks its groups, which are guessed from titles."""

import re
from pathlib import Path

import pandas as pd

from remir.formats.agilent import GREEN, RED
from remir.formats.archives import TABLE_NAME
from remir.formats.geo import SeriesMatrix, read_series_matrix
from remir.formats.results import write_table
from remir.sources.download import Downloader
from remir.sources.geo import fetch_series_matrices

_CONTROL = re.compile(
    r"(?<![a-z])(control|ctrl|mock|neg(ative)?|nc|scr(ambled?)?|untreated|untransfected)(?![a-z])", re.I
)
_MIRNA = re.compile(r"(?<![a-z])(anti[-_ ]?)?(?:pre[-_ ]?)?(mir|let)[-_ ]?(\d+[a-z]?(?![a-z]))(?:[-_]([35]p))?", re.I)
COLUMNS = [
    *("experiment", "sample", "group", "file", "column", "accession", "pair", "mirna", "platform", "organism"),
    *("title", "characteristics"),
]


def run(*, series: str, downloader: Downloader, sheet: Path) -> None:
    write_table(draft_sheet(series, fetch_series_matrices(series, downloader)), sheet)


def draft_sheet(series: str, matrices: list[Path]) -> pd.DataFrame:
    """A row for each sample, or for each channel of an Agilent two-colour array. A group not guessed is left empty."""
    rows = []
    for path in matrices:
        matrix = read_series_matrix(path)
        for accession, sample in matrix.samples.iterrows():
            shared = {"experiment": series, "sample": accession, "accession": accession, "title": sample["title"]}
            rows += [shared | row for row in _rows(str(accession), sample, matrix, path.name)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(accession: str, sample: pd.Series, matrix: SeriesMatrix, matrix_name: str) -> list[dict[str, str]]:
    urls = "; ".join(sample.filter(like="supplementary_file")).split("; ")
    tables = [f"geo:{url.rpartition('/')[2]}" for url in urls if TABLE_NAME.search(url)]
    channels = {"cy3": GREEN, "cy5": RED}
    dyes = [sample.get(f"label_ch{number}", "").lower() for number in (1, 2)]
    if tables and set(dyes) == set(channels):
        return [
            {"sample": f"{accession}_{dye}", "file": tables[0], "column": channels[dye], "pair": accession}
            | _describe(sample, number, [])
            for number, dye in enumerate(dyes, 1)
        ]
    if not matrix.values.empty:
        place = {"file": f"geo:{matrix_name}", "platform": f"geo:{sample['platform_id']}"}
    else:
        whole = [f"geo:{name}" for name in matrix.supplements if TABLE_NAME.search(name)]
        place = {"file": next(iter(tables or whole), ""), "column": "" if tables else sample["title"]}
    return [place | _describe(sample, 1, [sample["title"]])]


def _describe(sample: pd.Series, channel: int, titles: list[str]) -> dict[str, str]:
    """The first text that speaks of a control or a miRNA decides."""
    characteristics = sample.get(f"characteristics_ch{channel}", "")
    described = {"organism": sample.get(f"organism_ch{channel}", ""), "characteristics": characteristics}
    for text in [*titles, sample.get(f"source_name_ch{channel}", ""), characteristics]:
        if _CONTROL.search(text):
            return described | {"group": "control"}
        if found := _MIRNA.search(text):
            parts = ["anti" if found[1] else "", found[2].lower().replace("mir", "miR"), found[3].lower(), found[4]]
            return described | {"group": "treated", "mirna": "-".join(filter(None, parts))}
    return described
