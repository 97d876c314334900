"""What the strands lead one to expect of each gene, and the tables of the genes that respond."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from remir.results import NotRun
from remir.studies.offtarget.findings.sites import GeneSites
from remir.studies.offtarget.findings.strands import Strand, cores, family_labels, is_aimless
from remir.studies.offtarget.response import Matches, screen_factor
from remir.studies.offtarget.results import KINDS, LEAST_P, Reagent, Response

COLUMNS = [
    *("experiment", "gene", "log2_fold_change", "p", "p_adjusted"),
    *("response", "mirna", "mean_log2", "feature", "human"),
]


def match_sites(reagents: list[Reagent], strands: list[Strand], acting: list[Strand], sites: GeneSites) -> Matches:
    """Only the sites of the `acting` strands can explain a change, but all `strands` say which reagents are akin."""
    response, size = sites.response, len(sites.response.genes)
    expected = np.zeros((size, len(response.mirnas)), dtype=int)
    control, near_control = np.full(size, "", dtype=object), np.zeros(size, dtype=bool)
    for strand in acting:
        matched = sites.matched(strand)
        if strand.reagent.is_control:
            control[matched & (control == "")] = strand.reagent.name
            near_control |= matched | sites.counts(strand).any(axis=1) | sites.lack_utr
        else:
            expected[matched, response.column_of(strand.reagent)] = strand.direction
    by_name = {one.name: one for one in reagents if not one.is_control}
    marks = []
    for mirna in response.mirnas:
        reagent = by_name.get(mirna, Reagent(mirna))
        # siRNAs whose targets are not given may all have the same one.
        aims = [f"against {reagent.target}"] if reagent.target or is_aimless(reagent) else []
        marks.append([*aims, *cores(strands, mirna)])
    return Matches(expected, family_labels(marks), control, near_control)


def keep_discoveries(responses: Mapping[str, Response], fdr: float) -> dict[str, Response]:
    """Adjusts for the number of experiments, and empties the labels of the genes that are then no discovery."""
    factor = screen_factor([one.genes["p_adjusted"].min() for one in responses.values()], fdr)
    kept = {}
    for name, response in responses.items():
        genes = response.genes.assign(p_adjusted=np.minimum(response.genes["p_adjusted"] * factor, 1))
        genes.loc[~(genes["p_adjusted"] <= fdr), ["response", "mirna"]] = ""
        kept[name] = replace(response, genes=genes)
    return kept


def gene_tables(responses: Mapping[str, Response]) -> dict[str, pd.DataFrame | NotRun]:
    by_experiment = [response.genes.assign(experiment=name)[COLUMNS] for name, response in responses.items()]
    genes = pd.concat(by_experiment, ignore_index=True)
    responds = genes["response"] != ""
    marks = {"tested": genes["p"].notna(), "responding": responds, "down": responds & (genes["log2_fold_change"] < 0)}
    marks |= {kind: genes["response"] == kind for kind in KINDS}
    return {
        "findings": pd.concat(map(_discoveries, by_experiment), ignore_index=True),
        "findings/all_genes": genes,
        "findings/counts": pd.DataFrame(marks).groupby(genes["experiment"], sort=False).sum().reset_index(),
    }


def _discoveries(genes: pd.DataFrame) -> pd.DataFrame:
    found = genes[genes["response"] != ""]
    # Rounded, so that genes with equal values keep their order on any machine.
    log_p = np.log(found["p"].clip(LEAST_P)).round(6)
    return found.assign(log_p=log_p).sort_values(["log_p", "gene"])[COLUMNS]
