"""What docs/sources.md and docs/tcga.md say of the catalogue and the clients."""

import re

from remir.sources import gdc
from remir.sources.catalogue import read_catalogue
from tests.conftest import ROOT
from tests.manual import assert_page_says


def test_the_table_of_last_resorts_names_every_source_that_has_one():
    catalogue = read_catalogue(ROOT / "config/sources.tsv")
    having = {name for name, source in catalogue.items() if len({one.release for one in source.addresses}) > 1}
    table = (ROOT / "docs/sources.md").read_text().partition("| Last resort |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == having


def test_the_numbers_of_cohorts_and_of_files_in_an_archive():
    cohorts = set(re.findall(r"TCGA-[A-Z]+", (ROOT / "config/tcga.yaml").read_text()))
    assert_page_says("docs/tcga.md", f"all {len(cohorts)} cohorts", f"archives of {gdc.BATCH_SIZE}")
