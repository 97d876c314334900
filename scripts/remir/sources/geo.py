"""NCBI GEO: where each of its files is, and whether one has arrived whole."""

import gzip
import re
import tempfile
from pathlib import Path
from urllib.parse import quote

from remir.errors import DownloadError, InputError
from remir.sources.catalogue import GEO_FILES, Source
from remir.sources.client import NotFound
from remir.sources.download import Downloader
from remir.sources.verify import BadContent, verify_content

RECORDS = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
COUNTS = "https://www.ncbi.nlm.nih.gov/geo/download/?type=rnaseq_counts"
"""The tables that NCBI itself counts from a series' reads. They are not among its supplementary files."""

_NCBI_COUNTS = re.compile(r"_(raw|norm)_counts_\S+_NCBI\.tsv\.gz")
_NAME = re.compile(r"(?P<accession>G(?P<kind>SE|SM|PL)\d+)(?P<rest>[-_.][^/\\{}<>]+)?")
_SECTIONS = {"SE": "series", "SM": "samples", "PL": "platforms"}


def geo_source(name: str) -> Source:
    """The source for a file name as GEO spells it, or for the SOFT record of a bare GSM or GPL accession.

    URLs are built from the name, because GEO's folder listings are often out of service.
    """
    parts = _NAME.fullmatch(name)
    if not parts or (parts["kind"] == "SE" and not parts["rest"]):
        raise InputError(
            f"{name!r} is not a GEO file. Give a name such as GSE27431_series_matrix.txt.gz, GSE26996_RAW.tar or "
            "GPL570.annot.gz, or the accession of a sample or platform."
        )
    accession, rest = parts["accession"], parts["rest"]
    if not rest:
        return Source(name, f"{name}.soft", f"{RECORDS}?targ=self&acc={name}&form=text&view=full")
    if _NCBI_COUNTS.fullmatch(rest):
        return Source(name, name, f"{COUNTS}&acc={accession}&format=file&file={quote(name)}")
    endings = {"_series_matrix.txt.gz": "matrix", "_family.soft.gz": "soft", ".annot.gz": "annot"}
    folder = next((folder for ending, folder in endings.items() if rest.endswith(ending)), "suppl")
    stub = re.sub(r"\d{1,3}$", "nnn", accession)
    return Source(name, name, f"{GEO_FILES}/{_SECTIONS[parts['kind']]}/{stub}/{accession}/{folder}/{quote(name)}")


def fetch_geo(name: str, downloader: Downloader) -> Path:
    """The verified file."""
    return downloader.fetch(geo_source(name), verify=_verify)


def fetch_series_matrices(series: str, downloader: Downloader) -> list[Path]:
    """A series' one matrix or, if it spans several platforms, the matrix of each."""
    mirrored = {path.name for path in downloader.mirror_files if path.match(f"{series}-GPL*_matrix.txt.gz")}
    if mirrored and downloader.offline:
        return [fetch_geo(name, downloader) for name in sorted(mirrored)]
    try:
        return [fetch_geo(f"{series}_series_matrix.txt.gz", downloader)]
    except NotFound:
        return [fetch_geo(f"{series}-{gpl}_series_matrix.txt.gz", downloader) for gpl in _platforms(series, downloader)]


def _platforms(series: str, downloader: Downloader) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, f"{series}.soft")
        downloader.transfer(series, f"{RECORDS}?targ=self&acc={series}&form=text&view=brief", record, verify=_verify)
        platforms = re.findall(rb"^!Series_platform_id = (GPL\d+)", record.read_bytes(), re.MULTILINE)
    if len(platforms) < 2:
        raise DownloadError(f"GEO has no series matrix for {series}. Write its sample sheet by hand.")
    return [platform.decode() for platform in platforms]


def _verify(path: Path) -> None:
    """GEO publishes no checksums and sends records without a length, so only the end markers show a whole file."""
    verify_content(path)
    if not path.name.endswith(("_series_matrix.txt.gz", ".soft", ".soft.gz", ".annot.gz")):
        return
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        markers = [line.rstrip() for line in lines if line.startswith((b"!", b"^"))]
    begun, ended = (sum(line.endswith(marker) for line in markers) for marker in (b"_table_begin", b"_table_end"))
    if not markers:
        raise BadContent("the reply was not a GEO record")
    if begun != ended or not (begun or path.name.startswith("GSE")):
        raise BadContent("the record has no table, or one that is cut short")
