# In: the results of every analysis. Out: the files at the top of the results folder, and the reproduction check.


rule page:
    input:
        EVERYTHING,
        partial(all_inputs, page_task),
    output:
        [report(f"<results>/{file}", caption="../report/page.rst", category="across studies") for file in TOP_OUTPUTS],
        "<results>/work/contents.json",
        record="<results>/work/report.json",
    log:
        "<logs>/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        call=f"{WORK}.report:report",
        task=partial(page_task, tasks),
    script:
        JOB


# Snakemake runs no handlers of a module, so there a job must say that an experiment failed. It spares the report.
rule complete:
    input:
        report_record=rules.page.output.record,
    output:
        complete="<results>/work/complete",
    log:
        "<logs>/complete.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=f"{WORK}.report:require_complete",
    script:
        JOB


# These have no output, so they run whenever they are asked for.
rule check:
    input:
        EVERYTHING,
        rules.page.output,
        report_record=rules.page.output.record,
    log:
        "<logs>/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10),
    params:
        call=f"{WORK}.check:check",
        expected=settings.expected(or_shipped=True),
    script:
        JOB


use rule check as record with:
    log:
        "<logs>/record.log",
    params:
        call=f"{WORK}.check:record",
        expected=settings.expected(or_shipped=False),
