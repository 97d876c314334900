"""`remir init`: a commented config that runs as it is, on simulated example files that show each format."""

import json
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from remir.errors import InputError, RemirError
from remir.workflow.schema import Schema, read_yaml
from remir.workflow.settings import SIMULATED, STUDIES, Settings

HEADING = """\
# Run this with: remir --cores all --configfile config.yaml
# It runs as it is, on the simulated files in examples/. Delete the studies that you do not need, and put your own
# files in place of the examples. Paths are relative to the folder that you run in. Commented keys show their defaults.
"""
LABEL = "data: simulated # Delete this line once the inputs are your own."


def write_starter(folder: Path, root: Path, snakemake: list[str]) -> None:
    config, examples = folder / "config.yaml", folder / "examples"
    if taken := [path for path in (config, examples) if path.exists()]:
        raise InputError(f"{taken[0]} already exists. Name another folder, as in `remir init my_project`.")
    demo = Settings({}, root)
    with tempfile.TemporaryDirectory() as scratch:
        targets = [path for analysis in demo.analyses() for path in analysis.files if path.startswith(demo.results)]
        made = subprocess.run([*snakemake, *targets, "--cores", "all"], cwd=scratch, capture_output=True, text=True)
        if made.returncode:
            raise RemirError(f"The examples could not be made:\n{made.stderr}")
        shutil.copytree(Path(scratch, demo.results, "simulated"), examples)

    schemas = root / "workflow" / "schemas"
    general = read_yaml(schemas / "config.schema.yaml")["properties"]
    lines = [HEADING, *_keys({key: general[key] for key in general if key not in STUDIES}, {"results": "results/mine"})]
    for study in STUDIES:
        example = next(iter(demo.config[study].values()))
        keys = _keys(read_yaml(schemas / f"{study}.schema.yaml")["properties"], example)
        lines += ["", f"{study}:", "  example: # Any name; add as many analyses as you like."]
        lines += [f"    {line}" for line in (LABEL, *keys)]
    config.write_text("\n".join(lines).replace(SIMULATED, "examples/") + "\n", encoding="utf-8")
    print(f"Wrote {config} and {examples}. In {folder.absolute()}, run: remir --cores all --configfile config.yaml")


def _keys(properties: dict[str, Schema], given: dict[str, Any]) -> Iterator[str]:
    """Each key under its description. JSON is YAML, and keeps a value on one line."""
    for key, schema in properties.items():
        yield from textwrap.wrap(schema.get("description", ""), 110, initial_indent="## ", subsequent_indent="## ")
        nested = {name: part["default"] for name, part in schema.get("properties", {}).items() if "default" in part}
        if key in given:
            yield f"{key}: {json.dumps(given[key])}"
        else:
            yield f"# {key}: {json.dumps(nested or schema['default'])}" if "default" in schema else f"# {key}:"
