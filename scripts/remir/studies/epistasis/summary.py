"""The analysis in words, for the report."""

import math
from dataclasses import dataclass

import pandas as pd

from remir.report.summary import MirnaEvidence, Summary, count
from remir.results import NotRun
from remir.samples.features import MIRNA
from remir.studies.epistasis.results import (
    FDR,
    KINDS,
    Annotation,
    Cohort,
    Controls,
    Findings,
    Preparation,
    Published,
    Validation,
)

TERMS_NAMED = 3
MODEL_SOURCES = {"Cox": ("Cox 1972", "cox1972"), "proportional-odds": ("McCullagh 1980", "mccullagh1980")}


@dataclass(frozen=True)
class Paper:
    """The results of the paper's method, which are None if it was left out."""

    published: Published | None
    annotation: Annotation | None
    controls: Controls | None
    replication: Validation | None


def summarise(
    prepare: Preparation, findings: Findings, validation: Validation | None, paper: Paper, simulated: bool
) -> Summary:
    cohort, table, name = prepare.cohort, findings.table("findings"), prepare.cohort.phenotype.name
    size = count(len(cohort.x), "simulated sample" if simulated else "sample")
    patients = count(cohort.patients.max() + 1, "patient")
    mirnas = _evidence(table, "finding", name) + _tested(findings, name)
    if paper.published:
        mirnas += _evidence(paper.published.table("published/table1"), "published", name)
    citations = ["westfall1993", "besag1991", "benjamini1995"]
    if findings.model in MODEL_SOURCES:
        citations.append(MODEL_SOURCES[findings.model][1])
    return Summary(
        answer=_answer(cohort, findings),
        details=_details(findings) + _validated(validation),
        data=[
            f"{size} of {patients}, and {count(len(cohort.features), 'feature')}.",
            f"The sheet's columns: {prepare.understood[0].partition(': ')[2]}",
            prepare.understood[1],
            *prepare.notes,
        ],
        quality=prepare.quality.sentences,
        control=_control(paper, name),
        remarks=_remarks(paper) | {"findings/volcano": f"Effects are in {findings.unit}."},
        facts=_facts(paper),
        methods=_methods(prepare, findings, paper.published),
        datasets=[one.accession for one in (prepare, validation) if one and one.accession],
        citations=[*citations, "wen2017", "huang2015"] if paper.published else citations,
        mirnas=mirnas,
        notes=[note for one in (findings, validation, paper.annotation) if one for note in one.notes],
    )


def _answer(cohort: Cohort, findings: Findings) -> str:
    names, adjusted = _names(findings.table("findings")), ", ".join(cohort.adjusted_for)
    given = f", given {adjusted}" if adjusted else ""
    what = f"{cohort.phenotype.name}{given} (family-wise error rate {findings.level:g})"
    if not names:
        return f"No feature or pair was found to go with {what}."
    named = ", ".join(names[:TERMS_NAMED]) + (" and more" if len(names) > TERMS_NAMED else "")
    pairs = int((findings.table("findings")["feature_2"] != "").sum())
    kinds = [count(number, noun) for number, noun in [(len(names) - pairs, "main effect"), (pairs, "pair")] if number]
    return f"{' and '.join(kinds)} {'go' if len(names) > 1 else 'goes'} with {what}: {named}."


def _terms(table: pd.DataFrame) -> str:
    pairs = int((table["feature_2"] != "").sum())
    return f"{count(len(table) - pairs, 'main effect')} and {count(pairs, 'pair')}"


def _names(table: pd.DataFrame) -> list[str]:
    names = table["feature_1"] + (" × " + table["feature_2"]).where(table["feature_2"] != "", "")
    return list(names.mask(table["coding"].str.contains("dominance"), names + " (" + table["coding"] + ")"))


def _details(findings: Findings) -> list[str]:
    table, features, pairs = map(findings.table, ("findings", "findings/features", "findings/pairs"))
    passing = int((features.filter(like="p_adjusted") <= FDR).any(axis=1).sum())
    details = [
        f"Tested alone, {passing:,} of {count(len(features), 'feature')} pass a false discovery rate of {FDR:g}."
    ]
    if doubtful := _names(table[table["holds_given_components"] == "no"]):
        details.append(
            "These do not hold after allowing for the main patterns of all features (the leading components): "
            f"{', '.join(doubtful)}. Such a pattern may be biology or a hidden batch."
        )
    elif (table["holds_given_components"] == "yes").any():
        details.append("Every finding holds after allowing for the main patterns of all features, such as a batch.")
    if table.empty:
        best = features.iloc[0]
        candidates = [f"{best['feature']} (false discovery rate {best.filter(like='p_adjusted').min():.2g})"]
        candidates += [f"{pair} ({pairs['p_adjusted'][0]:.2g})" for pair in _names(pairs.head(1))]
        shares = zip(("a main effect", "a pair"), findings.needed.values(), strict=False)
        needed = ", and ".join(f"{kind} {share:.0%}" for kind, share in shares)
        details += [
            f"The best candidates are {' and '.join(candidates)}.",
            f"To be found four times in five, a term would have had to explain this much of the variance: {needed}.",
        ]
    return details


def _validated(validation: Validation | None) -> list[str]:
    if not validation or (table := validation.table("findings/validation")).empty:
        return []
    outcomes = table["replicated"].value_counts()
    absent = f" It does not measure {outcomes['not measured']} of them." if "not measured" in outcomes else ""
    cohort = f"In a second cohort of {count(validation.samples, 'sample')}"
    return [f"{cohort}, {outcomes.get('yes', 0)} of {count(len(table), 'finding')} replicated.{absent}"]


def _control(paper: Paper, phenotype: str) -> str:
    if not (paper.published and paper.controls):
        return ""
    permuted = paper.controls.table("controls/permutations").median()
    sentences = (
        f"The paper's method reports {_terms(paper.published.table('published/table1'))}; with {phenotype} shuffled it "
        f"reports a median of {permuted['main_effects']:g} and {permuted['pairs']:g}. For patients that it has not "
        f"seen, its squared error is {paper.controls.nested_error:.3g}, against {paper.controls.baseline_error:.3g} "
        "for the mean of the others."
    )
    tests = paper.replication.table("controls/replication_tests").to_dict("records") if paper.replication else []
    kept = [f"{one['kept_sign']} of {one['terms']} {KINDS[one['kind']].lower()} (P = {one['p']:.2g})" for one in tests]
    return f"{sentences} In a second cohort, {' and '.join(kept)} keep their sign." if kept else sentences


def _facts(paper: Paper) -> dict[str, float]:
    facts: dict[str, float] = {}
    if controls := paper.controls:
        permuted = controls.table("controls/permutations").median()
        facts |= {"nested_error": controls.nested_error, "baseline_error": controls.baseline_error}
        for kind in KINDS:
            facts |= {kind: controls.observed[kind], f"permuted_{kind}": permuted[kind]}
            facts[f"{kind}_permutation_p"] = controls.permutation_p[kind]
    if paper.replication:
        facts |= {f"{kind}_second_{column}": 0 for kind in KINDS for column in ("terms", "kept_sign")}
        for row in paper.replication.table("controls/replication_tests").to_dict("records"):
            facts |= {f"{row['kind']}_second_{column}": row[column] for column in ("terms", "kept_sign", "p")}
    return facts


def _remarks(paper: Paper) -> dict[str, str]:
    remarks = {}
    if paper.published:
        remarks["published/table1"] = f"Effects are on {paper.published.response.name}."
    if controls := paper.controls:
        main_p, pair_p = controls.permutation_p.values()
        main, pair = ("undefined" if math.isnan(index) else f"{index:.2f}" for index in controls.agreement.values())
        grid = f"Every step was cross-validated over {controls.alphas} of the 20 mixing values."
        remarks |= {
            "controls/permutations": f"P for so many: {main_p:.2g} for main effects, {pair_p:.2g} for pairs.",
            "controls/stability": f"The Jaccard index of two draws: {main} for main effects, {pair} for pairs. {grid}",
            "controls/prediction": grid,
        }
    if annotation := paper.annotation:
        if not isinstance(reported := annotation.tables["published/table2"], NotRun):
            share = f"{annotation.reported_by_chance:.0%}"
            remarks["published/table2"] = f"There are {len(reported)}; of all features, {share} are so reported."
        if not isinstance(shared := annotation.tables["published/shared_targets"], NotRun):
            remarks["published/figure3"] = (
                f"{(shared['shared_targets'] > 1).sum()} of {count(len(shared), 'pair')} share more than one target, "
                f"as do {annotation.sharing_by_chance:.0%} of random pairs."
            )
    return remarks


def _methods(prepare: Preparation, findings: Findings, published: Published | None) -> str:
    cohort = prepare.cohort
    source = f" ({MODEL_SOURCES[findings.model][0]})" if findings.model in MODEL_SOURCES else ""
    sentences = [
        "Features were transformed to normal scores; those with up to three values were standardised, and those with "
        "three also got a dominance term. Main effects and pairwise products were selected stepwise by score tests in "
        f"a {findings.model} model{source} of {cohort.phenotype.name}, each product given its own main effects and all "
        "earlier terms.",
        f"The covariates were {', '.join(cohort.adjusted_for)}." if cohort.adjusted_for else "",
        f"The family-wise error rate was held at {findings.level:g}, with {findings.main_share:.0%} of it for main "
        "effects, by the largest statistic (Westfall and Young 1993) of both permutations and sign flips of the "
        f"residuals. Up to {findings.permutations:,} of each were drawn, stopping early once the result was plain "
        "(after Besag and Clifford 1991). Features were also tested alone, at a false discovery rate (Benjamini and "
        "Hochberg 1995).",
    ]
    if published:
        sentences.append(
            f"The four steps of Wen et al. (2017) were applied to {published.response.name} with the empirical "
            "Bayesian elastic net (Huang et al. 2015), tuned by cross-validation on "
            f"{'the given' if prepare.has_own_folds else 'five random'} folds."
        )
    return " ".join(filter(None, sentences))


def _evidence(table: pd.DataFrame, kind: str, phenotype: str) -> list[MirnaEvidence]:
    evidence = []
    for row in table.to_dict("records"):
        first, second = row["feature_1"], row["feature_2"]
        strength = f", adjusted P {row['p_adjusted']:.2g}" if kind == "finding" else ""
        if second:
            evidence += [
                MirnaEvidence(one, kind, f"interacts with {other} on {phenotype}{strength}")
                for one, other in [(first, second), (second, first)]
            ]
        else:
            evidence.append(MirnaEvidence(first, kind, f"main effect on {phenotype}{strength}"))
    return evidence


def _tested(findings: Findings, phenotype: str) -> list[MirnaEvidence]:
    table, features = findings.table("findings"), findings.table("findings/features").dropna(subset="p")
    others = features[~features["feature"].isin([*table["feature_1"], *table["feature_2"]])]
    return [
        MirnaEvidence(name, "tested", f"no finding for {phenotype}; alone, effect {effect:.2g} at an FDR of {rate:.2g}")
        for name, effect, rate in others[["feature", "effect", "p_adjusted"]].itertuples(index=False)
        if MIRNA.match(name)
    ]
