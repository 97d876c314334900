"""The steps of the off-target study."""

from remir.steps import Cost, Step, Study
from remir.studies.offtarget.exhibits import EXHIBITS
from remir.studies.offtarget.libraries import LIBRARIES

SHEET = ("samples", "changes", "experiments", "values")
ENRICHMENT = (
    *(*LIBRARIES, "seed_families", "perturbations_up", "perturbations_down", "symbols", "targets"),
    *("network", "network_score", "dicer_bound", "dicer_bound_label"),
)
PUBLISHED = (
    *("table1", "table2", "table2_pairs", "components", "selected", "supervised", "simulation", "measurements"),
    *(*(library.table for library in LIBRARIES.values()), "table10", "table12", "targetscan_check", "targeting"),
)

STUDY = Study(
    "offtarget",
    steps=[
        Step("plan", "prepare.plan:plan", keys=(*SHEET, "skip", "catalogue")),
        Step(
            "prepare",
            "prepare.experiments:prepare",
            needs=("plan",),
            keys=(*SHEET, "symbols", "orthologs", "transcripts", "covariates"),
            tables=("design.tsv", "quality.tsv", "published/inputs.tsv"),
            cost=Cost(megabytes=1500),
            may_spare=("transcripts",),
        ),
        Step(
            "findings",
            "findings.analysis:find",
            needs=("prepare",),
            keys=("symbols", "utrs", "targets", "mirbase", "fdr", "seed"),
            tables=(
                *("findings.tsv", "findings/all_genes.tsv.gz", "findings/counts.tsv", "findings/seeds.tsv"),
                *("findings/seed_effects.tsv", "findings/site_types.tsv", "findings/targets.tsv"),
                *("findings/knock_downs.tsv", "controls/target_decoys.tsv"),
            ),
            cost=Cost(megabytes=2000, megabytes_per_mb=20),
            may_spare=("utrs", "targets"),
        ),
        Step(
            "followup",
            "followup:follow_up",
            needs=("prepare", "findings"),
            keys=("gene_sets", "symbols", "fdr", "seed"),
            tables=("findings/pathways.tsv", "findings/shared.tsv", "controls/control_splits.tsv"),
        ),
        Step(
            "published",
            "published.paper:reproduce",
            needs=("prepare",),
            keys=(*ENRICHMENT, "supervised", "trials", "seed"),
            tables=(*(f"published/{name}.tsv" for name in PUBLISHED), "published/terms.tsv.gz"),
            paper=True,
            cost=Cost(megabytes=2000, minutes=20),
        ),
        Step(
            "controls",
            "controls:control",
            needs=("prepare",),
            keys=("pathways", "symbols", "scrambles", "seed"),
            tables=tuple(f"controls/{name}.tsv" for name in ("overlaps", "overlaps_by_pair", "selections", "pathways")),
            paper=True,
        ),
        Step(
            "summary",
            "summary.overview:summarise",
            needs=("prepare", "findings", "followup", "published", "controls"),
            keys=("fdr", "scrambles"),
        ),
    ],
    exhibits=EXHIBITS,
    simulated=(
        *("expression.tsv", "samples.tsv", "truth.tsv", "utrs.fa", "symbols.tsv", "orthologs.tsv", "targets.tsv"),
        *("gene_sets.gmt", "network.tsv", "dicer_bound.tsv"),
    ),
)
