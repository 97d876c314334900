"""Ties a rule to its input files. Snakemake misses a file replaced by an older one, or moved to another key."""

import hashlib
from functools import cache
from pathlib import Path

# Past this, reading every input at each start would be slow, so size and time stand for the content.
LARGEST_HASHED = 10_000_000


@cache
def stamp(file: str) -> str:
    status = Path(file).stat()
    if status.st_size > LARGEST_HASHED:
        return f"{status.st_size} bytes at {status.st_mtime:.0f}"
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()[:16]
