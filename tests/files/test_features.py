import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.mirna import MirnaNames
from remir.samples.features import with_names
from remir.samples.missing import without_missing
from tests.files.builders import GENES, MIRNAS, SAMPLES, draw_counts, sheet, text

DOSES = pd.DataFrame(np.random.default_rng(0).binomial(2, 0.3, (8, 12)), [f"rs{n}" for n in range(8)], SAMPLES)
DOSES = DOSES.astype(float).mask(np.arange(96).reshape(8, 12) == 17)


def with_names_first(names, frame=GENES):
    return text(frame.set_axis([*names, *frame.index[len(names) :]]))


@pytest.mark.parametrize(
    ("written", "name", "symbol"),
    [
        ("TP53|7157", "TP53", ""),
        ("?|100130426", "100130426", ""),
        ("ENSG00000141510.18_TP53", "ENSG00000141510.18", "TP53"),
        ("TP53|ENSG00000141510", "ENSG00000141510", "TP53"),
        ("Y_RNA (ENSG00000141510)", "ENSG00000141510", "Y_RNA"),
        ("ENSG00000182378.15_PAR_Y", "ENSG00000182378.15_PAR_Y", ""),
        ("hsa-mir-21|MIMAT0000076", "MIMAT0000076", ""),
        ("hsa-let-7a-5p|MIMAT0000062", "hsa-let-7a-5p", ""),
        ("hsa-miR-20a-5p+hsa-miR-20b-5p|0.01", "hsa-miR-20a-5p+hsa-miR-20b-5p", ""),
        ("hsa-let-7a-5p/7c-5p", "hsa-let-7a-5p/7c-5p", ""),
        ("1007_s_at", "1007_s_at", ""),
        ("NM_000546", "NM_000546", ""),
    ],
)
def test_joined_names(read, written, name, symbol):
    measured = read(with_names_first([written]))
    assert (measured.values.index[0], measured.symbols[0]) == (name, symbol)
    assert bool(measured.notes) == (name != written or "/" in name)


def test_rows_of_one_symbol_go_by_their_ids(read):
    assert list(read(with_names_first(["SLC35E2|728661", "SLC35E2|9906"])).values.index[:2]) == ["728661", "9906"]
    table = GENES.set_axis(["", "DUP", "DUP", *GENES.index[3:]])
    cbioportal = pd.concat([pd.DataFrame({"Entrez_Gene_Id": range(700, 760)}, table.index), table], axis=1)
    assert list(read(text(cbioportal, "Hugo_Symbol")).values.index[:4]) == ["700", "701", "702", "GENE3"]
    beside_ids = read(text(table.assign(gene_id=[f"ENSG{row:011}" for row in range(60)]), "gene_name"))
    assert (beside_ids.values.index[1], beside_ids.symbols[1]) == ("ENSG00000000001", "DUP")


def test_repeats_that_may_differ_in_meaning_are_refused(read):
    with pytest.raises(InputError, match="lines 2 and 3: duplicate feature names: 'hsa-miR-1'"):
        read(with_names_first(["hsa-miR-1"] * 2, MIRNAS))
    pd.testing.assert_frame_equal(read(text(pd.concat([MIRNAS, MIRNAS[:3]]))).values, MIRNAS)


def test_gdcs_regions_outside_mature_mirnas(read):
    names = [f"mature,MIMAT{9900000 + row}" for row in range(57)]
    measured = read(with_names_first(["precursor", "stemloop", "unannotated", *names]))
    assert list(measured.values.index) == [name[7:] for name in names]


def test_housekeeping_genes_stay_in_a_panel_of_genes(read):
    classes = ["Housekeeping", "Positive", *["Endogenous"] * 58]
    assert list(read(text(GENES.assign(CodeClass=classes))).values.index[:2]) == ["GENE0", "GENE2"]


def test_ids_are_shown_by_name(read, saved):
    mirbase = MirnaNames.load(saved("MI9900000\thsa-mir-1;\nMIMAT9900000\thsa-miR-1-5p;\n", "aliases.txt"))
    shown = with_names(read(with_names_first(["MIMAT9900000", "MIMAT9900001"])), mirbase)
    assert list(shown.values.index[:2]) == ["hsa-miR-1-5p", "MIMAT9900001"]
    hgnc = GeneSymbols.load(saved("symbol\tprev_symbol\tentrez_id\nTP53\t\t7157\n", "hgnc.tsv"))
    numbered = GENES.set_axis(range(7157, 7217))
    assert with_names(read(text(numbered, "GeneID")), genes=hgnc).values.index[0] == "TP53"
    assert with_names(read(text(numbered, "ID_REF")), genes=hgnc).values.index[0] == "7157"


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    "calls",
    [
        ["0", "1", "2", "NA"],
        ["0", "1", "2", "-9"],
        ["0", "1", "2", "-1"],
        ["A", "H", "B", "-"],
        ["B", "H", "D", "U"],
        ["AA", "AB", "BB", "NC"],
        ["0/0", "0|1", "1/1", "./."],
        ["CC", "TC", "TT", "00"],
        ["A/A", "A/G", "G/G", "N/N"],
        ["A", "R", "G", "N"],
    ],
    ids="".join,
)
def test_genotypes_in_any_code(read, calls, turned):
    written = DOSES.fillna(3).astype(int).map(calls.__getitem__)
    measured = read(text(written.T if turned else written))
    pd.testing.assert_frame_equal(measured.values, DOSES)
    assert measured.scale == "genotypes"


def test_the_allele_that_is_counted_does_not_depend_on_the_cohort(read):
    written = "snp\ta\tb\tc\nrs1\tAA\tAA\tAG\nrs2\tCC\tTT\tTT\n"
    assert read(written, sheet(["a", "b", "c"])).values.to_numpy().tolist() == [[0, 0, 1], [0, 2, 2]]
    other_cohort = written.replace("CC\tTT", "CC\tCC")
    assert read(other_cohort, sheet(["a", "b", "c"])).values.loc["rs2"].tolist() == [0, 0, 2]
    with pytest.raises(InputError, match="more than two alleles at 'rs2'"):
        read(written.replace("CC", "CG"), sheet(["a", "b", "c"]))


@pytest.mark.parametrize("listed", [None, sheet(PHENOTYPE=[1, 2] * 6)], ids=["alone", "with a sheet"])
def test_plinks_raw(read, listed):
    people = pd.DataFrame({"FID": 0, "IID": SAMPLES, "PAT": 0, "MAT": 0, "SEX": 2, "PHENOTYPE": [1, 2] * 6}, SAMPLES)
    raw = people.join(DOSES.T).to_csv(sep=" ", index=False, na_rep="NA", float_format="%g")
    measured = read(raw, listed, trait="PHENOTYPE")
    pd.testing.assert_frame_equal(measured.values, DOSES)
    assert list(measured.sheet["PHENOTYPE"]) == ["1", "2"] * 6


def test_a_cross_as_rqtl_writes_it(read):
    letters = DOSES.fillna(3).astype(int).map("AHB-".__getitem__).T
    table = pd.DataFrame({"bp": np.linspace(90, 120, 12), "weight": 21.5, "sex": "m", "id": SAMPLES}, SAMPLES).join(
        letters
    )
    header, rows = table.to_csv(index=False).split("\n", 1)
    measured = read("\n".join([header, ",,," + ",1" * 8, ",,," + ",12.5" * 8, rows]), None, trait="bp")
    pd.testing.assert_frame_equal(measured.values, DOSES)
    assert set(measured.sheet.columns) == {"sample", "bp", "weight", "sex"}


def test_a_row_of_the_matrix_as_the_phenotype(read):
    measured = read(text(MIRNAS) + "Stage" + "\tI\tII" * 6 + "\n", None, trait="stage")
    pd.testing.assert_frame_equal(measured.values, MIRNAS)
    assert list(measured.sheet["stage"]) == ["I", "II"] * 6


def test_gaps_cost_only_rows_that_the_filter_drops(read):
    gaps = np.zeros(MIRNAS.shape, dtype=bool)
    gaps[:5, 3:] = True
    complete = without_missing(read(text(MIRNAS.mask(gaps))))
    pd.testing.assert_frame_equal(complete.values, MIRNAS[5:])
    assert "5 features" in complete.notes[-1]
    gaps[7, 2] = True
    with pytest.raises(InputError, match="'hsa-miR-9008-5p' in the sample 'lib03' is missing"):
        without_missing(read(text(MIRNAS.mask(gaps))))
    gaps[:, 2] = True
    with pytest.raises(InputError, match="no value at all for 'lib03'"):
        read(text(MIRNAS.mask(gaps)))


def test_gaps_are_zeros_only_where_they_follow_faintness(read):
    counts = pd.DataFrame(draw_counts(400, level=2.5, spread=2), columns=SAMPLES).add_prefix("m", axis=0)
    logs = np.log2(1e6 * counts / counts.sum() + 1)
    complete = without_missing(read(text(logs.mask(counts == 0))))
    assert list(complete.values.index) == list(counts.index[(counts > 0).sum(axis=1) > 9])
    assert "not detected" in complete.notes[-1]
    with pytest.raises(InputError, match="is missing"):
        without_missing(read(text((logs + 1).mask(np.random.default_rng(0).random(logs.shape) < 0.02))))
