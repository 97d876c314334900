# In: every table of every analysis. These targets have no output, so they run whenever they are asked for.


rule check:
    input:
        "<results>/report.html",
        results=for_each_analysis(TARGETS),
    log:
        "<logs>/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input_mb=5),
        runtime=minutes(10),
    params:
        call="remir.report.check:check",
        analyses=ANALYSES,
        expected=settings.expected(or_shipped=True),
    script:
        JOB


use rule check as record with:
    log:
        "<logs>/record.log",
    params:
        call="remir.report.check:record",
        analyses=ANALYSES,
        expected=settings.expected(or_shipped=False),
