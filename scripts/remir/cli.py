"""The `remir` command: Snakemake on the packaged workflow, from any folder."""

import os
import sys
from pathlib import Path

from remir import __version__
from remir.errors import RemirError
from remir.workflow.code import PACKAGE

ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent.parent
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "workflow" / "Snakefile")]
USAGE = """\
usage: remir [TARGET...] --cores N [--configfile FILE] [any other option of snakemake]
       remir init [FOLDER]

  remir --cores all                                    run the demo on simulated data
  remir init                                           write a commented config and example files
  remir --cores all --configfile config.yaml           run your own analyses
  remir --cores all --configfile config/papers.yaml    download and reproduce the four papers

Targets: download, check, record, or any output file. `snakemake --help` lists the options."""


def main() -> None:
    match sys.argv[1:]:
        case [] | ["-h" | "--help"] | ["init", "-h" | "--help"]:
            print(USAGE)
        case ["--version"]:
            print(__version__)
        case ["init", *folder] if len(folder) <= 1:
            from remir.workflow.starter import write_starter

            try:
                write_starter(Path(*folder), ROOT, SNAKEMAKE)
            except RemirError as error:
                sys.exit(f"Error: {error}")
        case arguments:
            os.execv(sys.executable, [*SNAKEMAKE, *map(_or_shipped, arguments)])


def _or_shipped(argument: str) -> str:
    """The shipped configs and profiles go by the paths that they have in a clone."""
    shipped = argument.startswith(("config/", "workflow/")) and not Path(argument).exists()
    return str(ROOT / argument) if shipped and (ROOT / argument).exists() else argument
