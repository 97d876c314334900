"""Figures for the page. They are the PNG files themselves if those fit; else the largest get fewer colours."""

import base64
import io
from pathlib import Path
from typing import NamedTuple

from PIL import Image

NEARLY_FULL = 252
"""A level of red, green or blue, out of 255."""


class PackedFigure(NamedTuple):
    data: str
    """A PNG in base 64."""
    width: int
    height: int


def pack_figures(paths: list[Path], room: int, limit: int) -> dict[Path, PackedFigure]:
    """All in `room` characters, as far as a palette of 256 colours allows. Past `limit`, the last are left out."""
    packed = {path: _packed(path.read_bytes()) for path in paths}
    for path in sorted(packed, key=lambda path: -len(packed[path].data)):
        if size_of(packed) <= min(room, limit):
            break
        packed[path] = min(packed[path], _packed(_with_palette(path)), key=lambda figure: len(figure.data))
    while size_of(packed) > limit:
        packed.popitem()
    return packed


def size_of(figures: dict[Path, PackedFigure]) -> int:
    return sum(len(figure.data) for figure in figures.values())


def _with_palette(path: Path) -> bytes:
    with Image.open(path) as original:
        image = original.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # Averaging leaves the background a shade off the page's white.
    image.putpalette([255 if level >= NEARLY_FULL else level for level in image.getpalette() or []])
    png = io.BytesIO()
    image.save(png, "png")
    return png.getvalue()


def _packed(png: bytes) -> PackedFigure:
    return PackedFigure(base64.b64encode(png).decode(), *Image.open(io.BytesIO(png)).size)
