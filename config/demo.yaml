# What runs when no study is configured: all four on simulated data with planted answers.
results: results/demo
expected: results/expected/demo
offline: true
