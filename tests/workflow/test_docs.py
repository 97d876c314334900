"""The commands, code and links in the manual work."""

import os
import re
import sys
from pathlib import Path

import pytest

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


def test_links_lead_to_files():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 20
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
