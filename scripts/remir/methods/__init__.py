"""Numerics: arrays in, arrays out, with no files, plots or Snakemake."""
