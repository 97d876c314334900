"""The study's summary for the report and the terminal."""

from collections.abc import Iterator

import pandas as pd

from remir.report.summary import MirnaEvidence, Summary, count
from remir.results import NotRun
from remir.studies.cerna.results import LEVEL, MIRNA
from remir.studies.cerna.summary.answer import answer, details
from remir.studies.cerna.summary.gathered import Options, Results
from remir.studies.cerna.summary.methods import describe_methods


def summarise(results: Results, options: Options) -> Summary:
    prepare, methods = results.prepare, dict(describe_methods(results, options))
    return Summary(
        answer=answer(results),
        details=details(results, options),
        data=[*prepare.understood[len(prepare.quality.unmatched) :], *prepare.notes, *results.targets.notes],
        quality=[*results.targets.unmatched, *prepare.quality.sentences],
        control=" ".join(_control(results)),
        facts=results.facts,
        remarks=_remarks(results),
        methods=" ".join(methods),
        datasets=[options.tcga] if options.tcga else [],
        citations=list(dict.fromkeys(" ".join(methods.values()).split())),
        mirnas=list(_mirnas(results)),
        notes=list(dict.fromkeys(_notes(results))),
    )


def _remarks(results: Results) -> dict[str, str]:
    triplets = results["findings"]
    return {"findings": "No triplet passed, so the table is empty."} if triplets is not None and triplets.empty else {}


def _control(results: Results) -> Iterator[str]:
    if (published := results.published) is None:
        return
    facts, r = results.facts, published.table("controls/reconstruction").set_index("method").mean(axis="columns")
    if published.in_co_module.any():
        yield (
            f"The co-module returns with a Jaccard index of {facts['gene_order_jaccard']:.2f} after shuffling "
            f"the gene order and {facts['seed_jaccard']:.2f} from other random starts."
        )
    else:
        yield "The co-module is empty: the two leading clusters share no member."
    yield (
        f"Reconstruction has r {r['sparse ICA']:.2f}, against {r['plain PCA']:.2f} for plain PCA and "
        f"{r['mean profile']:.2f} for the mean profile."
    )
    if (rates := results["controls/survival_permutation"]) is not None:
        share = rates["share_below_0.05"][0]
        yield f"The published log-rank test calls {share:.0%} of permuted signatures significant."


def _notes(results: Results) -> Iterator[str]:
    for result in results.made:
        yield from (table.reason for table in result.tables.values() if isinstance(table, NotRun))
        # The notes on the inputs stand under the data.
        if result is not results.prepare and result is not results.targets:
            yield from result.notes
    patients, followed = int(results.prepare.cohort.independent.sum()), len(results.prepare.cohort.followed)
    if 0 < followed < patients:
        yield f"Survival leaves out {count(patients - followed, 'patient')} with an unknown outcome or a time of 0."
    if (published := results.published) is None:
        return
    if results["published/differential_expression"] is None:
        yield "Figures 3 to 5 use the whole co-module, not only its differentially expressed RNAs."
    if (clusters := len(published.table("published/clusters"))) != 2:
        yield (
            f"Affinity propagation gave {count(clusters, 'cluster')} where the paper has two. "
            "The co-module is what the two that vary most between samples share."
        )
    if (nodes := results["published/network_nodes"]) is not None and not nodes["in_module"].all():
        yield "No miRNA of the co-module links its lncRNAs and mRNAs, so the network takes any miRNA that does."
    if unsettled := published.facts["unconverged_runs"]:
        yield f"{unsettled:.0f} of the runs of the published ICA stopped at the limit of iterations."


def _mirnas(results: Results) -> Iterator[MirnaEvidence]:
    if (mirnas := results["findings/mirnas"]) is not None:
        for row in mirnas.to_dict("records"):
            if row["result"] == "regulator":
                yield MirnaEvidence(
                    row["mirna"], "finding", f"represses its targets, adjusted P {row['p_adjusted']:.2g}"
                )
            elif pd.notna(row["p"]):
                shift = "rise" if row["result"] == "targets rise" else "were not shown to fall"
                yield MirnaEvidence(
                    row["mirna"], "tested", f"its targets as a whole {shift}, adjusted P {row['p_adjusted']:.2g}"
                )
    for table, column, noun in (("findings/targets", "gene", "supported target"), ("findings", "lncrna", "triplet")):
        if (found := results[table]) is not None:
            for mirna, names in found.groupby("mirna", sort=False)[column]:
                yield MirnaEvidence(str(mirna), "finding", f"{count(len(names), noun)}, first with {names.iloc[0]}")
    if (changes := results["findings/differential_expression"]) is not None:
        for row in changes[changes["type"] == MIRNA].dropna(subset="p").to_dict("records"):
            change = f"log2 fold change {row['log2_fold_change']:.2f} in tumours, adjusted P {row['p_adjusted']:.2g}"
            yield MirnaEvidence(row["name"], "finding" if row["p_adjusted"] <= LEVEL else "tested", change)
    for table, what in (("co_module", "member of the co-module"), ("network_nodes", "node of the ceRNA network")):
        if (listed := results[f"published/{table}"]) is not None:
            yield from (MirnaEvidence(mirna, "published", what) for mirna in listed["name"][listed["type"] == MIRNA])
