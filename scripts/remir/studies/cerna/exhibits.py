"""The figures and tables of the ceRNA study, in the order of the report."""

from remir.report.design_exhibits import DESIGN, QUALITY
from remir.steps import Exhibit

EXHIBITS = [
    Exhibit(
        "findings",
        "miRNAs that repress their targets, and triplets that compete for one",
        "Covariates and broad patterns of expression are held fixed throughout. A: each point is a miRNA, and one "
        "whose targets fall as it rises lies to the left. B: the leading miRNA's correlations with single genes. "
        "C: the best triplet, with a point for each tumour. In the table of triplets, the effect is the drop in the "
        "correlation of lncRNA and mRNA when the miRNA is held fixed.",
        draw="figures.findings:regulation",
        needs=["findings"],
        table="findings",
    ),
    Exhibit(
        "controls/triplet_nulls",
        "What the same search finds where there is nothing to find",
        "Permuting the miRNAs' samples leaves no relation to the genes. Giving each miRNA another's list of targets "
        "keeps all co-expression. Each point is one search.",
        draw="figures.findings:nulls",
        needs=["controls"],
        table="controls/triplet_nulls",
        beside="findings",
    ),
    Exhibit(
        "findings/regulators",
        "Regulators: miRNAs whose targets fall as they rise",
        "The effect is the mean correlation with the listed mRNA targets, less that with decoys: unlisted genes that "
        "are as abundant and as often a target. miRNAs with the same seed share their targets, and count as one.",
    ),
    Exhibit(
        "findings/targets",
        "Targets that fall further than decoys do",
        "The effect is the correlation with the miRNA. A pair is validated if a database of experiments lists it, and "
        "otherwise predicted.",
    ),
    Exhibit(
        "findings/candidates",
        "The best triplets that are not findings",
        "For each miRNA, the listed lncRNA and mRNA that fall most. Each was picked from many, which P ignores.",
    ),
    Exhibit(
        "findings/mirnas",
        "Every miRNA that was tested",
        "The test of its mRNA targets as a whole, its best single target, and the same test of its lncRNA targets.",
    ),
    Exhibit(
        "findings/hypotheses",
        "The named triplets, condition by condition",
        "Each point is a tumour, with covariates and broad patterns of expression held fixed. A sponge predicts two "
        "falling lines and a rising one, and each P is for that direction. The table names the unmet conditions.",
        many=True,
        draw="figures.findings:hypotheses",
        needs=["judged"],
        table="findings/hypotheses",
    ),
    Exhibit(
        "controls/hypotheses",
        "The named triplets beside random ones",
        "A random triplet keeps the miRNA, and takes a lncRNA and an mRNA of like abundance.",
        draw="figures.findings:matched",
        needs=["judged"],
        table="controls/hypotheses",
        beside="findings/hypotheses",
    ),
    Exhibit(
        "findings/modules",
        "Modules of RNAs that vary together, and what they follow",
        "A module is named after the gene set in which its mRNAs are most enriched, or else its leading members. "
        "Stability is its mean correlation with its match in the other ICA runs. Colours are correlations with the "
        "facts of the sample sheet; for a batch, the share of the module's spread that lies between batches.",
        draw="figures.findings:modules",
        needs=["modules"],
        table="findings/modules",
    ),
    Exhibit(
        "findings/module_members", "The members of each module", "A member with a positive z rises with its module."
    ),
    Exhibit(
        "findings/survival",
        "Does expression predict survival beyond the clinical facts?",
        "A: each patient's risk comes from a score chosen and fitted without that patient. B: modules and RNAs, each "
        "in a Cox model of its own. Those that share a signal tell the same story.",
        draw="figures.survival:adjusted",
        needs=["survival"],
        table="findings/survival",
    ),
    Exhibit(
        "findings/risk_model",
        "The risk model, fitted to all patients",
        "A patient's score is the weighted sum of these terms, each standardised after removing the covariates.",
    ),
    Exhibit(
        "findings/validation",
        "What replicates in the second cohort",
        "Each finding is tested again in its own direction. A module's effect is the correlation between two halves "
        "of its leading members. Modules and the risk model are applied as they were fitted in the first cohort.",
        draw="figures.survival:validation",
        needs=["validated"],
        table="findings/validation",
    ),
    Exhibit(
        "findings/differential_expression",
        "Tumours against normal samples",
        "The log2 fold change of tumour over normal, given the covariates and which samples share a patient. "
        "P is adjusted within each type of RNA. Where it is empty, the note says why.",
    ),
    DESIGN,
    QUALITY,
    Exhibit(
        "published/table1",
        "Table 1: the samples",
        "Samples with both assays. The paper prints its two columns under each other's headings.",
    ),
    Exhibit(
        "published/figure2",
        "Figure 2 and Table 2: how well the components rebuild each sample",
        "A: each sample's correlation with its reconstruction, with mean and SD in red. B: random samples.",
        draw="figures.decomposition:figure2",
        needs=["prepare", "published"],
        table="published/table2",
    ),
    Exhibit(
        "controls/reconstruction",
        "Reconstruction without ICA",
        "ICA only rotates the principal components, so plain PCA reconstructs exactly as well. "
        "The mean profile uses nothing of the sample.",
        draw="figures.decomposition:reconstruction",
        needs=["published"],
        table="controls/reconstruction",
        beside="published/figure2",
    ),
    Exhibit("published/co_module", "The co-module", "The RNAs that are members of both of the two leading clusters."),
    Exhibit(
        "controls/gene_order",
        "Does the co-module return when the genes are listed in another order?",
        "The order of genes is arbitrary, yet the wavelet runs along it.",
        draw="figures.decomposition:gene_order",
        needs=["variants"],
        table="controls/gene_order",
        beside="published/co_module",
    ),
    Exhibit(
        "controls/wavelet",
        "What the wavelet step changes",
        "The step is meant to give coefficients sparser than the data.",
        draw="figures.decomposition:wavelet",
        needs=["published", "variants"],
        table="controls/wavelet",
        beside="published/co_module",
    ),
    Exhibit(
        "controls/planted_modules",
        "Which method recovers planted modules (simulated data)",
        "Each point is a module planted in a simulated cohort.",
        draw="figures.decomposition:planted",
        needs=["variants"],
        table="controls/planted_modules",
        beside="published/co_module",
        simulated=True,
    ),
    Exhibit(
        "published/figure3",
        "Figure 3: pathways and diseases of the co-module",
        "Selected RNAs are the co-module's differentially expressed ones. P-values are unadjusted, "
        "as in the paper, and against all expressed mRNAs. Larger marks hold more genes.",
        draw="figures.network:figure3",
        needs=["network"],
        table="published/enrichment",
    ),
    Exhibit(
        "published/figure4",
        "Figure 4: the ceRNA network",
        "The selected lncRNAs and mRNAs, and the miRNAs that link them. network.graphml opens in Cytoscape.",
        draw="figures.network:figure4",
        needs=["network"],
        table="published/network_edges",
    ),
    Exhibit(
        "controls/network",
        "Do the network's triplets behave as sponges in the tumours?",
        "The paper takes its links from databases. Here each triplet is tested for the correlations that competition "
        "predicts, and for survival beyond the clinical facts.",
        beside="published/figure4",
    ),
    Exhibit(
        "published/figure5",
        "Figure 5: survival by the network's RNAs",
        "Unadjusted Cox models, and patients split at the median of a score fitted to those same patients.",
        draw="figures.survival:figure5",
        needs=["prepare", "network"],
        table="published/survival",
    ),
    Exhibit(
        "controls/survival_permutation",
        "How often the paper's survival test passes by chance",
        "Random sets of RNAs, permuted against the patients. A valid test follows the dashed line.",
        draw="figures.survival:permuted",
        needs=["network"],
        table="controls/survival_permutation",
        beside="published/figure5",
    ),
]
