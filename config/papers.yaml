# The four papers on their own data.
results: results/papers
expected: results/expected/papers
seed: 1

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

epistasis:
  colon:
    data: paper
    expression: wen_colon
    phenotype: stage
    disease: [colon, colorectal]
