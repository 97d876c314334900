$schema: https://json-schema.org/draft/2020-12/schema
description: One analysis of miRNA-disease associations.
type: object
additionalProperties: false
required: [associations]
dependentRequired:
  benchmark_train: [benchmark_test]
  benchmark_test: [benchmark_train]
properties:
  associations:
    description: A table of mirna, disease and optionally pmid, or a release of HMDD.
    type: string
    format: input
  later:
    description: A later release of the table. It only scores the models and never trains them.
    type: string
    format: optional-input
  new_diseases:
    description: Diseases with no known miRNA to rank as well, by MeSH heading or descriptor id.
    type: array
    items: { type: string }
    default: []
  case_study:
    description: The disease of Figure 2 and Tables 2 and 3. By default, the one with the most miRNAs.
    type: string
  exact_names:
    description: Drop miRNA names that do not stand for exactly one precursor of miRBase.
    type: boolean
    default: false
  min_mirnas:
    description: The miRNAs that a disease needs to be tested. By default 20, or as few as 3 in a small table.
    type: integer
    minimum: 2
  rank:
    description: The dimensions of MiRAI's latent space.
    type: integer
    minimum: 2
    default: 400
  ablation:
    description: Refit the models without each source of data.
    type: boolean
    default: true
  mesh:
    description: MeSH, as descriptor XML, an mtrees file or a table of tree numbers.
    type: string
    format: optional-input
    default: mesh
  synonyms:
    description: A table of disease names (name) and their MeSH headings (heading).
    type: string
    format: optional-input
    default: config/disease_synonyms.tsv
  hairpins:
    description: The hairpin.fa of the miRBase release whose names to use, if not that of `records`.
    type: string
    format: optional-input
  records:
    description: miRBase's miRNA.dat.
    type: string
    format: optional-input
    default: mirbase
  aliases:
    description: miRBase's aliases.txt.
    type: string
    format: optional-input
    default: mirbase_aliases
  coordinates:
    description: miRBase's hsa.gff3.
    type: string
    format: optional-input
    default: mirbase_coordinates
  families:
    description: miRBase's miFam.dat.
    type: string
    format: optional-input
    default: mirbase_families
  targets:
    description: Tables of miRNA targets. Only miRTarBase also gives the papers that validate them.
    type: array
    items: { type: string }
    format: optional-input
    default: [mirtarbase_v4]
  abstracts:
    description: PubMed XML of the articles that miRBase cites.
    type: string
    format: optional-input
    default: mirbase_abstracts
  benchmark_train:
    description: The training pairs of Huang et al. 2019, in two columns without a header.
    type: string
    format: optional-input
  benchmark_test:
    description: Their test pairs.
    type: string
    format: optional-input
