"""report.html in a browser. Searches and sorts are compared with the full tables."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from remir.formats.results import read_result
from remir.report import page as page_module
from remir.report.names import Query
from remir.report.run import Input
from tests.report.browser import ALL_TABLES_DRAWN, saved, search, wait_for
from tests.report.runs import HOSTILE, analysis, links, report, show, summary
from tests.report.test_names import EXAMPLES

FINDINGS = "epistasis/mine/findings.tsv"


def table_of(page, name=FINDINGS):
    return page.locator(f".table[data-table='{name}']")


def rows_saved(table):
    return read_result(saved(table.get_by_role("button", name="Save these rows")), text=["sample"])


@pytest.fixture(scope="module")
def full(own_report):
    return read_result(own_report.parent / FINDINGS, text=["sample"])


def test_a_filter_sees_every_row_and_puts_the_name_itself_first(visit, own_report, full):
    table = table_of(visit(own_report))
    mirna, disease = full["mirna"], full["disease"]
    is_21 = mirna.isin(["hsa-mir-21", "hsa-miR-21-5p", "hsa-miR-21-3p"])
    expected = {
        "mir21": [is_21],
        "miRNA-21": [is_21],
        "hsa-miR-21-5p": [is_21 & (mirna != "hsa-miR-21-3p"), mirna == "hsa-miR-21-3p"],
        "breast cancer": [disease == "Breast Neoplasms", disease == "Breast Neoplasms, Male"],
        "let-7a MELANOMA": [(mirna == "hsa-let-7a-5p") & (disease == "Melanoma")],
        "sjogren": [disease == "Sjögren's Syndrome"],
        "tp53": [full["gene"] == "TP53", full["gene"] == "TP53I3"],
    }
    for typed, groups in expected.items():
        table.get_by_role("searchbox").fill(typed)
        wanted = pd.concat([full[group] for group in groups], ignore_index=True)
        expect(table.locator("output")).to_have_text(f"{len(wanted):,} of 6,000 rows")
        expect(table.locator("tbody tr").first).to_contain_text(wanted["gene"][0])
        pd.testing.assert_frame_equal(rows_saved(table), wanted)


def test_a_sort_sees_every_row_and_only_rows_on_view_are_drawn(visit, own_report, full):
    table = table_of(visit(own_report))
    for column, ascending in [("effect", True), ("effect", False), ("p", True), ("p", False), ("disease", True)]:
        table.get_by_role("button", name=column, exact=True).click()
        wanted = full.sort_values(column, ascending=ascending, kind="stable", ignore_index=True)
        pd.testing.assert_frame_equal(rows_saved(table), wanted)
    table.locator(".scroll").evaluate("(box) => (box.scrollTop = box.scrollHeight)")
    expect(table.locator("tbody tr").last).to_contain_text(wanted["gene"].iloc[-1])
    assert table.locator("tbody tr").count() < 60


def test_the_page_matches_names_as_python_does(visit, own_report):
    texts = sorted({text for typed, cell, _ in EXAMPLES for text in (typed, cell)})
    in_page = visit(own_report).evaluate(
        """(texts) => texts.map((typed) => texts.map((cell) => Math.max(...parseQuery(typed).map((term) =>
            term.clue.test(cell) ? term.match(parseText(cell)) : NONE))))""",
        texts,
    )
    assert in_page == [[Query(typed).match([cell]) for cell in texts] for typed in texts]


def test_a_mirnas_entry_has_findings_and_empty_tests_and_every_table(visit, own_report, full):
    found = search(visit(own_report), "miRNA-21")
    assert found.locator(".entry li").all_inner_texts() == [
        f"finding hsa-mir-21: {HOSTILE}",
        "tested, nothing found hsa-miR-21-5p: no effect on stage",
    ]
    rows = full["mirna"].str.contains(r"-21\b").sum()
    assert found.locator("summary .label").all_inner_texts() == [f"{rows:,} rows", "1 row"]

    search(found.page, "TP53")
    assert found.locator("summary .label").all_inner_texts() == ["1 row"]
    assert found.locator(".chip").all_inner_texts() == ["TP53I3"]
    assert "is in no table" in search(found.page, "miR-9999").inner_text()


def test_filter_and_rows_agree_after_back(visit, own_report, tmp_path):
    page = visit(own_report)
    table_of(page).get_by_role("searchbox").fill("tp53")
    search(page, "melanoma")
    (tmp_path / "other.html").write_text("<p>Elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    wait_for(page, ALL_TABLES_DRAWN)
    expect(table_of(page).get_by_role("searchbox")).to_have_value("tp53")
    expect(table_of(page).locator("tbody tr")).to_have_count(2)
    expect(page.locator("#search-box")).to_have_value("melanoma")
    expect(page.locator("#found")).to_contain_text("“melanoma” is in")


def test_sent_alone_it_gives_back_what_it_holds_and_marks_the_rest(visit, own_report, tmp_path):
    page, results = visit(shutil.copy(own_report, tmp_path / "report.html")), own_report.parent
    for control, file in [
        (table_of(page).get_by_role("button", name="Save these rows"), FINDINGS),
        (page.get_by_role("button", name="Save PNG"), "epistasis/mine/findings.png"),
        (page.get_by_role("button", name="as BibTeX"), "citations.bib"),
    ]:
        assert saved(control).read_bytes() == (results / file).read_bytes()
    outside = page.locator("a:not([href^='#'])")
    assert outside.all_inner_texts() == ["PDF (in the results folder, not in this page)"]
    outside.click()
    expect(page.locator(".absent")).to_contain_text("findings.pdf did not come with this page")


def test_in_its_folder_a_link_leads_to_its_file(visit, own_report):
    page = visit(own_report)
    with page.expect_request(lambda request: request.url.endswith("epistasis/mine/findings.pdf")):
        page.locator("a.outside").click()


def test_users_text_stays_text(visit, own_report):
    page = visit(own_report, unfold=True)
    assert (page.title(), page.locator("img").count()) == ("remir report", 1)
    assert page.locator(".answer p").all_inner_texts()[1] == HOSTILE
    design = table_of(page, "epistasis/mine/design.tsv")
    expect(design.locator("td").first).to_have_text(HOSTILE)
    assert saved(design.get_by_role("button", name="Save")).read_text().splitlines()[1].startswith("\"'=1")
    assert table_of(page).locator("tbody tr").first.locator("td").nth(3).inner_text() == "001"


def test_a_users_report_opens_with_their_answer(visit, own_report):
    page = visit(own_report)
    text = page.locator("main").inner_text()
    order = ["Two pairs pass", "hmdd_v4", "HMDD 2.0", "Design and quality", "Findings", "paper's method"]
    assert sorted(order, key=text.index) == order
    assert not any(word in text for word in ("not comparable", "hold", "ceRNA", "Title of published/table1"))
    assert text.count("False discovery rate:") == 1
    assert text.index("False discovery rate:") < text.index("Design and quality")
    lost = "“Title of published/table2”, “Title of published/figure4”"
    assert page.locator(".not-made").inner_text() == "3 outputs were not made"
    assert f"Missing: hmdd_v4. The server did not answer. Not made: {lost}." in page.locator("#missing").inner_text()


def test_on_a_phone_hidden_columns_have_a_cue_and_figures_enlarge(visit, own_report):
    page = visit(own_report, width=375, unfold=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    cue = table_of(page, "epistasis/mine/findings/wide.tsv").locator(".more-columns")
    expect(cue).to_have_text("19 more columns →")
    cue.click()
    expect(cue).to_have_text("18 more columns →")
    page.get_by_text("Enlarge", exact=True).click()
    assert page.locator("dialog img").bounding_box()["width"] == 900


def test_in_print_every_column_is_on_the_page(visit, own_report):
    page = visit(own_report, width=720, unfold=True)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    headings = table_of(page, "epistasis/mine/findings/wide.tsv").locator("th:visible").all_inner_texts()
    assert set(headings) == {f"column {number}" for number in range(20)}
    assert page.evaluate("document.documentElement.scrollWidth") == 720
    assert "The first 25 of 6,000 rows are printed." in table_of(page).inner_text()


def test_a_table_that_is_too_large_says_so_beside_each_result(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "ROOM", 20_000)
    results = tmp_path / "results"
    page = visit(report(results, analysis(results, exhibits=[show(results / "epistasis/mine", "findings", links())])))
    expect(table_of(page).locator(".shortened")).to_contain_text("of 6,000 rows")
    assert "only part of 1 large table" in search(page, "TP53").inner_text()
    expect(search(page, "melanoma").locator(".shortened")).to_contain_text("of 6,000 rows")


def test_a_papers_run_opens_with_verdicts_and_names_what_failed(visit, tmp_path):
    results = tmp_path / "results"
    folder = results / "epistasis" / "colon"
    exhibits = [
        show(folder, "published/table1", links(5), paper=True),
        show(folder, "controls/null", figure=True, paper=True, beside="published/table1"),
    ]
    older = Input("mirtarbase", folder / "published/table1.tsv", release="miRTarBase 4.5", last_resort="It has moved.")
    said = summary(facts={"pairs": 84, "null_pairs": 90, "error": 0.9})
    colon = analysis(results, "epistasis", "colon", "paper", exhibits=exhibits, summary=said, inputs=[older])
    failed = analysis(results, "cerna", "lihc", "paper", summary=None, failures=["GDC refused the request."])
    page = visit(report(results, colon, failed), unfold=True)

    assert page.locator(".card .verdict").all_inner_texts() == ["Does not hold", "Could not be tested"]
    assert "on the paper's data" in page.locator(".overview li").first.inner_text()
    text = page.locator("#epistasis").inner_text()
    order = ["act together", "Does not hold", "Chance gives", "rests on the paper's data", "Numbers that the paper"]
    assert sorted(order, key=text.index) == order
    assert page.evaluate("[...document.images].map((image) => image.src.length > 100)") == [True, True]
    assert "ceRNA networks: lihc. GDC refused the request." in page.locator("#failures").inner_text()
    assert "miRTarBase 4.5 was used: It has moved." in page.locator("#missing").inner_text()
