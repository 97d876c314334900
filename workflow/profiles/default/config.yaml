# Snakemake applies this profile unless another is named.
# After an interruption, the same command redoes the jobs that were cut short.
rerun-incomplete: true
