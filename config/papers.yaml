# The four papers on their own data.
results: results/papers
expected: results/expected/papers
seed: 1

epistasis:
  colon:
    data: paper
    expression: wen_colon
    phenotype: stage
    disease: [colon, colorectal]
    # Rectal cancer, as the paper's independent check.
    validation: { tcga: TCGA-READ }

offtarget:
  taguchi2018:
    data: paper
    samples: config/offtarget_samples.tsv
    experiments: config/offtarget_experiments.tsv
    supervised: [exp9, exp10]

association:
  hmdd2:
    data: paper
    associations: hmdd_v2
    later: hmdd_v3
    hairpins: mirbase_hairpins
    exact_names: true
    case_study: Breast Neoplasms
    benchmark_train: benchmark2019_train
    benchmark_test: benchmark2019_test

cerna:
  lihc:
    data: paper
    tcga: TCGA-LIHC
    disease_words: [liver, hepat]
    hypotheses: config/cerna_triplets.tsv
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
