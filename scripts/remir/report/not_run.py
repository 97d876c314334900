"""Outputs that could not be made, and say why."""

from collections.abc import Sequence
from pathlib import Path

from remir.formats.results import write_not_run
from remir.report.style import save_message


def not_run(reason: str, tables: Sequence[Path], *figures: Sequence[Path], simulated: bool) -> None:
    for path in tables:
        write_not_run(reason, path)
    for paths in figures:
        save_message(f"Not run: {reason.removesuffix('.')}.", paths, simulated=simulated)
