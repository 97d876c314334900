# In: a project's name. Out: <results>/tcga/<project>/ with count matrices, a sample sheet and the record of choices.
# GDC's files and answers stay in the download folder, so a rerun fetches only what is missing there.

TCGA = "<results>/tcga/{project}"
TCGA_PROJECT = "TCGA-[A-Z]+"


rule tcga_genes:
    output:
        counts=f"{TCGA}/gene_counts.tsv.gz",
        annotation=f"{TCGA}/annotation.tsv.gz",
        manifest=f"{TCGA}/{{project}}.genes.manifest.tsv",
        aliquots=f"{TCGA}/gene_aliquots.tsv",
    log:
        "<logs>/tcga/{project}/genes.log",
    wildcard_constraints:
        project=TCGA_PROJECT,
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(240),
    params:
        call=call("remir.sources.tcga:fetch_genes"),
    script:
        JOB


rule tcga_mirnas:
    output:
        counts=f"{TCGA}/mirna_counts.tsv.gz",
        samples=f"{TCGA}/samples.tsv",
        manifest=f"{TCGA}/{{project}}.mirnas.manifest.tsv",
        aliquots=f"{TCGA}/mirna_aliquots.tsv",
        cases=f"{TCGA}/{{project}}.cases.json",
        diagnoses=f"{TCGA}/diagnoses.tsv",
    log:
        "<logs>/tcga/{project}/mirnas.log",
    wildcard_constraints:
        project=TCGA_PROJECT,
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(60),
    params:
        call=call("remir.sources.tcga:fetch_mirnas"),
    script:
        JOB
