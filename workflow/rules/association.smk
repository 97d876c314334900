# In: a table of miRNA-disease associations, with MeSH, miRBase, targets and abstracts.
# Out: <results>/association/<analysis>/{published/,controls/,findings.tsv,evidence.tsv,names.tsv}.
ASSOCIATION = "<results>/association/{analysis}"
ASSOCIATION_INPUTS = [
    *("associations", "later", "benchmark_train", "benchmark_test", "mesh", "synonyms"),
    *("hairpins", "records", "aliases", "coordinates", "families", "targets", "abstracts"),
]


rule association_simulate:
    output:
        files=expand(
            "<results>/simulated/association/{file}",
            file=[
                "associations.tsv",
                "later.tsv",
                "planted.tsv",
                "mtrees.bin",
                "miRNA.dat",
                "aliases.txt",
                "hsa.gff3",
                "miFam.dat",
                "targets.tsv",
                "abstracts.xml",
            ],
        ),
    log:
        "<logs>/association/simulate.log",
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=call("remir.studies.association.simulate:simulate"),
        seed=config["seed"],
    script:
        JOB


association_table = settings.inputs("association", "associations")


rule association_reports:
    input:
        unpack(association_table),
    output:
        reports=f"{ASSOCIATION}/work/reports.pickle",
    log:
        "<logs>/association/{analysis}/reports.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    priority: USERS_FILES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input_mb=20),
        runtime=minutes(5),
    params:
        call=call("remir.studies.association.prepare:check_table"),
        stamps=settings.stamps(association_table),
    script:
        JOB


association_files = settings.inputs("association", *ASSOCIATION_INPUTS)


rule association_prepare:
    input:
        unpack(association_files),
        checked=rules.association_reports.output.reports,
    output:
        dataset=f"{ASSOCIATION}/work/dataset.pickle",
        names=f"{ASSOCIATION}/names.tsv",
    log:
        "<logs>/association/{analysis}/prepare.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    priority: REFERENCES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, per_input_mb=20),
        runtime=minutes(10),
    params:
        call=call("remir.studies.association.prepare:prepare"),
        stamps=settings.stamps(association_files),
        options=settings.options("association", "exact_names", "new_diseases", "case_study"),
    script:
        JOB


rule association_published:
    input:
        dataset=rules.association_prepare.output.dataset,
        quoted=ROOT / "config" / "association_table1.tsv",
    output:
        tables=[
            f"{ASSOCIATION}/published/{name}.tsv"
            for name in ("table1", "table2", "table3", "tableS1", "tableS2", "tableS3", "rank_sweep")
        ],
        figure1=figure(f"{ASSOCIATION}/published/figure1", "association"),
        figure2=figure(f"{ASSOCIATION}/published/figure2", "association"),
        figure3=figure(f"{ASSOCIATION}/published/figure3", "association"),
        sweep_figure=figure(f"{ASSOCIATION}/published/rank_sweep", "association"),
        example_table=f"{ASSOCIATION}/published/figure3.tsv",
        measurements=f"{ASSOCIATION}/published/measurements.tsv",
    log:
        "<logs>/association/{analysis}/published.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=15),
        runtime=minutes(60, per_input_mb=1),
    params:
        call=call("remir.studies.association.published:reproduce"),
        options=settings.options("association", "data", "min_mirnas", "rank", "seed", "simulated"),
    script:
        JOB


rule association_roc:
    input:
        dataset=rules.association_prepare.output.dataset,
    output:
        figure=multiext(f"{ASSOCIATION}/roc/{{disease}}", ".png", ".pdf"),
    log:
        "<logs>/association/{analysis}/roc/{disease}.log",
    wildcard_constraints:
        analysis=settings.names("association"),
        disease="[^/]+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=15),
        runtime=minutes(60, per_input_mb=1),
    params:
        call=call("remir.studies.association.published:draw_roc"),
        options=settings.options("association", "rank", "seed", "simulated"),
    script:
        JOB


rule association_controls:
    input:
        dataset=rules.association_prepare.output.dataset,
    output:
        table=f"{ASSOCIATION}/controls/protocols.tsv",
        diseases=f"{ASSOCIATION}/controls/diseases.tsv",
        benchmark=f"{ASSOCIATION}/controls/benchmark.tsv",
        figure=figure(f"{ASSOCIATION}/controls/protocols", "association"),
    log:
        "<logs>/association/{analysis}/controls.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=15),
        runtime=minutes(60, per_input_mb=1),
    params:
        call=call("remir.studies.association.controls:compare"),
        options=settings.options("association", "min_mirnas", "rank", "seed", "simulated"),
    script:
        JOB


rule association_ablation:
    input:
        dataset=rules.association_prepare.output.dataset,
    output:
        table=f"{ASSOCIATION}/controls/ablation.tsv",
        figure=figure(f"{ASSOCIATION}/controls/ablation", "association"),
    log:
        "<logs>/association/{analysis}/ablation.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=15),
        runtime=minutes(60, per_input_mb=1),
    params:
        call=call("remir.studies.association.controls:ablate"),
        options=settings.options("association", "ablation", "min_mirnas", "rank", "seed", "simulated"),
    script:
        JOB


rule association_findings:
    input:
        dataset=rules.association_prepare.output.dataset,
    output:
        findings=f"{ASSOCIATION}/findings.tsv",
        evidence=f"{ASSOCIATION}/evidence.tsv",
        weights=f"{ASSOCIATION}/weights.tsv",
        figure=figure(f"{ASSOCIATION}/findings", "association"),
    log:
        "<logs>/association/{analysis}/findings.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, per_input_mb=15),
        runtime=minutes(60, per_input_mb=1),
    params:
        call=call("remir.studies.association.findings:find"),
        options=settings.options("association", "seed", "simulated"),
    script:
        JOB


rule association_summary:
    input:
        dataset=rules.association_prepare.output.dataset,
        names=rules.association_prepare.output.names,
        findings=rules.association_findings.output.findings,
        comparison=rules.association_controls.output.table,
        exhibits=[*rules.association_published.output, *rules.association_ablation.output],
    output:
        summary=f"{ASSOCIATION}/summary.json",
    log:
        "<logs>/association/{analysis}/summary.log",
    wildcard_constraints:
        analysis=settings.names("association"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input_mb=2),
        runtime=minutes(5),
    params:
        call=call("remir.studies.association.summary:summarise"),
        options=settings.options("association", "rank"),
    script:
        JOB


TARGETS["association"] = [
    rules.association_prepare.output.names,
    *rules.association_published.output,
    *rules.association_controls.output,
    *rules.association_ablation.output,
    *rules.association_findings.output,
    *rules.association_summary.output,
]
