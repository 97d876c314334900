"""Long loops: their progress bar, and their spread over threads."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item, Result = TypeVar("Item"), TypeVar("Result")


def shown(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a bar once the loop has proved long. A log file gets a line only now and then."""
    timing = {"delay": 3} if sys.stderr.isatty() else {"delay": 20, "mininterval": 20, "maxinterval": 600}
    return iter(tqdm(items, label, total, leave=False, disable=not label, **timing))


def in_threads(work: Callable[[Item], Result], items: Collection[Item], label: str, threads: int) -> Iterator[Result]:
    """`work` on each item, in order. An empty label shows no bar."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield from shown((pool.map if threads > 1 else map)(work, items), label, len(items))
    finally:
        # After an error or Ctrl-C, the items that have not begun must not be waited for.
        pool.shutdown(cancel_futures=True)
