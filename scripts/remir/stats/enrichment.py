"""Gene set enrichment by Enrichr's definition, computed locally for many lists at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count, pairwise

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
    cleaned = {name: _upper_case(genes) for name, genes in lists.items()}
    if universe is not None:
        cleaned = {name: genes & universe for name, genes in cleaned.items()}
    terms = np.array(sorted(library), dtype=object)
    symbols = np.array(sorted(set().union(*cleaned.values())), dtype=object)
    term_sizes, term_of, gene_of = _memberships([library[term] for term in terms], symbols, universe)
    position = {symbol: index for index, symbol in enumerate(symbols)}

    tables = []
    for name, genes in cleaned.items():
        if (largest := max(len(genes), term_sizes.max(initial=0))) > total:
            raise InputError(
                f"Enrichment of {name!r}: a list or term of {largest} genes exceeds the background of {total}."
            )
        is_listed = np.zeros(len(symbols), dtype=bool)
        is_listed[[position[gene] for gene in genes]] = True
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


def _upper_case(genes: Iterable[str]) -> set[str]:
    return {gene.strip().upper() for gene in genes} - {""}


def _memberships(
    members: list[Collection[str]], symbols: NDArray, universe: set[str] | None
) -> tuple[NDArray, NDArray, NDArray]:
    """Each term's size; and the term and the place in `symbols` of each membership of those, sorted by both."""
    # The library's other genes are numbered as they are met.
    number = defaultdict(count(len(symbols)).__next__, zip(symbols, count()))
    spelling_of = np.fromiter(map(number.__getitem__, chain.from_iterable(members)), dtype=int)
    gene_of = np.fromiter(map(number.__getitem__, map(str.upper, list(number))), dtype=int)[spelling_of]
    term_of = np.repeat(np.arange(len(members)), [len(genes) for genes in members])
    pairs = term_of << 32 | gene_of
    if universe is not None:
        pairs = pairs[np.array([gene in universe for gene in number], dtype=bool)[gene_of]]
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    term_of, gene_of = pairs >> 32, pairs & 0xFFFFFFFF
    is_wanted = gene_of < len(symbols)
    return np.bincount(term_of, minlength=len(members)), term_of[is_wanted], gene_of[is_wanted]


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
