"""Four miRNA studies reproduced, tested and made to run on your own data.

`epistasis`, `offtarget`, `association` and `cerna` each run one study on DataFrames or files.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from remir.api import association, cerna, epistasis, offtarget

__version__ = "0.3.0"
__all__ = ["association", "cerna", "epistasis", "offtarget"]


def __getattr__(name: str) -> Any:
    # Loaded at first use, since every job and every start of Snakemake imports this package.
    if name not in __all__:
        raise AttributeError(f"module 'remir' has no attribute {name!r}")
    from remir import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
