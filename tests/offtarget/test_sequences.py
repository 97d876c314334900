"""Sites, the scan of all seeds, and the readers of UTRs, mature miRNAs and finished tests."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import InputError
from remir.formats.changes import read_changes
from remir.formats.utrs import read_utrs
from remir.identifiers.matures import MatureSequences
from remir.methods.direct_targets import direct_target_p
from remir.methods.seed_scan import SITE_STRENGTH, discover_seeds, scan_seeds
from remir.methods.sites import SEEDS, index_sites, seed_number, seed_text, site_of
from remir.stats.contrasts import Contrasts, with_shared_controls
from remir.stats.multiple import benjamini_hochberg

MIR_124, LET_7 = "AAGGCAC", "GAGGUAG"


@given(st.lists(st.text("AACTN", max_size=60), min_size=1, max_size=4), st.text("UG", min_size=7, max_size=7))
def test_sites_are_those_of_a_plain_search(utrs, seed):
    site = site_of(seed)
    utrs = [f"{utr[:9]}{site[len(utr) % 2 :]}{utr[9:]}" for utr in utrs]
    patterns = [f"{first}{site[1:]}{last}" for first in (site[0], f"[^{site[0]}]") for last in ("A", "[^A]")]
    expected = [[len(re.findall(f"(?={pattern})", f"N{utr}N")) for pattern in patterns] for utr in utrs]
    index = index_sites([utr.lower().replace("t", "u") for utr in utrs])
    assert index.sites(seed).tolist() == expected
    assert (
        index.sums(np.ones(len(utrs)))[:2, seed_number(seed)].tolist() == (np.array(expected) > 0).sum(0)[:2].tolist()
    )


def test_the_index_is_the_same_in_any_number_of_blocks(monkeypatch):
    rng = np.random.default_rng(0)
    utrs = ["".join(rng.choice(list("ACGT"), size)) + site_of(LET_7) for size in rng.integers(0, 400, 50)] + [""]
    whole, values = index_sites(utrs), rng.normal(size=len(utrs))
    monkeypatch.setattr("remir.methods.sites.BLOCK_BASES", 300)
    split = index_sites(utrs)
    assert len(whole.blocks) == 1 < len(split.blocks)
    assert split.sites(LET_7).tolist() == whole.sites(LET_7).tolist()
    assert np.allclose(split.sums(values), whole.sums(values), atol=1e-4)
    assert np.array_equal(split.composition, whole.composition)


@given(st.integers(0, SEEDS - 1))
def test_seeds_and_their_numbers_are_one_to_one(number):
    assert seed_number(seed_text(number)) == number


@pytest.fixture(scope="module")
def utrs():
    """Of many lengths and compositions."""
    rng = np.random.default_rng(0)
    lengths, gc = rng.lognormal(6.7, 0.7, 4000).astype(int), rng.uniform(0.3, 0.65, 4000)
    bases = np.frombuffer(b"ATGC", np.uint8)
    drawn = (
        bases[2 * (rng.random(size) < share) + rng.integers(0, 2, size)]
        for size, share in zip(lengths, gc, strict=True)
    )
    return index_sites([one.tobytes().decode() for one in drawn]), lengths, gc


def test_each_planted_seed_is_one_row_in_its_register_and_direction(utrs):
    index, rng = utrs[0], np.random.default_rng(1)
    planted = 0.5 * index.sites(LET_7) @ SITE_STRENGTH - 1.5 * index.sites(MIR_124) @ SITE_STRENGTH
    found = discover_seeds(scan_seeds(index, planted + rng.normal(0, 0.25, len(planted))))
    assert list(zip(found["seed"], np.sign(found["effect"]), strict=True)) == [(MIR_124, -1), (LET_7, 1)]


def test_length_composition_and_expression_pass_for_no_seed(utrs):
    (index, lengths, gc), rng = utrs, np.random.default_rng(2)
    level = rng.normal(0, 1, len(gc)) + 5 * gc
    trends = 0.3 * np.log(lengths) + 3 * gc + 0.1 * level**2
    runs = (scan_seeds(index, trends + rng.standard_t(3, len(gc)) * np.exp(-level / 4), level) for _ in range(15))
    assert sum(len(discover_seeds(scan)) > 0 for scan in runs) <= 2


def test_a_shifts_interval_covers_the_planted_one(utrs):
    index, rng = utrs[0], np.random.default_rng(3)
    planted = -0.2 * index.sites(MIR_124)[:, :3].any(axis=1)
    shifts = [scan_seeds(index, planted + rng.normal(0, 0.3, len(planted))).shift(MIR_124) for _ in range(20)]
    assert sum(abs(one.effect + 0.2) < 1.96 * one.error for one in shifts) >= 17
    assert max(one.error for one in shifts) < 0.025


def test_direct_targets_keep_their_false_discovery_rate_among_indirect_effects(utrs):
    index, rng = utrs[0], np.random.default_rng(4)
    strength, true, false = index.sites(MIR_124)[:, :3] @ SITE_STRENGTH[:3], 0, 0
    for _ in range(10):
        acts = (strength > 0) & (rng.random(len(strength)) < 0.5)
        indirect = rng.normal(0, 3, len(strength)) * (rng.random(len(strength)) < 0.1)
        scores = rng.normal(size=len(strength)) + indirect - 6 * acts
        found = direct_target_p(scan_seeds(index, scores), scores, strength, strength == 0)[1] <= 0.1
        true, false = true + (found & acts).sum(), false + (found & ~acts).sum()
    assert false / (true + false) < 0.12
    assert true > 0.4 * 10 * np.count_nonzero(strength)


def test_a_wrong_shape_or_seed_is_refused_by_name(utrs):
    with pytest.raises(ValueError, match="differ in shape"):
        scan_seeds(utrs[0], np.zeros(5))
    with pytest.raises(ValueError, match="seven of the letters"):
        utrs[0].sites("GTGCCTT")


@given(st.integers(0, 1000))
def test_a_shared_change_is_the_weakest_with_any_family_left_out(seed):
    rng = np.random.default_rng(seed)
    scores, usable, families = rng.normal(1, 2, (1, 5)), rng.random((1, 5)) < 0.8, rng.integers(0, 3, 5)
    contrasts = Contrasts(scores, np.ones((1, 5)), np.array([9.0]), with_shared_controls(5))
    rests = [usable[0] & (families != family) for family in set(families[usable[0]])]
    sign = np.sign(scores[usable].sum())
    t = [
        sign * scores[0, rest].sum() / np.sqrt(rest @ contrasts.correlation @ (rest * 1.0))
        for rest in rests
        if rest.any()
    ]
    assert contrasts.shared(usable, families)[1] == pytest.approx(contrasts.p(np.array([max(min(t, default=0), 0)])))


def test_gencode_gives_each_genes_longest_utr(tmp_path):
    def entry(number, gene, parts, bases):
        header = f">ENST0{number}.1|ENSG0{gene}.2|-|-|G{gene}-20{number}|G{gene}|{len(bases)}|{parts}|"
        return f"{header}\n{bases[:4]}\n{bases[4:]}\n"

    text = entry(1, 1, "CDS:1-3|UTR3:4-6", "ATGCCC") + entry(2, 1, "UTR5:1-1|CDS:2-4|UTR3:5-9", "CATGGGGTT")
    (path := tmp_path / "pc.fa.gz").write_bytes(gzip.compress((text + entry(3, 2, "CDS:1-6", "ATGTAA")).encode()))
    utrs = read_utrs(path)
    assert (utrs.sequences, list(utrs.names["name"])) == (["GGGTT"], ["G1", "ENSG01.2"])


@pytest.mark.parametrize(
    "header", ["TP53", "ENSG01|ENST01|TP53", "x gene=TP53", "tx gene_symbol:TP53 more", "hg38_ncbiRefSeq_NM_1.2 (TP53)"]
)
def test_a_header_may_hold_its_gene_in_any_usual_way(tmp_path, header):
    (path := tmp_path / "utrs.fa").write_text(
        f"\ufeff>{header}\r\nACGU\r\nac-gn\r\n\r\n>none\r\nSequence unavailable\r\n"
    )
    utrs = read_utrs(path)
    assert utrs.sequences == ["ACGUacgn"]
    assert "TP53" in set(utrs.names["name"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene\tutr\nTP53\tACGT\n", "not a FASTA file"),
        (">TP53\nMEEPQSDPSV\n", "holds 'E', so it is not DNA or RNA"),
        (">TP53\n", "holds no sequence"),
        (">ENST01.1|ENSG01.1|-|-|A-201|A|4|lncRNA|\nACGT\n", "use pc_transcripts"),
        (">ENST01.1|ENSG01.1|-|-|A-201|A|9|CDS:1-3|UTR3:4-9|\nACGT", "cut short"),
    ],
)
def test_a_file_without_utrs_is_refused_with_its_cause(tmp_path, text, message):
    (path := tmp_path / "utrs.fa").write_text(text)
    with pytest.raises(InputError, match=message):
        read_utrs(path)


def test_a_name_of_any_species_or_release_leads_to_its_sequence(tmp_path):
    names = ["hsa-miR-1-3p", "hsa-miR-1-5p", "mmu-miR-1a-3p", "cel-miR-67-3p", "cel-miR-67-5p", "cel-lsy-6-3p"]
    bases = dict(zip(names, [letters * 10 for letters in ("AC", "AG", "AU", "CG", "CU", "GU")], strict=True))
    (tmp_path / "mature.fa").write_text("".join(f">{n} MIMAT{i}\n{bases[n]}\n" for i, n in enumerate(names)))
    (tmp_path / "aliases.txt").write_text("MIMAT0\thsa-miR-1;hsa-miR-1-3p;\nMIMAT3\tcel-miR-67;cel-miR-67-3p;\n")
    matures = MatureSequences([tmp_path / "mature.fa", tmp_path / "aliases.txt"])
    asked = [("mir1", "human"), ("miR-1", "mouse"), ("cel-miR-67", "human"), ("lsy-6", "human"), ("MIMAT1", "rat")]
    assert [matures.sequences(*one) for one in asked] == [[bases[names[place]]] for place in (0, 2, 3, 5, 1)]
    assert matures.sequences("miR-2") == matures.sequences("rno-miR-1") == []
    assert len(MatureSequences([tmp_path / "mature.fa"]).sequences("cel-miR-67")) == 2


CHANGE, P = np.array([-1.5, 0.25, 2, -0.5]), np.array([1e-9, 0.7, 0.001, 0.04])
GENES = ["TP53", "NA", "MYC", "EGFR"]


@pytest.mark.parametrize(
    "columns",
    [
        {"baseMean": 9.5, "log2FoldChange": CHANGE, "lfcSE": 1, "stat": 1, "pvalue": P, "padj": benjamini_hochberg(P)},
        {"logFC": CHANGE, "logCPM": 3, "F": 1, "PValue": P, "FDR": benjamini_hochberg(P)},
        {"logFC": CHANGE, "AveExpr": 3, "t": 1, "P.Value": P, "adj.P.Val": benjamini_hochberg(P), "B": 1},
        {"Fold change": 2**CHANGE, "FDR": benjamini_hochberg(P)},
        {"FC": np.sign(CHANGE) * 2 ** np.abs(CHANGE), "p": P},
    ],
    ids=["DESeq2", "edgeR", "limma", "ratios", "signed ratios"],
)
@pytest.mark.parametrize("saving", [{}, {"sep": "\t", "index_label": False}, {"sep": ";", "decimal": ","}])
def test_finished_tests_read_alike(tmp_path, columns, saving):
    pd.DataFrame(columns, GENES).to_csv(tmp_path / "result.csv", **saving)
    table = read_changes(tmp_path / "result.csv")
    assert list(table.index) == GENES
    assert table[["change", "p"]].to_numpy() == pytest.approx(np.column_stack([CHANGE, P]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,score\nA,1\nB,2\n", "no column of fold changes"),
        ("gene,logFC,PValue\nA,1,0.5\nB,2,3\n", "line 3: PValue must be between 0 and 1"),
        ("gene,logFC,PValue\n" + "A,1,0.01\n" * 30, "only significant genes"),
        ("logFC,PValue\n1,0.5\n2,0.3\n", "no column of genes"),
    ],
)
def test_a_table_that_is_no_finished_test_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "result.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_changes(tmp_path / "result.csv")
