$schema: https://json-schema.org/draft/2020-12/schema
description: One search for main effects and epistasis.
type: object
additionalProperties: false
required: [expression]
x-tcga:
  expression: mirna_counts.tsv.gz
  samples: samples.tsv
properties:
  expression:
    description: Your matrix of read counts, other expression values or genotypes.
    type: string
    format: input
  samples:
    description: Your sample sheet, with the phenotype. A column `patient` ties a patient's samples together. Without it, the phenotype is a row of `expression`.
    type: string
    format: input
  tcga:
    description: A TCGA project such as TCGA-COAD, in place of `expression` and `samples`.
    type: string
    pattern: "^TCGA-[A-Z]+$"
  phenotype:
    description: The column or row to explain. It may hold numbers, two labels, stages such as "Stage IIIA", or survival times.
    type: string
    default: stage
  event:
    description: The column that says whether each time of `phenotype` ended in an event, if it does not plainly stand beside it.
    type: string
  levels:
    description: The phenotype's labels from the lowest, if their order is not evident.
    type: array
    items: { type: string }
    minItems: 2
    uniqueItems: true
  covariates:
    description: Columns that the findings are adjusted for. By default age, sex, purity and batches, where the sheet has them.
    type: array
    items: { type: string }
    uniqueItems: true
  values:
    description: What the matrix holds. `counts` are scaled to reads per million; in `counts` and `expression` a zero is "not detected".
    enum: [auto, counts, expression, other]
    default: auto
  detected:
    description: A feature is tested alone if it is detected in as many samples as this share of the smallest group, and in pairs if in this share of all.
    type: number
    minimum: 0
    maximum: 1
    default: 0.8
  validation:
    description: A second cohort, in which the findings and the paper's terms are tested as they are. It inherits `phenotype`, `levels`, `event` and `covariates`.
    type: object
    additionalProperties: false
    required: [expression]
    x-tcga:
      expression: mirna_counts.tsv.gz
      samples: samples.tsv
    properties:
      expression: { description: Its matrix., type: string, format: input }
      samples: { description: Its sample sheet., type: string, format: input }
      tcga: { description: A TCGA project in place of both., type: string, pattern: "^TCGA-[A-Z]+$" }
      phenotype: { description: What its sheet calls the phenotype., type: string }
      levels: { description: Its labels from the lowest., type: array, items: { type: string }, minItems: 2, uniqueItems: true }
      event: { description: What its sheet calls the event., type: string }
      covariates: { description: Its columns to adjust for., type: array, items: { type: string }, uniqueItems: true }
      values: { description: What its matrix holds., enum: [auto, counts, expression, other], default: auto }
  folds:
    description: The columns sample and fold, for the published method's cross-validation. By default five folds are drawn from the seed.
    type: string
    format: optional-input
  level:
    description: The chance, at most, that any finding stands for no real signal.
    type: number
    minimum: 0.005
    maximum: 0.5
    default: 0.05
  permutations:
    description: The most permutations for one finding. More give finer P-values; the largest scans draw fewer.
    type: integer
    minimum: 1000
    maximum: 20000
    default: 2000
  controls:
    description: How much work goes into the controls of the published method.
    type: object
    additionalProperties: false
    default: {}
    properties:
      permutations: { description: Runs on a permuted phenotype., type: integer, minimum: 1, default: 50 }
      fold_seeds: { description: Runs with other folds., type: integer, minimum: 2, default: 4 }
      alphas: { description: How many of the 20 mixing values the controls cross-validate., type: integer, minimum: 1, maximum: 20, default: 4 }
  chunks:
    description: Cluster jobs that share the paper's mixing values, and as many that share its controls. The results are the same for any number.
    type: integer
    minimum: 1
    maximum: 1000
    default: 1
  disease:
    description: The disease's name, or words that begin a word of it in the databases, such as [colon, colorectal]. Tables 2 and 3 need it, and an association analysis of the run finds these results by it.
    type: array
    items: { type: string, minLength: 2 }
  mir2disease:
    description: miR2Disease's records, for Table 2.
    type: array
    items: { type: string }
    format: optional-input
    default: [mir2disease]
  hmdd:
    description: Releases of HMDD, or tables of mirna and disease, for Table 2.
    type: array
    items: { type: string }
    format: optional-input
    default: [hmdd_v2]
  validated_targets:
    description: Tables of validated targets, for Table 3 and Figures 3 and 4.
    type: array
    items: { type: string }
    format: optional-input
    default: [mir2disease_targets]
  predicted_targets:
    description: Tables of predicted targets and their companion files, for Table 3 and Figure 3.
    type: array
    items: { type: string }
    format: optional-input
    default: [targetscan, targetscan_families, mirdb, refseq_transcripts]
  disease_genes:
    description: Gene sets named by disease (GMT), for Table 3.
    type: string
    format: optional-input
    default: omim_disease
  gene_sets:
    description: Gene set libraries (GMT), for Figure 4.
    type: array
    items: { type: string }
    format: optional-input
    default: [go_process_2015, go_function_2015]
  mirbase:
    description: miRBase's files, to match miRNA names across releases.
    type: array
    items: { type: string }
    format: optional-input
    default: [mirbase, mirbase_aliases]
  hgnc:
    description: HGNC's table, to match gene symbols across releases.
    type: array
    items: { type: string }
    maxItems: 1
    format: optional-input
    default: [hgnc]
