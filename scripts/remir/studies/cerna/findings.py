"""Triplets with the false discovery rate controlled, stable modules, and adjusted survival."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.formats.results import write_table
from remir.methods.stable_modules import Modules, stable_modules
from remir.methods.triplets import find_triplets
from remir.report.not_run import not_run
from remir.report.style import save_message
from remir.stats.survival import concordance
from remir.studies.cerna import findings_figures as figures
from remir.studies.cerna import survival, survival_figures
from remir.studies.cerna.cohort import Cohort, Targets
from remir.studies.cerna.triplets import beyond_modules, describe, null_counts, prepare_search

SURVIVAL_TRIPLETS = 200


def run(
    *,
    cohort: Path,
    targets: Path,
    ica: dict[str, Any],
    fdr: float,
    permutations: int,
    seed: int,
    simulated: bool,
    findings: Path,
    findings_figure: list[Path],
    nulls: Path,
    nulls_figure: list[Path],
    modules: Path,
    members: Path,
    activity: Path,
    modules_figure: list[Path],
    cox: Path,
    risk: Path,
    risk_test: Path,
    survival_figure: list[Path],
) -> None:
    data, known = Cohort.read(cohort), Targets.read(targets)
    stable = stable_modules(data.normalised(), components=ica["components"], runs=ica["runs"], seed=seed)
    best: list[dict[str, list[int]]] = []
    if known.why_no_triplets:
        not_run(known.why_no_triplets, [findings, nulls], findings_figure, nulls_figure, simulated=simulated)
    else:
        search = prepare_search(data, known)
        found = find_triplets(*search.scores, *search.targets, fdr=fdr)
        beyond = beyond_modules(search, found, stable, fdr)
        order = np.argsort(~beyond, kind="stable")
        table = describe(search, found, beyond).iloc[order]
        write_table(table, findings)
        counts = null_counts(search, found, fdr=fdr, permutations=permutations, seed=seed)
        write_table(counts, nulls)
        figures.nulls(counts, nulls_figure, simulated=simulated)
        leading = (search.lncrnas[found.lncrna], search.mirnas[found.mirna], search.mrnas[found.mrna])
        for lncrna, mirna, mrna in np.column_stack(leading)[order[:SURVIVAL_TRIPLETS]].tolist():
            best.append(
                {data.names[lncrna]: [lncrna], known.mirnas[mirna]: known.columns[mirna], data.names[mrna]: [mrna]}
            )
        if best:
            figures.triplets(data, table, best[0], findings_figure, simulated=simulated)
        else:
            message = f"None of {found.tested:,} candidate triplets passes a false discovery rate of {fdr:g}."
            save_message(message, findings_figure, simulated=simulated)

    names = [f"module {number + 1}" for number in range(len(stable.stability))]
    sizes = {name: stable.members[:, block].sum(axis=1) for name, block in data.blocks.items()}
    ranking = pd.DataFrame({"module": names, "stability": stable.stability} | sizes)
    write_table(ranking, modules)
    write_table(_members(data, stable, names), members)
    write_table(data.samples[["sample", "group"]].join(pd.DataFrame(stable.activity, columns=names)), activity)
    figures.modules(ranking, modules_figure, simulated=simulated)

    if why_not := data.why_no_survival or ("" if names or best else "There is no module or triplet to test."):
        not_run(why_not, [cox, risk, risk_test], survival_figure, simulated=simulated)
        return
    rnas = {name: columns for triplet in best for name, columns in triplet.items()}
    expression = data.expression(list(rnas.values()))
    place = {name: number for number, name in enumerate(rnas)}
    whole = [triplet for triplet in best if len(triplet) == 3]
    trios = np.array([[place[name] for name in triplet] for triplet in whole], dtype=int).reshape(-1, 3)
    models = {
        "module": (names, stable.activity.T[..., None]),
        "RNA": (list(rnas), expression.T[..., None]),
        "triplet": ([" / ".join(triplet) for triplet in whole], expression.T[trios].mT),
    }
    tests = survival.adjusted_models(data, {kind: model for kind, model in models.items() if model[0]})
    write_table(tests, cox)
    time, event = survival.outcome(data)
    x = np.hstack([stable.activity, expression])[data.followed.index]
    groups = survival.out_of_fold_groups(x, survival.covariates(data).to_numpy(dtype=float), time, event, seed)
    patients = data.followed[["sample", "time", "event"]]
    write_table(patients.assign(score=groups.score, risk=np.where(groups.high, "high", "low")), risk)
    test = {"patients": len(x), "deaths": event.sum(), "concordance": concordance(groups.score, time, event)}
    write_table(pd.DataFrame([test | {"permutation_p": groups.p}]), risk_test)
    survival_figures.adjusted(data, tests, groups, survival_figure, simulated=simulated)


def _members(cohort: Cohort, stable: Modules, names: list[str]) -> pd.DataFrame:
    module, column = np.nonzero(stable.members)
    order = np.lexsort((-np.abs(stable.z[module, column]), module))
    module, column = module[order], column[order]
    table = cohort.features.iloc[column].assign(z=stable.z[module, column])
    table.insert(0, "module", np.array(names, dtype=object)[module])
    return table
