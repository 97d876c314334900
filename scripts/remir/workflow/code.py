"""Ties a rule to the code that it runs. Snakemake does not see edits to a package that a script imports."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# Parsing every module would cost each start of Snakemake half a second; ruff keeps imports in these forms.
_IMPORT = re.compile(r"^\s*(?:from (remir[\w.]*) import (\([^)]*\)|.*)|import (remir[\w.]*))", re.MULTILINE)


def call(function: str) -> str:
    """`params.call` for `"remir.module:function"`. It changes with that module and with all that it imports."""
    digest = hashlib.sha256()
    for module in sorted(dependencies(function.partition(":")[0])):
        digest.update(_source(module).encode())
    return f"{function}@{digest.hexdigest()[:16]}"


def dependencies(module: str) -> set[str]:
    """The module and every module of remir that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += imports(current)
    return found


@cache
def imports(module: str) -> list[str]:
    candidates = []
    for origin, names, whole in _IMPORT.findall(_source(module)):
        candidates += [whole] if whole else [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in candidates if _file(name).is_file()]


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _source(module: str) -> str:
    return _file(module).read_text(encoding="utf-8")
