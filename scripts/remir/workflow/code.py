"""Ties a rule to the code that it runs. Snakemake does not see edits to a package that a script imports."""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent.parent
"""The folder that holds `workflow/` and `config/`, in a wheel or a clone."""

# Parsing every module would cost each start of Snakemake half a second; ruff keeps imports in these forms.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def call(function: str) -> str:
    """`params.call` for `"remir.module:function"`. It changes with that module and with all that it imports."""
    return f"{function}@{code_digest(function)}"


@cache
def code_digest(*functions: str) -> str:
    modules = {module for function in functions for module in dependencies(function.partition(":")[0])}
    return digest_of_files(map(_file, modules))


@cache
def package_digest() -> str:
    return digest_of_files(PACKAGE.rglob("*.py"))


@cache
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
    return [name for name in _imported(module) if name.startswith("remir.") and _file(name).is_file()]


def libraries_in_use() -> dict[str, str]:
    """The version of each library that the loaded modules of remir have imported."""
    ours = [name for name in list(sys.modules) if name.startswith("remir.")]
    named = {name.partition(".")[0] for module in ours for name in _imported(module) if name in sys.modules}
    libraries = sorted(named - sys.stdlib_module_names - {"remir"})
    return {name: str(getattr(sys.modules[name], "__version__", "") or _installed(name)) for name in libraries}


def _installed(library: str) -> str:
    return next((found.version for found in metadata.distributions(name=library)), "")


@cache
def _imported(module: str) -> list[str]:
    found = []
    for origin, names, whole in _IMPORT.findall(_source(_file(module))):
        found += [whole] if whole else [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return found


@cache
def _file(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if (path / "__init__.py").is_file() else path.with_suffix(".py")


def digest_of_files(files: Iterable[Path]) -> str:
    return hashlib.sha256("\0".join(map(_source, sorted(files))).encode()).hexdigest()[:16]


@cache
def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")
