"""How often the scale of a table is judged rightly, asked for, or judged wrongly.

Real tables are put on each scale that users have, and cut to the parts that they keep. It needs `REMIR_DATA`.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import DATA
from remir.formats.geo import read_series_matrix
from remir.samples.scale import judge_scale

# The rules were chosen on the first tables. The others then showed three faults, which were mended.
TABLES = {
    "development": {
        "cerna/lihc/gene_counts.tsv.gz": "counts",
        "cerna/lihc/mirna_counts.tsv.gz": "counts",
        "offtarget/siHOXA1_GSE37704_counts.csv": "counts",
        "offtarget/rat_neuron_miR138_miR499_counts.tsv.gz": "counts",
        "offtarget/mcgeary2019_counts.tsv.gz": "counts",
        "formats/GSE42872_series_matrix.txt.gz": "log2",
        "offtarget/GSE140217_HeLa_transfection_logtpm.txt": "log2",
    },
    "later": {
        "offtarget/siMOV10_GSE50499_counts.tsv": "counts",
        "offtarget/notransfection_airway_GSE52778_counts.csv": "counts",
        "offtarget/notransfection_miR221_222_KO_counts.tsv.gz": "counts",
        "epistasis/bc_matrix.txt": "intensities",
        "offtarget/let7a_lung_agilent.tsv": "intensities",
        "formats/GSE14520-GPL571_series_matrix.txt.gz": "log2",
        "offtarget/GSE124530_logcpm.tsv.gz": "log2",
    },
}
MOST_FEATURES, MOST_SAMPLES, FEW_SAMPLES = 10_000, 40, 6

Form = tuple[str, str, np.ndarray]
"""What was done, the true scale, and the values."""


def load(name: str) -> np.ndarray:
    if "series_matrix" in name:
        table = read_series_matrix(DATA / name).values
    else:
        table = pd.read_csv(DATA / name, sep="," if name.endswith(".csv") else "\t", index_col=0)
    table = table.select_dtypes("number").drop(index="stage", columns="length", errors="ignore")
    return table.dropna().to_numpy(dtype=float)[:, :MOST_SAMPLES]


def scales_of(values: np.ndarray, scale: str, rng: np.random.Generator) -> Iterator[Form]:
    yield "as given", scale, values
    if scale == "log2":
        yield "unlogged", "intensities", np.exp2(values).round(3)
    elif scale == "intensities":
        yield "log2(x + 1)", "log2", np.log2(values + 1).round(3)
    else:
        cpm = 1e6 * values / values.sum(axis=0)
        fpkm = cpm / rng.lognormal(np.log(2.5), 0.7, (len(values), 1))  # simulated lengths, in kb
        yield "CPM", "intensities", cpm.round(3)
        yield "FPKM", "intensities", fpkm.round(3)
        yield "log2(count + 1)", "logged_counts", np.log2(values + 1).round(4)
        yield "log2(CPM + 1)", "log2", np.log2(cpm + 1).round(3)
        yield "log2(FPKM + 1)", "log2", np.log2(fpkm + 1).round(3)
        yield "voom's logs", "log2", np.log2(1e6 * (values + 0.5) / values.sum(axis=0)).round(3)


def parts_of(values: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    detected = np.flatnonzero(np.mean(values != 0, axis=1) >= 0.5)
    by_level = detected[np.argsort(values[detected].mean(axis=1))]
    rows = {
        "whole": np.arange(len(values)),
        "detected": detected,
        "300 features": rng.choice(detected, min(300, len(detected)), replace=False),
        "30 features": rng.choice(detected, 30, replace=False),
        **dict(zip(["faint third", "middle third", "bright third"], np.array_split(by_level, 3), strict=True)),
    }
    for name, chosen in rows.items():
        part = values[chosen[:: 1 + len(chosen) // MOST_FEATURES]]
        yield name, part
        if values.shape[1] > FEW_SAMPLES:
            yield f"{name}, {FEW_SAMPLES} samples", part[:, :FEW_SAMPLES]


def forms(tables: dict[str, str]) -> Iterator[Form]:
    for name, given in tables.items():
        rng = np.random.default_rng(0)
        for change, scale, values in scales_of(load(name), given, rng):
            for part, cut in parts_of(values, rng):
                yield f"{name}: {change}, {part}", scale, cut


def outcome(judged: str, true: str) -> str:
    """Logged counts are logarithms too, so to take them for those loses only the counts."""
    if judged == true or (judged, true) == ("log2", "logged_counts"):
        return "right"
    return "asks" if judged in ("unclear", "genotypes") else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    for name in parser.parse_args().only:
        outcomes: Counter[str] = Counter()
        for label, true, values in forms(TABLES[name]):
            judged = judge_scale(values)
            outcomes[outcome(judged, true)] += 1
            if outcome(judged, true) == "wrong":
                print(f"  {label}: {true} taken for {judged}")
        print(f"{name}: {outcomes.total()} forms;", ", ".join(f"{n} {what}" for what, n in outcomes.most_common()))


if __name__ == "__main__":
    main()
