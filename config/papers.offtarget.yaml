offtarget:
  taguchi2018:
    data: paper
    samples: config/offtarget_samples.tsv
    experiments: config/offtarget_experiments.tsv
    supervised: [exp9, exp10]
