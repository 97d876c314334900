$schema: https://json-schema.org/draft/2020-12/schema
description: One ceRNA analysis. An empty list in place of a reference input does without it.
type: object
additionalProperties: false
required: [genes, mirnas, samples]
x-tcga: &tcga
  genes: gene_counts.tsv.gz
  mirnas: mirna_counts.tsv.gz
  samples: samples.tsv
  annotation: annotation.tsv.gz
properties:
  genes: &genes
    description: Expression of genes by samples, as read counts, TPM, FPKM or their log2. Rows are Ensembl ids, Entrez ids or symbols.
    type: string
    format: input
  mirnas: &mirnas
    description: Expression of miRNAs in the same samples, on any of those scales. Rows are precursors or mature names.
    type: string
    format: input
  samples: &samples
    description: A row for each sample, with its group (tumour or normal); optionally patient, time, event, stage, age, sex, purity and batch.
    type: string
    format: input
  scales: &scales
    description: What each matrix holds, where its values do not show it. TPM and FPKM are intensities.
    type: object
    additionalProperties: false
    properties:
      genes: &scale
        type: string
        enum: [counts, intensities, log2, ln, log10]
      mirnas: *scale
  tcga: &project
    description: A TCGA project, such as TCGA-LIHC, to fetch from GDC in place of genes, mirnas, samples and annotation.
    type: string
    pattern: "^TCGA-[A-Z]+$"
  covariates: &covariates
    description: The sheet's columns to hold fixed in the findings. Without this key they are age, sex, purity and any batch.
    type: array
    items: { type: string }
  hypotheses:
    description: Triplets of your own to test one by one, as tables with the columns lncrna, mirna and mrna. LncTarD's table is read too.
    type: array
    items: { type: string }
    format: input
  validation:
    description: A second cohort, in which the findings are tested again and the modules and the risk model are applied unchanged.
    type: object
    additionalProperties: false
    required: [genes, mirnas, samples]
    x-tcga: *tcga
    properties:
      genes: *genes
      mirnas: *mirnas
      samples: *samples
      scales: *scales
      tcga: *project
      covariates: *covariates
      annotation:
        description: Its genes' ids, symbols and biotypes, if they are not in the first cohort's annotation.
        type: array
        items: { type: string }
        format: optional-input
  annotation:
    description: Each gene's id, symbol and biotype, as tables or GTF files. The first that has a gene describes it.
    type: array
    items: { type: string }
    format: optional-input
    default: [gencode_v22, gencode_v36_star]
  interactions:
    description: Tables of miRNA targets, in the publishers' formats or with the columns mirna and gene_id or gene_symbol.
    type: array
    items: { type: string }
    format: optional-input
    default: [mircode, encori_lncrna, encori_mrna, mirdb, refseq_transcripts, mirtarbase_strong, targetscan, targetscan_families]
  mirbase:
    description: miRBase's files, which map precursors to mature arms. Without them, names are matched by their stem.
    type: array
    items: { type: string }
    format: optional-input
    default: [mirbase, mirbase_aliases]
  hgnc:
    description: HGNC's table, which matches gene symbols of different years.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: hgnc
  hallmark:
    description: Gene sets by which to name the modules, as GMT. kegg and go are used for that too.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: hallmark
  kegg:
    description: Pathways for Figure 3, as GMT.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: kegg_2016
  go:
    description: Biological processes for Figure 3, as GMT.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: go_process_2023
  disgenet:
    description: Disease genes for Figure 3, as GMT.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: disgenet
  lncrna_diseases:
    description: LncRNADisease's table, or one with the columns lncrna and disease, for Figure 4.
    type: [string, array]
    maxItems: 0
    format: optional-input
    default: lncrnadisease
  disease_words:
    description: Words in the name of the cohort's disease, such as liver. They choose the diseases of Figure 4, LncTarD's triplets, and where the association study shows this evidence.
    type: array
    items: { type: string }
    default: []
  signatures:
    description: Named lists of RNAs to test for survival in Figure 5, beside those of the network.
    type: object
    additionalProperties: { type: array, items: { type: string }, minItems: 1, maxItems: 6 }
    default: {}
  min_mean_count:
    description: Features with a lower mean count are left out. Of values that are not counts, those that a fifth of the samples show are kept.
    type: number
    minimum: 0
    default: 1
  min_databases:
    description: How many interaction tables must name an mRNA as a miRNA's target.
    type: integer
    minimum: 1
    default: 1
  normalisation:
    description: What the published method decomposes.
    enum: [log2, size_factor, cpm, z_score]
    default: log2
  ica:
    description: Settings of the sparse ICA. The stable modules use components and runs.
    type: object
    additionalProperties: false
    default: {}
    properties:
      components:
        description: The number of components or, below 1, the share of the variance that they keep.
        type: number
        exclusiveMinimum: 0
        maximum: 200
        default: 40
      runs:
        description: ICA runs from random starts.
        type: integer
        minimum: 2
        maximum: 50
        default: 20
      wavelet:
        description: An orthogonal wavelet of PyWavelets (haar, db1 to db38, sym2 to sym20, coif1 to coif17), or none.
        type: string
        pattern: "^(none|haar|db([1-9]|[12][0-9]|3[0-8])|sym([2-9]|1[0-9]|20)|coif([1-9]|1[0-7]))$"
        default: db4
      depth:
        description: Levels of the wavelet packet tree.
        type: integer
        minimum: 1
        maximum: 8
        default: 3
      similarity:
        description: Between basis vectors, for affinity propagation; euclidean is the negative squared distance.
        enum: [euclidean, correlation, absolute_correlation]
        default: euclidean
      preference:
        description: The median or minimum similarity, or a number that multiplies the minimum (more gives fewer clusters).
        anyOf:
          - enum: [median, minimum]
          - { type: number, exclusiveMinimum: 0 }
        default: median
      damping:
        description: Of affinity propagation's messages.
        type: number
        minimum: 0.5
        exclusiveMaximum: 1
        default: 0.9
      member_p:
        description: A feature joins a cluster if its z-score has a two-sided P below this.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.05
  de_p:
    description: The unadjusted P below which the published method calls an RNA differentially expressed.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.05
  de_log2_fold_change:
    description: The absolute log2 fold change that it must also exceed.
    type: number
    minimum: 0
    default: 2
  fdr:
    description: The share of the reported regulators, and of the triplets, that may be false.
    type: number
    exclusiveMinimum: 0
    maximum: 0.25
    default: 0.05
  target_fdr:
    description: The share of the reported miRNA-target pairs that may be false. It is never taken below fdr.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.2
  permutations:
    description: How often the search is repeated with the miRNA samples permuted, to show what chance gives.
    type: integer
    minimum: 1
    default: 20
  tolerance:
    description: As in every analysis, but wider, since PyDESeq2's optimiser stops at other points on other processors.
    type: number
    minimum: 0
    default: 1.0e-3
