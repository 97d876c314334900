# In: each analysis's summary.json and published/measurements.tsv. Out: the files at the top of the results folder.
ANALYSES = [analysis.describe() for analysis in settings.analyses()]


rule claims:
    input:
        stated=[ROOT / "config" / "claims" / f"{study}.tsv" for study in STUDIES],
        measured=in_each_analysis("published/measurements.tsv"),
    output:
        claims=report("<results>/claims.tsv", caption="../report/claims.rst", category="across studies"),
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
        analyses=ANALYSES,
        absent=settings.absent_studies(),
    script:
        JOB


rule mirnas:
    input:
        summaries=in_each_analysis("summary.json"),
        mirbase=already_used("mirbase", "mirbase_aliases"),
    output:
        mirnas=report("<results>/mirnas.tsv", caption="../report/mirnas.rst", category="across studies"),
    log:
        "<logs>/mirnas.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        call=call("remir.report.mirnas:write_mirnas"),
        analyses=ANALYSES,
    script:
        JOB


rule provenance:
    input:
        unpack(every_input),
    output:
        provenance="<results>/provenance.json",
    log:
        "<logs>/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(200),
        runtime=minutes(10),
    params:
        call=call("remir.report.provenance:write_provenance"),
        stamps=settings.stamps(every_input),
        config=settings.describe(),
        urls=settings.urls(),
        versions={"code": package_digest(), "snakemake": snakemake_version},
    script:
        JOB


rule page:
    input:
        for_each_analysis(TARGETS),
        summaries=in_each_analysis("summary.json"),
        claims=rules.claims.output.claims,
        mirnas=rules.mirnas.output.mirnas,
        provenance=rules.provenance.output.provenance,
    output:
        page=report("<results>/report.html", caption="../report/page.rst", category="across studies"),
    log:
        "<logs>/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input_mb=5),
        runtime=minutes(10),
    params:
        call=call("remir.report.page:write_page", data="report/templates/*"),
        analyses=ANALYSES,
        absent=settings.absent_studies(),
    script:
        JOB
