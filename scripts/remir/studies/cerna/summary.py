"""The analysis in sentences, for the terminal and the report."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from remir.report.summary import MirnaEvidence, Summary, count
from remir.results import NotRun, Result
from remir.studies.cerna.results import (
    LEVEL,
    MIRNA,
    NOT_TESTED,
    PERMUTED,
    SHUFFLED,
    SUPPORTED,
    Findings,
    Hypotheses,
    Inputs,
    Modules,
    Network,
    Published,
    Targets,
    Variants,
    sheet_columns,
)

STABLE = 0.9
NAMED = 3  # of a list, in a sentence


@dataclass(frozen=True)
class Results:
    prepare: Inputs
    targets: Targets
    findings: Findings
    modules: Modules
    comparison: Result
    controls: Result
    survival: Result
    judged: Hypotheses | None
    validated: Result | None
    published: Published | None
    variants: Variants | None
    network: Network | None

    @property
    def made(self) -> list[Result]:
        return [result for result in vars(self).values() if result is not None]

    @property
    def facts(self) -> dict[str, float]:
        """Of the paper's method, if it ran."""
        steps = self.published, self.variants, self.network
        return {name: value for step in steps if step for name, value in step.facts.items()}

    def __getitem__(self, name: str) -> pd.DataFrame | None:
        """A table of any step, or None if it was not made."""
        table = next((result.tables[name] for result in self.made if name in result.tables), None)
        return None if isinstance(table, NotRun) else table


@dataclass(frozen=True)
class Options:
    fdr: float
    target_fdr: float
    normalisation: str
    ica: dict[str, Any]
    de_p: float
    de_log2_fold_change: float
    tcga: str | None

    @property
    def fdr_of_targets(self) -> float:
        return max(self.fdr, self.target_fdr)


def summarise(results: Results, options: Options) -> Summary:
    prepare, methods = results.prepare, dict(_methods(results, options))
    regulation = _regulation(results, options.fdr_of_targets)
    parts = regulation, _triplets(results), _nulls(results), _hypotheses(results), _modules(results), _survival(results)
    return Summary(
        answer=_answer(results),
        details=[sentence for part in (*parts, _validation(results)) for sentence in part],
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


def _first(names: pd.Series) -> str:
    *others, last = names.head(NAMED)
    return f"{', '.join(others)} and {last}" if others else last


def _answer(results: Results) -> str:
    regulators, pairs, triplets = results["findings/regulators"], results["findings/targets"], results["findings"]
    if regulators is None or pairs is None:
        modules = _are(len(results.modules.names), "module")
        return f"There {modules}; regulation was not tested, for want of a table of miRNA targets."
    if regulators.empty and pairs.empty:
        return "No miRNA's listed targets fall more than decoy genes, so there is no regulator, target or triplet."
    if len(regulators):
        subject = f"{len(regulators):,} miRNAs repress their" if len(regulators) > 1 else "One miRNA represses its"
        lead = "led by " if len(regulators) > NAMED else ""
        repression = f"{subject} targets ({lead}{_first(regulators['mirna'])})"
    else:
        repression = f"No miRNA represses its targets as a whole, but {count(len(pairs), 'single target')} stood out"
    if triplets is None:
        return f"{repression}; triplets could not be tested."
    if triplets.empty:
        return f"{repression}, and the search finds no lncRNA with the pattern of a sponge."
    return f"{repression}, and the pattern of a sponge holds in {count(len(triplets), 'lncRNA-miRNA-mRNA triplet')}."


def _are(number: int, noun: str) -> str:
    return f"{'is' if number == 1 else 'are'} {count(number, noun)}"


def _regulation(results: Results, target_fdr: float) -> Iterator[str]:
    if (mirnas := results["findings/mirnas"]) is None:
        return
    regulators, tested = results.findings.table("findings/regulators"), mirnas.dropna(subset="p")
    if len(pairs := results.findings.table("findings/targets")):
        validated = (pairs["evidence"] == "validated").sum()
        shown = f", {validated} of them validated by experiment" if validated else ""
        yield f"There {_are(len(pairs), 'single target')} at a false discovery rate of {target_fdr:g}{shown}."
    if len(regulators):
        rising = (mirnas["result"] == "targets rise").sum()
        yield (
            "Chance or confounding would make targets rise as often as fall, and of "
            f"{count(len(tested), 'miRNA')} they rise for {rising or 'none'}."
        )
        seeds = regulators["seed"].mask(regulators["seed"] == "", regulators["mirna"]).nunique()
        if seeds < len(regulators):
            families = count(seeds, "family", "families")
            yield f"miRNAs with one seed share their targets, so the regulators amount to {families}."
    elif len(falling := tested[tested["effect"] < 0]):
        best = falling.iloc[0]
        yield f"The miRNA whose targets fall most is {best['mirna']} (adjusted P {best['p_adjusted']:.2g})."
    if pairs.empty and mirnas["best_target_r"].notna().any():
        best = mirnas.sort_values("best_target_r").iloc[0]
        yield f"The best single pair is {best['mirna']} and {best['best_target']} (r {best['best_target_r']:.2f})."


def _triplets(results: Results) -> Iterator[str]:
    triplets, candidates = results["findings"], results["findings/candidates"]
    if triplets is None or candidates is None:
        return
    if len(shown := triplets if len(triplets) else candidates):
        best = shown.iloc[0]
        yield (
            f"The best {'triplet' if len(triplets) else 'candidate, which is no finding,'} is {best['lncrna']} / "
            f"{best['mirna']} / {best['mrna']}, whose miRNA correlates {best['r_lncrna_mirna']:.2f} with the lncRNA "
            f"and {best['r_mrna_mirna']:.2f} with the mRNA."
        )
    if triplets.empty:
        yield (
            f"These {results.prepare.cohort.independent.sum():,} tumours would usually have shown a sponge whose miRNA "
            f"correlates {results.findings.detectable:.2f} with both RNAs, "
            "once covariates and broad patterns are held fixed."
        )


def _nulls(results: Results) -> Iterator[str]:
    if (nulls := results["controls/triplet_nulls"]) is not None:
        permuted, shuffled = (
            nulls.loc[nulls["data"] == one, ["regulators", "targets", "triplets"]] for one in (PERMUTED, SHUFFLED)
        )
        yield (
            f"With the miRNA samples permuted, {permuted.any(axis=1).sum()} of {len(permuted)} searches found "
            f"anything; with shuffled target lists, {shuffled.any(axis=1).sum()} of {len(shuffled)}."
        )


def _hypotheses(results: Results) -> Iterator[str]:
    if (table := results["findings/hypotheses"]) is not None:
        for source, rows in table.groupby("source", sort=False):
            tested, supported = (rows["result"] != NOT_TESTED).sum(), rows[rows["result"] == SUPPORTED]
            triplets = supported["lncrna"] + " / " + supported["mirna"] + " / " + supported["mrna"]
            names = f": {_first(triplets)}" if len(supported) else ""
            yield (
                f"Of the {count(len(rows), 'triplet')} of {source}, {tested or 'none'} could be tested, and the "
                f"tumours support {len(supported) or 'none'}{names}."
            )


def _modules(results: Results) -> Iterator[str]:
    table = results.modules.table("findings/modules")
    stable = f", {(table['stability'] >= STABLE).sum()} with a stability of {STABLE} or more" if len(table) else ""
    named = table.sort_values("term_p_adjusted").dropna(subset="term_p_adjusted")["name"].drop_duplicates()
    some = f", such as {_first(named)}" if len(named) else ""
    yield f"There {_are(len(table), 'module')}{stable}{some}."
    if (changes := results["findings/differential_expression"]) is not None:
        changed = changes["type"][changes["p_adjusted"] <= LEVEL]
        sizes = ", ".join(count(int((changed == name).sum()), name) for name in results.prepare.cohort.blocks)
        yield f"Between tumours and normal samples, these differ at an adjusted P of {LEVEL}: {sizes}."


def _survival(results: Results) -> Iterator[str]:
    if (tests := results["findings/survival"]) is None:
        return
    risk, signals = results.survival.table("findings/risk_test").iloc[0], tests[tests["signal"] == tests["signature"]]
    verdict = "predicts survival" if risk["permutation_p"] <= LEVEL else "does not predict survival better than chance"
    beyond = f"Beyond {tests['adjusted_for'].iloc[0]}, expression" if tests["adjusted_for"].iloc[0] else "Expression"
    names = signals["name"].where(signals["kind"] != "module", signals["signature"] + " (" + signals["name"] + ")")
    listed = f": {_first(names)}" if len(signals) else ""
    yield (
        f"{beyond} {verdict}: the out-of-fold concordance is {risk['concordance']:.2f}, where 0.5 is guessing "
        f"(permutation P {risk['permutation_p']:.2g}). Among {count(len(tests), 'test')} of single modules and "
        f"RNAs there {_are(len(signals), 'independent signal')}{listed}."
    )


def _validation(results: Results) -> Iterator[str]:
    if (table := results["findings/validation"]) is not None and table["p"].notna().any():
        kinds = table.dropna(subset="p").groupby("kind", sort=False)["replicates"]
        shares = [f"{(rows == 'yes').sum()} of {count(len(rows), str(kind))}" for kind, rows in kinds]
        yield f"In the second cohort these replicate: {', '.join(shares)}."
    if (risk := results["findings/validation_risk"]) is not None:
        yield f"There the frozen risk model has a concordance of {risk['concordance'][0]:.2f} (P {risk['p'][0]:.2g})."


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


def _methods(results: Results, options: Options) -> Iterator[tuple[str, str]]:
    """Each sentence, and the works that it names."""
    ica = options.ica
    if results["findings/regulators"] is not None:
        known = ", ".join(sheet_columns(results.prepare.cohort.tumour_covariates.columns)) or "no covariates"
        text = (
            "Correlations were those of normal scores of log expression in one tumour of each patient, given "
            f"{known} and {count(results.findings.components, 'principal component')} of the genes. A miRNA's "
            "correlation with the mean of its listed mRNA targets was measured against decoy genes matched for "
            "abundance and for how often they are targets, and against other miRNAs' lists, with weighted "
            f"Benjamini-Hochberg adjustment (Benjamini and Hochberg 1995; FDR {options.fdr:g}). Pairs of those miRNAs, "
            f"and of miRNAs with a target that stands out, were tested against the same decoys "
            f"(FDR {options.fdr_of_targets:g})."
            " Triplets of supported pairs also needed a positive correlation of lncRNA and mRNA that drops when the "
            f"miRNA is held fixed (FDR {options.fdr:g})."
        )
        yield text, "benjamini1995"
    yield f"Modules are consensus components of {ica['runs']} runs of FastICA (Hyvärinen 1999).", "hyvarinen1999"
    if results["findings/differential_expression"] is not None:
        yield "Tumours were compared with normal samples by a linear mixed model of log expression.", ""
    if results["findings/survival"] is not None:
        text = (
            "Survival was tested by likelihood ratios of Cox models (Cox 1972), with five-fold out-of-fold risk groups"
        )
        yield f"{text} and their Kaplan-Meier curves (Kaplan and Meier 1958).", "cox1972 kaplan1958"
    if (published := results.published) is not None:
        wavelet = f"the sparsest node of a {ica['wavelet']} wavelet packet tree of depth {ica['depth']}"
        text = (
            f"For the method of Shi et al. (2023), each RNA type was normalised ({options.normalisation}) and all were "
            f"reduced to {published.facts['components']:.0f} principal components. FastICA ran on "
            f"{wavelet if published.node else 'these'}, and affinity propagation (Frey and Dueck 2007; "
            f"{ica['similarity']} similarity, preference {ica['preference']}) clustered the basis vectors. "
            f"The co-module is the features with P < {ica['member_p']:g} in both clusters that vary most."
        )
        yield text, "shi2023 frey2007"
    if results["published/differential_expression"] is not None:
        cut = f"P < {options.de_p:g}, |log2 fold change| > {options.de_log2_fold_change:g}"
        yield (
            f"Its RNAs were selected by PyDESeq2 (Love et al. 2014; Muzellec et al. 2023; {cut}).",
            "love2014 muzellec2023",
        )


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
