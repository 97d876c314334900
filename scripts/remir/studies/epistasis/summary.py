"""The analysis in words, for the report."""

import math
from pathlib import Path

import pandas as pd

from remir.formats.work import restore
from remir.report.summary import Exhibit, MirnaEvidence, Summary, count
from remir.studies.epistasis.records import Annotation, Cohort, Controls, Findings, Published


def run(
    *,
    cohort: Path,
    published: Path,
    annotation: Path,
    controlled: Path,
    found: Path,
    summary: Path,
    controls: dict[str, int],
    simulated: bool,
) -> None:
    data: Cohort = restore(cohort)
    fitted: Published = restore(published)
    known: Annotation = restore(annotation)
    checks: Controls = restore(controlled)
    findings: Findings = restore(found)
    name = data.phenotype
    size = count(len(data.samples), "simulated sample" if simulated else "sample")
    levels = f" Levels of {name}, from the lowest: {', '.join(data.labels.values())}." if data.labels else ""
    adjusted = f", given {', '.join(findings.covariates)}" if findings.covariates else ""
    Summary(
        data=" ".join(
            [
                f"{size} of {data.independent.sum():,} patients, and {count(len(data.features), 'feature')}.",
                *data.preparation,
            ]
        )
        + levels,
        finding=f"For {name}{adjusted}: {_terms(findings.table)} at a family-wise error rate of {findings.level:g}.",
        control=(
            f"The four steps report {_terms(fitted.effects)}; with {name} permuted they report a median of "
            f"{checks.permuted_median['main_effects']:g} and {checks.permuted_median['pairs']:g}. In nested "
            f"cross-validation their squared error is {checks.nested_error:.3g}, against {checks.baseline_error:.3g} "
            "for the training mean."
        ),
        findings=[
            Exhibit.of_both(
                "Main effects and interactions",
                "One row for each independent signal; its alternatives fit nearly as well, and could be the true term. "
                "A pair's panel shows the trend in its first feature where the "
                "second is low, middling and high; an interaction makes the slopes differ. Points are unadjusted.",
                "findings",
            )
        ],
        published=_published(fitted, known, _controls(data, checks, controls)),
        methods=_methods(data, fitted, findings),
        mirnas=_evidence(findings.table, "finding", name) + _evidence(fitted.effects, "published", name),
        notes=findings.notes + [f"Not run: {part}, because {reason}." for part, reason in known.not_run.items()],
    ).write(summary)


def _terms(table: pd.DataFrame) -> str:
    pairs = int((table["feature_2"] != "").sum())
    return f"{count(len(table) - pairs, 'main effect')} and {count(pairs, 'pair')}"


def _controls(data: Cohort, checks: Controls, settings: dict[str, int]) -> list[Exhibit]:
    grid = f"cross-validating every step over {settings['alphas']} of the 20 mixing values"
    main_p, pair_p = checks.permutation_p.values()
    main, pair = ("undefined" if math.isnan(index) else f"{index:.2f}" for index in checks.agreement.values())
    return [
        Exhibit.of_both(
            f"With {data.phenotype} permuted",
            f"Terms reported for {settings['permutations']} permutations, with each step's mixing value and place in "
            f"its grid of penalties held at the real run's. P for reporting as many as the real run: "
            f"{main_p:.2g} for main effects, {pair_p:.2g} for pairs.",
            "controls/permutations",
        ),
        Exhibit.of_both(
            "With other folds",
            f"The four steps for {settings['fold_seeds']} other draws of the folds, {grid}. The mean Jaccard index "
            f"between two draws is {main} for main effects and {pair} for pairs.",
            "controls/stability",
        ),
        Exhibit.of_both(
            "Prediction of held-out patients",
            f"All four steps repeated inside each of five training sets, {grid}. Step 4's own error is optimistic, "
            "because its terms were chosen with the held-out samples in view.",
            "controls/prediction",
        ),
    ]


def _published(fitted: Published, known: Annotation, controls: list[Exhibit]) -> list[Exhibit]:
    reported = sharing = ""
    if known.reported is not None:
        reported = f" There are {len(known.reported)}; of all features, {known.reported_by_chance:.0%} are so reported."
    if known.shared is not None:
        sharing = (
            f" {(known.shared['shared_targets'] > 1).sum()} of {count(len(known.shared), 'pair')} share more than one "
            f"target, as do {known.sharing_by_chance:.0%} of random pairs."
        )
    return [
        Exhibit(
            "Table 1: main and epistatic effects",
            f"Terms with P ≤ 0.05 in step 4, as effects on {fitted.response.name}. These P-values ignore the selection "
            "before them.",
            table="published/table1",
            controls=controls,
        ),
        Exhibit(
            "Table 2: earlier reports",
            f"Main-effect miRNAs already reported for the disease.{reported}",
            table="published/table2",
        ),
        Exhibit(
            "Table 3: disease genes",
            "Disease genes among the targets of the miRNAs of Table 1.",
            table="published/table3",
        ),
        Exhibit(
            "Figure 3: pairs and shared targets",
            f"The table lists every pair's targets.{sharing}",
            "published/figure3",
            "published/shared_targets",
        ),
        Exhibit(
            "Figure 4: enrichment",
            "Gene sets among the validated targets of the miRNAs of Table 1, against 20,000 genes. Validated targets "
            "are mostly well-studied genes, which this background does not allow for.",
            "published/figure4",
            "published/enrichment",
        ),
    ]


def _methods(data: Cohort, fitted: Published, findings: Findings) -> str:
    model = {0: "linear", 2: "logistic"}.get(len(data.labels), "proportional-odds")
    covariates = f" The covariates were {', '.join(findings.covariates)}." if findings.covariates else ""
    return (
        f"Features were transformed to normal scores. In one sample of each of {data.independent.sum():,} patients, "
        f"main effects and pairwise products were selected stepwise by score tests in a {model} model of "
        f"{data.phenotype}, each product given its own main effects and all earlier terms.{covariates} The family-wise "
        f"error rate was held at {findings.level:g} by the largest statistic of {findings.permutations:,} permutations "
        "of the residuals, a quarter of it being spent on main effects. The four steps of Wen et al. (2017) were "
        f"applied to {fitted.response.name} with the empirical Bayesian elastic net, tuned by cross-validation on "
        f"{'the given' if fitted.own_folds else 'five random'} folds."
    )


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
