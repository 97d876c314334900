"""The figures and tables of an epistasis analysis, in the report's order."""

from remir.report.design_exhibits import DESIGN, QUALITY
from remir.steps import Exhibit

TABLE_1 = "published/table1"

EXHIBITS = [
    Exhibit(
        "findings",
        "Features linked to the phenotype, alone or in pairs",
        "One row and one panel for each independent signal. A main effect is that of one feature; in an interaction, "
        "the effect of one feature depends on another, so the panel's lines are not parallel. Each panel is adjusted "
        "for the covariates and the other rows, as its P is. A row's alternatives fit nearly as well.",
        draw="figures.findings:panels",
        needs=["findings"],
        table="findings",
    ),
    Exhibit(
        "findings/validation",
        "The findings, tested in a second cohort",
        "Each finding's effect in both cohorts, with 95% intervals. Nothing was chosen anew. It is replicated if the "
        "second effect has the same sign, by a one-sided P that is multiplied by the number of findings.",
        draw="figures.findings:validation",
        needs=["validation"],
        table="findings/validation",
    ),
    Exhibit(
        "findings/volcano",
        "Every feature, tested alone",
        "Each feature's effect per standard deviation, given the covariates only, with its 95% interval and false "
        "discovery rate in the table. Correlated features pass together, so more can pass here than have a row above.",
        draw="figures.findings:volcano",
        needs=["findings"],
        table="findings/features",
    ),
    Exhibit(
        "findings/pairs",
        "The pairs that interact most strongly",
        "The best pairs, each given its own two features, the covariates and the main effects found. `p` ignores the "
        "search through all pairs. Judge by `p_adjusted`, the false discovery rate from permutations.",
    ),
    Exhibit(
        "findings/scores",
        "The best scores, beside those of permuted phenotypes",
        "The highest score is drawn against the highest of a typical permutation, the second against the second, and "
        "so on. Points above the grey band, which holds 95% of permutations, are more than chance. Many that lie "
        "a little above it point to a pattern that features share, and not to any one of them.",
        draw="figures.findings:scores",
        needs=["findings"],
        table="findings/scores",
    ),
    DESIGN,
    QUALITY,
    Exhibit(
        TABLE_1,
        "Table 1: the main effects and pairs that the paper's method reports",
        "Terms with P ≤ 0.05 in the last of the paper's four steps. These P-values ignore the selection before them.",
    ),
    Exhibit(
        "controls/permutations",
        "What the paper's method reports when the phenotype is shuffled",
        "Nothing is real in a shuffled phenotype, so a real one should give more. Each step's mixing value and place "
        "among its penalties are held at the real run's.",
        draw="figures.controls:permutations",
        needs=["paper_input", "controls"],
        table="controls/permutations",
        beside=TABLE_1,
    ),
    Exhibit(
        "controls/replication",
        "Whether the reported terms keep their sign in a second cohort",
        "Each term of Table 1 was tested alone in the second cohort. A real term lies in a shaded quarter; by chance, "
        "half do. P is from permutations of the second cohort's phenotype, which allow for correlated terms.",
        draw="figures.controls:replication",
        needs=["replication"],
        table="controls/replication",
        beside=TABLE_1,
    ),
    Exhibit(
        "controls/replication_tests",
        "How well the reported terms together predict a second cohort",
        "`correlation` is between the second cohort's phenotype and the sum of the terms, with the weights of Table 1.",
        beside=TABLE_1,
    ),
    Exhibit(
        "controls/stability",
        "How often a term comes back when only the folds change",
        "The four steps were repeated with other folds of cross-validation. A real term should always return.",
        draw="figures.controls:stability",
        needs=["controls"],
        table="controls/stability",
        beside=TABLE_1,
    ),
    Exhibit(
        "controls/prediction",
        "How well the paper's method predicts patients that it has not seen",
        "All four steps were repeated inside each of five training sets. Step 4's own error is optimistic, because its "
        "terms were chosen with the held-out samples in view.",
        draw="figures.controls:prediction",
        needs=["published", "controls"],
        table="controls/prediction",
        beside=TABLE_1,
    ),
    Exhibit(
        "published/table2",
        "Table 2: main-effect miRNAs already reported for the disease",
        "From miR2Disease and HMDD, matched by the stem of each name.",
    ),
    Exhibit(
        "published/table3",
        "Table 3: disease genes that the reported miRNAs target",
        "Among the predicted and validated targets of all miRNAs of Table 1.",
    ),
    Exhibit(
        "published/figure3",
        "Figure 3: the targets that both miRNAs of a pair share",
        "The strongest pairs are drawn, and the table lists the shared targets of all.",
        draw="figures.published:network",
        needs=["annotation"],
        table="published/shared_targets",
    ),
    Exhibit(
        "published/figure4",
        "Figure 4: gene sets enriched among the reported miRNAs' targets",
        "Validated targets, against 20,000 genes. They are mostly well-studied genes, which that background ignores.",
        draw="figures.published:enrichment",
        needs=["annotation"],
        table="published/enrichment",
    ),
]
