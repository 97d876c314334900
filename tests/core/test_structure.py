import ast
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from remir.workflow.code import PACKAGE, imports
from tests.conftest import ROOT

MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if path.name != "__init__.py"
}
SHARED = {"errors", "methods", "stats", "formats", "identifiers", "sources"}
MAY_IMPORT = {
    "errors": set(),
    "methods": set(),
    "stats": {"errors", "methods"},
    "formats": {"errors", "identifiers"},
    "identifiers": {"errors", "formats"},
    "sources": {"errors", "formats", "identifiers"},
    "report": SHARED,
    "studies": SHARED | {"report"},
    "workflow": {"errors", "sources"},
    "cli": {"errors", "workflow"},
}


def parsed_imports(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import, which the code digest does not follow"
            yield from [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]


def test_imports_go_one_way():
    for module in MODULES:
        _, folder, *rest = module.split(".")
        for imported in imports(module):
            _, other, *other_rest = imported.split(".")
            assert other in MAY_IMPORT[folder] | {folder}, f"{module} imports {imported}"
            assert other != "studies" or other_rest[0] == rest[0], f"{module} imports {imported}"


def test_the_code_digest_follows_every_import():
    for module in MODULES:
        assert set(imports(module)) == set(parsed_imports(module)) & set(MODULES), module


def test_methods_know_nothing_of_plots_or_the_workflow():
    for module in filter(re.compile(r"remir\.methods\.").match, MODULES):
        libraries = {name.split(".")[0] for name in parsed_imports(module)}
        assert not libraries & {"matplotlib", "snakemake", "requests"}, module


def test_parsing_the_workflow_loads_no_numerical_library():
    code = "import sys, remir.workflow.settings, remir.workflow.job; print({'numpy', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def canonical(name):
    return name.lower().replace("_", "-")


def test_the_conda_environment_has_the_locked_version_of_each_library():
    environment = yaml.safe_load((ROOT / "envs" / "remir.yaml").read_text())
    pinned = dict(canonical(line).split("==") for line in environment["dependencies"][-1]["pip"])
    locked = set(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE))
    assert set(pinned.items()) <= locked
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {canonical(re.match(r"[\w-]+", line)[0]) for line in declared}
    assert {name for name in names if not name.startswith("snakemake")} <= set(pinned)


@pytest.mark.parametrize("rules", sorted((ROOT / "workflow" / "rules").glob("*.smk")), ids=lambda path: path.name)
def test_every_job_has_a_log_threads_and_resources(rules):
    for rule in re.split(r"^(?=rule |checkpoint )", rules.read_text(), flags=re.MULTILINE)[1:]:
        wanted = ["log:", "threads:", "mem_mb=", "runtime="] if "script:" in rule else []
        assert [key for key in wanted if key not in rule] == [], rule.splitlines()[0]
