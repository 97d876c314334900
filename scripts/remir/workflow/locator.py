"""Where the workflow finds a file that a config or a sample sheet names."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from remir.errors import InputError
from remir.sources.catalogue import GEO, read_catalogue
from remir.sources.store import Store, local_path, require_plain
from remir.workflow.files import is_unavailable
from remir.workflow.schema import suggest

SIMULATED, TCGA = "simulated:", "tcga:"
TOP_OUTPUTS = ("report.html", "claims.tsv", "verdicts.tsv", "mirnas.tsv", "citations.bib", "provenance.json")


class MissingFile(InputError):
    """It costs its analysis, where a mistake in the config stops the run."""


class Locator:
    """`root` holds `config/`. As a module, inputs need not exist, since other rules may make them."""

    def __init__(self, config: dict[str, Any], root: Path, *, is_module: bool) -> None:
        self.config, self._root, self._is_module = config, root, is_module
        self.results = _results_folder(config["results"])
        self.catalogue = read_catalogue(root / "config" / "sources.tsv")
        self._check_references()
        self._store = Store.from_config(config)

    def locate(self, reference: str, *, place: str = "the config") -> str | None:
        """The path for a source's name, a file that a rule makes, or a user's path. None if it is skipped."""
        if reference in self.config["skip"]:
            return None
        for prefix in (SIMULATED, TCGA, GEO):
            if reference.startswith(prefix):
                return f"{self.results}/{reference.replace(':', '/', 1)}"
        if reference in self.config["sources"]:
            reference, place = self.config["sources"][reference], f"sources.{reference}"
        elif reference in self.catalogue:
            return self.source_path(reference)
        path = local_path(reference)
        if not path.exists() and reference.startswith("config/") and (self._root / reference).exists():
            return str(self._root / reference)
        require_plain(path)
        if path.is_dir():
            raise InputError(f"In {place}: {path} is a folder. Name a table, or pack its files with tar or zip.")
        if not path.is_file() and not self._is_module:
            hint = "" if path.suffix else f" Nor is it a source. {suggest(reference, list(self.catalogue))}"
            raise MissingFile(f"In {place}: there is no file {path.absolute()}.{hint}")
        if path.resolve() in {Path(self.results, name).resolve() for name in TOP_OUTPUTS}:
            raise InputError(f"In {place}: {path} is also an output, which would overwrite it. Move or rename it.")
        return str(path)

    def source_path(self, name: str) -> str:
        return f"{self.results}/sources/{name}/{self.catalogue[name].file}"

    def is_fetched(self, path: str) -> bool:
        return path.startswith(tuple(f"{self.results}/{folder}/" for folder in ("sources", "geo", "tcga")))

    def is_out_of_reach(self, name: str) -> bool:
        """Whether an offline run can tell, without a job, that it will not find the source."""
        if not self.config["offline"] or name not in self.catalogue or name in self.config["sources"]:
            return False
        link = Path(self.source_path(name))
        return (not link.exists() or is_unavailable(link)) and not self._store.may_have(self.catalogue[name])

    def uses_stand_in(self) -> bool:
        """What a server on this machine hands out cannot be taken for the paper's data."""
        hosts = [urlsplit(url).hostname or "" for url in self.config["base_urls"].values()]
        return any(host in {"localhost", "::1"} or host.startswith("127.") for host in hosts)

    def remove_broken_links(self) -> None:
        """Snakemake stops at a link whose file has moved. Without the link, the file is found or fetched again."""
        for link in (*Path(self.results).glob("sources/*/*"), *Path(self.results).glob("geo/*")):
            if link.is_symlink() and not link.exists():
                link.unlink()

    def undo_future_times(self) -> None:
        """Results unpacked from another time zone would otherwise stay newer than any change to their inputs."""
        now = time.time()
        for path in Path(self.results).rglob("*"):
            with suppress(OSError):
                if path.lstat().st_mtime > now:
                    os.utime(path, (now, now), follow_symlinks=False)

    def address_of(self, url: str) -> str:
        return self._store.redirect(url)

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


def _results_folder(text: str) -> str:
    if re.search(r"[{}<>]", text):
        raise InputError(f"In the config, under results: Snakemake would read the brackets in {text!r} as a pattern.")
    folder = local_path(text)
    if folder.is_file() or Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(
            f"In the config, under results: {text!r} is a file or holds the working folder, so outputs could overwrite "
            "your files. Name a folder of its own, such as results/mine."
        )
    return str(folder)
