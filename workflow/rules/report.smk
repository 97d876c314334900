# In: each analysis's summary.json and published/measurements.tsv. Out: the files at the top of the results folder.


rule claims:
    input:
        stated=[path for study in STUDIES if (path := ROOT / "config" / "claims" / f"{study}.tsv").exists()],
        measured=in_each_analysis("published/measurements.tsv"),
    output:
        claims=report("<results>/claims.tsv", caption="../report/claims.rst", category="claims"),
    log:
        "<logs>/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=call("remir.report.claims:write_claims"),
        analyses=[analysis.describe() for analysis in settings.analyses()],
        absent=settings.absent_studies(),
    script:
        JOB
