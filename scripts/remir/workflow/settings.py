"""The config, checked and resolved into analyses."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from remir.errors import InputError
from remir.steps import STUDIES
from remir.workflow.analysis import Analysis, resolve
from remir.workflow.files import replace_files
from remir.workflow.locator import Locator, MissingFile
from remir.workflow.schema import Schema, conform, read_yaml


class Settings:
    """`root` holds `workflow/` and `config/`. If `is_strict`, any analysis's missing file is an error at once."""

    def __init__(self, config: dict[str, Any], root: Path, *, is_module: bool = False, is_strict: bool = False) -> None:
        self.root = root
        if not any(study in config for study in STUDIES):
            config = read_yaml(root / "config" / "demo.yaml") | config
        self.config = conform(config, _read_schema(root, "config"), "")
        self.locator = Locator(self.config, root, is_module=is_module)
        self.results = self.locator.results
        self.configured: dict[tuple[str, str], Analysis] = {}
        self.broken: dict[tuple[str, str], str] = {}
        """The analyses that name a file that is not there, with the message."""
        for study in (one for one in STUDIES if one in (self.config.get("studies") or STUDIES)):
            for name, given in self.config.get(study, {}).items():
                try:
                    self.configured[study, name] = resolve(
                        study, name, given, analysis_schema(root, study), self.locator
                    )
                except MissingFile as error:
                    self.broken[study, name] = str(error)
        if self.broken and (is_strict or not self.analyses()):
            raise InputError("\n".join(self.broken.values()))
        if not self.configured:
            raise InputError("The config has no analysis to run. Add one under a study's name, or change `studies`.")

    def analyses(self, study: str | None = None) -> list[Analysis]:
        """The analyses that will run, of one study or of all."""
        return [one for one in self.configured.values() if one.can_run and study in {None, one.study}]

    def names(self, study: str) -> str:
        """A wildcard constraint that matches the study's analyses alone."""
        return "|".join(re.escape(analysis.name) for analysis in self.analyses(study)) or "(?!)"

    def offered_to(self, analysis: Analysis, keys: Sequence[str]) -> dict[str, Any]:
        """A step that reads a sample sheet may also ask for `skip`, and for the names of the sources as `catalogue`."""
        offered = analysis.values | {"skip": self.config["skip"], "catalogue": list(self.locator.catalogue)}
        return {key: offered[key] for key in keys}

    def absent_studies(self) -> dict[str, str]:
        """Why each study that has no analysis to run has none."""
        present = {one.study for one in self.analyses()} | {study for study, _ in self.broken}
        reasons = {study: "the study was not part of this run" for study in STUDIES if study not in present}
        for analysis in self.configured.values():
            if analysis.study in reasons:
                reasons[analysis.study] = analysis.why_it_cannot_run
        return reasons

    def dropped(self) -> dict[str, str]:
        """Why each analysis that `skip` rules out does not run."""
        return {one.label: one.why_it_cannot_run for one in self.configured.values() if not one.can_run}

    def why_skipped(self, source: str) -> str:
        if source in self.config["skip"]:
            return "It is listed under `skip`."
        if self.locator.is_out_of_reach(source):
            return "The run is offline, and it is not in the mirror or the download folder."
        return "The file that goes with it is missing."

    def expected(self, *, or_shipped: bool) -> str:
        """The folder of expected values. Those of the shipped configs may lie outside the working folder."""
        own = self.config.get("expected", f"results/expected/{Path(self.results).name}")
        shipped = or_shipped and "expected" in self.config and not Path(own).exists() and (self.root / own).exists()
        return str(self.root / own) if shipped else own

    def describe(self) -> dict[str, Any]:
        """The config with every default filled in, less what only says where files are fetched from."""
        analyses: dict[str, Any] = {}
        for one in self.analyses():
            analyses.setdefault(one.study, {})[one.name] = replace_files(one.values, lambda file: file["path"])
        for study, name in self.broken:
            analyses.setdefault(study, {})[name] = {"data": "own", "tolerance": 0} | self.config[study][name]
        return {"results": self.results} | {key: self.config[key] for key in ("seed", "skip", "sources")} | analyses


def analysis_schema(root: Path, study: str) -> Schema:
    """The study's own keys, and those of every analysis that it does not declare itself."""
    own, shared = _read_schema(root, study), _read_schema(root, "config")["$defs"]["every_analysis"]
    inherited = {key: schema for key, schema in shared.items() if key not in own["properties"]}
    return own | {"properties": own["properties"] | inherited}


@cache
def _read_schema(root: Path, name: str) -> Schema:
    return read_yaml(root / "workflow" / "schemas" / f"{name}.schema.yaml")
