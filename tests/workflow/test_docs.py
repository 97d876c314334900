"""The manual's commands, code and links work, and its keys are the product's."""

import importlib
import os
import re
import sys
from pathlib import Path

import pytest

from remir.steps import STUDIES
from remir.workflow.settings import analysis_schema
from tests.conftest import ROOT
from tests.workflow.conftest import run

PAGES = [ROOT / "README.md", ROOT / "config/README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/*.md"))]
# Stands in for ./run. What needs the network, a cluster or conda, or is run in full by another test, is only planned.
LAUNCHER = """#!/usr/bin/env bash
case "$*" in
    *--sdm*) exec "$@" --list-rules ;;
    *--configfile* | */drafts/*) exec "$@" --dry-run ;;
    pytest*) cd "$CHECKOUT" && exec "$@" --collect-only --quiet ;;
    "python -m benchmarks"*) cd "$CHECKOUT" && exec python -m "$3" --help ;;
    *) exec "$@" ;;
esac
"""


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in PAGES for block in fence.findall(page.read_text(encoding="utf-8"))]


@pytest.mark.slow
def test_shell_commands(finished):
    (finished / "run").write_text(LAUNCHER)
    (finished / "run").chmod(0o755)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    scripts = dict.fromkeys(block for _, block in blocks("sh"))
    assert len(scripts) > 8
    for script in scripts:
        planned = script.replace("pip install", f"uv pip install --dry-run --python {sys.executable}")
        run(["bash", "-euc", planned], finished, PATH=path, CHECKOUT=str(ROOT))


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=[page for page, _ in blocks("python")])
def test_python_examples(page, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(code, page, "exec"), {})


def test_the_modules_have_the_functions_that_the_manual_lists():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    rows = re.findall(r"^\| (`remir\.[\w.`, ]+`) \| (.*) \|$", text, re.MULTILINE)
    assert len(rows) > 10
    for modules, offered in rows:
        first, *others = re.findall(r"`([\w.]+)`", modules)
        package = first.rpartition(".")[0]
        names = [first, *(one if "." in one else f"{package}.{one}" for one in others)]
        known = {name for module in names for name in dir(importlib.import_module(module))}
        # What follows a sentence's "with" describes a result.
        assert set(re.findall(r"`(\w+)[`(]", offered.partition(" with ")[0])) <= known, modules


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    links = [
        (page.name, page.parent / (file or page.name), anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 20
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []


@pytest.mark.parametrize("study", STUDIES)
def test_every_key_is_in_the_manual(study):
    pages = [ROOT / "config/README.md", *ROOT.glob(f"docs/{study}*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [key for key in analysis_schema(ROOT, study)["properties"] if not re.search(rf"`{key}\b", text)] == []
