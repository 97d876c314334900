# The 177 samples of TCGA-LIHC that have both assays in the test data.
results: results/real
mirror: ../shared/data
offline: true
cerna:
  lihc:
    data: stand-in
    genes: ../shared/data/cerna/lihc/gene_counts.tsv.gz
    mirnas: ../shared/data/cerna/lihc/mirna_counts.tsv.gz
    samples: ../shared/data/cerna/lihc/clinical.tsv
    interactions:
      - ../shared/data/cerna/interactions/mircode_lncrna_mirna.tsv.gz
      - ../shared/data/cerna/interactions/starbase_lncrna_mirna.tsv.gz
      - ../shared/data/cerna/interactions/starbase_mrna_mirna.tsv.gz
      - ../shared/data/cerna/interactions/mirdb_v6_score80.tsv.gz
      - ../shared/data/cerna/interactions/targetscan_conserved.tsv.gz
      - ../shared/data/cerna/interactions/targetscan_families.tsv.gz
      - mirtarbase_v4
    hgnc: ../shared/data/genesets/hgnc_symbol_aliases.tsv.gz
    lncrna_diseases: ../shared/data/cerna/disease/lncrnadisease_v2_experimental.tsv.gz
    disease_words: [liver, hepat]
    hypotheses: [config/cerna_triplets.tsv, ../shared/data/cerna/disease/lnctard_v1.tsv.gz]
    # The six lncRNAs and four triplets that the paper relates to survival.
    signatures:
      ceRNA1: [LINC00311, hsa-miR-218-5p, KLF9]
      ceRNA2: [LINC00311, hsa-miR-222-3p, SOD2]
      ceRNA3: [NEAT1, hsa-miR-222-3p, SOD2]
      ceRNA4: [C5orf17, hsa-miR-222-3p, SOD2]
      LINC00311: [LINC00311]
      ZNF503-AS1: [ZNF503-AS1]
      C5orf17: [C5orf17]
      NEAT1: [NEAT1]
      MEG3: [MEG3]
      LINC00242: [LINC00242]
