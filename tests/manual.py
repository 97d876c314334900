"""Holds the figures that the manual quotes against the values that `check` holds the results against."""

import csv
import re

from tests.conftest import ROOT


def expected(config, study):
    """The recorded values of a study's analysis under `results/expected/<config>`, as `values[table][item]`."""
    [path] = (ROOT / "results/expected" / config).glob(f"{study}.*.tsv")
    values = {}
    with path.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            values.setdefault(row["table"].partition(".tsv")[0], {})[row["item"]] = _as_number(row["value"])
    return values


def assert_page_says(page, *phrases):
    """Wherever its lines break."""
    text = " ".join((ROOT / page).read_text(encoding="utf-8").split())
    # "11 pairs" must not be found in "211 pairs", nor "AUC 0.8" in "AUC 0.85".
    absent = [one for one in phrases if not re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(one)}(?![.,]?\d)", text)]
    assert absent == [], f"{page} does not say {absent}"


def _as_number(text):
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text
