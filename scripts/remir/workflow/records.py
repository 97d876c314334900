"""What each result was made from. The records lie in the results folder, and so travel with it.

Snakemake's own memory stays in the working folder, and misses a file that was replaced by an older one.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from remir.results import NotRun
from remir.workflow.files import is_unavailable
from remir.workflow.task_types import Task

# Past this, reading every input at each start would be slow, so size and time stand for the content.
LARGEST_HASHED = 10_000_000


def recipe(task: Mapping[str, object]) -> str:
    """A digest of a job's code, options and paths."""
    return hashlib.sha256(json.dumps(task, sort_keys=True).encode()).hexdigest()[:16]


def origin(task: Task) -> dict[str, Any]:
    """The start of a job's record. Take it before the work, so that a file edited meanwhile counts as changed."""
    return {"recipe": recipe(task), "stamps": stamps(task["stamped"])}


def describe_absent(absent: dict[str, NotRun], key: str) -> dict[str, Any]:
    """The part of a record on tables or figures that were not made: each reason under `key`, and those `lost`."""
    reasons = {name: one.reason for name, one in absent.items()}
    return {key: reasons, "lost": [name for name, one in absent.items() if one.lacks_reference]}


def write_record(task: Task, record: dict[str, Any]) -> None:
    Path(task["record"]).write_text(json.dumps(record, indent=1), encoding="utf-8")


def read_record(path: str) -> dict[str, Any]:
    """Empty if the job has not finished."""
    try:
        return json.loads(Path(path).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def is_current(task: Task) -> bool:
    record = read_record(task["record"])
    return record.get("recipe") == recipe(task) and is_unchanged(record)


def is_unchanged(record: dict[str, Any]) -> bool:
    return record["stamps"] == stamps(record["stamps"])


def stamps(files: Iterable[str]) -> dict[str, str]:
    return {file: _stamp(Path(file)) for file in files}


def _stamp(path: Path) -> str:
    if is_unavailable(path) or not path.is_file():
        return "missing"
    status = path.stat()
    if status.st_size > LARGEST_HASHED:
        return f"{status.st_size} bytes at {status.st_mtime_ns}"
    return _checksum(path, status.st_ctime_ns)


@cache
def _checksum(path: Path, changed: int) -> str:
    """`changed` only keeps the cache from answering for an earlier content."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
