import pandas as pd
import pytest

from remir.report.run import Input
from remir.report.summary import MirnaEvidence
from tests.report.browser import browser, visit  # noqa: F401
from tests.report.runs import HOSTILE, analysis, links, report, show, summary


@pytest.fixture(scope="session")
def own_report(tmp_path_factory):
    """A user's one analysis. Tests only read it."""
    results = tmp_path_factory.mktemp("own") / "results"
    folder = results / "epistasis" / "mine"
    wide = pd.DataFrame({f"column_{number}": [f"a long cell, number {number}"] for number in range(20)})
    exhibits = [
        show(folder, "findings", links(), figure=True),
        show(folder, "design", pd.DataFrame({"column": [HOSTILE], "role": ["ignored"]}), title=HOSTILE),
        show(folder, "findings/wide", wide),
        show(folder, "published/table1", pd.DataFrame({"feature": ["hsa-mir-21"]}), paper=True),
        show(folder, "findings/survival", not_made="the sheet has no times"),
        show(folder, "published/table2", paper=True, not_made="Its source is missing."),
        show(folder, "published/figure4", paper=True, not_made="Its source is missing."),
    ]
    evidence = [
        MirnaEvidence("hsa-miR-21-5p", "tested", "no effect on stage"),
        MirnaEvidence("hsa-mir-21", "finding", HOSTILE),
        MirnaEvidence("hsa-mir-210", "finding", "main effect"),
    ]
    said = summary(
        answer="Two pairs pass a false discovery rate of 0.05.",
        details=[HOSTILE],
        quality=["One sample is an outlier, at the same false discovery rate."],
        mirnas=evidence,
        datasets=["GSE37704"],
        citations=["smyth2004"],
    )
    inputs = [
        Input("hmdd_v2", folder / "findings.tsv", release="HMDD 2.0", citation="li2014hmdd"),
        Input("hgnc", folder / "design.tsv", release="HGNC, unversioned", citation="seal2023", fetched="2025-03-01T10"),
    ]
    missing = {"hmdd_v4": "The server did not answer."}
    lost = ["published/table2", "published/figure4"]
    mine = analysis(results, exhibits=exhibits, summary=said, inputs=inputs, missing=missing, lost=lost)
    return report(results, mine)
