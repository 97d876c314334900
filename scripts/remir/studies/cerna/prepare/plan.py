"""What must be fetched before the user's files can be checked."""

from pathlib import Path

from remir.results import Plan
from remir.samples.matrix import read_together
from remir.studies.cerna.prepare.cohort import has_accessions


def plan(mirnas: Path, samples: Path) -> Plan:
    """`prepare` needs miRBase only to name accessions. Without any, a bad file costs no download of it."""
    [measured] = read_together([mirnas], samples)
    return Plan(files={}, unneeded=[] if has_accessions(measured) else ["mirbase"])
