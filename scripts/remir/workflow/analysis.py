"""One analysis of the config: its values checked, with defaults filled in and files found."""

import copy
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from remir.errors import InputError
from remir.steps import Step
from remir.workflow.files import File, files_in, with_companions
from remir.workflow.layout import record_file, result_file
from remir.workflow.locator import SIMULATED, Locator
from remir.workflow.schema import Schema, conform

ANALYSIS_NAME = r"\w[\w.-]*"


@dataclass(frozen=True)
class Analysis:
    study: str
    name: str
    folder: str
    values: dict[str, Any]
    """Every key of the study's schema. A file is a `File`, and a key that has no file left is None."""
    skipped: dict[str, list[str]]
    """By key, the sources that it does without: those under `skip`, defaults out of reach, and their companions."""
    can_run: bool
    is_vouched_for: bool
    """Whether the data are the paper's or the demo's, for which the paper's method is known to be in reach."""

    @property
    def label(self) -> str:
        return f"{self.study}/{self.name}"

    @property
    def files(self) -> list[str]:
        return [file["path"] for file in files_in(self.values)]

    def jobs_of(self, step: Step) -> list[str]:
        if not step.parts:
            return [step.name]
        parts = self.values[step.parts]
        return [f"{step.name}/{part}_of_{parts}" for part in range(1, parts + 1)]

    def record(self, job: str) -> str:
        return f"{self.folder}/{record_file(job)}"

    def result(self, job: str) -> str:
        return f"{self.folder}/{result_file(job)}"

    def asks_for(self, step: Step) -> bool:
        return not step.when or bool(self.values[step.when])

    def misses(self, step: Step, unneeded: Collection[str]) -> list[str]:
        """The skipped sources that the step would have read."""
        return [
            name
            for key in step.keys
            for name in self.skipped.get(key, [])
            if key not in step.may_spare or not {key, name} & set(unneeded)
        ]

    @property
    def why_it_cannot_run(self) -> str:
        names = dict.fromkeys(name for some in self.skipped.values() for name in some)
        return f"it needs a skipped source ({', '.join(names)})"


def resolve(study: str, name: str, given: dict[str, Any], schema: Schema, locator: Locator) -> Analysis:
    place = f"{study}.{name}"
    if not re.fullmatch(ANALYSIS_NAME, name):
        raise InputError(f"In the config: {place!r} becomes a folder, so use only letters, digits, '_', '.' and '-'.")
    is_paper = given.get("data") == "paper"
    if is_paper:
        schema = copy.deepcopy(schema)
        for part in schema["properties"].values():
            part |= {"default": part["x-paper-default"]} if "x-paper-default" in part else {}
    finder = _Finder(locator, place)
    completed = conform(finder.with_tcga(given, schema, place), schema, place)
    values = finder.find(completed, given, schema, place)

    is_simulated = any(file["reference"].startswith(SIMULATED) for file in files_in(values))
    if is_simulated:
        values["data"] = "simulated"
    elif is_paper and locator.uses_stand_in():
        values["data"] = "stand-in"
    if is_paper:
        values["published"] = True
    if values["seed"] is None:
        values["seed"] = locator.config["seed"]
    values["simulated"] = values["data"] == "simulated"
    folder = f"{locator.results}/{study}/{name}"
    analysis = Analysis(study, name, folder, values, finder.skipped, finder.can_run, is_paper or is_simulated)
    for path in analysis.files:
        if Path(path).resolve().is_relative_to(Path(folder).resolve()):
            raise InputError(f"In the config, under {place}: {path} lies among the analysis's outputs. Move it.")
    return analysis


@dataclass
class _Finder:
    """Walks an analysis's values beside its schema, at any depth."""

    locator: Locator
    top: str
    """The analysis's own place in the config."""
    skipped: dict[str, list[str]] = field(default_factory=dict)
    can_run: bool = True

    def with_tcga(self, given: Any, schema: Schema, place: str) -> Any:
        """`given` with the project's files, wherever it has the key `tcga`."""
        if not isinstance(given, dict):
            return given
        from_gdc = schema.get("x-tcga", {}) if given.get("tcga") else {}
        if both := sorted(set(from_gdc) & set(given)):
            raise InputError(f"In the config, under {place}: give `tcga` or `{both[0]}`, not both.")
        parts = schema.get("properties", {})
        nested = {key: self.with_tcga(value, parts.get(key, {}), f"{place}.{key}") for key, value in given.items()}
        return nested | {key: f"tcga:{given['tcga']}/{file}" for key, file in from_gdc.items()}

    def find(self, value: Any, given: Any, schema: Schema, place: str) -> Any:
        if schema.get("format") in {"input", "optional-input"}:
            return self._files(value, schema["format"] == "input", given is not None, place)
        if not isinstance(value, dict):
            return value
        others = schema.get("additionalProperties")
        parts = dict.fromkeys(value, others if isinstance(others, dict) else {}) | schema.get("properties", {})
        return {
            key: self.find(value.get(key), (given or {}).get(key), part, f"{place}.{key}")
            for key, part in parts.items()
        }

    def _files(self, value: Any, is_essential: bool, is_named: bool, place: str) -> File | list[File] | None:
        references = [value] if isinstance(value, str) else value or []
        key = place.removeprefix(f"{self.top}.").partition(".")[0]
        required = is_essential or is_named
        paths = {one: self.locator.locate(one, place=f"the config, under {place}") for one in references}
        lost = {one for one, path in paths.items() if not path or (not required and self.locator.is_out_of_reach(one))}
        lost = with_companions(lost, set(paths))
        if lost:
            self.skipped.setdefault(key, []).extend(one for one in paths if one in lost)
        files = [
            File(reference=one, path=path, required=required) for one, path in paths.items() if path and one not in lost
        ]
        self.can_run &= bool(files) or not references or not is_essential
        if not files:
            return None
        return files[0] if isinstance(value, str) else files
