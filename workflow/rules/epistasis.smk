# In: an expression table and a phenotype. Out: <results>/epistasis/<analysis>/{published/,controls/,findings.tsv}.

EPISTASIS = "<results>/epistasis/{analysis}"
EPISTASIS_SIMULATED = "<results>/simulated/epistasis"
# A number, since `snakemake --report` cannot evaluate threads that depend on the input.
EPISTASIS_THREADS = 8


epistasis_cohort = settings.inputs("epistasis", "expression", "samples", "folds")


rule epistasis_prepare:
    input:
        unpack(epistasis_cohort),
    output:
        cohort=f"{EPISTASIS}/work/cohort.pickle",
    log:
        "<logs>/epistasis/{analysis}/prepare.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    priority: USERS_FILES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600, per_input_mb=30),
        runtime=minutes(5, per_input_mb=0.05),
    params:
        call=call("remir.studies.epistasis.prepare:run"),
        stamps=settings.stamps(epistasis_cohort),
        options=settings.options("epistasis", "phenotype", "levels", "values", "detected", "tcga"),
    script:
        JOB


epistasis_databases = settings.inputs(
    "epistasis",
    "mirbase",
    "hgnc",
    "mir2disease",
    "hmdd",
    "predicted_targets",
    "validated_targets",
    "disease_genes",
    "gene_sets",
)


rule epistasis_references:
    input:
        unpack(epistasis_databases),
        cohort=rules.epistasis_prepare.output.cohort,
    output:
        result=f"{EPISTASIS}/work/references.pickle",
    log:
        "<logs>/epistasis/{analysis}/references.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    priority: REFERENCES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, per_input_mb=40),
        runtime=minutes(15),
    params:
        call=call("remir.studies.epistasis.references:run"),
        stamps=settings.stamps(epistasis_databases),
        options=settings.options("epistasis", "disease"),
    script:
        JOB


epistasis_sheet = settings.inputs("epistasis", "samples")


# It also checks the covariates, so that changing them reruns nothing else.
rule epistasis_findings:
    input:
        unpack(epistasis_sheet),
        cohort=rules.epistasis_prepare.output.cohort,
    output:
        table=report(
            f"{EPISTASIS}/findings.tsv",
            caption="../report/findings.rst",
            category="epistasis",
            subcategory="{analysis}",
        ),
        plots=figure(f"{EPISTASIS}/findings", "epistasis"),
        result=f"{EPISTASIS}/work/findings.pickle",
    log:
        "<logs>/epistasis/{analysis}/findings.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    priority: FIRST_LONG_JOB
    conda:
        ENVIRONMENT
    threads: EPISTASIS_THREADS
    resources:
        mem_mb=memory(1200, per_input_mb=20),
        runtime=minutes(10, per_input_mb=5),
    params:
        call=call("remir.studies.epistasis.findings:run"),
        stamps=settings.stamps(epistasis_sheet),
        options=settings.options("epistasis", "covariates", "level", "permutations", "tcga", "seed", "simulated"),
    script:
        JOB


rule epistasis_published:
    input:
        cohort=rules.epistasis_prepare.output.cohort,
    output:
        table1=f"{EPISTASIS}/published/table1.tsv",
        fits=f"{EPISTASIS}/published/fits.tsv",
        tuning=f"{EPISTASIS}/published/cross_validation.tsv",
        result=f"{EPISTASIS}/work/published.pickle",
    log:
        "<logs>/epistasis/{analysis}/published.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    conda:
        ENVIRONMENT
    threads: EPISTASIS_THREADS
    resources:
        mem_mb=memory(1000, per_input_mb=400),
        runtime=minutes(10, per_input_mb=40),
    params:
        call=call("remir.studies.epistasis.published:run"),
        options=settings.options("epistasis", "seed"),
    script:
        JOB


rule epistasis_annotation:
    input:
        cohort=rules.epistasis_prepare.output.cohort,
        published=rules.epistasis_published.output.result,
        references=rules.epistasis_references.output.result,
    output:
        table2=f"{EPISTASIS}/published/table2.tsv",
        table3=f"{EPISTASIS}/published/table3.tsv",
        shared_targets=f"{EPISTASIS}/published/shared_targets.tsv",
        enrichment=f"{EPISTASIS}/published/enrichment.tsv",
        figure3=figure(f"{EPISTASIS}/published/figure3", "epistasis"),
        figure4=figure(f"{EPISTASIS}/published/figure4", "epistasis"),
        measurements=f"{EPISTASIS}/published/measurements.tsv",
        result=f"{EPISTASIS}/work/annotation.pickle",
    log:
        "<logs>/epistasis/{analysis}/annotation.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        call=call("remir.studies.epistasis.annotation:run"),
        options=settings.options("epistasis", "seed", "simulated"),
    script:
        JOB


rule epistasis_replicates:
    input:
        cohort=rules.epistasis_prepare.output.cohort,
        published=rules.epistasis_published.output.result,
    output:
        replicates=f"{EPISTASIS}/work/replicates/{{chunk}}_of_{{chunks}}.pickle",
    log:
        "<logs>/epistasis/{analysis}/replicates_{chunk}_of_{chunks}.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
        chunk=r"\d+",
        chunks=r"\d+",
    conda:
        ENVIRONMENT
    threads: EPISTASIS_THREADS
    resources:
        mem_mb=memory(1000, per_input_mb=400),
        runtime=minutes(20, per_input_mb=80),
    params:
        call=call("remir.studies.epistasis.replicates:run"),
        options=settings.options("epistasis", "controls", "seed"),
    script:
        JOB


rule epistasis_controls:
    input:
        cohort=rules.epistasis_prepare.output.cohort,
        published=rules.epistasis_published.output.result,
        replicates=lambda wildcards: [
            f"{EPISTASIS}/work/replicates/{chunk}_of_{chunks}.pickle"
            for chunks in settings.options("epistasis", "chunks")(wildcards).values()
            for chunk in range(1, chunks + 1)
        ],
    output:
        permutations=f"{EPISTASIS}/controls/permutations.tsv",
        permutations_figure=figure(f"{EPISTASIS}/controls/permutations", "epistasis"),
        stability=f"{EPISTASIS}/controls/stability.tsv",
        stability_figure=figure(f"{EPISTASIS}/controls/stability", "epistasis"),
        prediction=f"{EPISTASIS}/controls/prediction.tsv",
        prediction_figure=figure(f"{EPISTASIS}/controls/prediction", "epistasis"),
        result=f"{EPISTASIS}/work/controls.pickle",
    log:
        "<logs>/epistasis/{analysis}/controls.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(5),
    params:
        call=call("remir.studies.epistasis.controls:run"),
        options=settings.options("epistasis", "simulated"),
    script:
        JOB


rule epistasis_summary:
    input:
        cohort=rules.epistasis_prepare.output.cohort,
        published=rules.epistasis_published.output.result,
        annotation=rules.epistasis_annotation.output.result,
        controlled=rules.epistasis_controls.output.result,
        found=rules.epistasis_findings.output.result,
    output:
        summary=f"{EPISTASIS}/summary.json",
    log:
        "<logs>/epistasis/{analysis}/summary.log",
    wildcard_constraints:
        analysis=settings.names("epistasis"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=call("remir.studies.epistasis.summary:run"),
        options=settings.options("epistasis", "controls", "simulated"),
    script:
        JOB


rule epistasis_simulate:
    output:
        expression=f"{EPISTASIS_SIMULATED}/expression.tsv",
        samples=f"{EPISTASIS_SIMULATED}/samples.tsv",
        truth=f"{EPISTASIS_SIMULATED}/truth.tsv",
        targets=f"{EPISTASIS_SIMULATED}/targets.tsv",
        reports=f"{EPISTASIS_SIMULATED}/reports.tsv",
        gene_sets=f"{EPISTASIS_SIMULATED}/gene_sets.gmt",
    log:
        "<logs>/epistasis/simulate.log",
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(400),
        runtime=minutes(5),
    params:
        call=call("remir.studies.epistasis.simulate:run"),
        seed=settings.config["seed"],
    script:
        JOB


TARGETS["epistasis"] = [
    *rules.epistasis_findings.output,
    *rules.epistasis_published.output,
    *rules.epistasis_annotation.output,
    *rules.epistasis_controls.output,
    *rules.epistasis_summary.output,
]
