import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from remir.formats.results import write_table
from remir.report import page
from remir.report.packed_figures import pack_figures
from remir.report.packed_tables import Tables, best_of_each_name
from tests.report.runs import analysis, links, report, show


def unpack(packed):
    columns = json.loads(gzip.decompress(base64.b64decode(packed.data)))
    return pd.DataFrame({column["name"]: column["cells"] for column in columns})


def test_a_large_table_keeps_the_best_of_every_name_and_a_small_one_stays_whole(tmp_path):
    random = np.random.default_rng(2)
    pairs = pd.MultiIndex.from_product([range(100), range(80)], names=["mirna", "disease"]).to_frame(index=False)
    # The last disease's best pair is worse than most pairs of the others.
    large = pairs.assign(p=random.random(len(pairs)) / 100 + pairs["disease"] / 100).astype({"mirna": str})
    write_table(large, tmp_path / "large.tsv.gz")
    write_table(links(50), tmp_path / "small.tsv")
    packed = Tables({tmp_path / "large.tsv.gz": 1, tmp_path / "small.tsv": 1}).pack(12_000)

    assert sum(len(table.data) for table in packed.values()) <= 12_000
    assert (packed[tmp_path / "small.tsv"].rows, packed[tmp_path / "small.tsv"].shortened) == (50, "")
    promise = packed[tmp_path / "large.tsv.gz"].shortened
    best = int(re.search(r"of 8,000 rows.*the best (\d+) of every miRNA and every disease", promise)[1])
    kept = unpack(packed[tmp_path / "large.tsv.gz"]).astype({"disease": int, "p": float})
    assert best >= 5
    for column in ("mirna", "disease"):
        wanted = large.sort_values("p").groupby(column).head(best).merge(kept, on=["mirna", "disease"], how="left")
        assert list(wanted["p_y"]) == pytest.approx(list(wanted["p_x"]), rel=5e-3)


def test_numbers_are_rounded_before_any_row_is_left_out(tmp_path):
    table = pd.DataFrame({"gene": range(3000), "count": 123456, "effect": np.random.default_rng(3).random(3000)})
    write_table(table, tmp_path / "table.tsv")
    (whole,) = Tables({tmp_path / "table.tsv": 1}).pack(10**6).values()
    (rounded,) = Tables({tmp_path / "table.tsv": 1}).pack(int(0.8 * len(whole.data))).values()
    assert rounded.shortened.startswith("Every row is here")
    assert (len(unpack(rounded)), set(unpack(rounded)["count"])) == (3000, {"123456"})


@pytest.mark.parametrize(("column", "promise"), [("p", "those with the lowest p."), ("loading", "the first ones.")])
def test_with_more_names_than_room_the_page_says_which_rows_it_has(tmp_path, column, promise):
    table = pd.DataFrame({"gene": [*range(3000)] * 2, column: np.random.default_rng(3).permutation(6000)})
    write_table(table, tmp_path / "table.tsv")
    (packed,) = Tables({tmp_path / "table.tsv": 1}).pack(8000).values()
    wanted = table.nsmallest(packed.rows, "p").sort_index() if column == "p" else table.head(packed.rows)
    assert packed.shortened.endswith(promise)
    assert unpack(packed).astype(int).to_numpy().tolist() == wanted.to_numpy().tolist()


def test_the_weightier_of_two_equal_tables_stays_whole(tmp_path):
    weights = {tmp_path / "other.tsv": 1, tmp_path / "findings.tsv": 12}
    for path in weights:
        write_table(links(), path)
    tables = Tables(weights)
    other, findings = map(tables.pack(int(0.6 * tables.estimated_size)).get, weights)
    assert (findings.shortened, other.rows < other.total) == ("", True)


@given(st.lists(st.tuples(st.integers(0, 5), st.none() | st.integers(0, 5)), min_size=2, max_size=60), st.data())
def test_what_is_promised_of_each_name_is_kept(rows, data):
    names = pd.DataFrame(rows, columns=["mirna", "disease"])
    most = data.draw(st.integers(1, len(rows) - 1))
    stated = pd.DataFrame({"rank_in_disease": range(len(rows), 0, -1)})
    places, best = best_of_each_name(names, stated, most)
    assert set(stated.index[stated["rank_in_disease"] <= best]) <= set(places)
    assert len(places) == most
    assert all(set(names.groupby(column).head(best).index) <= set(places) for column in names)


def test_figures_lose_colours_only_if_they_must(tmp_path):
    path = tmp_path / "figure.png"
    Image.fromarray(np.random.default_rng(4).integers(0, 256, (100, 200, 3), dtype=np.uint8)).save(path)
    roomy, tight = (pack_figures([path], room, 10**6)[path] for room in (10**6, 40_000))
    assert base64.b64decode(roomy.data) == path.read_bytes()
    assert len(tight.data) <= 40_000 < len(roomy.data)
    assert (tight.width, tight.height) == (200, 100)


def test_with_many_analyses_the_papers_figures_make_way_and_are_linked(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "ROOM", 1_000_000)
    results, analyses, random = tmp_path / "results", [], np.random.default_rng(5)
    for name in "abc":
        folder = results / "epistasis" / name
        exhibits = [show(folder, "findings", figure=True), show(folder, "published/figure1", figure=True, paper=True)]
        for exhibit in exhibits:
            Image.fromarray(random.integers(0, 256, (300, 500, 3), dtype=np.uint8)).save(exhibit.figures[""])
        analyses.append(analysis(results, name=name, exhibits=exhibits))
    html = report(results, *analyses).read_text()
    assert len(html) < page.ROOM
    embedded = re.findall(r'id="epistasis/(\S+)\.png"', html)
    assert embedded == ["a/findings", "a/published/figure1", "b/findings", "c/findings"]
    assert html.count("figure1.png (in the results folder") == 2
