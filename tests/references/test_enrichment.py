import gseapy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from remir.errors import InputError
from remir.formats.genesets import read_gmt
from remir.stats.enrichment import COLUMNS, enrich
from remir.stats.multiple import benjamini_hochberg
from remir.stats.overlap import log_upper_tail

GENES = [f"G{number}" for number in range(40)]
gene_lists = st.lists(st.sampled_from(GENES), max_size=30)
named_lists = st.dictionaries(st.sampled_from("abcdef"), gene_lists)


def test_gmt_dialects(write):
    path = write(
        "sets.gmt", "café |  | tp53,1.0 | MYC,1.0 |  | ", "", "empty | none", "café | x | MYC | JUN", encoding="cp1252"
    )
    assert read_gmt(path) == {"café": ["TP53", "MYC", "JUN"]}


@pytest.mark.parametrize(("line", "message"), [("term,note,TP53", "line 1"), ("term | note", "holds no gene set")])
def test_another_file_is_refused(write, line, message):
    with pytest.raises(InputError, match=message):
        read_gmt(write("sets.gmt", line))


@given(named_lists, named_lists, st.none() | st.sets(st.sampled_from(GENES)))
def test_every_row_equals_a_test_of_its_own(lists, library, universe):
    table = enrich(lists, library, 20_000 if universe is None else universe)
    total, allowed = (20_000, set(GENES)) if universe is None else (len(universe), universe)
    assert tuple(table.columns) == COLUMNS
    for name, genes in lists.items():
        listed = set(genes) & allowed
        rows = table[table["list"] == name]
        assert set(rows["term"]) == {term for term, members in library.items() if listed & set(members)}
        assert rows["p"].is_monotonic_increasing
        for row in rows.itertuples():
            members = set(library[row.term]) & allowed
            assert row.genes == ";".join(sorted(listed & members))
            assert row.p == pytest.approx(
                stats.hypergeom.sf(len(listed & members) - 1, total, len(members), len(listed))
            )


def test_a_planted_term_wins_and_all_p_values_are_gseapys():
    random = np.random.default_rng(0)
    genes = np.array([f"G{number}" for number in range(3000)])
    library = {f"term {number}": random.choice(genes, 80, replace=False).tolist() for number in range(60)}
    listed = library["term 7"][:25] + random.choice(genes, 100).tolist()
    ours = enrich({"list": [gene.lower() for gene in listed]}, library).set_index("term")
    theirs = gseapy.enrich(listed, library, background=20_000, no_plot=True).results.set_index("Term")
    assert ours.index[0] == "term 7"
    assert set(ours.index) == set(theirs.index)
    np.testing.assert_allclose(ours[["p", "p_adjusted"]], theirs.loc[ours.index, ["P-value", "Adjusted P-value"]], 1e-9)


def test_a_librarys_case_and_repeats_do_not_count():
    row = enrich({"list": ["Tp53", "TP53", "myc"]}, {"term": ["tp53", "Tp53", "Jun", "JUN", "Myc"]}).iloc[0]
    assert row[["overlap", "term_size", "list_size", "genes"]].tolist() == [2, 3, 2, "MYC;TP53"]


def test_scores_follow_enrichr_without_underflow():
    genes = [f"G{number}" for number in range(1100)]
    row = enrich({"list": genes[:1000]}, {"term": genes[100:]}).iloc[0]
    assert row["odds_ratio"] == 900 * 18_900 / (100 * 100)
    assert -np.inf < row["log10_p"] == row["log10_p_adjusted"] < -1000
    assert row["combined_score"] == pytest.approx(-row["log10_p"] * np.log(10) * row["odds_ratio"])


def test_a_list_beyond_the_background_is_refused():
    with pytest.raises(InputError, match="40 genes exceeds the background of 30"):
        enrich({"list": GENES}, {"term": GENES[:3]}, 30)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("listed", "name", "file"),
    [
        ("list694", "KEGG_2016", "enrichr_reference/KEGG_2016.original_format.gmt"),
        ("list4573", "KEGG_2015", "KEGG_2015.gmt"),
    ],
)
def test_the_servers_own_results(data, listed, name, file):
    folder = data / "genesets/enrichr_reference"
    library, genes = read_gmt(data / "genesets" / file), (folder / f"{listed}.txt").read_text().upper().split()
    served = pd.read_csv(folder / f"{listed}.{name}.result.tsv", sep="\t", index_col="Term")
    ours = enrich({listed: genes}, library).set_index("term")
    assert set(ours.index) == set(served.index)
    ours = ours.loc[served.index]
    assert (ours["overlap"].astype(str) + "/" + ours["term_size"].astype(str)).tolist() == served["Overlap"].tolist()
    assert ours["genes"].str.split(";").tolist() == served["Genes"].str.split(";").map(sorted).tolist()
    # In 2016 the server tested the list against the whole library, itself included, and not against 20,000 genes.
    known = set().union(*library.values())
    found = len(known & set(genes))
    p = np.exp(log_upper_tail(ours["overlap"], found, ours["overlap"] + ours["term_size"], found + len(known)))
    np.testing.assert_allclose(p, served["P-value"], rtol=1e-8)
    np.testing.assert_allclose(benjamini_hochberg(p), served["Adjusted P-value"], rtol=1e-8)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("lists", ["PTEN"]),
        ("lists", {"mine": "PTEN"}),
        ("library", "sets.gmt"),
        ("library", {"term": "PTEN"}),
        ("background", "genes.txt"),
    ],
)
def test_a_wrong_shape_is_refused_by_name(argument, value):
    with pytest.raises(InputError, match=f"`{argument}`"):
        enrich(**{"lists": {"mine": ["PTEN"]}, "library": {"term": ["PTEN"]}} | {argument: value})
