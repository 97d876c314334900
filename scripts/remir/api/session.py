"""Runs one analysis's steps in this process, each when it is first needed."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from remir.api.inputs import Scratch
from remir.errors import DownloadError, InputError, RemirError
from remir.results import Plan, Prepared, Unavailable
from remir.sources.catalogue import GEO
from remir.steps import Step, load_study
from remir.workflow.calls import call_step, load, why_paper_is_left_out
from remir.workflow.code import ROOT
from remir.workflow.files import File, open_files, without
from remir.workflow.job import downloader_of
from remir.workflow.locator import SIMULATED, TCGA
from remir.workflow.settings import Settings, analysis_schema
from remir.workflow.work.steps import simulate_into

KEYS_OF_A_RUN = ("seed", "mirror", "offline", "downloads", "skip", "sources", "base_urls", "network")
NAME = "notebook"


class Session:
    def __init__(self, study: str, given: dict[str, Any]) -> None:
        scratch = Scratch()
        self.study, self._scratch = load_study(study), scratch
        self._threads = given.pop("threads", os.cpu_count() or 1)
        if not isinstance(self._threads, int) or self._threads < 1:
            raise InputError(f"`threads` must be a whole number from 1, not {self._threads!r}.")
        given = {key: scratch.plain(value, key) for key, value in given.items()}
        # Off-target's own `network` is a file, and that of a run is a dictionary.
        own_keys = analysis_schema(ROOT, study)["properties"]
        of_run = [
            key for key in KEYS_OF_A_RUN if key == "seed" or key not in own_keys or isinstance(given.get(key), dict)
        ]
        config = {key: given.pop(key) for key in of_run if key in given}
        with self._in_the_users_words():
            self._settings = Settings(config | {"results": str(scratch.folder / "results"), study: {NAME: given}}, ROOT)
        self.analysis = self._settings.configured[study, NAME]
        if not self.analysis.can_run:
            raise InputError(f"The analysis cannot run, as {self.analysis.why_it_cannot_run}.")
        self.missing: dict[str, str] = {}
        self.stand_ins: list[str] = []
        """A sentence for each source of which an older release was used."""
        self._fetched: dict[str, Path | Unavailable] = {}
        self._results: dict[str, Any] = {}

    @cached_property
    def left_out(self) -> str:
        prepared = self.result("prepare")
        return why_paper_is_left_out(self.analysis.values["published"], prepared.paper_minutes, prepared.paper_obstacle)

    @property
    def steps(self) -> list[Step]:
        asked_for = filter(self.analysis.asks_for, self.study.steps)
        return [step for step in asked_for if not step.borrows and not (step.paper and self.left_out)]

    def result(self, name: str) -> Any:
        """A list, for a step in parts."""
        if name not in self._results:
            self._results[name] = self._run(self.study.step(name))
        return self._results[name]

    def offer(self, keys: Sequence[str], needs: Sequence[str]) -> dict[str, Any]:
        """What a drawing function may name."""
        return self._open({key: self.analysis.values[key] for key in keys}) | {one: self.result(one) for one in needs}

    def _run(self, step: Step) -> Any:
        offered = {name: self.result(name) if self._is_given(name, step) else None for name in step.needs}
        named = self.result("plan").files if step.name == "prepare" and self.study.steps[0].name == "plan" else {}
        values = self._settings.offered_to(self.analysis, step.keys)
        decisions = [one for one in self._results.values() if isinstance(one, Plan | Prepared)]
        unneeded = [name for one in decisions for name in one.unneeded]
        values = without(values, unneeded, step.may_spare)
        self.missing |= {name: self._settings.why_skipped(name) for name in self.analysis.misses(step, unneeded)}
        with self._in_the_users_words():
            threads = min(self._threads, step.cost.threads)
            offered |= self._open(values) | {"threads": threads, "part": 1, "parts": 1, "borrowed": []}
            offered["named_files"] = {name: self._get(self._named(reference)) for name, reference in named.items()}
            # Only the libraries that are loaded can be limited. One thread gives the workflow's last digits.
            load(self.study.function(step.function))
            with threadpool_limits(1):
                result = call_step(self.study, step, offered)
        for failure in result.failures:
            warnings.warn(self._without_scratch(failure), stacklevel=2)
        return [result] if step.parts else result

    def _is_given(self, name: str, to: Step) -> bool:
        """Under `published: auto`, the summary does not wait for the paper's method."""
        step = self.study.step(name)
        if not step.paper and not step.when:
            return True
        is_put_off = step.paper and to.name == "summary" and self.analysis.values["published"] == "auto"
        return step in self.steps and not is_put_off

    def _open(self, values: dict[str, Any]) -> dict[str, Any]:
        opened, missing = open_files(values, self._get)
        self.missing |= missing
        return opened

    def _named(self, reference: str) -> File:
        return File(reference=reference, path=self._settings.locator.locate(reference) or "", required=True)

    def _get(self, file: File) -> Any:
        path, reference = Path(file["path"]), file["reference"]
        if reference.startswith(SIMULATED) and not path.exists():
            simulate_into(path.parent, path.parent.name, self._settings.config["seed"])
        if not self._settings.locator.is_fetched(file["path"]):
            return self._scratch.functions.get(file["path"], path)
        if reference not in self._fetched:
            self._fetched[reference] = self._fetch(reference, path)
        return self._fetched[reference]

    def _fetch(self, reference: str, path: Path) -> Path | Unavailable:
        downloader = downloader_of(self._settings.config)
        try:
            if reference.startswith(GEO):
                return load("remir.sources.geo:fetch_geo")(reference.removeprefix(GEO), downloader)
            if not reference.startswith(TCGA):
                fetched = downloader.obtain(self._settings.locator.catalogue[reference])
                if fetched.last_resort:
                    self.stand_ins.append(f"In place of {reference}, {fetched.release} was used: {fetched.last_resort}")
                return fetched.path
            if not path.exists():
                needs_genes = any(name.endswith("gene_counts.tsv.gz") for name in self.analysis.files)
                load("remir.sources.tcga:fetch_project")(path.parent.name, path.parent, downloader, genes=needs_genes)
        except DownloadError as error:
            return Unavailable(str(error))
        return path

    @contextmanager
    def _in_the_users_words(self) -> Iterator[None]:
        try:
            yield
        except RemirError as error:
            place = f"the config, under {self.study.name}.{NAME}"
            message = str(error).replace(f"{place}.", "the option ").replace(place, "the options")
            raise type(error)(self._without_scratch(message.replace("the config, under ", "the option "))) from None

    def _without_scratch(self, message: str) -> str:
        return message.replace(f"{self._scratch.folder}/", "")
