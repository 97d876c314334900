"""Whether a fetched file is whole. Status 200 proves nothing: services send error pages and cut archives with it."""

import gzip
import hashlib
import re
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

CHUNK = 1 << 20
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf|\s|<\?xml[^>]*>|<!--.*?-->)*<(?:!doctype\s+html|html|head|body)", re.I | re.S)


class BadContent(Exception):
    """What arrived is not the file that was asked for. The downloader tries again."""


def checksum(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, algorithm).hexdigest()


def verify_content(path: Path) -> None:
    """Refuse an empty file, a web page, and an archive that is cut short or has a member outside its folder."""
    with path.open("rb") as content:
        head = content.read(4096)
    if not head.strip():
        raise BadContent("the reply was empty")
    if _WEB_PAGE.match(head):
        raise BadContent("the reply was a web page, not the file")
    name = path.name.lower()
    try:
        if name.endswith((".gz", ".tgz")):
            with gzip.open(path) as unpacked:
                while unpacked.read(CHUNK):
                    pass
        if name.endswith((".tar", ".tar.gz", ".tgz")):
            _verify_tar(path)
        if name.endswith((".zip", ".xlsx")):
            _verify_zip(path)
    except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        raise BadContent(f"the archive is truncated or damaged ({error})") from error


def _verify_tar(path: Path) -> None:
    with tarfile.open(path) as archive:
        for member in archive:
            _verify_member(member.name, is_plain=member.isfile() or member.isdir())
        # tarfile takes a cut between two members for the end, so look for the end marker.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("no end marker")


def _verify_zip(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            _verify_member(name, is_plain=True)
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"wrong CRC for {damaged}")


def _verify_member(name: str, *, is_plain: bool) -> None:
    member = PurePosixPath(name.replace("\\", "/"))
    if not is_plain or member.is_absolute() or ".." in member.parts:
        raise BadContent(f"the archive has a member with an unsafe path, {name!r}")
