"""Gene set enrichment by Enrichr's definition, computed locally for many lists at once."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain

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

    The result has `COLUMNS` and a row for each list and term that share a gene, best term first within a list.
    `p` is the upper hypergeometric tail, adjusted by Benjamini-Hochberg over the rows of its list; `genes` joins
    the shared symbols with `;`. Letter case and repeats are ignored. `background` is a number of genes, or the genes
    that could have been listed, to which lists and terms are then cut down.
    """
    if isinstance(background, Collection):
        universe = _upper_case(background)
        total = len(universe)
    else:
        universe, total = None, background
    terms = np.array(sorted(library), dtype=object)
    symbols, term_of, gene_of = _memberships([library[term] for term in terms], universe)
    term_sizes = np.bincount(term_of, minlength=len(terms))
    position = {symbol: index for index, symbol in enumerate(symbols)}

    tables = []
    for name, listed in lists.items():
        genes = _upper_case(listed) if universe is None else _upper_case(listed) & universe
        if (largest := max(len(genes), term_sizes.max(initial=0))) > total:
            raise InputError(
                f"Enrichment of {name!r}: a list or term of {largest} genes exceeds the background of {total}."
            )
        is_listed = np.zeros(len(symbols), dtype=bool)
        is_listed[[position[gene] for gene in genes if gene in position]] = True
        hits = is_listed[gene_of]
        found, starts, shared = np.unique(term_of[hits], return_index=True, return_counts=True)
        hit_symbols = symbols[gene_of[hits]].tolist()
        ranges = zip(starts.tolist(), (starts + shared).tolist(), strict=True)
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


def _upper_case(genes: Iterable[str]) -> set[str]:
    return {gene.strip().upper() for gene in genes} - {""}


def _memberships(members: list[Collection[str]], universe: set[str] | None) -> tuple[NDArray, NDArray, NDArray]:
    """The sorted symbols, and each distinct membership as a term number and a symbol number, sorted by both."""
    codes, spellings = pd.factorize(np.fromiter(chain.from_iterable(members), dtype=object))
    numbers, symbols = pd.factorize(np.array([gene.upper() for gene in spellings], dtype=object), sort=True)
    term_of = np.repeat(np.arange(len(members)), [len(genes) for genes in members])
    width = max(len(symbols), 1)
    pairs = np.sort(term_of * width + numbers[codes])
    term_of, gene_of = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
    if universe is None:
        return symbols, term_of, gene_of
    inside = np.array([symbol in universe for symbol in symbols], dtype=bool)[gene_of]
    return symbols, term_of[inside], gene_of[inside]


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
