"""Requests with retries. Every connection that remir opens goes through `Client.transfer`."""

import json
import logging
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3

from remir.errors import DownloadError, examples
from remir.sources.store import Store, move_resumable, scratch_in
from remir.sources.transfer import Transfer, unfinished
from remir.sources.verify import BadContent, verify_content

log = logging.getLogger(__name__)

Verifier = Callable[[Path], object]
"""Raises `BadContent` if the file is not what was asked for."""

LONGEST_WAIT = 300
BRIEF_TIMEOUT = 10
"""Seconds to connect to any host, and to hear from one that is down."""
DOWN_FOR = 600
"""Seconds for which a host that has failed is tried only briefly. The first file that it delivers ends them."""
WORTH_RESUMING = 1 << 20
"""Bytes from which an unfinished download is kept for the next run."""

# miRTarBase's server offers one cipher, which Python leaves out, and answers 403 where others answer 429.
MIRTARBASE = "awi.cuhk.edu.cn"
MIRTARBASE_CIPHER = "AES128-GCM-SHA256"


class TransferFailed(DownloadError):
    """`cause` is the address with what went wrong there."""

    def __init__(self, name: str, file: str, cause: str) -> None:
        super().__init__(
            f"Could not fetch {name} {cause}. "
            f"Put {file} in the folder named by `mirror`, give a local path in its place, or list it under `skip`."
        )
        self.cause = cause


class NotFound(TransferFailed):
    """The service answered 404, which for some files only means that another should be tried."""


@dataclass(frozen=True)
class Client(Store):
    offline: bool = False
    attempts: int = 5
    timeout: float = 60
    backoff: float = 2
    _answering: set[str] = field(default_factory=set, init=False, repr=False, compare=False)
    """The hosts from which this client has had any answer."""

    def query(self, name: str, url: str, *, json: Any = None) -> Any:
        """A service's JSON reply, which is not stored."""
        with tempfile.TemporaryDirectory() as scratch:
            reply = Path(scratch, "reply.json")
            self.transfer(name, url, reply, json=json, verify=_parse_json)
            return _parse_json(reply)

    def transfer(
        self,
        name: str,
        url: str,
        target: Path,
        *,
        json: Any = None,
        verify: Verifier = verify_content,
        keep_cut: bool = False,
    ) -> None:
        """GET `url`, or POST `json` to it, with retries. `target` appears only once `verify` has accepted it.

        With `keep_cut`, a reply that breaks off is not asked for again, and `target` holds as much as came.
        """
        if self.offline:
            searched = f"in the mirror ({examples(self.mirror)}) or " if self.mirror else ""
            raise TransferFailed(
                name, target.name, f"from {url}: `offline` is set, and it is not {searched}in {self.folder}"
            )
        with scratch_in(target.parent) as scratch:
            arriving = scratch / target.name
            move_resumable(target.parent, scratch)
            try:
                self._retry(name, url, arriving, json, verify, keep_cut)
            finally:
                if (part := unfinished(arriving)) and part.stat().st_size >= WORTH_RESUMING:
                    part.replace(target.with_name(part.name))
            arriving.replace(target)

    def _retry(self, name: str, url: str, target: Path, json: Any, verify: Verifier, keep_cut: bool) -> None:
        host = urlsplit(url).netloc
        is_down = self._is_down(url)
        cipher = MIRTARBASE_CIPHER if host == MIRTARBASE else ""
        failures = refused_files = 0
        while True:
            transfer = Transfer(self.redirect(url), name, json, compressed=not failures, extra_cipher=cipher)
            try:
                transfer.run(target, self._timeouts(host, is_down))
                verify(target)
            except BadContent as error:
                failure = _Failure(str(error))
                refused_files += 1
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                failure = _judge(error, host)
            else:
                self._mark_up(url)
                return
            if keep_cut and (part := unfinished(target)):
                part.replace(target)
                return
            if transfer.was_answered:
                self._answering.add(host)
            # A slow server may drop every connection, yet deliver the file piece by piece. A wrong file still counts.
            failures = 1 if transfer.has_advanced else failures + 1
            log.warning("%s, attempt %d: %s", name, failures, failure.problem)
            if max(failures, refused_files) >= self._patience(failure, host, is_down):
                break
            time.sleep(max(self.backoff * 2 ** (failures - 1), failure.wait))
        if not is_down and (not transfer.was_answered or failure.status >= 500):
            self._mark_down(url)
        address = re.sub(r"//[^/]*@", "//", transfer.url, count=1)  # a proxy's password stays out of reports
        raise (NotFound if failure.status == 404 else TransferFailed)(
            name, target.name, f"from {address}: {failure.problem}"
        )

    def _timeouts(self, host: str, is_down: bool) -> tuple[float, float]:
        """Seconds to connect, and to wait for each part of the reply."""
        brief = min(self.timeout, BRIEF_TIMEOUT)
        return brief, brief if is_down and host not in self._answering else self.timeout

    def _patience(self, failure: "_Failure", host: str, is_down: bool) -> int:
        """How many attempts such a failure is worth. A dead host must not cost minutes for each of its files."""
        if failure.is_lasting:
            return 1
        if host not in self._answering:
            return min(self.attempts, 1 if is_down else 2)
        if is_down and failure.status >= 500:
            return min(self.attempts, 2)
        return self.attempts

    def _down_mark(self, url: str) -> Path:
        """An empty folder, through which the jobs of a run tell each other of a dead host."""
        host = urlsplit(url).netloc
        return self.place(url, "any").parents[1] / f".down@{re.sub(r'[^A-Za-z0-9.-]', '_', host)}"

    def _is_down(self, url: str) -> bool:
        try:
            return time.time() - self._down_mark(url).stat().st_mtime < DOWN_FOR
        except OSError:
            return False

    def _mark_up(self, url: str) -> None:
        self._answering.add(urlsplit(url).netloc)
        with suppress(OSError):
            self._down_mark(url).rmdir()

    def _mark_down(self, url: str) -> None:
        with suppress(OSError):
            self._down_mark(url).mkdir(parents=True, exist_ok=True)
            self._down_mark(url).touch()


@dataclass(frozen=True)
class _Failure:
    problem: str
    status: int = 0
    wait: float = 0
    """Seconds that the server asks for."""
    is_lasting: bool = False


def _judge(error: Exception, host: str) -> _Failure:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status, wait = error.response.status_code, _retry_after(error.response)
        problem = f"the server answered {status} {error.response.reason}"
        if wait > LONGEST_WAIT:
            return _Failure(f"{problem} and asks to wait {wait:.0f} s", status, is_lasting=True)
        may_pass = status >= 500 or status in {408, 429} or (status == 403 and host == MIRTARBASE)
        return _Failure(problem, status, wait, is_lasting=not may_pass)
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return _Failure("the server stayed silent")
    # The libraries wrap the system's own short message in several long ones.
    cause: BaseException = error
    while earlier := cause.__cause__ or cause.__context__:
        cause = earlier
    return _Failure(f"the connection failed ({cause})")


def _parse_json(path: Path) -> Any:
    verify_content(path)
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise BadContent(f"the reply is not whole JSON ({error})") from error


def _retry_after(reply: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
