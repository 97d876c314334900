"""The steps of the ceRNA study."""

from remir.steps import Cost, Step, Study
from remir.studies.cerna.exhibits import EXHIBITS

COHORT = ("genes", "mirnas", "samples", "annotation", "hgnc", "mirbase", "covariates", "min_mean_count", "scales")
FITS = Cost(megabytes=1500, megabytes_per_mb=20, minutes=15)
PAPER = Cost(megabytes=1500, megabytes_per_mb=20, minutes=30)


def tables(folder: str, *names: str) -> list[str]:
    return [f"{folder}/{name}" if "." in name else f"{folder}/{name}.tsv" for name in names]


STUDY = Study(
    "cerna",
    steps=[
        Step("plan", "prepare.plan:plan", keys=["mirnas", "samples"]),
        Step(
            "prepare",
            "prepare.cohort:prepare",
            needs=["plan"],
            keys=COHORT,
            tables=["design.tsv", "quality.tsv"],
            cost=Cost(megabytes=2000, megabytes_per_mb=40),
            may_spare=["mirbase"],
        ),
        Step(
            "targets",
            "prepare.targets:read_targets",
            needs=["prepare"],
            keys=["interactions", "mirbase", "hgnc", "min_databases"],
            cost=Cost(megabytes=2000),
        ),
        Step(
            "findings",
            "findings.regulation:find",
            needs=["prepare", "targets"],
            keys=["fdr", "target_fdr"],
            tables=[
                "findings.tsv",
                *tables("findings", "candidates", "regulators", "targets", "mirnas", "network.graphml"),
            ],
            cost=FITS,
        ),
        Step(
            "modules",
            "findings.modules:find_modules",
            needs=["prepare"],
            keys=["ica", "hallmark", "kegg", "go", "seed"],
            tables=tables("findings", "modules", "module_members", "module_activity", "module_loadings"),
            cost=FITS,
        ),
        Step(
            "comparison",
            "findings.comparison:compare",
            needs=["prepare"],
            tables=["findings/differential_expression.tsv"],
            cost=FITS,
        ),
        Step(
            "controls",
            "controls.regulation:count_under_nulls",
            needs=["prepare", "targets"],
            keys=["fdr", "target_fdr", "permutations", "seed"],
            tables=["controls/triplet_nulls.tsv"],
            cost=FITS,
        ),
        Step(
            "survival",
            "findings.survival:find_survival",
            needs=["prepare", "findings", "modules"],
            keys=["seed"],
            tables=tables("findings", "survival", "risk_groups", "risk_test", "risk_model"),
        ),
        Step(
            "judged",
            "findings.hypotheses:judge_hypotheses",
            needs=["prepare"],
            keys=["hypotheses", "mirbase", "hgnc", "disease_words", "fdr", "seed"],
            tables=["findings/hypotheses.tsv", "controls/hypotheses.tsv"],
            when="hypotheses",
            cost=FITS,
        ),
        Step(
            "validated",
            "findings.validation:validate",
            needs=["prepare", "targets", "findings", "modules", "survival"],
            keys=[*COHORT, "validation", "seed"],
            tables=tables("findings", "validation", "validation_scores", "validation_risk"),
            when="validation",
            cost=Cost(megabytes=2000, megabytes_per_mb=40),
        ),
        Step(
            "published",
            "published.decomposition:find_co_module",
            needs=["prepare"],
            keys=["normalisation", "ica", "seed"],
            tables=[*tables("published", "table2", "clusters", "co_module"), "controls/reconstruction.tsv"],
            paper=True,
            cost=PAPER,
        ),
        Step(
            "variants",
            "controls.decomposition:vary",
            needs=["published"],
            keys=["ica", "seed"],
            tables=tables("controls", "gene_order", "wavelet", "planted_modules"),
            paper=True,
            cost=Cost(megabytes=1500, minutes=30, minutes_per_mb=1, threads=8),
        ),
        Step(
            "network",
            "published.paper:follow_up",
            needs=["prepare", "targets", "published"],
            keys=[
                *("de_p", "de_log2_fold_change", "disease_words", "signatures", "seed"),
                *("kegg", "go", "disgenet", "lncrna_diseases", "mirbase"),
            ],
            tables=[
                *tables("published", "table1", "differential_expression", "enrichment"),
                *tables("published", "network_nodes", "network_edges", "network.graphml"),
                *tables("published", "lncrna_diseases", "survival", "measurements"),
                *tables("controls", "network", "survival_permutation"),
            ],
            paper=True,
            cost=PAPER,
        ),
        Step(
            "summary",
            "summary.overview:summarise",
            needs=[
                *("prepare", "targets", "findings", "modules", "comparison", "controls", "survival"),
                *("judged", "validated", "published", "variants", "network"),
            ],
            keys=["fdr", "target_fdr", "normalisation", "ica", "de_p", "de_log2_fold_change", "tcga"],
        ),
    ],
    exhibits=EXHIBITS,
    simulated=[
        *("genes.tsv", "mirnas.tsv", "samples.tsv", "annotation.tsv", "interactions.tsv", "lncrna_diseases.tsv"),
        *("gene_sets.gmt", "planted_triplets.tsv", "planted_modules.tsv"),
    ],
)
