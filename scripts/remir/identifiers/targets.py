"""Looking genes up in the table of `remir.formats.interactions.read_interactions`."""

import pandas as pd

from remir.identifiers.genes import GeneSymbols, symbol_or_id


def with_current_symbols(interactions: pd.DataFrame, symbols: GeneSymbols) -> pd.DataFrame:
    """The interactions with approved symbols where HGNC knows the name or, failing a name, the id."""
    known_as = symbol_or_id(interactions)
    mapped = symbols.current(known_as.unique()).set_index("name")
    approved = known_as.map(mapped["symbol"][mapped["outcome"].isin(["current", "renamed"])])
    updated = interactions.assign(gene_symbol=approved.astype(object).fillna(interactions["gene_symbol"]).astype(str))
    return updated.drop_duplicates(ignore_index=True)


def on_annotation(
    interactions: pd.DataFrame, annotation: pd.DataFrame, symbols: GeneSymbols | None = None
) -> pd.DataFrame:
    """The interactions whose gene is in a table of `read_annotation`, with its `gene_id` and `gene_symbol`.

    A gene is found by its id, else by its symbol, else by what `symbols` gives as the current symbol on both sides.
    A symbol that several ids have gives a row for each.
    """
    symbols = symbols or GeneSymbols()
    known = annotation[["gene_id", "gene_symbol"]]
    keys = ["written_id", "written_symbol"]
    written = interactions.rename(columns=dict(zip(known.columns, keys, strict=True)))
    genes = written[keys].drop_duplicates()
    known_as = genes["written_symbol"].mask(genes["written_symbol"] == "", genes["written_id"])
    ways = [
        (genes["written_id"], known["gene_id"]),
        (known_as, known["gene_id"]),
        (known_as.str.upper(), known["gene_symbol"].str.upper()),
        (symbols.current(known_as)["symbol"], symbols.current(known["gene_symbol"])["symbol"]),
    ]
    matches = []
    found = pd.Series(False, index=genes.index)
    for ours, theirs in ways:
        keyed = genes.assign(key=ours.array)
        matches.append(keyed[~found].merge(known.assign(key=theirs.array), on="key"))
        found |= keyed["key"].isin(theirs)
    return written.merge(pd.concat(matches), on=keys)[interactions.columns].drop_duplicates(ignore_index=True)
