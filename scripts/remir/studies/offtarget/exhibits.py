"""The study's figures and tables, with their captions, in the order of the report."""

from collections.abc import Collection
from pathlib import Path

from remir.report.summary import Exhibit
from remir.studies.offtarget.libraries import LIBRARIES


def finding_exhibits(not_run: Collection[str]) -> list[Exhibit]:
    exhibits = [
        Exhibit.of_both(
            "Genes that respond",
            "Each gene's change against its expression. A common response holds among the miRNAs that have no seed "
            "match in the gene; a seed-matched gene falls under a miRNA that targets it.",
            "findings",
        ),
        Exhibit("Responses by kind", "The number of genes of each kind.", table="findings/counts"),
        Exhibit.of_both(
            "Seed effects",
            "Whether each miRNA's predicted targets fall, which shows that the transfection worked.",
            "findings/seed_effects",
        ),
        Exhibit.of_both(
            "What experiments share",
            "Responding genes that two experiments share, against the number expected from expression level, and "
            "whether they move the same way. The scope off-target leaves out seed-matched and miRNA-specific genes.",
            "findings/shared",
        ),
        Exhibit.of_both(
            "Controls split at random",
            "The same test between halves of the control samples, which should report nothing.",
            "controls/control_splits",
        ),
    ]
    return _made(exhibits, not_run)


def published_exhibits(experiments: list[str], not_run: Collection[str]) -> list[Exhibit]:
    overlaps = Exhibit.of_both(
        "Overlap under controls",
        "The genes that experiments share with true labels, with scrambled labels, with experiments in which nothing "
        "was transfected, when the lists are merely the best expressed genes, and on the log scale.",
        "controls/overlaps",
    )
    selections = Exhibit.of_both(
        "What the selection depends on",
        "A list of well expressed genes that survives scrambling reflects expression level, not transfection.",
        "controls/selections",
    )
    frequent = "The terms that are most often significant and among an experiment's top 20, by Enrichr's test."
    exhibits = [
        Exhibit(
            "Table 1",
            "The experiments, the gene vectors used and the number of genes selected.",
            table="published/table1",
        ),
        Exhibit(
            "Table 2",
            "Fisher's two-sided test on the genes that both experiments measure: P above the diagonal, odds below.",
            "published/table2",
            "published/table2",
            [overlaps],
        ),
        Exhibit(
            "Figure 4",
            "The first experiment's selected rows and P-values.",
            "published/figure4",
            "published/selected",
            [selections],
        ),
        Exhibit(
            "Figure 1",
            "The paper's simulation. A to C use the inferred recipe, which was chosen to fit the published rates; "
            "D sets it beside the recipe as printed.",
            "published/figure1",
            "published/simulation",
        ),
        Exhibit("Figure 2", "A summary of the tables, for each experiment.", "published/figure2"),
        Exhibit(
            "Figure 3",
            "How many miRNAs target the genes that are selected most often.",
            "published/figure3",
            "published/targeting",
        ),
        *(
            Exhibit(f"Table {one.table[5:]}: {one.title}", frequent, table=f"published/{one.table}")
            for one in LIBRARIES.values()
        ),
        Exhibit(
            "Table 10",
            "Protein interactions among the selected genes, against their degrees.",
            table="published/table10",
        ),
        Exhibit("Table 12", "Overlap with Dicer knockouts and with Dicer-bound genes.", table="published/table12"),
        Exhibit("TargetScan check", "Seed families whose targets are enriched.", table="published/targetscan_check"),
        Exhibit(
            "ANOVA and SAM", "The overlap of equally long lists from supervised tests.", table="published/supervised"
        ),
        Exhibit(
            "Choice of components",
            "The score that the paper's rule maximises in each mode.",
            table="published/components",
        ),
        Exhibit(
            "Inputs", "What each experiment's files held, and the rows lost at each step.", table="published/inputs"
        ),
        *(
            Exhibit(f"Figure S{number}", f"The singular vectors used for {name}.", f"published/figureS{number}")
            for number, name in enumerate(experiments, 1)
        ),
    ]
    return _made(exhibits, not_run)


def _made(exhibits: list[Exhibit], not_run: Collection[str]) -> list[Exhibit]:
    return [one for one in exhibits if Path(one.table).name not in not_run]
