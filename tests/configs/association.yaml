results: results/real
mirror: ../shared/data
offline: true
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
