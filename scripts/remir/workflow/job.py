"""Runs one Snakemake job: calls the rule's function with the rule's files and options."""

import errno
import gc
import importlib
import inspect
import logging
import os
import resource
import sys
import time
from pathlib import Path
from typing import Any

from remir.errors import RemirError

log = logging.getLogger(__name__)

# Threaded BLAS adds numbers in an order that depends on the cores, and iterative methods amplify the difference.
# A job that has several threads spreads whole fits over them instead.
BLAS_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def run(job: Any) -> None:
    start = time.perf_counter()
    os.environ.update(dict.fromkeys(BLAS_VARIABLES, "1"), NUMBA_NUM_THREADS=str(job.threads), MPLBACKEND="agg")
    # Imports and table readers make millions of lasting objects, which the default threshold scans again and again.
    gc.set_threshold(200_000)
    logging.basicConfig(
        filename=job.log[0], filemode="w", format="%(asctime)s %(message)s", encoding="utf-8", force=True
    )
    logging.getLogger("remir").setLevel(logging.INFO)
    logging.captureWarnings(True)

    params = dict(job.params.items())
    module, _, name = params.pop("call").partition("@")[0].partition(":")
    params.pop("stamps", None)
    arguments = params.pop("options", {}) | params | _paths(job.input) | _paths(job.output)
    try:
        function = getattr(importlib.import_module(module), name)
        wanted = inspect.signature(function).parameters
        arguments |= {key: value for key, value in [*job.wildcards.items(), ("threads", job.threads)] if key in wanted}
        if "downloader" in wanted:
            arguments["downloader"] = _downloader(job.config)
        function(**arguments)
    except RemirError as error:
        _fail(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        _fail(f"{job.rule} ran out of memory. Give it more (--set-resources {job.rule}:mem_mb=...) or less input.")
    except Exception as error:
        if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
            _fail("The disk is full. Free some space and run the same command again.")
        log.exception("%s failed", job.rule)
        raise
    # Python would otherwise spend a tenth of a second on collecting what is about to vanish.
    gc.freeze()
    # Linux counts this in kilobytes and macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    log.info("%s took %.1f s, %.1f CPU s and %.0f MB", job.rule, time.perf_counter() - start, time.process_time(), peak)


def _paths(files: Any) -> dict[str, Path | list[Path] | None]:
    """An input that was left out or skipped is None."""
    return {
        name: Path(str(value)) if isinstance(value, str) else [Path(str(one)) for one in value] or None
        for name, value in files.items()
    }


def _downloader(config: dict[str, Any]) -> Any:
    """Taken from the config and not from `params`: where a file comes from is no reason to rerun what uses it."""
    from remir.sources.download import Downloader

    return Downloader.from_config(config, offline=config["offline"], **config["network"])


def _fail(message: str) -> None:
    print(f"\nError: {message}\n", file=sys.stderr, flush=True)
    log.error("Error: %s", message)
    sys.exit(1)
