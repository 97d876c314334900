"""`remir show` and `remir init`."""

import re
import subprocess
import sys
from itertools import pairwise

import pandas as pd
import pytest
import yaml

from remir import cli
from remir.formats.results import read_result
from remir.report.names import Match, Query
from remir.report.run import Input
from remir.report.show import describe, look_up
from remir.report.summary import MirnaEvidence
from remir.steps import STUDIES
from remir.workflow.settings import Settings
from tests.conftest import ROOT
from tests.report.runs import analysis, report, show, summary
from tests.report.test_names import EXAMPLES


def remir(folder, *arguments):
    program = "import sys; from remir.cli import main; main(); assert 'pandas' not in sys.modules"
    return subprocess.run([sys.executable, "-c", program, *arguments], cwd=folder, capture_output=True, text=True)


def test_show_prints_the_latest_run_without_heavy_imports(own_report):
    done = remir(own_report.parent.parent, "show", "miRNA-21")
    rows = read_result(own_report.parent / "epistasis/mine/findings.tsv")["mirna"].str.contains(r"-21\b").sum()
    assert done.returncode == 0, done.stderr
    assert "hsa-miR-21-5p [tested]: no effect on stage" in done.stdout
    assert f"5 of {rows:,} rows" in done.stdout
    assert "1  epistasis/mine/published/table1.tsv" in done.stdout
    assert "210" not in done.stdout


def test_show_says_what_is_wrong(own_report, tmp_path):
    assert "no finished run" in remir(tmp_path, "show", "TP53").stderr
    assert "is not a name" in remir(own_report.parent, "show", "?").stderr
    assert "is in no table" in remir(own_report.parent, "show", "lung", "cancer").stdout


@pytest.mark.parametrize("note", ["plain", 'two\nlines, "quoted"'])
def test_the_fast_scan_loses_no_row(tmp_path, note):
    results, cells = tmp_path / "results", sorted({cell for _, cell, _ in EXAMPLES})
    table = pd.DataFrame({"feature": cells, "note": note})
    report(results, analysis(results, exhibits=[show(results / "epistasis/mine", "findings", table)]))
    for typed in {typed for typed, _, _ in EXAMPLES}:
        matches = {cell: Query(typed).match([cell]) for cell in cells}
        worst = Match.MENTION if min(matches.values()) <= Match.MENTION else Match.PART
        found = [row["feature"] for hit in look_up(typed, results)[0] for _, row in hit.rows]
        assert found == sorted((cell for cell in cells if matches[cell] <= worst), key=matches.get)


def test_a_renamed_mirna_is_found_by_either_name(tmp_path):
    results = tmp_path / "results"
    (tmp_path / "aliases.txt").write_text("MI0000443\thsa-mir-124a-1;hsa-mir-124-1;\n")
    exhibits = [show(results / "epistasis/mine", "findings", pd.DataFrame({"feature": ["hsa-mir-124a-1"]}))]
    said = summary(mirnas=[MirnaEvidence("hsa-mir-124a-1", "finding", "main effect")])
    inputs = [Input("mirbase_aliases", tmp_path / "aliases.txt")]
    report(results, analysis(results, exhibits=exhibits, summary=said, inputs=inputs))
    for typed in ("miR-124", "miR-124a"):
        assert [hit.table["file"] for hit in look_up(typed, results)[0]] == [
            "mirnas.tsv",
            "epistasis/mine/findings.tsv",
        ]


def test_users_text_cannot_move_the_terminals_cursor(tmp_path):
    results, clear = tmp_path / "results", "\x1b[2J"
    table = pd.DataFrame({"gene": ["TP53", f"TP53I3{clear}"], f"=stage{clear}": [f"-a{clear}", "b"]})
    report(results, analysis(results, exhibits=[show(results / "epistasis/mine", "findings", table, title=clear)]))
    lines = describe("TP53", results)
    assert all(line.isprintable() for line in lines)
    assert [line.split()[:2] for line in lines[3:5]] == [["gene", "=stage"], ["TP53", "-a"]]
    assert lines[-1].startswith("Similar names: TP53I3")


@pytest.mark.parametrize("option", [["--configfile", "{}"], ["--configfile={}"]])
def test_a_shipped_config_is_found_from_any_folder(tmp_path, monkeypatch, option):
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.os, "execv", lambda program, command: started.extend(command))
    monkeypatch.setattr(sys, "argv", ["remir", *(word.format("config/papers.yaml") for word in option)])
    cli.main()
    assert started[-len(option) :] == [word.format(ROOT / "config/papers.yaml") for word in option]


@pytest.mark.parametrize("study", STUDIES)
def test_init_writes_one_study_and_explains_each_key(tmp_path, monkeypatch, study):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["remir", "init", "--study", study])
    cli.main()
    text = (tmp_path / "config.yaml").read_text()
    assert [path.name for path in (tmp_path / "examples").iterdir()] == [study]
    with_defaults = re.sub(r"(?m)^( *)# (\w+: .+)$", r"\1\2", text)
    for config in (text, with_defaults):
        assert list(Settings(yaml.safe_load(config), ROOT).configured) == [(study, "example")]
    lines = [line.strip() for line in text.partition("example:")[2].splitlines()[1:] if line.strip()]
    keys = [(above, line) for above, line in pairwise(lines) if not line.startswith("##")]
    assert [line for above, line in keys if not above.startswith("## ")] == []
