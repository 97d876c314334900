# The four papers on their own data.
results: results/papers
seed: 1
