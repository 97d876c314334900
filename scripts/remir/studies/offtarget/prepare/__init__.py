"""Reading and checking the sheet and its experiments."""

from remir.studies.offtarget.prepare.experiments import read_experiments

__all__ = ["read_experiments"]
