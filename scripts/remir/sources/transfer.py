"""One HTTP request, streamed to a file."""

import gzip
import shutil
import zlib
from pathlib import Path
from typing import Any

import requests
from tqdm import tqdm

from remir.sources.verify import CHUNK, BadContent

HEADERS = {"User-Agent": "remir", "Accept-Encoding": "gzip"}


def stream(url: str, target: Path, *, label: str, timeout: float, json: Any = None) -> None:
    """GET `url`, or POST `json` to it. Raises the errors of requests and urllib3 as they are."""
    method = "GET" if json is None else "POST"
    with requests.request(method, url, json=json, headers=HEADERS, stream=True, timeout=timeout) as reply:
        reply.raise_for_status()
        length = reply.headers.get("Content-Length", "")
        total = int(length) if length.isdigit() else None
        with (
            target.open("wb") as content,
            tqdm(desc=label, total=total, unit="B", unit_scale=True, delay=2) as progress,
        ):
            for chunk in reply.raw.stream(CHUNK // 16, decode_content=False):
                progress.update(content.write(chunk))
        if reply.headers.get("Content-Encoding", "").lower() in {"gzip", "x-gzip"}:
            _undo_content_encoding(target)


def _undo_content_encoding(path: Path) -> None:
    """Some servers label a stored `.gz` file as gzip-encoded. That layer is the file's own and stays."""
    decoded = path.with_name(f"decoded.{path.name}")
    try:
        with gzip.open(path) as content:
            if path.suffix in {".gz", ".tgz"} and not content.peek(2).startswith(b"\x1f\x8b"):
                return
            with decoded.open("wb") as output:
                shutil.copyfileobj(content, output, CHUNK)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadContent(f"the compressed reply is damaged ({error})") from error
    decoded.replace(path)
