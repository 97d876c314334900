"""The steps of an epistasis analysis."""

from remir.steps import Cost, Step, Study
from remir.studies.epistasis.exhibits import EXHIBITS

COHORT = ["expression", "samples", "tcga", "phenotype", "levels", "event", "values"]
NAMES = ["mirbase", "hgnc"]
DATABASES = ["mir2disease", "hmdd", "validated_targets", "predicted_targets", "disease_genes", "gene_sets"]
EBEN = Cost(megabytes=1000, megabytes_per_mb=400, minutes=20, minutes_per_mb=80, threads=8)

STUDY = Study(
    "epistasis",
    steps=[
        Step(
            "prepare",
            "prepare:prepare",
            keys=[*COHORT, "covariates", "detected", "folds"],
            tables=["design.tsv", "quality.tsv"],
            cost=Cost(megabytes_per_mb=30),
        ),
        Step(
            "findings",
            "findings:find",
            needs=["prepare"],
            keys=["level", "permutations", "seed", *NAMES],
            tables=["findings.tsv", "findings/features.tsv", "findings/pairs.tsv", "findings/scores.tsv"],
            cost=Cost(megabytes=1200, megabytes_per_mb=60, minutes_per_mb=1, threads=8),
            may_spare=NAMES,
        ),
        Step(
            "validation",
            "validation:validate",
            needs=["prepare", "findings"],
            keys=["validation", "level"],
            tables=["findings/validation.tsv"],
            when="validation",
        ),
        Step(
            "paper_input",
            "prepare:read_for_paper",
            keys=[*COHORT, "detected", "folds"],
            paper=True,
            cost=Cost(megabytes_per_mb=30),
        ),
        Step("tuning", "published:tune", needs=["paper_input"], keys=["seed"], paper=True, cost=EBEN, parts="chunks"),
        Step(
            "published",
            "published:reproduce",
            needs=["paper_input", "tuning"],
            keys=["seed"],
            tables=["published/table1.tsv", "published/fits.tsv", "published/cross_validation.tsv"],
            paper=True,
            cost=EBEN,
        ),
        Step(
            "annotation",
            "annotation:annotate",
            needs=["paper_input", "published"],
            keys=["disease", "seed", *DATABASES, *NAMES],
            tables=[
                f"published/{name}.tsv" for name in ("table2", "table3", "shared_targets", "enrichment", "measurements")
            ],
            paper=True,
            cost=Cost(megabytes=1000, megabytes_per_mb=40, minutes=15),
        ),
        Step(
            "replicates",
            "replicates:repeat",
            needs=["paper_input", "published"],
            keys=["controls", "seed"],
            paper=True,
            cost=EBEN,
            parts="chunks",
        ),
        Step(
            "controls",
            "controls:control",
            needs=["paper_input", "published", "replicates"],
            tables=["controls/permutations.tsv", "controls/stability.tsv", "controls/prediction.tsv"],
            paper=True,
        ),
        Step(
            "replication",
            "validation:replicate",
            needs=["prepare", "published"],
            keys=["validation", "seed"],
            tables=["controls/replication.tsv", "controls/replication_tests.tsv"],
            paper=True,
            when="validation",
        ),
        Step(
            "summary",
            "summary:summarise",
            needs=["prepare", "findings", "validation", "published", "annotation", "controls", "replication"],
            keys=["simulated"],
        ),
    ],
    exhibits=EXHIBITS,
    simulated=["expression.tsv", "samples.tsv", "truth.tsv", "targets.tsv", "reports.tsv", "gene_sets.gmt"],
)
