"""report.html in headless Chromium, sent alone to another folder."""

import os
import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from remir.formats.results import write_table
from remir.report.claims import write_claims
from remir.report.mirnas import write_mirnas
from remir.report.page import write_page
from remir.report.provenance import write_provenance
from remir.report.summary import Exhibit, MirnaEvidence, Summary
from tests.conftest import ROOT

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
HOSTILE = """<script>document.title = 1</script><img src=x onerror="document.title = 2"> {{ 1 + 1 }} $(x) '"""


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def visit(browser, file, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 800})
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request", lambda request: request.url == file.as_uri() or request.url[:5] == "data:" or trouble.append(request)
    )
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert trouble == []
    return page


@pytest.fixture(scope="module")
def small_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = {name: folder / name for name in ("claims", "mirnas", "provenance")}
    table = pd.DataFrame(
        {"gene": [HOSTILE, *(f"g{n}" for n in range(11))], "sample": "001", "p": [10.0**-n for n in range(12)]}
    )
    write_table(table, folder / "findings.tsv")
    exhibit = Exhibit(HOSTILE, HOSTILE, table="findings")
    evidence = [MirnaEvidence(name, "finding", HOSTILE) for name in ("hsa-miR-21-5p", "miR-21", HOSTILE)]
    Summary(HOSTILE, HOSTILE, HOSTILE, [exhibit], [], HOSTILE, evidence, [HOSTILE]).write(folder / "summary.json")
    analyses = [{"study": "cerna", "name": "mine", "data": "own", "skipped": []}]
    common = {"summaries": [folder / "summary.json"], "analyses": analyses}
    stated = sorted((ROOT / "config" / "claims").glob("*.tsv"))
    write_claims(stated=stated, measured=None, analyses=[], absent={}, claims=files["claims"])
    write_mirnas(**common, mirbase=None, mirnas=files["mirnas"])
    config = {"seed": 1, "results": HOSTILE}
    write_provenance(files=stated, config=config, urls={}, versions={"snakemake": "9"}, provenance=files["provenance"])
    write_page(**common, **files, absent={}, page=folder / "report.html")
    return folder / "report.html"


def test_users_text_stays_text(browser, small_report):
    page = visit(browser, small_report)
    assert page.title() == "remir report"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.locator("#cerna tbody tr").first.locator("td").all_inner_texts() == [HOSTILE, "001", "1"]
    assert page.locator(".banner").count() == 0


def test_tables_sort_by_value_and_filter(browser, small_report):
    table = visit(browser, small_report).locator("#cerna .table")
    table.get_by_role("button", name="p", exact=True).click()
    assert table.locator("tbody td:first-child").all_inner_texts()[:3] == ["g10", "g9", "g8"]
    table.get_by_role("searchbox").fill("G1 001")
    assert table.locator("tbody tr:visible td:first-child").all_inner_texts() == ["g10", "g1"]


def test_mirnas_are_listed_under_one_name(browser, small_report):
    names = visit(browser, small_report).locator("#mirnas tbody td:first-child").all_inner_texts()
    assert names.count("hsa-mir-21") == 2


@pytest.mark.slow
@pytest.mark.parametrize("width", [375, 1400])
def test_the_demo_page_stands_alone_and_fits(browser, demo, tmp_path, width):
    page = visit(browser, shutil.copy(demo / "results/demo/report.html", tmp_path / "report.html"), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert "Simulated data" in page.locator(".banner").inner_text()
    assert page.locator(".card:not(.idle)").count() == 4
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert len(widths) > 20
    assert min(widths) > 0
    links = page.evaluate("[...document.links].map((link) => decodeURIComponent(link.getAttribute('href')))")
    assert [link for link in links if link[0] != "#" and not (demo / "results/demo" / link).exists()] == []
