# In: gene and miRNA counts, a sample sheet and reference tables. Out: <results>/cerna/<analysis>/.

CERNA = "<results>/cerna/{analysis}"
CERNA_SIMULATED = [
    "genes.tsv",
    "mirnas.tsv",
    "samples.tsv",
    "annotation.tsv",
    "interactions.tsv",
    "lncrna_diseases.tsv",
    "gene_sets.gmt",
    "planted_triplets.tsv",
    "planted_modules.tsv",
]


rule cerna_simulate:
    output:
        files=[f"<results>/simulated/cerna/{file}" for file in CERNA_SIMULATED],
    log:
        "<logs>/cerna/simulate.log",
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=call("remir.studies.cerna.simulate:run"),
        seed=settings.config["seed"],
    script:
        JOB


cerna_counts = settings.inputs("cerna", "genes", "mirnas", "samples", "annotation", "hgnc")


rule cerna_prepare:
    input:
        unpack(cerna_counts),
    output:
        cohort=f"{CERNA}/work/cohort.npz",
        table1=f"{CERNA}/published/table1.tsv",
    log:
        "<logs>/cerna/{analysis}/prepare.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    priority: USERS_FILES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, per_input_mb=40),
        runtime=minutes(10, per_input_mb=0.1),
    params:
        call=call("remir.studies.cerna.prepare:run"),
        stamps=settings.stamps(cerna_counts),
        options=settings.options("cerna", "min_mean_count"),
    script:
        JOB


cerna_interactions = settings.inputs("cerna", "interactions", "mirbase", "hgnc")


rule cerna_targets:
    input:
        unpack(cerna_interactions),
        cohort=rules.cerna_prepare.output.cohort,
    output:
        targets=f"{CERNA}/work/targets.npz",
    log:
        "<logs>/cerna/{analysis}/targets.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    priority: REFERENCES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, per_input_mb=10),
        runtime=minutes(10, per_input_mb=0.1),
    params:
        call=call("remir.studies.cerna.prepare:read_targets"),
        stamps=settings.stamps(cerna_interactions),
        options=settings.options("cerna", "min_databases", "signatures"),
    script:
        JOB


cerna_gene_sets = settings.inputs("cerna", "kegg", "go", "disgenet", "lncrna_diseases")


rule cerna_libraries:
    input:
        unpack(cerna_gene_sets),
    output:
        libraries=f"{CERNA}/work/libraries.json",
    log:
        "<logs>/cerna/{analysis}/libraries.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    priority: REFERENCES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5),
    params:
        call=call("remir.studies.cerna.prepare:read_libraries"),
        stamps=settings.stamps(cerna_gene_sets),
    script:
        JOB


rule cerna_differential:
    input:
        cohort=rules.cerna_prepare.output.cohort,
    output:
        differential=f"{CERNA}/published/differential_expression.tsv",
    log:
        "<logs>/cerna/{analysis}/differential.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input_mb=10),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.cerna.differential:run"),
    script:
        JOB


rule cerna_decomposition:
    input:
        cohort=rules.cerna_prepare.output.cohort,
    output:
        table2=f"{CERNA}/published/table2.tsv",
        figure2=figure(f"{CERNA}/published/figure2", "cerna"),
        clusters=f"{CERNA}/published/clusters.tsv",
        module=f"{CERNA}/published/co_module.tsv",
        facts=f"{CERNA}/work/decomposition.json",
        reconstruction=f"{CERNA}/controls/reconstruction.tsv",
        reconstruction_figure=figure(f"{CERNA}/controls/reconstruction", "cerna"),
        gene_order=f"{CERNA}/controls/gene_order.tsv",
        gene_order_figure=figure(f"{CERNA}/controls/gene_order", "cerna"),
        wavelet=f"{CERNA}/controls/wavelet.tsv",
        wavelet_figure=figure(f"{CERNA}/controls/wavelet", "cerna"),
        planted=f"{CERNA}/controls/planted_modules.tsv",
        planted_figure=figure(f"{CERNA}/controls/planted_modules", "cerna"),
    log:
        "<logs>/cerna/{analysis}/decomposition.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input_mb=8),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.cerna.decomposition:run"),
        options=settings.options("cerna", "normalisation", "ica", "seed", "simulated"),
    script:
        JOB


rule cerna_network:
    input:
        cohort=rules.cerna_prepare.output.cohort,
        targets=rules.cerna_targets.output.targets,
        libraries=rules.cerna_libraries.output.libraries,
        module=rules.cerna_decomposition.output.module,
        differential=rules.cerna_differential.output.differential,
    output:
        enrichment=f"{CERNA}/published/enrichment.tsv",
        figure3=figure(f"{CERNA}/published/figure3", "cerna"),
        nodes=f"{CERNA}/published/network_nodes.tsv",
        edges=f"{CERNA}/published/network_edges.tsv",
        graphml=f"{CERNA}/published/network.graphml",
        diseases=f"{CERNA}/published/lncrna_diseases.tsv",
        figure4=figure(f"{CERNA}/published/figure4", "cerna"),
        cox=f"{CERNA}/published/survival.tsv",
        figure5=figure(f"{CERNA}/published/figure5", "cerna"),
        permuted=f"{CERNA}/controls/survival_permutation.tsv",
        permuted_figure=figure(f"{CERNA}/controls/survival_permutation", "cerna"),
    log:
        "<logs>/cerna/{analysis}/network.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, per_input_mb=5),
        runtime=minutes(15, per_input_mb=0.02),
    params:
        call=call("remir.studies.cerna.network:run"),
        options=settings.options("cerna", "de_p", "de_log2_fold_change", "disease_words", "seed", "simulated"),
    script:
        JOB


rule cerna_findings:
    input:
        cohort=rules.cerna_prepare.output.cohort,
        targets=rules.cerna_targets.output.targets,
    output:
        findings=f"{CERNA}/findings.tsv",
        findings_figure=figure(f"{CERNA}/findings", "cerna"),
        nulls=f"{CERNA}/controls/triplet_nulls.tsv",
        nulls_figure=figure(f"{CERNA}/controls/triplet_nulls", "cerna"),
        modules=f"{CERNA}/findings/modules.tsv",
        members=f"{CERNA}/findings/module_members.tsv",
        activity=f"{CERNA}/findings/module_activity.tsv",
        modules_figure=figure(f"{CERNA}/findings/modules", "cerna"),
        cox=f"{CERNA}/findings/survival.tsv",
        risk=f"{CERNA}/findings/risk_groups.tsv",
        risk_test=f"{CERNA}/findings/risk_test.tsv",
        survival_figure=figure(f"{CERNA}/findings/survival", "cerna"),
    log:
        "<logs>/cerna/{analysis}/findings.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=8),
        runtime=minutes(15, per_input_mb=0.05),
    params:
        call=call("remir.studies.cerna.findings:run"),
        options=settings.options("cerna", "ica", "fdr", "permutations", "seed", "simulated"),
    script:
        JOB


rule cerna_summary:
    input:
        cohort=rules.cerna_prepare.output.cohort,
        targets=rules.cerna_targets.output.targets,
        table1=rules.cerna_prepare.output.table1,
        decomposition=rules.cerna_decomposition.output,
        network=rules.cerna_network.output,
        findings=rules.cerna_findings.output,
    output:
        summary=f"{CERNA}/summary.json",
        measurements=f"{CERNA}/published/measurements.tsv",
    log:
        "<logs>/cerna/{analysis}/summary.log",
    wildcard_constraints:
        analysis=settings.names("cerna"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input_mb=3),
        runtime=minutes(5),
    params:
        call=call("remir.studies.cerna.summary:run"),
        options=settings.options("cerna", "normalisation", "ica", "de_p", "de_log2_fold_change", "fdr"),
    script:
        JOB


TARGETS["cerna"] = [
    rules.cerna_prepare.output.table1,
    *rules.cerna_differential.output,
    *rules.cerna_decomposition.output,
    *rules.cerna_network.output,
    *rules.cerna_findings.output,
    *rules.cerna_summary.output,
]
