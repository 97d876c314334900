"""Failures that the user can fix, which are shown as a message and never as a traceback."""

from collections.abc import Iterable


class RemirError(Exception):
    """The message names the cause and the way out."""


class InputError(RemirError):
    """A file or config value cannot be used. The message names the file and the place in it."""


class DownloadError(RemirError):
    """A source could not be fetched or verified."""


def examples(values: Iterable[object], most: int = 3) -> str:
    """Quote the first few values for a message: `'a', 'b', 'c' and 4 more`."""
    listed = list(values)
    shown = ", ".join(repr(str(value)) for value in listed[:most])
    return f"{shown} and {len(listed) - most} more" if len(listed) > most else shown
