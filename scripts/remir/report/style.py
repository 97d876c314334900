"""The one figure style: colour-blind safe, labelled, and saved as PNG and PDF."""

import io
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, BLACK = "#56B4E9", "#CC79A7", "#F0E442", "#000000"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, BLACK, YELLOW)
GREY, LIGHT_GREY = "#6E6E6E", "#C8C8C8"
"""For nulls, baselines and everything that is not a finding."""

DPI = 130
_STYLE: Any = {
    # An offset or a power of ten would stand where the title does.
    "axes.formatter.limits": (-9, 12),
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    # No axis has labels on top, and searching for them at each drawing takes a tenth of the time.
    "axes.titley": 1,
    "figure.titlesize": 11,
    # Each PDF embeds its font, and all of DejaVu takes as long to cut down as the figure takes to draw.
    "font.family": ["Remir Sans", "DejaVu Sans"],
    "font.size": 9,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": DPI,
}


def applied() -> AbstractContextManager[None]:
    """Figures are drawn within this, so that the user's own settings of matplotlib stay as they are."""
    _add_fonts()
    return matplotlib.rc_context(_STYLE)


@cache
def _add_fonts() -> None:
    for font in sorted(Path(__file__).parent.glob("fonts/*.ttf")):
        fontManager.addfont(font)


class StyledFigure(Figure):
    """Keeps the style when it is saved later, and shows itself in Jupyter without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with applied():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 6.5, height: float = 4, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, with the options of `Figure.subplots`. Sizes are in inches."""
    figure = StyledFigure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def plain(text: object, most: int = 60) -> str:
    """Users' text as a label: shortened, and with dollar signs kept from being set as mathematics."""
    label = " ".join(str(text).split())
    return (label if len(label) <= most else f"{label[: most - 1]}…").replace("$", r"\$")


def label_simulated(figure: Figure) -> None:
    strip = 0.22 / figure.get_figheight()
    figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    figure.text(0.995, strip / 2, "Simulated data", ha="right", va="center", color=VERMILION)


def save(figure: Figure, paths: Sequence[Path]) -> None:
    """Write the figure to each path, in the format of its suffix."""
    # Laying out once, and not once more for each format, saves a third of the time. The PNG's canvas does it, and so
    # measures each text only once.
    figure.set_dpi(DPI)
    FigureCanvasAgg(figure)
    if engine := figure.get_layout_engine():
        with applied():
            engine.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        figure.savefig(path, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)


def message_figure(message: str) -> Figure:
    """A figure that only says why there is nothing to draw."""
    figure = StyledFigure(figsize=(6.5, 1))
    figure.text(0.5, 0.5, textwrap.fill(plain(message, 400), 90), ha="center", va="center", color=GREY, size=9)
    return figure
