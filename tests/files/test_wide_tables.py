"""A wide table is parsed as one block, which must read as it does column by column."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import InputError
from remir.formats import body
from remir.formats.grid import read_grids
from tests.files.builders import SAMPLES, draw_counts, text

ODD_CELLS = ["", "NA", "n/a", "-", " 7 ", '"7"', "1e3", "-0.5", "2,5", "inf", "x", "7\t8", "True", "1-2", "."]


def outcome(path):
    try:
        grid = next(read_grids(path))
        values = pd.DataFrame(grid.floats(list(range(grid.cells.shape[1]))), grid.names, grid.cells.columns)
        return values.to_csv(), grid.descriptions.to_csv()
    except InputError as error:
        return str(error)


@given(
    st.sampled_from("\t; "),
    st.lists(st.tuples(st.integers(0, 11), st.integers(0, 5), st.sampled_from(ODD_CELLS)), max_size=2),
)
def test_both_parsers_agree(tmp_path_factory, separator, changes):
    rows = [[f"g{row}", "NA" if row == 3 else f"S{row}", *map(str, range(row, row + 4))] for row in range(12)]
    for row, column, cell in changes:
        rows[row][column] = cell
    path = tmp_path_factory.mktemp("wide") / "table.txt"
    path.write_text("".join(separator.join(cells) + "\n" for cells in [["id", "symbol", *"abcd"], *rows]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body, "LEAST_ROWS_SAMPLED", 2)
        patch.setattr(body, "CELLS_SAMPLED", 1)
        by_columns = outcome(path)
        patch.setattr(body, "WIDE", 2)
        patch.setattr(body, "CELLS_AT_ONCE", 20)
        assert outcome(path) == by_columns


@pytest.mark.parametrize("calls", [None, ["AA", "AB", "BB"], ["0", "1", "2"]], ids=["counts", "letters", "doses"])
def test_many_features_in_columns(read, calls):
    values = pd.DataFrame(draw_counts(400, level=0, spread=2), columns=SAMPLES).add_prefix("f", axis=0)
    values = values % 3 if calls else values
    written = values.astype(int).map(calls.__getitem__) if calls else values
    pd.testing.assert_frame_equal(read(text(written.T)).values, values)
