"""Protein networks: STRING's download files, or a plain table of edges."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from remir.errors import InputError
from remir.formats.archives import open_bytes, read_start
from remir.formats.layout import read_layout


def read_edges(paths: Sequence[Path], least_score: int = 400) -> pd.DataFrame:
    """The gene symbols at the two ends of each edge.

    Takes STRING's `protein.links` with its `protein.info`, whose edges must reach `least_score` out of 1000, or
    tables with the columns `gene1` and `gene2`, which STRING's website calls `node1` and `node2`.
    """
    links, names, plain = [], [], []
    for path in paths:
        if read_start(path).startswith(b"protein1 protein2 "):
            links.append(_read_links(path, least_score))
            continue
        layout = read_layout(path)
        if layout.has("string_protein_id", "preferred_name"):
            names.append(layout.columns(protein="string_protein_id", symbol="preferred_name"))
        else:
            end = "node" if layout.has("node1", "node2") else "gene"
            table = layout.columns(gene1=f"{end}1", gene2=f"{end}2")
            plain.append(table[(table != "").all(axis="columns")])
    if bool(links) != bool(names):
        raise InputError(f"{paths[0]}: STRING's protein.links and protein.info are needed together. Give or skip both.")
    if links:
        symbols, edges = pd.concat(names).set_index("protein")["symbol"], pd.concat(links)
        plain.append(pd.DataFrame({f"gene{end}": edges[f"protein{end}"].map(symbols) for end in (1, 2)}).dropna())
    edges = pd.concat(plain, ignore_index=True)
    if edges.empty:
        raise InputError(f"{paths[0]} has no edge between named genes. Are STRING's two files of the same release?")
    return edges


def _read_links(path: Path, least_score: int) -> pd.DataFrame:
    """In pieces, since the human file has 13 million rows and most score too low."""
    columns = {"protein1": object, "protein2": object, "combined_score": int}
    with open_bytes(path) as file:
        try:
            pieces = pd.read_csv(file, sep=" ", usecols=list(columns), dtype=columns, chunksize=10**6)
            return pd.concat(piece[piece["combined_score"] >= least_score] for piece in pieces)
        except ValueError as error:
            raise InputError(f"{path} is cut short or is not STRING's protein.links ({error}).") from error
