"""Several addresses, resuming, dead hosts, broken tables and download folders of earlier versions."""

import gzip
import hashlib
import json
import shutil
import ssl
import subprocess
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import DownloadError
from remir.sources import client
from remir.sources.catalogue import Source, read_catalogue
from remir.sources.download import Downloader
from remir.sources.geo import fetch_geo
from remir.sources.verify import BadContent, verify_content
from tests.conftest import ROOT
from tests.loopback import Loopback

CATALOGUE = read_catalogue(ROOT / "config" / "sources.tsv")
TABLE = b"mirna\tgene\tscore\n" + b"".join(b"hsa-miR-%d\tGENE%d\t0.5\n" % (n, n) for n in range(50))
OLDER = b"mirna\tgene\nhsa-miR-1\tGENE1\n"
PHP_ERROR = (
    b"<br />\n<b>Fatal error</b>:  Maximum execution time of 30 seconds exceeded in <b>/api/index.php</b><br />\n"
)
LARGE = np.random.default_rng(0).bytes(3 << 20)
MOVED = Source("targets", "targets.tsv", "https://example.org/moved", release="2")
ELDER = Source("targets", "old.tsv", "https://example.org/older", release="1")
TARGETS = replace(MOVED, url="https://example.org/first", others=(MOVED, ELDER))


@pytest.fixture
def downloader(server, tmp_path):
    hosts = ["https://example.org", "https://awi.cuhk.edu.cn", "https://www.ncbi.nlm.nih.gov"]
    return Downloader(tmp_path / "downloads", base_urls=dict.fromkeys(hosts, server.url), timeout=0.5, backoff=0)


def kept(downloader):
    return [path for path in downloader.folder.rglob("*") if path.is_file()]


def test_addresses_are_tried_in_order_and_the_one_that_served_is_recorded(downloader, server):
    server.routes |= {"/moved": TABLE, "/older": OLDER}
    fetched = downloader.obtain(TARGETS)
    assert (fetched.path.read_bytes(), fetched.url, fetched.release, fetched.last_resort) == (TABLE, MOVED.url, "2", "")
    record = json.loads(fetched.path.with_name("targets.tsv.json").read_text())
    assert record == {key: getattr(fetched, key) for key in ("url", "release", "sha256", "bytes", "fetched")}
    assert downloader.obtain(TARGETS) == fetched
    assert [request.path for request in server.requests] == ["/first", "/moved"]


def test_a_last_resort_serves_only_until_the_wanted_release_can_be_had(downloader, server):
    server.routes["/older"] = OLDER
    assert downloader.obtain(TARGETS).release == "1"
    again = downloader.obtain(TARGETS)
    assert "404" in again.last_resort and server.count("/older") == 1
    assert replace(downloader, offline=True).fetch(TARGETS) == again.path
    server.routes["/first"] = TABLE
    assert downloader.fetch(TARGETS).read_bytes() == TABLE


def test_the_error_is_one_paragraph_with_every_cause(downloader, server):
    server.routes |= {"/first": 403, "/moved": TABLE + PHP_ERROR}
    with pytest.raises(DownloadError, match=r"first: .*403.*moved: .*Fatal error.*older: .*404.*`skip`"):
        downloader.fetch(TARGETS)


def test_a_password_in_a_base_url_stays_out_of_the_message(downloader, server):
    proxied = replace(downloader, base_urls={"https://example.org": server.url.replace("//", "//me:secret@")})
    with pytest.raises(DownloadError, match="404") as caught:
        proxied.fetch(MOVED)
    assert "secret" not in str(caught.value)


def test_a_gzipped_copy_in_the_mirror_serves(downloader, tmp_path):
    (tmp_path / "targets.tsv.gz").write_bytes(gzip.compress(TABLE))
    mirrored = replace(downloader, mirror=[tmp_path], offline=True)
    assert mirrored.may_have(TARGETS)
    assert mirrored.fetch(TARGETS) == tmp_path / "targets.tsv.gz"


def test_the_catalogue_is_complete_and_survives_a_rules_params():
    for source in CATALOGUE.values():
        assert Source.from_dict(asdict(source)) == source
        assert all(address.release and bool(address.sha256) == bool(address.size) for address in source.addresses)


def as_first_release_stored(downloader, url, file, content):
    stored = downloader.place(url, file)
    stored.parent.mkdir(parents=True)
    stored.write_bytes(content)
    record = {"url": url, "sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content), "fetched": "2026-01-02"}
    stored.with_name(f"{file}.json").write_text(json.dumps(record))
    return stored


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("mirtarbase", "https://awi.cuhk.edu.cn/~miRTarBase/miRTarBase_2025/cache/download/10.0/miRTarBase_MTI.csv"),
        ("encori_mrna", CATALOGUE["encori_mrna"].url),
    ],
)
def test_an_earlier_download_folder_is_used_without_fetching(downloader, server, name, url):
    downloader = replace(
        downloader,
        base_urls=dict.fromkeys(
            ["https://awi.cuhk.edu.cn", "https://rnasysu.com", "https://raw.githubusercontent.com"], server.url
        ),
    )
    stored = as_first_release_stored(downloader, url, CATALOGUE[name].file, TABLE)
    fetched = downloader.obtain(CATALOGUE[name])
    assert (fetched.path, fetched.fetched, fetched.release) == (stored, "2026-01-02", CATALOGUE[name].release)
    assert server.requests == []


def test_a_broken_table_in_an_earlier_download_folder_is_replaced(downloader, server):
    as_first_release_stored(downloader, MOVED.url, MOVED.file, TABLE + PHP_ERROR)
    server.routes["/moved"] = TABLE
    assert downloader.fetch(MOVED).read_bytes() == TABLE


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.tsv", TABLE + PHP_ERROR),
        ("a.tsv", TABLE + b"hsa-miR-9\tGE"),
        ("a.tsv", TABLE + b"Error: MySQL server has gone away\n"),
        ("a.tsv", TABLE + b"<b>Warning</b>: mysqli_query(): lost\t\t\n" + TABLE),
        ("a.tsv", b"Service unavailable, try later"),
        ("a.csv", (TABLE + b"hsa-miR-9\tGE").replace(b"\t", b",")),
        ("a.txt.gz", gzip.compress(TABLE + PHP_ERROR)),
        ("a.txt.gz", gzip.compress(TABLE[:-8])),
        ("a.gmt", b"term\t\tA\tB\nother\t\tC\tD"),
        ("a.gmt", b'{"error": "no such library"}\n'),
        ("a.xml", b"<Set>\n <Record>\n  <Name>a</Name>\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_table_is_never_kept(downloader, server, file, content):
    server.routes["/moved"] = content
    with pytest.raises(DownloadError, match=r"breaks off|error message|not a table"):
        replace(downloader, attempts=1).fetch(replace(MOVED, file=file))
    assert kept(downloader) == []


@pytest.mark.parametrize(
    "content",
    [
        TABLE[:-1],
        TABLE + b"# 50 rows\n\n",
        TABLE + b"hsa-miR-9\t\t\r\n",
        b'a,b,c\n1,"x, y",2\n3,"z",4',
        b"!Series_summary\t<html> as the submitter wrote it\n" + TABLE + b"!series_matrix_table_end\n",
    ],
    ids=["no line end", "note", "empty cells", "quoted", "GEO"],
)
def test_a_whole_table_is_kept(downloader, server, content):
    server.routes["/moved"] = content
    assert downloader.fetch(MOVED).read_bytes() == content


@given(st.integers(len(TABLE) // 4, len(TABLE)))
def test_a_cut_is_noticed_unless_it_leaves_every_cell(tmp_path_factory, length):
    path = tmp_path_factory.mktemp("cut") / "table.tsv"
    path.write_bytes(TABLE[:length])
    if TABLE[:length].splitlines()[-1].count(b"\t") == 2:
        verify_content(path)
    else:
        with pytest.raises(BadContent, match="breaks off"):
            verify_content(path)


def test_a_download_that_keeps_breaking_arrives_piece_by_piece(downloader, server):
    server.routes["/moved"] = LARGE
    server.fail("/moved", *["cut"] * 6)
    assert replace(downloader, attempts=2).fetch(replace(MOVED, file="a.bin")).read_bytes() == LARGE
    assert [request.range for request in server.requests[:3]] == ["", f"bytes={3 << 19}-", f"bytes={9 << 18}-"]


@pytest.mark.parametrize("later", ["same", "changed", "shorter", "no ranges"])
def test_the_next_run_resumes_unless_the_file_has_changed(downloader, server, later):
    source = replace(MOVED, file="a.bin")
    server.routes["/moved"] = LARGE
    server.fail("/moved", "cut", "503")
    with pytest.raises(DownloadError, match="503"):
        replace(downloader, attempts=2).fetch(source)
    server.routes["/moved"] = {"changed": LARGE[::-1], "shorter": LARGE[:99]}.get(later, LARGE)
    server.ranges = later != "no ranges"
    assert downloader.fetch(source).read_bytes() == server.routes["/moved"]
    again = [""] if later in {"changed", "shorter"} else []
    assert [request.range for request in server.requests[2:]] == [f"bytes={3 << 19}-", *again]
    assert sorted(path.name for path in kept(downloader)) == ["a.bin", "a.bin.json"]


def test_a_dead_host_costs_one_wait_in_all_and_is_still_tried(downloader, server, monkeypatch):
    waits = []
    monkeypatch.setattr(client.time, "sleep", waits.append)
    server.routes["/*"] = TABLE
    server.fail("/", *["drop"] * 5)
    for number in range(4):
        with pytest.raises(DownloadError, match="connection failed"):
            # Each job has a downloader of its own.
            replace(downloader, backoff=2).fetch(replace(MOVED, url=f"https://example.org/{number}"))
    assert (waits, len(server.requests)) == ([2], 5)
    assert replace(downloader).fetch(MOVED).read_bytes() == TABLE
    assert not list(downloader.folder.rglob(".down*"))


def test_a_failing_host_gets_fewer_attempts_for_its_other_files(downloader, server):
    server.routes["/*"] = 502
    for path in ("a", "b"):
        with pytest.raises(DownloadError, match="502"):
            replace(downloader).fetch(replace(MOVED, url=f"https://example.org/{path}"))
    assert (server.count("/a"), server.count("/b")) == (5, 2)


def test_mirtarbases_403_is_waited_out(downloader, server):
    server.routes["/miRTarBase/downloads/files/10.0/miRTarBase_SE_WR.csv"] = TABLE
    server.fail("/miRTarBase", "403")
    assert downloader.fetch(CATALOGUE["mirtarbase_strong"].addresses[0]).read_bytes() == TABLE


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_the_extra_cipher_is_for_mirtarbase_alone_and_certificates_are_checked(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("AES128-GCM-SHA256")
    mirtarbase = replace(MOVED, url="https://awi.cuhk.edu.cn/moved")
    with Loopback(tls) as server:
        server.routes["/moved"] = TABLE
        bases = dict.fromkeys(["https://example.org", "https://awi.cuhk.edu.cn"], server.url)
        downloader = Downloader(tmp_path, base_urls=bases, attempts=1)
        for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            monkeypatch.delenv(variable, raising=False)
        with pytest.raises(DownloadError, match="CERTIFICATE_VERIFY_FAILED"):
            downloader.fetch(mirtarbase)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        with pytest.raises(DownloadError, match="HANDSHAKE_FAILURE"):
            downloader.fetch(MOVED)
        assert downloader.fetch(mirtarbase).read_bytes() == TABLE


def test_ncbis_own_counts_come_from_their_own_address(downloader, server):
    name = "GSE164073_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    wanted = {"type": "rnaseq_counts", "acc": "GSE164073", "format": "file", "file": name}
    server.routes["/geo/download/"] = lambda request: gzip.compress(TABLE) if request.query == wanted else 404
    server.fail("/geo", "html")
    assert gzip.decompress(fetch_geo(name, downloader).read_bytes()) == TABLE


def test_a_wrong_file_that_arrives_piece_by_piece_is_not_fetched_for_ever(downloader, server):
    server.routes["/moved"] = LARGE
    server.fail("/moved", *["cut", ""] * 20)
    with pytest.raises(DownloadError, match="checksum"):
        replace(downloader, attempts=3).fetch(replace(MOVED, file="a.bin", sha256="0" * 64))
    assert len(server.requests) == 6
