"""The study's figures and tables, with their captions, in the order of the report."""

from collections.abc import Collection
from pathlib import Path

from remir.report.summary import Exhibit
from remir.studies.offtarget.libraries import LIBRARIES


def finding_exhibits(folder: Path, not_run: Collection[str]) -> list[Exhibit]:
    def both(stem: str) -> tuple[Path, Path]:
        return folder / f"{stem}.png", folder / f"{stem}.tsv"

    exhibits = [
        Exhibit(
            "Genes that respond",
            "Each gene's change against its expression. A common response holds among the miRNAs that have no seed "
            "match in the gene; a seed-matched gene falls under a miRNA that targets it.",
            *both("findings"),
        ),
        Exhibit("Responses by kind", "The number of genes of each kind.", table=folder / "findings/counts.tsv"),
        Exhibit(
            "Seed effects",
            "Whether each miRNA's predicted targets fall, which shows that the transfection worked.",
            *both("findings/seed_effects"),
        ),
        Exhibit(
            "What experiments share",
            "Responding genes that two experiments share, against the number expected from expression level, and "
            "whether they move the same way. The scope off-target leaves out seed-matched and miRNA-specific genes.",
            *both("findings/shared"),
        ),
        Exhibit(
            "Controls split at random",
            "The same test between halves of the control samples, which should report nothing.",
            *both("controls/control_splits"),
        ),
    ]
    return _made(exhibits, not_run)


def published_exhibits(folder: Path, experiments: list[str], not_run: Collection[str]) -> list[Exhibit]:
    def exhibit(title: str, caption: str, figure: str = "", table: str = "", *controls: Exhibit) -> Exhibit:
        png, tsv = (folder / "published" / f"{figure}.png"), (folder / "published" / f"{table}.tsv")
        return Exhibit(title, caption, png if figure else None, tsv if table else None, list(controls))

    def control(title: str, caption: str, stem: str) -> Exhibit:
        return Exhibit(title, caption, folder / f"controls/{stem}.png", folder / f"controls/{stem}.tsv")

    overlaps = control(
        "Overlap under controls",
        "The genes that experiments share with true labels, with scrambled labels, with experiments in which nothing "
        "was transfected, when the lists are merely the best expressed genes, and on the log scale.",
        "overlaps",
    )
    selections = control(
        "What the selection depends on",
        "A list of well expressed genes that survives scrambling reflects expression level, not transfection.",
        "selections",
    )
    frequent = "The terms that are most often significant and among an experiment's top 20, by Enrichr's test."
    exhibits = [
        exhibit("Table 1", "The experiments, the gene vectors used and the number of genes selected.", "", "table1"),
        exhibit(
            "Table 2",
            "Fisher's two-sided test on the genes that both experiments measure: P above the diagonal, odds below.",
            "table2",
            "table2",
            overlaps,
        ),
        exhibit("Figure 4", "The first experiment's selected rows and P-values.", "figure4", "selected", selections),
        exhibit(
            "Figure 1",
            "The paper's simulation. A to C use the inferred recipe, which was chosen to fit the published rates; "
            "D sets it beside the recipe as printed.",
            "figure1",
            "simulation",
        ),
        exhibit("Figure 2", "A summary of the tables, for each experiment.", "figure2"),
        exhibit("Figure 3", "How many miRNAs target the genes that are selected most often.", "figure3", "targeting"),
        *(exhibit(f"Table {one.table[5:]}: {one.title}", frequent, "", one.table) for one in LIBRARIES.values()),
        exhibit("Table 10", "Protein interactions among the selected genes, against their degrees.", "", "table10"),
        exhibit("Table 12", "Overlap with Dicer knockouts and with Dicer-bound genes.", "", "table12"),
        exhibit("TargetScan check", "Seed families whose targets are enriched.", "", "targetscan_check"),
        exhibit("ANOVA and SAM", "The overlap of equally long lists from supervised tests.", "", "supervised"),
        exhibit("Choice of components", "The score that the paper's rule maximises in each mode.", "", "components"),
        exhibit("Inputs", "What each experiment's files held, and the rows lost at each step.", "", "inputs"),
        *(
            exhibit(f"Figure S{number}", f"The singular vectors used for {name}.", f"supplement/figureS{number}")
            for number, name in enumerate(experiments, 1)
        ),
    ]
    return _made(exhibits, not_run)


def _made(exhibits: list[Exhibit], not_run: Collection[str]) -> list[Exhibit]:
    return [one for one in exhibits if not one.table or one.table.stem not in not_run]
