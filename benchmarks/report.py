"""The report in Chromium, by the clock: opening it, and a first search. Skipped where Chromium is not installed.

The demo's and the real data's results in `results/` are first brought up to date.
"""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import DATA, ROOT, Result, Timing, time_command
from tests.report.browser import ALL_TABLES_DRAWN, CHROMIUM, QUIET, wait_for

REPEATS = 3
NEXT_PAINT = "new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))"


def speed() -> Iterator[Result]:
    if not CHROMIUM:
        return
    runs: dict[str, list[str]] = {"demo": []}
    if DATA:
        runs["real"] = ["--configfile", *map(str, sorted(ROOT.glob("tests/configs/*.yaml")))]
    for name, options in runs.items():
        time_command([sys.executable, "-m", "snakemake", "--cores", "2", *options])
        yield from time_report(ROOT / "results" / name / "report.html", f"the {name} run")


def time_report(report: Path, name: str) -> Iterator[Result]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        visits = [_visit(browser, report) for _ in range(REPEATS)]
    size = f"{name}, {report.stat().st_size / 1e6:.1f} MB"
    for task in visits[0]:
        yield Result(task, size, min((visit[task] for visit in visits), key=lambda timing: timing.seconds))


def _visit(browser: Browser, report: Path) -> dict[str, Timing]:
    """In a context of its own, so that nothing is cached."""
    with browser.new_context() as context:
        page = context.new_page()

        def open_report() -> None:
            page.goto(report.as_uri())
            wait_for(page, ALL_TABLES_DRAWN)

        def search(typed: str) -> None:
            page.locator("#search-box").fill(typed)
            wait_for(page, f"found.dataset.query === '{typed}'")

        return {
            "Opening the report, until its tables are drawn": _time(page, open_report),
            "Its first search, which unpacks every table": _time(page, lambda: search("miR-21")),
            "A further search": _time(page, lambda: search("TP53")),
        }


def _time(page: Page, action: Callable[[], None]) -> Timing:
    """The CPU seconds are those of the page's process."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def cpu_seconds() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

    cpu, wall = cpu_seconds(), time.perf_counter()
    action()
    page.evaluate(NEXT_PAINT)
    return Timing(time.perf_counter() - wall, cpu_seconds() - cpu)
