"""Text files of Agilent Feature Extraction, with one or two colours."""

from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.archives import open_bytes

GREEN, RED = "gProcessedSignal", "rProcessedSignal"
_CONTROL_NAMES = (
    r"(?:GE_)?(?:Dark|Bright)Corner\d*|NegativeControl|(?:\([+-]\))?(?:E1A_r\w+|3xSLv1|EQC\w*)|ETG\d+_\d+|RC\d+"
    r"|DCP_\d+_\d+|AT_\w+"
)


def read_agilent(path: Path, signals: Sequence[str]) -> pd.DataFrame:
    """The named columns as floats, with `symbol` and `is_control`, indexed by probe name in the order of the spots.

    An empty name stands for the only colour of a one-colour array.
    """
    with open_bytes(path) as lines:
        header = next((line for line in lines if line.startswith(b"FEATURES")), b"").decode("latin-1").rstrip()
        names = header.split("\t")
        if "ProbeName" not in names or "ControlType" not in names:
            raise InputError(f"{path} has no FEATURES line with ProbeName and ControlType. Is it cut short?")
        if "" in signals and RED in names:
            raise InputError(f"{path} is a two-colour array. Set each sample's column to {GREEN} or {RED}.")
        for signal in signals:
            if signal and signal not in names:
                cause = " It is a one-colour array." if signal == RED else ""
                raise InputError(f"{path} has no column {signal!r}.{cause}")
        symbol = "GeneName" if "GeneName" in names else "ProbeName"
        places = [names.index(name or GREEN) for name in ("ProbeName", symbol, "ControlType", *signals)]
        # The wanted columns are among the first 30 of some 110, and leaving the rest unsplit is four times as fast.
        pick, splits = itemgetter(*places), max(places) + 1
        rows, last = [], b""
        try:
            for line in lines:
                if line.startswith(b"DATA"):
                    rows.append(pick((last := line).split(b"\t", splits)))
            probes, symbols, control_types, *values = zip(*rows, strict=True)
            table = pd.DataFrame(
                {signal: list(map(float, column)) for signal, column in zip(signals, values, strict=True)}
            )
        except (IndexError, ValueError) as error:
            raise InputError(
                f"{path} has no spots, or a spot that is cut short or lacks a signal ({error})."
            ) from error
    if last.count(b"\t") < len(names) - 1:
        raise InputError(f"{path} is cut short in its last line. Download or export it again.")
    table["symbol"] = _decode(symbols) if symbol == "GeneName" else ""
    table["is_control"] = [kind != b"0" for kind in control_types]
    return table.set_axis(_decode(probes))


def control_spots(features: pd.Index) -> np.ndarray:
    """Finds the control spots by their names, in a table that was exported from Agilent files without ControlType."""
    if "DarkCorner" not in features:
        return np.zeros(len(features), dtype=bool)
    return np.asarray(features.str.fullmatch(_CONTROL_NAMES, case=False), dtype=bool)


def _decode(cells: Sequence[bytes]) -> list[str]:
    return b"\t".join(cells).decode("latin-1").split("\t")
