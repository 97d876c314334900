"""Ties a rule to the code that it runs. Snakemake does not see edits to a package that a script imports."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# Parsing every module would cost each start of Snakemake half a second; ruff keeps imports in these forms.
_IMPORT = re.compile(r"^\s*(?:from (remir[\w.]*) import (\([^)]*\)|.*)|import (remir[\w.]*))", re.MULTILINE)


def call(function: str, data: str = "") -> str:
    """`params.call` for `"remir.module:function"`.

    It changes with that module, with all that it imports, and with the package's files that match the glob `data`.
    """
    modules = map(_file, dependencies(function.partition(":")[0]))
    return f"{function}@{_digest([*modules, *(PACKAGE.glob(data) if data else [])])}"


def package_digest() -> str:
    return _digest(PACKAGE.rglob("*.py"))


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
    for origin, names, whole in _IMPORT.findall(_source(_file(module))):
        candidates += [whole] if whole else [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in candidates if _file(name).is_file()]


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256("\0".join(map(_source, sorted(files))).encode()).hexdigest()[:16]


@cache
def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")
