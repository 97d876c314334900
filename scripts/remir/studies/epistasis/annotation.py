"""The paper's Tables 2 and 3 and the numbers behind Figures 3 and 4: what is known of the reported miRNAs."""

import numpy as np
import pandas as pd

from remir.report.claims import measurements_table
from remir.results import NotRun
from remir.stats.enrichment import enrich
from remir.studies.epistasis.measurements import measure
from remir.studies.epistasis.references import Databases, read_references
from remir.studies.epistasis.results import Annotation, PaperInput, Published, Targets

RANDOM_PAIRS = 2000
NO_DISEASE = NotRun("the config names no `disease`")
NO_TARGETS = NotRun("no table of targets was available", lacks_reference=True)
NO_REPORTS = NotRun("neither miR2Disease nor HMDD was available", lacks_reference=True)
NO_DISEASE_GENES = NotRun("no sets of disease genes were available", lacks_reference=True)
NO_ENRICHMENT = NotRun("it needs validated targets and gene sets", lacks_reference=True)


def annotate(paper_input: PaperInput, published: Published, databases: Databases, seed: int) -> Annotation:
    features, effects = paper_input.features, published.table("published/table1")
    known = read_references(databases, features)
    is_pair = effects["feature_2"] != ""
    mains = list(effects["feature_1"][~is_pair].unique())
    strongest_first = effects[is_pair].sort_values("t", ascending=False)
    pairs = list(zip(strongest_first["feature_1"], strongest_first["feature_2"], strict=True))
    mirnas = sorted({*effects["feature_1"], *effects["feature_2"]} - {""})

    shared = {pair: known.targets[pair[0]] & known.targets[pair[1]] if known.targets else set() for pair in pairs}

    tables: dict[str, pd.DataFrame | NotRun] = {}
    if known.reports is None:
        tables["table2"] = NO_REPORTS if databases.disease else NO_DISEASE
    else:
        tables["table2"] = _reported(known.reports[known.reports["feature"].isin(mains)])
    if known.targets is None or known.disease_genes is None:
        missing = NO_TARGETS if known.targets is None else NO_DISEASE_GENES
        tables["table3"] = missing if databases.disease else NO_DISEASE
    else:
        tables["table3"] = _disease_targets(mirnas, known.targets, known.disease_genes)
    tables["shared_targets"] = NO_TARGETS if known.targets is None else _shared(shared)
    if known.validated_targets is None or not known.gene_sets:
        tables["enrichment"] = NO_ENRICHMENT
    else:
        genes = set().union(*(known.validated_targets[mirna] for mirna in mirnas))
        enriched = [enrich({name: genes}, library) for name, library in known.gene_sets.items()]
        tables["enrichment"] = pd.concat(enriched, ignore_index=True).rename(columns={"list": "library"})
    tables["measurements"] = measurements_table(measure(paper_input.x.shape, effects, known, tables))
    return Annotation(
        tables={f"published/{name}": table for name, table in tables.items()},
        shared=shared,
        disease_genes=known.disease_genes or set(),
        reported_by_chance=np.nan if known.reports is None else known.reports["feature"].nunique() / len(features),
        sharing_by_chance=_sharing_by_chance(known.targets, np.random.default_rng(seed)) if known.targets else np.nan,
    )


def _reported(reports: pd.DataFrame) -> pd.DataFrame:
    def joined(cells: pd.Series) -> str:
        return ";".join(sorted(set(cells) - {""}))

    columns = {"databases": "database", "diseases": "disease", "expression": "expression", "pmids": "pmid"}
    summary = reports.groupby("feature").agg(records=("mirna", "size"), **{k: (v, joined) for k, v in columns.items()})
    return summary.rename_axis("mirna").reset_index()


def _disease_targets(mirnas: list[str], targets: Targets, genes: set[str]) -> pd.DataFrame:
    targeting = {gene: [mirna for mirna in mirnas if gene in targets[mirna]] for gene in sorted(genes)}
    rows = [(gene, len(found), ";".join(found)) for gene, found in targeting.items() if found]
    return pd.DataFrame(sorted(rows, key=lambda row: -row[1]), columns=["gene", "mirna_count", "mirnas"])


def _shared(shared: dict[tuple[str, str], set[str]]) -> pd.DataFrame:
    rows = [(*pair, len(shared[pair]), ";".join(sorted(shared[pair]))) for pair in sorted(shared)]
    return pd.DataFrame(rows, columns=["feature_1", "feature_2", "shared_targets", "genes"])


def _sharing_by_chance(targets: Targets, rng: np.random.Generator) -> float:
    sets = list(targets.values())
    drawn = (rng.choice(len(sets), 2, replace=False) for _ in range(RANDOM_PAIRS))
    return float(np.mean([len(sets[i] & sets[j]) > 1 for i, j in drawn]))
