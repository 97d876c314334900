"""The study's figures and tables, in the order of the report."""

from remir.report.design_exhibits import DESIGN, QUALITY
from remir.steps import Exhibit
from remir.studies.offtarget.libraries import LIBRARIES


def _drawn(
    name: str, title: str, caption: str, draw: str, step: str, table: str | None = None, beside: str = ""
) -> Exhibit:
    """A figure of one step, over the table of its own name unless another is given."""
    return Exhibit(
        name, title, caption, f"figures.{draw}", (step,), table=name if table is None else table, beside=beside
    )


_FREQUENT = "The terms that are most often significant and among an experiment's top 20, by Enrichr's test."
_LIBRARY_TITLES = {
    "transcription_factors": "transcription factors that bind the selected genes",
    "pathways": "pathways of the selected genes",
    "compounds_down": "compounds that lower the selected genes",
    "compounds_up": "compounds that raise the selected genes",
    "tissues_up": "tissues in which the selected genes are high",
    "tissues_down": "tissues in which the selected genes are low",
    "pluripotency": "stem cell gene sets among the selected genes",
    "signatures": "published signatures among the selected genes",
}

EXHIBITS = [
    _drawn(
        "findings/seeds",
        "The seeds that act, found without knowing the reagent",
        "Each point is one of the 16,384 possible seeds. Its score says how far the genes with its sites move, beyond "
        "what their expression and the length and composition of their 3' UTRs explain. A ringed point is a discovery; "
        "the others past the dashed lines are its echoes, which share its sites.",
        "seeds:landscapes",
        "findings",
    ),
    _drawn(
        "findings/seed_effects",
        "Whether each reagent worked",
        "How far the genes with a 7mer or 8mer site of each strand move, against like genes without one. A control "
        "duplex's targets rise, since it is what the other samples are compared with.",
        "seeds:effects",
        "findings",
    ),
    _drawn(
        "findings/site_types",
        "How far genes fall, by their kind of seed site",
        "Cumulative curves of the changes of the genes whose best site is of each kind, less what expression and the "
        "UTR explain. A true seed effect moves the curves in order: 8mer furthest, 6mer least.",
        "seeds:curves",
        "findings",
    ),
    Exhibit(
        "findings/targets",
        "Direct targets",
        "Genes with a site that fall (under an inhibitor, rise) further than like genes without one, at a false "
        "discovery rate of 0.1. `listed` marks those that the table of targets has too.",
    ),
    Exhibit(
        "controls/target_decoys",
        "Direct targets in the wrong direction, or of the wrong seed",
        "The same test in the other direction, and for five other seeds on average. Both should be near zero.",
        beside="findings/targets",
    ),
    Exhibit(
        "findings/knock_downs",
        "How far each siRNA silenced its target",
        "`knock_down` is the share of the target's RNA that is gone. The interval is that of the log2 fold change.",
    ),
    _drawn(
        "findings/sirnas",
        "One siRNA against another with the same target",
        "On-target changes lie along the diagonal. Genes that fall under one siRNA alone, and have its site, are its "
        "off-targets.",
        "findings:sirnas",
        "findings",
        table="",
    ),
    _drawn(
        "findings",
        "Genes that respond, and why",
        "Each gene's change against its expression. A seed-matched gene has a site for the reagent that moved it. A "
        "common response holds among reagents with different seeds and targets; a miRNA-specific one under one alone.",
        "findings:responses",
        "findings",
    ),
    Exhibit("findings/all_genes", "Every tested gene", "`response` is empty for those that are no discovery."),
    Exhibit("findings/counts", "The number of responses of each kind", "By experiment."),
    _drawn(
        "controls/control_splits",
        "The test of genes between halves of the controls",
        "It should report nothing.",
        "controls:splits",
        "followup",
        beside="findings",
    ),
    Exhibit(
        "findings/pathways",
        "Pathways that rise or fall",
        "By the ranks of their genes among all expressed genes, allowing for genes that move together. `effect` is "
        "their mean log2 fold change.",
    ),
    _drawn(
        "findings/shared",
        "What experiments share once seeds and expression are allowed for",
        "Responding genes that two experiments share, against the number expected from expression level, and whether "
        "they move the same way. The scope off-target leaves out seed-matched, on-target and miRNA-specific genes.",
        "findings:shared",
        "followup",
    ),
    DESIGN,
    QUALITY,
    Exhibit("published/inputs", "What each experiment's files held", "With the rows lost at each step."),
    Exhibit(
        "published/table1", "Table 1: the genes selected in each experiment", "With the gene vectors that were used."
    ),
    _drawn(
        "published/table2",
        "Table 2: the overlap of the experiments' lists",
        "Fisher's two-sided test on the genes that both experiments measure: P above the diagonal, odds below.",
        "published:table2",
        "published",
    ),
    _drawn(
        "controls/overlaps",
        "The overlap without true labels, transfection or the decomposition",
        "The genes that experiments share with true labels, with scrambled labels, with experiments in which nothing "
        "was transfected, when the lists are merely the best expressed genes, and on the log scale.",
        "controls:overlaps",
        "controls",
        beside="published/table2",
    ),
    _drawn(
        "published/figure4",
        "Figure 4: the selected rows are outliers of a gene vector",
        "The first experiment's rows and their P-values.",
        "published:figure4",
        "published",
        table="published/selected",
    ),
    _drawn(
        "controls/selections",
        "What the selection depends on",
        "A list of well expressed genes that survives scrambling reflects expression level, not transfection.",
        "controls:selections",
        "controls",
        beside="published/figure4",
    ),
    Exhibit(
        "published/figure1",
        "Figure 1: the paper's simulation",
        "A to C use the inferred recipe, which was chosen to fit the published rates; D sets it beside the recipe as "
        "printed. TD is tensor decomposition.",
        "figures.published:figure1",
        ("published",),
        table="published/simulation",
        simulated=True,
    ),
    _drawn(
        "published/figure2",
        "Figure 2: all results by experiment",
        "A row for each of the paper's tables.",
        "published:figure2",
        "published",
        table="",
    ),
    _drawn(
        "published/figure3",
        "Figure 3: how many miRNAs target the genes that are selected most often",
        "The paper reads a correlation as competition with the cell's own miRNAs.",
        "published:figure3",
        "published",
        table="published/targeting",
    ),
    *(
        Exhibit(f"published/{one.table}", f"Table {one.table[5:]}: {_LIBRARY_TITLES[key]}", _FREQUENT)
        for key, one in LIBRARIES.items()
    ),
    Exhibit(
        "controls/pathways",
        "The same pathways in lists that owe nothing to transfection",
        "The share of the lists of each kind in which a term of Table 4 is significant; and its genes in the true "
        "lists, beside the number that their expression level predicts.",
        beside="published/table4",
    ),
    Exhibit(
        "published/table10",
        "Table 10: protein interactions among the selected genes",
        "Against what their degrees predict.",
    ),
    Exhibit(
        "published/table12", "Table 12: overlap with Dicer knockouts", "And with Dicer-bound genes, if a list is given."
    ),
    Exhibit("published/targetscan_check", "Seed families whose targets are enriched", "The paper expects few."),
    Exhibit(
        "published/supervised",
        "The overlap of lists from ANOVA and SAM",
        "The lists are as long as the decomposition's.",
    ),
    Exhibit(
        "published/components",
        "Why each singular vector was chosen",
        "The score that the paper's rule maximises in each mode.",
    ),
    _drawn(
        "published/figureS{number}",
        "Supplement: the singular vectors of one experiment",
        "The vectors on which its selection rests. The figures are numbered as in Table 1.",
        "published:supplement",
        "published",
        table="",
    ),
]
