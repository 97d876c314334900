"""Every pair that the table lacks, ranked by the forecast, and the evidence behind the top ones."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from remir.formats.results import write_table
from remir.formats.work import restore
from remir.methods.link_predictor import forecast
from remir.report.style import save, save_message
from remir.studies.association import figures
from remir.studies.association.dataset import Dataset

EXPLAINED_OVERALL = 1000
EXPLAINED_PER_DISEASE = 10
SHOWN = 3
RELATED_SIMILARITY = 0.5
EVIDENCE = ["related_diseases", "same_product", "family", "neighbours", "shared_targets"]


def find(
    *, dataset: Path, seed: int, simulated: bool, findings: Path, evidence: Path, weights: Path, figure: list[Path]
) -> None:
    data: Dataset = restore(dataset)
    fit = forecast(data.network, seed=seed)
    write_table(pd.DataFrame(fit.weights.items(), columns=["feature", "weight"]), weights)
    ranked = rank_unknown(data, fit.probability)
    write_table(ranked, findings)
    top = ranked[(ranked["rank"] <= EXPLAINED_OVERALL) | (ranked["rank_in_disease"] <= EXPLAINED_PER_DISEASE)]
    write_table(explain(data, top), evidence)
    if len(ranked):
        save(figures.top_pairs(ranked.head(25)), figure, simulated=simulated)
    else:
        save_message("The table links every miRNA to every disease.", figure, simulated=simulated)


def rank_unknown(data: Dataset, scores: np.ndarray) -> pd.DataFrame:
    """`mirna`, `disease`, `score`, `rank` among all unknown pairs, and `rank_in_disease`. Ties go by name."""
    unknown = np.flatnonzero(~data.network.links)
    score = scores.ravel()[unknown]
    order = np.argsort(-score, kind="stable")
    rows, columns = np.divmod(unknown[order].astype(np.int32), scores.shape[1])
    table = pd.DataFrame(
        {
            "mirna": pd.Categorical.from_codes(rows, data.mirnas),
            "disease": pd.Categorical.from_codes(columns, data.diseases),
            "score": score[order],
            "rank": np.arange(1, len(order) + 1, dtype=np.int32),
        },
        copy=False,
    )
    return table.assign(rank_in_disease=table.groupby("disease", observed=True).cumcount().astype(np.int32) + 1)


def explain(data: Dataset, pairs: pd.DataFrame) -> pd.DataFrame:
    """Rows of `rank_unknown`, with how well each side is known and the known links that lie closest to the pair."""
    network = data.network
    links = network.links
    rows, columns = pairs["mirna"].cat.codes.to_numpy(), pairs["disease"].cat.codes.to_numpy()
    sizes = network.shared_targets.diagonal()

    def linked(relation: sparse.csr_array, mirna: int, disease: int) -> tuple[np.ndarray, np.ndarray]:
        others, values = _row(relation, mirna)
        return others[links[others, disease]], values[links[others, disease]]

    @cache
    def common_genes(mirna: int, other: int) -> str:
        shared = np.intersect1d(_row(network.targets, mirna)[0], _row(network.targets, other)[0])
        return _listing(sorted(data.genes[shared]), ", ")

    def evidence(mirna: int, disease: int) -> list[str]:
        similarity = network.similarity[disease] * links[mirna]
        related = np.flatnonzero(similarity >= RELATED_SIMILARITY)
        related = related[np.argsort(-similarity[related], kind="stable")]
        cells = [_listing([f"{data.diseases[one]} ({similarity[one]:.2f})" for one in related])]
        for relation in (network.same_product, network.same_family, network.same_cluster):
            cells.append(_listing(sorted(data.mirnas[linked(relation, mirna, disease)[0]])))
        others, shared = linked(network.shared_targets, mirna, disease)
        closest = others[np.lexsort([others, -(shared**2) / sizes[others]])[:SHOWN]]
        return [*cells, "; ".join(f"{data.mirnas[other]} ({common_genes(mirna, other)})" for other in closest)]

    return pairs.assign(
        known_diseases=links.sum(axis=1)[rows],
        known_mirnas=links.sum(axis=0)[columns],
        target_papers=network.papers_per_mirna[rows],
    ).join(pd.DataFrame(list(map(evidence, rows.tolist(), columns.tolist())), pairs.index, EVIDENCE))


def _row(matrix: sparse.csr_array, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of one row, a hundred times as fast as indexing."""
    span = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[span], matrix.data[span]


def _listing(names: list[str], separator: str = "; ") -> str:
    return separator.join(names[:SHOWN]) + (f" and {len(names) - SHOWN} more" if len(names) > SHOWN else "")
