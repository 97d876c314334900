# In: what each study declares in scripts/remir/studies/<study>/steps.py. Out: <results>/<study>/<analysis>/.
# A step becomes the rule <study>_<step>; <study>_figures and <study>_published_figures draw from the steps' results.
RULES = [spec for study in STUDIES for spec in rules_of(load_study(study), settings)]

for spec in (spec for spec in RULES if not spec.is_checkpoint):

    rule:
        name:
            spec.name
        input:
            partial(certain_inputs, spec.task),
            partial(all_inputs, spec.task),
        output:
            [declared(pattern, spec.study) for pattern in spec.outputs],
        log:
            spec.log,
        wildcard_constraints:
            **spec.constraints,
        priority: spec.priority
        localrule: spec.is_local
        conda:
            ENVIRONMENT
        threads: partial(threads_of, spec)
        resources:
            mem_mb=memory(spec.cost.megabytes, spec.cost.megabytes_per_mb),
            runtime=minutes(spec.cost.minutes, spec.cost.minutes_per_mb),
        params:
            call=spec.call,
            task=partial(spec.task, tasks),
        script:
            JOB


# `plan` and `prepare` are checkpoints: they say which files are needed, and whether the paper's method is in reach.
# Snakemake tells the two kinds apart by their keyword alone, so the template stands twice.
for spec in (spec for spec in RULES if spec.is_checkpoint):

    checkpoint:
        name:
            spec.name
        input:
            partial(certain_inputs, spec.task),
            partial(all_inputs, spec.task),
        output:
            [declared(pattern, spec.study) for pattern in spec.outputs],
        log:
            spec.log,
        wildcard_constraints:
            **spec.constraints,
        priority: spec.priority
        localrule: spec.is_local
        conda:
            ENVIRONMENT
        threads: partial(threads_of, spec)
        resources:
            mem_mb=memory(spec.cost.megabytes, spec.cost.megabytes_per_mb),
            runtime=minutes(spec.cost.minutes, spec.cost.minutes_per_mb),
        params:
            call=spec.call,
            task=partial(spec.task, tasks),
        script:
            JOB
