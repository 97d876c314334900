# The four papers on their own data.
results: results/papers
expected: results/expected/papers
seed: 1
