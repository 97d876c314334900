"""The paper's Tables 2 and 3 and Figures 3 and 4: what is known about the miRNAs that the four steps report."""

from pathlib import Path

import numpy as np
import pandas as pd

from remir.formats.results import write_not_run, write_table
from remir.formats.work import restore, store
from remir.report import style
from remir.report.claims import write_measurements
from remir.stats.enrichment import enrich
from remir.studies.epistasis.measurements import measure
from remir.studies.epistasis.network import draw_network
from remir.studies.epistasis.records import Annotation, Cohort, References, Targets

TERMS_DRAWN = 10
RANDOM_PAIRS = 2000
NO_TARGETS = "no table of targets was available"
NO_DISEASE = "the config names no `disease`"


def run(
    *,
    cohort: Path,
    published: Path,
    references: Path,
    table2: Path,
    table3: Path,
    shared_targets: Path,
    enrichment: Path,
    figure3: list[Path],
    figure4: list[Path],
    measurements: Path,
    result: Path,
    seed: int,
    simulated: bool,
) -> None:
    data: Cohort = restore(cohort)
    effects: pd.DataFrame = restore(published).effects
    known: References = restore(references)
    is_pair = effects["feature_2"] != ""
    mains = list(effects["feature_1"][~is_pair].unique())
    strongest_first = effects[is_pair].sort_values("t", ascending=False)
    pairs = list(zip(strongest_first["feature_1"], strongest_first["feature_2"], strict=True))
    mirnas = sorted({*effects["feature_1"], *effects["feature_2"]} - {""})

    reported = disease_targets = shared = enriched = None
    not_run = {}
    if known.reports is None:
        not_run["Table 2"] = "neither miR2Disease nor HMDD was available" if known.disease else NO_DISEASE
    else:
        reported = _reported(known.reports[known.reports["feature"].isin(mains)])
    if known.targets is None or known.disease_genes is None:
        missing = NO_TARGETS if known.targets is None else "no sets of disease genes were available"
        not_run["Table 3"] = missing if known.disease else NO_DISEASE
    else:
        disease_targets = _disease_targets(mirnas, known.targets, known.disease_genes)
    if known.targets is None:
        not_run["Figure 3's shared targets"] = NO_TARGETS
    else:
        shared = _shared(pairs, known.targets)
    if known.validated_targets is None or not known.gene_sets:
        not_run["Figure 4"] = "it needs validated targets and gene sets"
    else:
        genes = set().union(*(known.validated_targets[mirna] for mirna in mirnas))
        tables = [enrich({name: genes}, library) for name, library in known.gene_sets.items()]
        enriched = pd.concat(tables, ignore_index=True).rename(columns={"list": "library"})

    for table, path, name in [
        (reported, table2, "Table 2"),
        (disease_targets, table3, "Table 3"),
        (shared, shared_targets, "Figure 3's shared targets"),
        (enriched, enrichment, "Figure 4"),
    ]:
        if table is None:
            write_not_run(not_run[name], path)
        else:
            write_table(table, path)
    draw_network(pairs, known.targets, known.disease_genes or set(), figure3, simulated=simulated)
    if enriched is None or enriched.empty:
        reason = not_run.get("Figure 4", "no validated target of the reported miRNAs is in a gene set")
        style.save_message(f"No enrichment to draw: {reason}.", figure4, simulated=simulated)
    else:
        _draw_enrichment(enriched, figure4, simulated)

    by_chance = np.nan if known.reports is None else known.reports["feature"].nunique() / len(data.features)
    sharing = _sharing_by_chance(known.targets, np.random.default_rng(seed)) if known.targets else np.nan
    annotation = Annotation(reported, disease_targets, shared, enriched, not_run, by_chance, sharing)
    write_measurements(measure(data, effects, known, annotation), measurements)
    store(annotation, result)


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


def _shared(pairs: list[tuple[str, str]], targets: Targets) -> pd.DataFrame:
    common = {pair: sorted(targets[pair[0]] & targets[pair[1]]) for pair in sorted(pairs)}
    rows = [(*pair, len(genes), ";".join(genes)) for pair, genes in common.items()]
    return pd.DataFrame(rows, columns=["feature_1", "feature_2", "shared_targets", "genes"])


def _sharing_by_chance(targets: Targets, rng: np.random.Generator) -> float:
    sets = list(targets.values())
    drawn = (rng.choice(len(sets), 2, replace=False) for _ in range(RANDOM_PAIRS))
    return float(np.mean([len(sets[i] & sets[j]) > 1 for i, j in drawn]))


def _draw_enrichment(table: pd.DataFrame, paths: list[Path], simulated: bool) -> None:
    best = {library: part.head(TERMS_DRAWN) for library, part in table.groupby("library", sort=False)}
    sizes = [len(part) + 1 for part in best.values()]
    height = 0.21 * sum(sizes) + 0.8 * len(best)
    figure, panels = style.new_figure(
        len(best), 2, width=9, height=height, sharey="row", height_ratios=sizes, squeeze=False
    )
    for (counts, strengths), (library, part) in zip(panels, best.items(), strict=True):
        places = np.arange(len(part))
        counts.barh(places, part["overlap"], color=style.BLUE)
        counts.set_yticks(places, [style.plain(term.split(" (GO:")[0], 66) for term in part["term"]])
        counts.set(title=style.plain(library, 40), xlabel="Target genes in the set", ylim=(len(part) - 0.4, -0.6))
        counts.locator_params(axis="x", integer=True)
        strengths.barh(places, -part["log10_p"], color=style.ORANGE)
        strengths.set_xlabel("−log10 P")
    style.save(figure, paths, simulated=simulated)
