"""Objects that pass between rules through an analysis's `work/` folder."""

import pickle
from pathlib import Path
from typing import Any


def store(value: object, path: Path) -> None:
    with path.open("wb") as file:
        pickle.dump(value, file, protocol=5)


def restore(path: Path) -> Any:
    """Only for files of `store`, never a user's: loading a pickle can run code."""
    with path.open("rb") as file:
        return pickle.load(file)
