# In: a sample sheet, the files that it names, and reference tables.
# Out: findings.tsv, published/ and controls/ for each analysis, and <results>/drafts/<GSE>.tsv on request.
from remir.studies.offtarget.libraries import LIBRARIES


include: "offtarget_inputs.smk"


OFFTARGET = "<results>/offtarget/{analysis}"
OFFTARGET_DEMO = "<results>/simulated/offtarget"


rule offtarget_simulate:
    output:
        values=f"{OFFTARGET_DEMO}/expression.tsv",
        sheet=f"{OFFTARGET_DEMO}/samples.tsv",
        truth=f"{OFFTARGET_DEMO}/truth.tsv",
        symbols=f"{OFFTARGET_DEMO}/symbols.tsv",
        orthologs=f"{OFFTARGET_DEMO}/orthologs.tsv",
        targets=f"{OFFTARGET_DEMO}/targets.tsv",
        sets=f"{OFFTARGET_DEMO}/gene_sets.gmt",
        network=f"{OFFTARGET_DEMO}/network.tsv",
        bound=f"{OFFTARGET_DEMO}/dicer_bound.tsv",
    log:
        "<logs>/offtarget/simulate.log",
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        call=call("remir.studies.offtarget.simulate:run"),
        seed=config["seed"],
    script:
        JOB


offtarget_sheets = settings.inputs("offtarget", "samples", "experiments")


checkpoint offtarget_plan:
    input:
        unpack(offtarget_sheets),
    output:
        plan=f"{OFFTARGET}/work/plan.json",
    log:
        "<logs>/offtarget/{analysis}/plan.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        call=call("remir.studies.offtarget.plan:run"),
        stamps=settings.stamps(offtarget_sheets),
        sources=sorted(settings.catalogue),
        skip=config["skip"],
    script:
        JOB


offtarget_naming = settings.inputs("offtarget", "samples", "experiments", "symbols", "orthologs")


rule offtarget_prepare:
    input:
        unpack(offtarget_naming),
        unpack(offtarget_files),
    output:
        prepared=f"{OFFTARGET}/work/experiments.pickle",
        inputs=f"{OFFTARGET}/published/inputs.tsv",
    log:
        "<logs>/offtarget/{analysis}/prepare.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    priority: USERS_FILES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, per_input_mb=4),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.offtarget.prepare:run"),
        stamps=settings.stamps(offtarget_naming, offtarget_files),
        options=settings.options("offtarget", "supervised"),
        names=lambda wildcards: list(offtarget_plan(wildcards)["files"]),
    script:
        JOB


rule offtarget_artificial:
    output:
        table=f"{OFFTARGET}/published/simulation.tsv",
        figure1=figure(f"{OFFTARGET}/published/figure1", "offtarget"),
    log:
        "<logs>/offtarget/{analysis}/artificial.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(10),
    params:
        call=call("remir.studies.offtarget.artificial:run"),
        options=settings.options("offtarget", "trials", "seed"),
    script:
        JOB


rule offtarget_published:
    input:
        prepared=rules.offtarget_prepare.output.prepared,
    output:
        table1=f"{OFFTARGET}/published/table1.tsv",
        table2=f"{OFFTARGET}/published/table2.tsv",
        pairs=f"{OFFTARGET}/published/table2_pairs.tsv",
        components=f"{OFFTARGET}/published/components.tsv",
        selected=f"{OFFTARGET}/published/selected.tsv",
        comparison=f"{OFFTARGET}/published/supervised.tsv",
        heatmap=figure(f"{OFFTARGET}/published/table2", "offtarget"),
        figure4=figure(f"{OFFTARGET}/published/figure4", "offtarget"),
        supplement=directory(f"{OFFTARGET}/work/supplement"),
    log:
        "<logs>/offtarget/{analysis}/published.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, per_input_mb=8),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.offtarget.published:run"),
        options=settings.options("offtarget", "supervised", "simulated"),
    script:
        JOB


# A rule cannot declare an output for each experiment, and a job for each figure would pay the imports each time.
rule offtarget_supplement:
    input:
        drawn=rules.offtarget_published.output.supplement,
    output:
        figure(f"{OFFTARGET}/published/figureS{{number}}", "offtarget"),
    log:
        "<logs>/offtarget/{analysis}/figureS{number}.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
        number=r"\d+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(100),
        runtime=minutes(1),
    shell:
        'for figure in {output:q}; do cp -- {input.drawn:q}/"${{figure##*/}}" "$figure"; done 2>&1 | tee {log:q}'


offtarget_libraries = settings.inputs(
    "offtarget",
    *LIBRARIES,
    "seed_families",
    "perturbations_up",
    "perturbations_down",
    "symbols",
    "targets",
    "network",
    "dicer_bound",
)


rule offtarget_enrichment:
    input:
        unpack(offtarget_libraries),
        selected=rules.offtarget_published.output.selected,
        table1=rules.offtarget_published.output.table1,
        pairs=rules.offtarget_published.output.pairs,
    output:
        **{library.table: f"{OFFTARGET}/published/{library.table}.tsv" for library in LIBRARIES.values()},
        terms=f"{OFFTARGET}/published/terms.tsv.gz",
        table10=f"{OFFTARGET}/published/table10.tsv",
        table12=f"{OFFTARGET}/published/table12.tsv",
        seed_check=f"{OFFTARGET}/published/targetscan_check.tsv",
        targeting=f"{OFFTARGET}/published/targeting.tsv",
        figure2=figure(f"{OFFTARGET}/published/figure2", "offtarget"),
        figure3=figure(f"{OFFTARGET}/published/figure3", "offtarget"),
    log:
        "<logs>/offtarget/{analysis}/enrichment.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(15),
    params:
        call=call("remir.studies.offtarget.enrichment:run"),
        stamps=settings.stamps(offtarget_libraries),
        options=settings.options("offtarget", "network_score", "dicer_bound_label", "simulated"),
    script:
        JOB


rule offtarget_controls:
    input:
        prepared=rules.offtarget_prepare.output.prepared,
    output:
        overlaps=f"{OFFTARGET}/controls/overlaps.tsv",
        pairs=f"{OFFTARGET}/controls/overlaps_by_pair.tsv",
        selections=f"{OFFTARGET}/controls/selections.tsv",
        overlaps_figure=figure(f"{OFFTARGET}/controls/overlaps", "offtarget"),
        selections_figure=figure(f"{OFFTARGET}/controls/selections", "offtarget"),
    log:
        "<logs>/offtarget/{analysis}/controls.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, per_input_mb=8),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.offtarget.controls:run"),
        options=settings.options("offtarget", "scrambles", "seed", "simulated"),
    script:
        JOB


rule offtarget_findings:
    input:
        unpack(offtarget_target_tables),
        prepared=rules.offtarget_prepare.output.prepared,
    output:
        findings=f"{OFFTARGET}/findings.tsv",
        all_genes=f"{OFFTARGET}/findings/all_genes.tsv.gz",
        counts=f"{OFFTARGET}/findings/counts.tsv",
        seeds=f"{OFFTARGET}/findings/seed_effects.tsv",
        shared=f"{OFFTARGET}/findings/shared.tsv",
        splits=f"{OFFTARGET}/controls/control_splits.tsv",
        figure=figure(f"{OFFTARGET}/findings", "offtarget"),
        seeds_figure=figure(f"{OFFTARGET}/findings/seed_effects", "offtarget"),
        shared_figure=figure(f"{OFFTARGET}/findings/shared", "offtarget"),
        splits_figure=figure(f"{OFFTARGET}/controls/control_splits", "offtarget"),
    log:
        "<logs>/offtarget/{analysis}/findings.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, per_input_mb=8),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        call=call("remir.studies.offtarget.findings:run"),
        stamps=settings.stamps(offtarget_target_tables),
        options=settings.options("offtarget", "fdr", "seed", "simulated"),
    script:
        JOB


OFFTARGET_RESULTS = [
    str(path)
    for step in ("prepare", "artificial", "published", "enrichment", "controls", "findings")
    for path in getattr(rules, f"offtarget_{step}").output
    if "/work/" not in path
]


rule offtarget_summary:
    input:
        tables=[path for path in OFFTARGET_RESULTS if ".tsv" in path and "all_genes" not in path],
        supplement=offtarget_supplement_figures,
    output:
        summary=f"{OFFTARGET}/summary.json",
        measurements=f"{OFFTARGET}/published/measurements.tsv",
    log:
        "<logs>/offtarget/{analysis}/summary.log",
    wildcard_constraints:
        analysis=settings.names("offtarget"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5),
    params:
        call=call("remir.studies.offtarget.summary:run"),
        options=settings.options("offtarget", "fdr", "scrambles"),
    script:
        JOB


rule fetch_geo:
    output:
        link="<results>/geo/{geo_file}",
    log:
        "<logs>/geo/{geo_file}.log",
    wildcard_constraints:
        geo_file=r"G(SE|SM|PL)\d[^/]*",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(120),
    params:
        call="remir.sources.geo:fetch_file",
    script:
        JOB


rule offtarget_draft:
    output:
        sheet="<results>/drafts/{series}.tsv",
    log:
        "<logs>/drafts/{series}.log",
    wildcard_constraints:
        series=r"GSE\d+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(60),
    params:
        # No digest of the code, which would overwrite a draft that the user has begun to edit.
        call="remir.studies.offtarget.draft:run",
    script:
        JOB


TARGETS["offtarget"] = [*OFFTARGET_RESULTS, *rules.offtarget_summary.output]
LATER_INPUTS["offtarget"] = offtarget_files
