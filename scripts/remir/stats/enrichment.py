"""Gene set enrichment by Enrichr's definition, computed locally for many lists at once."""

from array import array
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from remir.errors import InputError
from remir.stats.multiple import benjamini_hochberg
from remir.stats.overlap import log_upper_tail, odds_ratio

ENRICHR_BACKGROUND = 20_000
COLUMNS = (
    "list",
    "term",
    "overlap",
    "term_size",
    "list_size",
    "p",
    "p_adjusted",
    "log10_p",
    "log10_p_adjusted",
    "odds_ratio",
    "combined_score",
    "genes",
)


def enrich(
    lists: Mapping[str, Iterable[str]],
    library: Mapping[str, Collection[str]],
    background: int | Collection[str] = ENRICHR_BACKGROUND,
) -> pd.DataFrame:
    """Test each named gene list against each term of a library, such as `read_gmt` returns.

    Parameters
    ----------
    lists
        Gene symbols by the name of their list. Letter case and repeats are ignored.
    library
        Gene symbols by term.
    background
        A number of genes, or the genes that could have been listed, to which lists and terms are then cut down.

    Returns
    -------
    `COLUMNS`, and a row for each list and term that share a gene, best term first within a list. `p` is the upper
    hypergeometric tail, adjusted by Benjamini-Hochberg over the rows of its list. `genes` joins the shared symbols
    with `;`.

    Examples
    --------
    >>> table = enrich({"mine": ["PTEN", "pdcd4"]}, {"a term": ["PTEN", "PDCD4", "TP53"]})
    >>> table.at[0, "genes"]
    'PDCD4;PTEN'
    """
    _require_named_lists(lists, "lists")
    _require_named_lists(library, "library")
    if isinstance(background, str):
        raise InputError(f"`background` must be a number or a list of genes, not the text {background!r}.")
    if isinstance(background, Collection):
        universe = _upper_case(background)
        total = len(universe)
    else:
        universe, total = None, background
    cleaned = {name: _upper_case(genes) for name, genes in lists.items()}
    if universe is not None:
        cleaned = {name: genes & universe for name, genes in cleaned.items()}
    terms = np.array(sorted(library), dtype=object)
    symbols = np.array(sorted(set().union(*cleaned.values())), dtype=object)
    place = {symbol: index for index, symbol in enumerate(symbols)}
    term_sizes, term_of, gene_of = _memberships([library[term] for term in terms], place, universe)

    tables = []
    for name, genes in cleaned.items():
        if (largest := max(len(genes), term_sizes.max(initial=0))) > total:
            raise InputError(
                f"Enrichment of {name!r}: a list or term of {largest} genes exceeds the background of {total}."
            )
        is_listed = np.zeros(len(symbols), dtype=bool)
        is_listed[[place[gene] for gene in genes]] = True
        hits = np.flatnonzero(is_listed[gene_of])
        overlaps = np.bincount(term_of[hits], minlength=len(terms))
        found = np.flatnonzero(overlaps)
        shared = overlaps[found]
        hit_symbols = symbols[gene_of[hits]].tolist()
        ranges = pairwise([0, *np.cumsum(shared).tolist()])
        table = {
            "list": np.full(len(found), name, dtype=object),
            "term": terms[found],
            **_statistics(shared, term_sizes[found], len(genes), total),
            "genes": np.array([";".join(hit_symbols[start:end]) for start, end in ranges], dtype=object),
        }
        order = np.argsort(table["log10_p"], kind="stable")
        tables.append({column: values[order] for column, values in table.items()})
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    return pd.DataFrame({column: np.concatenate([table[column] for table in tables]) for column in COLUMNS})


def _require_named_lists(given: Mapping[str, Iterable[str]], argument: str) -> None:
    """A string would otherwise be read as a list of letters."""
    if not hasattr(given, "items") or any(isinstance(genes, str) for _, genes in given.items()):
        raise InputError(f'`{argument}` must map names to lists of genes, as in {{"a name": ["PTEN", "TP53"]}}.')


def _upper_case(genes: Iterable[str]) -> set[str]:
    return {gene.strip().upper() for gene in genes} - {""}


def _memberships(
    members: list[Collection[str]], place: dict[str, int], universe: set[str] | None
) -> tuple[NDArray, NDArray, NDArray]:
    """Each term's size; then the term and the gene of each membership of a gene that has a `place`, sorted by both."""
    wanted = set(place)
    sizes, counts, places = [], [], array("q")
    for listed in members:
        # Most libraries are in upper case already, which one string shows faster than each symbol would.
        joined = "".join(listed)
        genes = set(listed) if joined == joined.upper() else set(map(str.upper, listed))
        sizes.append(len(genes if universe is None else genes & universe))
        shared = genes & wanted
        counts.append(len(shared))
        places.extend(map(place.__getitem__, shared))
    term_of = np.repeat(np.arange(len(members)), np.array(counts, dtype=int))
    # One number for each pair sorts faster than two keys would.
    offsets = term_of * len(place)
    gene_of = np.sort(offsets + np.asarray(places)) - offsets
    return np.array(sizes, dtype=int), term_of, gene_of


def _statistics(shared: NDArray, term_sizes: NDArray, list_size: int, total: int) -> dict[str, NDArray]:
    log_p = log_upper_tail(shared, term_sizes, list_size, total)
    log_adjusted = benjamini_hochberg(log_p, log=True)
    odds = odds_ratio(shared, term_sizes, list_size, total)
    return {
        "overlap": shared,
        "term_size": term_sizes,
        "list_size": np.full(len(shared), list_size),
        "p": np.exp(log_p),
        "p_adjusted": np.exp(log_adjusted),
        "log10_p": log_p / np.log(10),
        "log10_p_adjusted": log_adjusted / np.log(10),
        "odds_ratio": odds,
        "combined_score": np.abs(log_p) * odds,
    }
