"""Stable modules, each with a name, its leading members and its relation to what the sheet says of the samples."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import f_oneway, spearmanr

from remir.formats.genesets import read_gmt
from remir.methods.stable_modules import stable_modules
from remir.stats.enrichment import enrich
from remir.stats.multiple import benjamini_hochberg
from remir.studies.cerna.results import MIRNA, MRNA, Cohort, Inputs, Modules

LEADING = 8
# Thousands of terms are tried for each module, and a wrong name misleads more than none.
NAME_P = 1e-4
# A larger set, such as KEGG's "Metabolic pathways", says too little.
MOST_TERM_GENES = 500
RELATED_P = 0.01
MIN_SAMPLES = 4  # of which a fact must be known
# Accessions and prefixes that libraries add to their terms.
DECORATION = re.compile(r"^(HALLMARK|KEGG|REACTOME|GOBP)_| (\(GO:\d+\)|Homo sapiens hsa\d+)$")


def find_modules(
    prepare: Inputs, ica: dict[str, Any], hallmark: Path | None, kegg: Path | None, go: Path | None, seed: int
) -> Modules:
    cohort = prepare.cohort
    x = cohort.logs()
    stable = stable_modules(x, components=ica["components"], runs=ica["runs"], seed=seed)
    names = [f"module {number + 1}" for number in range(len(stable.stability))]
    module, column = np.nonzero(stable.members)
    members = cohort.features.iloc[column].assign(z=stable.z[module, column])
    members.insert(0, "module", np.array(names, dtype=object)[module])
    members = members.iloc[np.lexsort((-members["z"].abs(), module))].reset_index(drop=True)

    libraries = [read_gmt(path) for path in dict.fromkeys((hallmark, kegg, go)) if path]
    sizes = {name: stable.members[:, block].sum(axis=1) for name, block in cohort.blocks.items()}
    table = pd.DataFrame({"module": names, "stability": stable.stability} | sizes)
    table = pd.concat([table, _describe(cohort, members, names, libraries), _relate(cohort, stable.activity)], axis=1)
    table.insert(1, "name", table.pop("name"))
    activity, loadings = (pd.DataFrame(values, columns=names) for values in (stable.activity, stable.loadings.T))
    unsettled = f"{stable.unconverged_runs} of the modules' {ica['runs']} ICA runs stopped at the limit of iterations."
    return Modules(
        tables={
            "findings/modules": table,
            "findings/module_members": members,
            "findings/module_activity": cohort.samples[["sample", "group"]].join(activity),
            "findings/module_loadings": cohort.features.assign(mean_log2=x.mean(axis=0)).join(loadings),
        },
        notes=[unsettled] if stable.unconverged_runs else [],
        names=names,
        activity=stable.activity,
        loadings=stable.loadings,
        members=stable.members,
    )


def _describe(cohort: Cohort, members: pd.DataFrame, names: list[str], libraries: list[dict]) -> pd.DataFrame:
    """The name is the best term of the mRNAs that rise with the module, or else its leading members."""
    terms, rows = _best_terms(cohort, members, libraries), []
    for name in names:
        own = members[members["module"] == name]
        term, p = terms.get(name, ("", np.nan))
        label = _tidy(term) or f"Led by {', '.join(own['name'][:3].str.removeprefix('hsa-'))}"
        genes, mirnas = own["name"][own["type"] != MIRNA], own["name"][own["type"] == MIRNA]
        rows.append((label, term, p, "; ".join(genes[:LEADING]), "; ".join(mirnas[:LEADING])))
    return pd.DataFrame(rows, columns=["name", "term", "term_p_adjusted", "leading_members", "leading_mirnas"])


def _best_terms(cohort: Cohort, members: pd.DataFrame, libraries: list[dict]) -> dict[str, tuple[str, float]]:
    """By module, the term that can name it and its adjusted P."""
    rising = members[(members["type"] == MRNA) & (members["z"] > 0)]
    lists = {str(name): rows["name"] for name, rows in rising.groupby("module")}
    if not lists or not libraries:
        return {}
    terms = pd.concat([enrich(lists, library, set(cohort.names[cohort.is_type(MRNA)])) for library in libraries])
    terms = terms[(terms["term_size"] <= MOST_TERM_GENES) & (terms["p_adjusted"] <= NAME_P)]
    best = terms.sort_values("log10_p_adjusted", kind="stable").drop_duplicates("list")
    return {name: (term, p) for name, term, p in best[["list", "term", "p_adjusted"]].to_numpy()}


def _tidy(term: str) -> str:
    words = DECORATION.sub("", term).replace("_", " ")
    if words.isupper():
        # Words with digits, and short ones other than these, are abbreviations: E2F, MYC, DNA.
        plain = r"\b([A-Z]{4,}|AND|VIA|OF|TO|IN|UP)\b"
        words = re.sub(plain, lambda word: word[0].lower(), words)
    return words[:1].upper() + words[1:]


def _relate(cohort: Cohort, activity: np.ndarray) -> pd.DataFrame:
    """Spearman's correlation with each fact, and for batches the correlation ratio. All but the group use tumours."""
    tumours = cohort.samples.where(cohort.samples["independent"], axis=0)
    facts = {
        "group": pd.Series(cohort.tumour, dtype=float),
        "stage": tumours["stage"],
        "purity": tumours["purity"],
        "batch": tumours["batch"].replace("", None),
        "sex": tumours["sex"].map({"female": 0, "male": 1}),
    }
    columns: dict[str, np.ndarray] = {}
    is_related = {}
    for name, values in facts.items():
        known = values.dropna()
        has_no_repeats = name == "batch" and known.is_unique
        if len(known) < MIN_SAMPLES or known.nunique() == 1 or has_no_repeats:
            continue
        test = _correlation_ratio if name == "batch" else spearmanr
        r, p = np.reshape([tuple(test(known, module)) for module in activity[known.index].T], (-1, 2)).T
        adjusted = benjamini_hochberg(p)
        columns |= {f"{name}_r": r, f"{name}_p_adjusted": adjusted}
        is_related[name] = adjusted <= RELATED_P
    related = ["; ".join(name for name in is_related if is_related[name][n]) for n in range(activity.shape[1])]
    return pd.DataFrame({"related_to": related} | columns)


def _correlation_ratio(labels: pd.Series, values: np.ndarray) -> tuple[float, float]:
    groups = pd.Series(values).groupby(labels.to_numpy())
    return float(groups.transform("mean").std(ddof=0) / values.std()), f_oneway(*(one for _, one in groups)).pvalue
