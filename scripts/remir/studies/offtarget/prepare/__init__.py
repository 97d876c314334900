"""Reading and checking the sheet and its experiments."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from remir.studies.offtarget.prepare.experiments import read_experiments

__all__ = ["read_experiments"]


def __getattr__(name: str) -> Any:
    # Loaded at first use, so that `plan` can tell of a wrong sheet before the statistics are imported.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from remir.studies.offtarget.prepare import experiments

    return getattr(experiments, name)
