include: "workflow/Snakefile"


# An included file loses its default target, so it is named again here.
rule default:
    default_target: True
    input:
        rules.all.input,
