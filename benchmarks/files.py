"""Reading a matrix with every rule and check, beside the bare parser under it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Result, time_call, time_code
from remir.samples.matrix import read_measured

DISTINCT_ROWS = 1000


def speed() -> Iterator[Result]:
    for kind, features in [("counts", 60_000), ("logs", 20_000), ("genotypes in columns", 20_000)]:
        with tempfile.TemporaryDirectory() as folder:
            matrix, sheet = write_matrix(Path(folder), kind, features, 500)
            ours, measured = time_call(lambda matrix=matrix, sheet=sheet: read_measured(matrix, sheet), repeats=2)
            theirs, table = time_call(lambda matrix=matrix: pd.read_table(matrix, index_col=0), repeats=2)
        if not np.array_equal(measured.values, table.T if kind.startswith("genotypes") else table):
            raise RuntimeError(f"pandas read other {kind}")
        size = f"{features:,} × 500 simulated {kind}"
        yield Result("Reading and checking a matrix", size, ours, "pandas.read_table, no checks", theirs, "equal")


def scale() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        matrix, sheet = write_matrix(Path(folder), "counts", 60_000, 5000)
        timing = time_code(f"from remir.samples.matrix import *; read_measured({str(matrix)!r}, {str(sheet)!r})")
    yield Result("Reading and checking a matrix", "60,000 × 5,000 simulated counts", timing)


def write_matrix(folder: Path, kind: str, features: int, samples: int) -> tuple[Path, Path]:
    """Rows repeat, since formatting them all would take far longer than reading them."""
    random = np.random.default_rng(0)
    rows, columns = [f"GENE{row}" for row in range(features)], [f"s{column}" for column in range(samples)]
    (folder / "sheet.tsv").write_text("\n".join(["sample", *columns, ""]))
    if kind.startswith("genotypes"):
        rows, columns = columns, rows
        values = random.binomial(2, 0.3, (len(rows), len(columns)))
    else:
        values = random.poisson(random.lognormal(3, 2.5, (DISTINCT_ROWS, 1)) * random.lognormal(0, 0.5, samples))
        values = np.log2(0.37 * values + 1).round(4) if kind == "logs" else values
    written = ["\t".join(map(str, row)) for row in values.tolist()]
    with (folder / "matrix.tsv").open("w") as file:
        file.write("\t".join(["id", *columns]) + "\n")
        file.writelines(f"{name}\t{written[row % len(written)]}\n" for row, name in enumerate(rows))
    return folder / "matrix.tsv", folder / "sheet.tsv"
