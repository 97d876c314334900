# In: a row of config/sources.tsv. Out: a link to its verified file in the download folder or the mirror.


rule fetch_source:
    output:
        link="<results>/sources/{source_name}/{source_file}",
    log:
        "<logs>/sources/{source_name}/{source_file}.log",
    wildcard_constraints:
        source_name="|".join(map(re.escape, settings.catalogue)) or "(?!)",
        source_file="[^/]+",
    priority: download_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(200),
        runtime=minutes(60),
    params:
        # No digest of the code: the checksum alone says whether the file is right.
        call="remir.sources.download:fetch_source",
        source=catalogued_source,
    script:
        JOB
