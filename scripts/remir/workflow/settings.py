"""The config, resolved into analyses whose inputs are paths."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from remir.errors import InputError
from remir.sources.catalogue import read_catalogue
from remir.sources.store import Store, local_path
from remir.workflow.schema import Schema, conform, read_yaml, suggest
from remir.workflow.stamps import stamp

STUDIES = ("epistasis", "offtarget", "association", "cerna")
ANALYSIS_NAME = r"\w[\w.-]*"
SIMULATED = "simulated:"
TOP_OUTPUTS = ("report.html", "claims.tsv", "mirnas.tsv", "provenance.json")
# Neither file of a pair can be read without the other.
COMPANIONS = ({"targetscan", "targetscan_families"}, {"mirdb", "refseq_transcripts"}, {"string_links", "string_info"})

Files = str | list[str]
"""What a named input of a rule can be. An empty list is an input that was left out or skipped."""


@dataclass(frozen=True)
class Analysis:
    study: str
    name: str
    folder: str
    inputs: dict[str, Files]
    options: dict[str, Any]
    skipped: list[str]
    """The sources that it does without: those under `skip`, defaults that cannot be found, and their companions."""
    can_run: bool

    @property
    def files(self) -> list[str]:
        return [path for files in self.inputs.values() for path in _listed(files)]

    def describe(self) -> dict[str, Any]:
        """What the report needs to know of the config."""
        return {key: getattr(self, key) for key in ("study", "name", "folder", "skipped")} | {
            key: self.options[key] for key in ("data", "tolerance")
        }


class Settings:
    """`root` holds `workflow/` and `config/`. As a module, inputs need not exist, since other rules may make them."""

    def __init__(self, config: dict[str, Any], root: Path, *, is_module: bool = False) -> None:
        self.root, self._is_module = root, is_module
        if not any(study in config for study in STUDIES):
            config = read_yaml(root / "config" / "demo.yaml") | config
        self._schema = self._read_schema("config")
        self.config = conform(config, self._schema, "")
        self.results = _folder(self.config["results"])
        self.catalogue = read_catalogue(root / "config" / "sources.tsv")
        self._check_references()
        self._store = Store.from_config(self.config)
        studies = self.config.get("studies") or [study for study in STUDIES if self.config.get(study)]
        self.configured = {
            (study, name): self._resolve(study, name, given)
            for study in STUDIES
            if study in studies
            for name, given in self.config.get(study, {}).items()
        }

    def analyses(self, study: str | None = None) -> list[Analysis]:
        """The analyses that will run, of one study or of all."""
        return [one for one in self.configured.values() if one.can_run and study in {None, one.study}]

    def absent_studies(self) -> dict[str, str]:
        """Why each study that has no analysis to run has none."""
        reasons = {study: "the study was not part of this run" for study in STUDIES if not self.analyses(study)}
        for analysis in self.configured.values():
            if analysis.study in reasons:
                reasons[analysis.study] = f"it needs a skipped source ({', '.join(analysis.skipped)})"
        return reasons

    def out_of_reach(self) -> list[str]:
        """The sources that are skipped because an offline run cannot find them."""
        skipped = {name for analysis in self.analyses() for name in analysis.skipped} - set(self.config["skip"])
        return sorted(filter(self._is_out_of_reach, skipped))

    def inputs(self, study: str, *keys: str) -> Callable[[Any], dict[str, Files]]:
        """For `unpack()` in a rule with an `{analysis}` wildcard: those inputs of the analysis."""
        return lambda wildcards: {key: self.configured[study, wildcards.analysis].inputs[key] for key in keys}

    def stamps(self, *inputs: Callable[[Any], dict[str, Files]]) -> Callable[[Any], dict[str, list[str]]]:
        """For `params.stamps`: what each key of these `inputs` holds. The files that rules make go by their path."""

        def of(path: str) -> str:
            return path if self._is_module or Path(path).is_relative_to(self.results) else stamp(path)

        return lambda wildcards: {
            key: list(map(of, _listed(files))) for some in inputs for key, files in some(wildcards).items()
        }

    def remove_broken_links(self) -> None:
        """Snakemake stops at a link whose file has moved. Without the link, the file is found or fetched again."""
        for link in (*Path(self.results).glob("sources/*/*"), *Path(self.results).glob("geo/*")):
            if link.is_symlink() and not link.exists():
                link.unlink()

    def options(self, study: str, *keys: str) -> Callable[[Any], dict[str, Any]]:
        """For `params.options`: those config values of the analysis. Only a change to one of them reruns the rule."""
        return lambda wildcards: {key: self.configured[study, wildcards.analysis].options[key] for key in keys}

    def expected(self, *, or_shipped: bool) -> str:
        """The folder of expected values. Those of the shipped configs may lie outside the working folder."""
        own = self.config.get("expected", f"results/expected/{Path(self.results).name}")
        shipped = or_shipped and "expected" in self.config and not Path(own).exists() and (self.root / own).exists()
        return str(self.root / own) if shipped else own

    def describe(self) -> dict[str, Any]:
        """The config with every default filled in, less what only says where files are fetched from."""
        analyses: dict[str, Any] = {}
        for one in self.analyses():
            analyses.setdefault(one.study, {})[one.name] = one.inputs | one.options
        return {key: self.config[key] for key in ("results", "seed", "skip", "sources")} | analyses

    def urls(self) -> dict[str, str]:
        """The address behind each path of a catalogued source."""
        return {self._source_path(name): source.url for name, source in self.catalogue.items()}

    def names(self, study: str) -> str:
        """A wildcard constraint that matches the study's analyses alone."""
        return "|".join(re.escape(analysis.name) for analysis in self.analyses(study)) or "(?!)"

    def locate(self, reference: str, *, beside: Path = Path(), place: str = "the config") -> str | None:
        """The path for a source's name, a `simulated:` file or a path relative to `beside`. None if it is skipped."""
        if reference in self.config["skip"]:
            return None
        if reference.startswith(SIMULATED):
            return f"{self.results}/simulated/{reference.removeprefix(SIMULATED)}"
        if reference in self.config["sources"]:
            reference, beside, place = self.config["sources"][reference], Path(), f"sources.{reference}"
        elif reference in self.catalogue:
            return self._source_path(reference)
        path = beside / local_path(reference)
        if not path.exists() and reference.startswith("config/") and (self.root / reference).exists():
            return str(self.root / reference)
        if not path.is_file() and not self._is_module:
            hint = "" if path.suffix else f" Nor is it a source. {suggest(reference, list(self.catalogue))}"
            raise InputError(f"In {place}: there is no file {path.absolute()}.{hint}")
        if path.resolve() in {Path(self.results, name).resolve() for name in TOP_OUTPUTS}:
            raise InputError(f"In {place}: {path} is also an output, which would overwrite it. Move or rename it.")
        return str(path)

    def _source_path(self, name: str) -> str:
        return f"{self.results}/sources/{name}/{self.catalogue[name].file}"

    def _read_schema(self, name: str) -> Schema:
        return read_yaml(self.root / "workflow" / "schemas" / f"{name}.schema.yaml")

    def _check_references(self) -> None:
        for key in ("skip", "sources"):
            for name in self.config[key]:
                if name not in self.catalogue and not (key == "skip" and re.fullmatch(r"G(SE|PL)\d+", name)):
                    raise InputError(
                        f"In the config, under {key}: no source {name!r}. {suggest(name, list(self.catalogue))}"
                    )
        for folder in self.config["mirror"]:
            if not local_path(folder).is_dir():
                raise InputError(f"In the config, under mirror: there is no folder {Path(folder).absolute()}.")
        if not any(self.config.get(study) for study in self.config.get("studies") or STUDIES):
            raise InputError("The config has no analysis to run. Add one under a study's name, or change `studies`.")

    def _resolve(self, study: str, name: str, given: dict[str, Any]) -> Analysis:
        place = f"{study}.{name}"
        if not re.fullmatch(ANALYSIS_NAME, name):
            raise InputError(
                f"In the config: {place!r} becomes a folder, so use only letters, digits, '_', '.' and '-'."
            )
        schema = self._read_schema(study)
        schema["properties"] |= self._schema["$defs"]["every_analysis"]
        from_gdc = schema.get("x-tcga", {}) if given.get("tcga") else {}
        if both := sorted(set(from_gdc) & set(given)):
            raise InputError(f"In the config, under {place}: give `tcga` or `{both[0]}`, not both.")
        values = conform(given | from_gdc, schema, place)

        inputs: dict[str, Files] = {}
        options = {}
        skipped, can_run, is_simulated = [], True, False
        for key, part in schema["properties"].items():
            value = values.get(key)
            if part.get("format") not in {"input", "optional-input"}:
                options[key] = value
            elif key in from_gdc:
                inputs[key] = f"{self.results}/tcga/{values['tcga']}/{from_gdc[key]}"
            else:
                references = [value] if isinstance(value, str) else value or []
                located = {one: self.locate(one, place=f"the config, under {place}.{key}") for one in references}
                if part["format"] == "optional-input" and key not in given:
                    located |= dict.fromkeys(filter(self._is_out_of_reach, references))
                for pair in COMPANIONS:
                    if pair <= set(located) and not all(located[one] for one in pair):
                        located |= dict.fromkeys(pair)
                paths = [path for path in located.values() if path]
                inputs[key] = paths[0] if paths and isinstance(value, str) else paths
                skipped += [one for one, path in located.items() if not path]
                can_run &= bool(paths) or not references or part["format"] == "optional-input"
                is_simulated |= any(one.startswith(SIMULATED) for one in references)

        data = (
            "simulated"
            if is_simulated
            else "stand-in"
            if values["data"] == "paper" and self._uses_stand_in()
            else values["data"]
        )
        options |= {"seed": values.get("seed", self.config["seed"]), "data": data, "simulated": data == "simulated"}
        analysis = Analysis(study, name, f"{self.results}/{study}/{name}", inputs, options, skipped, can_run)
        for path in analysis.files:
            if Path(path).resolve().is_relative_to(Path(analysis.folder).resolve()):
                raise InputError(f"In the config, under {place}: {path} lies among the analysis's outputs. Move it.")
        return analysis

    def _is_out_of_reach(self, name: str) -> bool:
        """A default that nobody asked for should not stop an offline run. It is reported like a skipped source."""
        if not self.config["offline"] or name not in self.catalogue or name in self.config["sources"]:
            return False
        return not Path(self._source_path(name)).exists() and not self._store.may_have(self.catalogue[name])

    def _uses_stand_in(self) -> bool:
        """What a server on this machine hands out cannot be taken for the paper's data."""
        hosts = [urlsplit(url).hostname or "" for url in self.config["base_urls"].values()]
        return any(host in {"localhost", "::1"} or host.startswith("127.") for host in hosts)


def _listed(files: Files) -> list[str]:
    return [files] if isinstance(files, str) else files


def _folder(text: str) -> str:
    if re.search(r"[{}<>]", text):
        raise InputError(f"In the config, under results: Snakemake would read the brackets in {text!r} as a pattern.")
    folder = local_path(text)
    if folder.is_file() or Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(
            f"In the config, under results: {text!r} is a file or holds the working folder, so outputs could overwrite "
            "your files. Name a folder of its own, such as results/mine."
        )
    return str(folder)
