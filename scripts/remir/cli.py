"""The `remir` command: Snakemake on the packaged workflow from any folder, a starter config, and looking up a name."""

import argparse
import os
import signal
import sys
from pathlib import Path

from remir import __version__
from remir.errors import RemirError
from remir.steps import STUDIES
from remir.workflow.caches import use_writable_caches
from remir.workflow.code import ROOT

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "workflow" / "Snakefile")]
USAGE = """\
usage: remir [TARGET...] --cores N [--configfile FILE] [--verbose] [any other option of snakemake]
       remir init [FOLDER] [--study STUDY]
       remir show NAME [--results FOLDER] [--rows N]

  remir --cores all                                    run the demo on simulated data
  remir init --study offtarget                         write a commented config and example files
  remir --cores all --configfile config.yaml           run your own analyses
  remir --cores all --configfile config/papers.yaml    download and reproduce the four papers
  remir show miR-21                                    print what the last run knows of a miRNA, gene or disease

Targets: download, check, record, or any output file. `snakemake --help` lists the options."""


def main() -> None:
    try:
        match sys.argv[1:]:
            case [] | ["-h" | "--help"]:
                print(USAGE)
            case ["--version"]:
                print(__version__)
            case ["init", *arguments]:
                _init(arguments)
            case ["show", *arguments]:
                _show(arguments)
            case arguments:
                use_writable_caches()
                os.execv(sys.executable, [*SNAKEMAKE, *map(_or_shipped, arguments)])
    except (RemirError, OSError) as error:
        sys.exit(f"Error: {error}")


def _init(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("remir init", description="Write a commented config and example files.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="by default, the current one")
    parser.add_argument("--study", action="append", choices=STUDIES, help="only this study; may be repeated")
    options = parser.parse_args(arguments)

    use_writable_caches()
    from remir.workflow.starter import write_starter

    write_starter(options.folder, ROOT, [study for study in STUDIES if study in (options.study or STUDIES)])


def _show(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("remir show", description="Print what a finished run knows of a name.")
    parser.add_argument("name", nargs="+", help="a miRNA, gene or disease, in any usual spelling")
    parser.add_argument("--results", type=Path, default=Path(), help="by default, the latest run below this folder")
    parser.add_argument("--rows", type=int, help="how many to print of every table")
    options = parser.parse_args(arguments)
    if options.rows is not None and options.rows < 1:
        parser.error("--rows must be at least 1")

    from remir.report.show import describe, latest_results

    # End quietly when a pipe, as to `head`, is closed.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    print("\n".join(describe(" ".join(options.name), latest_results(options.results), options.rows)))


def _or_shipped(argument: str) -> str:
    """The shipped configs and profiles go by the paths that they have in a clone."""
    option, equals, path = argument.partition("=") if argument.startswith("--") else ("", "", argument)
    if path.startswith(("config/", "workflow/")) and not Path(path).exists() and (ROOT / path).exists():
        return f"{option}{equals}{ROOT / path}"
    return argument
