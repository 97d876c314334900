$schema: https://json-schema.org/draft/2020-12/schema
description: One off-target analysis, of any number of transfection experiments.
type: object
additionalProperties: false
required: [samples]
properties:
  samples:
    description: The sample sheet, with the columns experiment, sample, group and file.
    type: string
    format: input
  experiments:
    description: Settings for whole experiments, one row for each.
    type: string
    format: optional-input
  symbols:
    description: Current gene symbols.
    type: string
    format: optional-input
    default: hgnc
  orthologs:
    description: Mouse and rat genes as human ones.
    type: string
    format: optional-input
    default: homologene
  targets:
    description: Seed-matched targets of miRNAs.
    type: array
    items: { type: string }
    format: optional-input
    default: [targetscan, targetscan_families]
  mirbase:
    description: For old and short miRNA names.
    type: array
    items: { type: string }
    format: optional-input
    default: [mirbase, mirbase_aliases]
  transcription_factors:
    description: Gene sets for Table 3.
    type: string
    format: optional-input
    default: chea_2016
  pathways:
    description: Gene sets for Table 4.
    type: string
    format: optional-input
    default: kegg_2016
  compounds_down:
    description: Gene sets for Table 5.
    type: string
    format: optional-input
    default: lincs_down
  compounds_up:
    description: Gene sets for Table 6.
    type: string
    format: optional-input
    default: lincs_up
  tissues_up:
    description: Gene sets for Table 7.
    type: string
    format: optional-input
    default: gtex_up
  tissues_down:
    description: Gene sets for Table 8.
    type: string
    format: optional-input
    default: gtex_down
  pluripotency:
    description: Gene sets for Table 9.
    type: string
    format: optional-input
    default: escape
  signatures:
    description: Gene sets for Table 11.
    type: string
    format: optional-input
    default: genesigdb
  perturbations_up:
    description: Gene sets for Table 12.
    type: string
    format: optional-input
    default: gene_perturbations_up
  perturbations_down:
    description: Gene sets for Table 12.
    type: string
    format: optional-input
    default: gene_perturbations_down
  seed_families:
    description: Gene sets for the TargetScan check.
    type: string
    format: optional-input
    default: targetscan_microrna
  network:
    description: STRING's links and names, or a table of gene1 and gene2, for Table 10.
    type: array
    items: { type: string }
    format: optional-input
    default: [string_links, string_info]
  dicer_bound:
    description: Genes that bind Dicer, one a line, for Table 12.
    type: string
    format: optional-input
  dicer_bound_label:
    description: Where that list comes from.
    type: string
    default: ""
  network_score:
    description: The least combined score of a STRING edge.
    type: integer
    minimum: 0
    maximum: 1000
    default: 400
  supervised:
    description: The experiments in which ANOVA and SAM are compared with feature extraction; by default the first two.
    type: array
    items: { type: string }
    default: []
  fdr:
    description: The false discovery rate of the findings.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.01
  scrambles:
    description: The number of runs with scrambled labels.
    type: integer
    minimum: 1
    maximum: 100
    default: 10
  trials:
    description: The number of trials of the paper's simulation.
    type: integer
    minimum: 2
    maximum: 10000
    default: 100
