"""Headless Chromium, on pages that are files."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ALL_TABLES_DRAWN = """[...document.querySelectorAll('.table[data-table]')]
    .every((host) => host.view || host.closest('details:not([open])'))"""


# Playwright allows one instance at a time, and two folders of tests use this.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page, which must then raise no error and ask for nothing from the network."""
    context, trouble = browser.new_context(), []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("request", lambda asked: asked.url.startswith("http") and trouble.append(asked))

    def visit(file, width=1200, unfold=False):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        if unfold:
            page.get_by_role("button", name="Unfold all").click()
        wait_for(page, ALL_TABLES_DRAWN)
        return page

    yield visit
    context.close()
    assert trouble == []


def wait_for(page, condition):
    """Playwright's own way needs `eval`, which the page forbids."""
    for _ in range(600):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(50)
    raise TimeoutError(condition)


def search(page, typed):
    page.locator("#search-box").fill(typed)
    wait_for(page, "found.dataset.query === document.getElementById('search-box').value")
    return page.locator("#found")


def saved(control):
    with control.page.expect_download() as download:
        control.click()
    return download.value.path()
