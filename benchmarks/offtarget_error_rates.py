"""The off-target study's error rates and power: `./run python -m benchmarks.offtarget_error_rates [PART...]`.

The parts are nulls, planted, donors, power, seeds and control. All but the first two need REMIR_DATA. Three compare
with limma-voom where R has it.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import remir
from benchmarks.harness import DATA
from benchmarks.offtarget import has_r, run_r
from remir.formats.genesets import read_gmt
from remir.formats.geo import read_series_matrix
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.matures import MatureSequences
from remir.methods.normalisation import expressed_logs
from remir.methods.seed_scan import discover_seeds, scan_seeds
from remir.stats.moderated import fit_moderated
from remir.stats.multiple import benjamini_hochberg
from remir.studies.offtarget.followup import find_pathways
from remir.studies.offtarget.response import FDR, measure_response
from remir.studies.offtarget.results import Response
from remir.studies.offtarget.targets import listed_targets
from tests.offtarget.builders import experiment
from tests.offtarget.nulls import NULLS, null_experiment
from tests.offtarget.public import AGARWAL_SEEDS, Public

MIRBASE = (
    [DATA / "association" / name for name in ("mirbase22_miRNA.dat.gz", "mirbase21_aliases.txt.gz")] if DATA else []
)
TWO_GROUPS = [(2, 2), (3, 3), (4, 4), (6, 3)]
MORE_GROUPS = [(2, 2, 2), (3, 3, 3), (4, 2, 2), (2, 2, 2, 2, 2)]
SPLITS_OF_EACH = 25
# With several reagents, topTable gives the F test of them all.
VOOM = """
suppressMessages(library(edgeR))
for (name in sub(".samples", "", list.files(pattern = ".samples"))) {
  samples <- read.delim(paste0(name, ".samples"), colClasses = "factor")
  design <- model.matrix(if (nlevels(samples$pair) > 1) ~ group + pair else ~ group, samples)
  y <- DGEList(as.matrix(read.table(paste0(name, ".counts"))))
  kept <- filterByExpr(y, group = samples$group)
  fit <- eBayes(lmFit(voom(calcNormFactors(y[kept, ]), design), design))
  adjusted <- rep(1, nrow(y))
  adjusted[kept] <- topTable(fit, 2:nlevels(samples$group), Inf, sort.by = "none")$adj.P.Val
  writeLines(format(adjusted), paste0(name, ".adjusted"))
}
"""


class Comparison(NamedTuple):
    values: np.ndarray
    sizes: tuple[int, ...]
    """Of the groups, in the order of the samples. The controls come first."""
    is_paired: bool = False

    @property
    def samples(self) -> pd.DataFrame:
        pairs = np.concatenate([np.arange(size) for size in self.sizes]) if self.is_paired else 0
        return pd.DataFrame({"group": np.repeat(np.arange(len(self.sizes)), self.sizes), "pair": pairs}).astype(str)

    def response(self, genes: list[str] | None = None) -> Response:
        groups, pairs = self.samples["group"], self.samples["pair"] if self.is_paired else ""
        values, mirnas = self.values.astype(float), groups.replace("0", "")
        return measure_response(experiment(values, groups != "0", genes=genes, pair=pairs, mirna=mirnas))


def found_by_each(comparisons: list[Comparison]) -> dict[str, list[np.ndarray]]:
    """By program, the rows that it reports in each comparison of counts."""
    tested = (one.response().genes for one in comparisons)
    found = {"remir": [genes["gene"][genes["p_adjusted"] <= FDR].str[1:].to_numpy(int) for genes in tested]}
    if has_r("edgeR"):
        with tempfile.TemporaryDirectory() as scratch:
            for number, one in enumerate(comparisons):
                np.savetxt(Path(scratch, f"{number}.counts"), one.values, "%d")
                one.samples.to_csv(Path(scratch, f"{number}.samples"), sep="\t", index=False)
            run_r(VOOM, Path(scratch))
            adjusted = (np.loadtxt(Path(scratch, f"{number}.adjusted")) for number in range(len(comparisons)))
            found["limma-voom"] = [np.flatnonzero(values <= FDR) for values in adjusted]
    return found


def random_groups(values: pd.DataFrame, designs: list[tuple[int, ...]], rng: np.random.Generator) -> list[Comparison]:
    return [
        Comparison(values.to_numpy()[:, rng.choice(values.shape[1], sum(sizes), replace=False)], sizes)
        for sizes in designs * SPLITS_OF_EACH
    ]


def nulls() -> None:
    for kind in NULLS:
        rng = np.random.default_rng(161803)
        runs = sum(measure_response(null_experiment(kind, rng)).genes["p_adjusted"].min() <= FDR for _ in range(100))
        print(f"Simulated null, {kind}: a gene in {runs} of 100 runs")


def planted() -> None:
    """Simulated libraries of unequal depth, in which a fifth of 6,000 genes change a little."""
    rng, genes, runs = np.random.default_rng(31415), 6000, 5
    designs = {
        "3 against 3": ((3, 3), False, 250),
        "3 against 2, shallow": ((3, 2), False, 40),
        "4 pairs": ((4, 4), True, 250),
        "2 reagents, 3 each": ((3, 3, 3), False, 250),
        "4 reagents, 2 each": ((2,) * 5, False, 250),
    }
    for name, (sizes, is_paired, reads) in designs.items():
        groups, changed, comparisons = np.repeat(np.arange(len(sizes)), sizes), genes // 5, []
        for _ in range(runs):
            effects = np.zeros((genes, len(sizes)))
            effects[np.arange(changed), rng.integers(1, len(sizes), changed)] = rng.normal(0, 0.35, changed)
            noise = 0.1 * np.sqrt(6 / rng.chisquare(6, (genes, 1))) * rng.normal(size=(genes, len(groups)))
            means = reads * rng.lognormal(0, 1.3, (genes, 1)) * rng.lognormal(0, 0.4, len(groups))
            comparisons.append(Comparison(rng.poisson(means * np.exp(effects[:, groups] + noise)), sizes, is_paired))
        for program, found in found_by_each(comparisons).items():
            is_true = np.concatenate(found) < changed
            print(
                f"Simulated, {name}, {program}: {is_true.sum() / runs:.0f} true genes; {1 - is_true.mean():.1%} false"
            )


def donors() -> None:
    """Random groups of normal livers. Every third gene is used, for the time that voom takes."""
    rng = np.random.default_rng(57721)
    counts = pd.read_csv(DATA / "cerna/lihc/gene_counts.tsv.gz", sep="\t", index_col=0)
    counts = counts.loc[:, counts.columns.str[13:15] == "11"]
    counts = counts[counts.mean(axis=1) > 5]
    series = read_series_matrix(DATA / "formats/GSE14520-GPL571_series_matrix.txt.gz")
    intensities = series.values.loc[:, series.samples["characteristics_ch1"].str.contains("Non-Tumor")]
    two, arrays = random_groups(counts, TWO_GROUPS, rng), random_groups(intensities, TWO_GROUPS, rng)

    for label, splits in {"two groups": two, "more groups": random_groups(counts, MORE_GROUPS, rng)}.items():
        for program, found in found_by_each([one._replace(values=one.values[1::3]) for one in splits]).items():
            print(
                f"Livers, {label}, {program}: a gene in {sum(len(rows) > 0 for rows in found)} of {len(found)} splits"
            )

    ours = sum(one.response().genes["p_adjusted"].min() <= FDR for one in arrays)
    print(f"Livers, arrays, remir: a gene in {ours} of {len(arrays)} splits; limma: {sum(map(_limma_finds, arrays))}")

    symbols = _read("notransfection_miR221_222_KO_counts.tsv.gz")["symbol"]
    genes = symbols.reindex(counts.index.str.partition(".").get_level_values(0)).fillna("").tolist()
    hallmark, reactome = (read_gmt(DATA / f"genesets/msigdb7.5.1_{name}.gmt.gz") for name in ("hallmark", "reactome"))
    pathways = [len(find_pathways({"split": one.response(genes)}, hallmark | reactome, FDR)) for one in two[:40]]
    print(f"Livers, two groups: a pathway in {np.count_nonzero(pathways)} of {len(pathways)} splits")


def _limma_finds(comparison: Comparison) -> bool:
    """This setting equals limma's eBayes(trend = TRUE), as a test shows."""
    design = np.column_stack([comparison.samples["group"] == "1", np.ones(sum(comparison.sizes))])
    fit = fit_moderated(comparison.values, design, cautious=False)
    return benjamini_hochberg(fit.p(fit.coefficients[:, :1], fit.covariance[0, 0])).min() <= FDR


def power() -> None:
    """Real experiments at the edge of detection, some with a share of their reads."""
    rng, mcgeary, sheet = np.random.default_rng(0), _read("mcgeary2019_counts.tsv.gz"), _read("mcgeary2019_samples.tsv")

    def mimics(*names: str) -> pd.DataFrame:
        return mcgeary[[sample for name in names for sample in sheet.index[sheet["miRNA"] == name][:2]]]

    def thinned(counts: pd.DataFrame, share: float = 1) -> np.ndarray:
        values = rng.binomial(counts.astype(int), share)
        return values[values.sum(axis=1) > 20]

    neurons = _read("rat_neuron_miR138_miR499_counts.tsv.gz").iloc[:, 2:]
    mov10 = _read("siMOV10_GSE50499_counts.tsv").iloc[:, [5, 6, 7, 0, 1]]
    airway = _read("notransfection_airway_GSE52778_counts.csv").iloc[:, [0, 2, 4, 1, 3, 5]]
    hoxa1 = _read("siHOXA1_GSE37704_counts.csv").iloc[:, -6:]
    cases = {
        "miR-138 in rat neurons, 4 pairs": Comparison(thinned(neurons.iloc[:, :8]), (4, 4), is_paired=True),
        "siMOV10, 3% of the reads": Comparison(thinned(mov10, 0.03), (3, 2)),
        "miR-139 against lsy-6, 30% of the reads": Comparison(thinned(mimics("lsy-6", "miR-139"), 0.3), (2, 2)),
        "miR-375 against miR-451a": Comparison(thinned(mimics("miR-451a", "miR-375")), (2, 2)),
        "Dexamethasone, 3 against 3": Comparison(thinned(airway), (3, 3)),
        "miR-138 and miR-499 in rat neurons": Comparison(thinned(neurons), (4, 4, 4), is_paired=True),
        "siHOXA1, 1% of the reads": Comparison(thinned(hoxa1, 0.01), (3, 3)),
        "miR-139 and miR-143, 30% of the reads": Comparison(
            thinned(mimics("lsy-6", "miR-139", "miR-143"), 0.3), (2, 2, 2)
        ),
    }
    for program, found in found_by_each(list(cases.values())).items():
        for name, rows in zip(cases, found, strict=True):
            print(f"{name}, {program}: {len(rows)} genes")


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / "offtarget" / name, sep="," if name.endswith(".csv") else "\t", index_col=0)


def seeds() -> None:
    public, rng = Public(DATA), np.random.default_rng(14142)
    mcgeary, of_mcgeary = _mcgeary(public)
    contrasts = public.contrasts() | mcgeary
    truths = {"GSE124530": public.guides.str[1:8].to_dict(), "Agarwal 2015": AGARWAL_SEEDS, "McGeary 2019": of_mcgeary}
    for label, truth in truths.items():
        missed = {
            name: first
            for name in truth
            if (first := public.first_falling(*contrasts[name])) not in truth[name].split()
        }
        print(f"{label}: the true seed falls first in {len(truth) - len(missed)} of {len(truth)}; not in {missed}")
    rising = [
        discover_seeds(scan_seeds(public.index, *contrasts[name])).query("z > 0")["seed"]
        for name in public.guides.index
    ]
    print(f"GSE124530, rising seeds: {pd.concat(rising).value_counts().head(3).to_dict()}")
    runs = 0
    for changes, level, utrs in list(contrasts.values()) * 3:
        known = np.isfinite(changes)
        permuted = np.full(len(changes), np.nan)
        permuted[known] = rng.permutation(changes[known])
        runs += len(discover_seeds(scan_seeds(public.index, permuted, level, utrs))) > 0
    print(f"Permuted changes: a seed in {runs} of {3 * len(contrasts)} runs")


def _mcgeary(public: Public) -> tuple[dict[str, tuple], dict[str, str]]:
    """Each mimic against the median of its batch, and the seeds that its name may mean."""
    counts, sheet = _read("mcgeary2019_counts.tsv.gz"), _read("mcgeary2019_samples.tsv").reset_index()
    matures, contrasts, truth = MatureSequences(MIRBASE), {}, {}
    for cells, rows in sheet.groupby("cell_line"):
        kept, logs = expressed_logs(counts[rows["sample"]].to_numpy(float), "counts", 2)
        centred = pd.DataFrame(logs.T) - pd.DataFrame(logs.T).groupby(rows["batch"].to_numpy()).transform("median")
        for mirna, changes in centred.groupby(rows["miRNA"].to_numpy()).mean().iterrows():
            contrasts[f"{cells} {mirna}"] = changes.to_numpy(), logs.mean(axis=1), public.places(counts.index[kept])
            truth[f"{cells} {mirna}"] = " ".join(arm[1:8] for arm in matures.sequences(mirna))
    return contrasts, truth


def control() -> None:
    """HeLa with miR-124 as the control of the other mimics, named or not."""
    sheet = _read("mcgeary2019_samples.tsv").reset_index().query("cell_line == 'HeLa' and batch in (4, 5)")
    sheet = sheet.assign(group=np.where(sheet["miRNA"] == "miR-124", "control", "treated")).drop(columns="cell_line")
    tables = [DATA / f"cerna/interactions/targetscan_{part}.tsv.gz" for part in ("conserved", "families")]
    options = {"utrs": DATA / "offtarget/human_3utr.fa.gz", "targets": tables, "offline": True}
    options["mirbase"] = MIRBASE
    own = listed_targets(["miR-124"], tables, options["mirbase"], GeneSymbols())[0]["miR-124"]
    for label, rows in [("named", sheet), ("not named", sheet.replace("miR-124", ""))]:
        findings = remir.offtarget(DATA / "offtarget/mcgeary2019_counts.tsv.gz", rows, **options).findings
        rising = findings.query("response == 'common' and log2_fold_change > 0")["human"]
        print(
            f"miR-124 as the control, {label}: {rising.isin(own).sum()} of {len(rising)} common risers are its targets"
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in ([nulls, planted, donors, power, seeds, control] if DATA else [nulls, planted])
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
