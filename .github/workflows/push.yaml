name: Tests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/lint
      - run: ./run pytest --slow --numprocesses auto
      - run: ./run snakemake --cores all check
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: demo-python-${{ matrix.python }}
          path: results/demo/report.html
