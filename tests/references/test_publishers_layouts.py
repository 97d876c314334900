"""Made-up rows under the publishers' own headers, with the quirks that their genuine files show."""

import pandas as pd
import pytest

from remir.formats.agilent import read_agilent
from remir.formats.annotation import read_annotation
from remir.formats.hmdd import read_hmdd
from remir.formats.interactions import read_interactions
from remir.formats.lncrnadisease import read_lncrna_diseases
from remir.formats.platforms import read_probe_symbols
from remir.formats.string import read_edges
from remir.identifiers.genes import GeneSymbols, through_refseq
from remir.sources.verify import verify_content, verify_reply


def test_mirtarbase_10_has_other_species_genes_and_no_last_line_end(tmp_path):
    path = tmp_path / "miRTarBase_SE_WR.csv"
    path.write_text(
        "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),Experiments,"
        "Support Type,References (PMID)\n"
        "MIRT1,hsa-miR-1-3p,hsa,fishy,1,dre,Luciferase reporter assay,Functional MTI,1\n"
        "MIRT2,hsa-miR-1-3p,hsa,AAA,2,hsa,Reporter assay//Western blot,Functional MTI (Weak),2"
    )
    verify_content(path)
    verify_reply(path)
    assert read_interactions([path])["gene_symbol"].tolist() == ["AAA"]


def test_hgnc_quotes_its_lists_and_may_name_another_transcript_than_mane(write):
    path = write(
        "hgnc_complete_set.txt",
        "hgnc_id | symbol | name | status | alias_symbol | prev_symbol | entrez_id | refseq_accession | mane_select",
        'HGNC:1 | AAA | a, b | Approved | "P(k)|A-2" | "OLD1|OLD2" | 7 | NM_000001 | "ENST00000000001.9|NM_000002.6"',
        "HGNC:2 | BBB | c | Approved |  |  |  |  | ",
    )
    names = ["P(k)", "OLD2", "7", "NM_000001", "NM_000002.5", "ENST00000000001"]
    assert set(GeneSymbols.load(path).current(names)["symbol"]) == {"AAA"}


def test_strings_descriptions_hold_commas_semicolons_and_quotation_marks(write):
    info = write(
        "9606.protein.info.v12.0.txt",
        "#string_protein_id | preferred_name | protein_size | annotation",
        "9606.ENSP1 | AAA | 180 | One, two, three; four; of 'Arg-118', and 5\" more; a, b, c [...] ",
        "9606.ENSP2 | BBB | 277 | [Five (six)] seven, eight; nine, ten, and so on.",
    )
    links = write("links.txt", "protein1 protein2 combined_score", "9606.ENSP1 9606.ENSP2 490")
    assert read_edges([links, info]).to_numpy().tolist() == [["AAA", "BBB"]]


def test_hmdd_4_begins_with_a_byte_order_mark(write):
    path = write(
        "alldata_v4.txt",
        "code | PMID | miRNA | disease | description",
        'target gene | 1 | hsa-mir-1 | Carcinoma, Made-Up | "PPARγ, and an unpaired mark',
        "genetics_knock down_suppress | 2 | hsa-mir-2 | Wound Healing | Words.",
        encoding="utf-8-sig",
    )
    assert read_hmdd(path)[["category", "disease"]].to_numpy().tolist() == [
        ["target gene", "Carcinoma, Made-Up"],
        ["genetics_knock down_suppress", "Wound Healing"],
    ]


def test_an_annotation_is_told_by_content_not_by_name(write):
    star = write("named.gtf", "gene_id | gene_name | gene_type | unstranded", "ENSG01.1 | AAA | lncRNA | 5")
    notes = 'gene_id "ENSG01.1"; gene_type "lncRNA"; gene_name "AAA";'
    gtf = write("named.tsv", "##provider: GENCODE", f"chr1 | HAVANA | gene | 1 | 9 | . | + | . | {notes}")
    pd.testing.assert_frame_equal(read_annotation(star), read_annotation(gtf))


def test_a_transcript_without_a_gene_does_not_make_a_probe_ambiguous(write):
    path = write("platform.tsv", "ID | gene_assignment", "a | NM_1 // AAA // x /// ENST1 // --- // y", "b | ---")
    assert read_probe_symbols(path, pd.Index(["a", "b"])).tolist() == ["AAA", ""]


def test_a_compact_agilent_export_gets_its_genes_through_refseq(write):
    spots = [(1, "DarkCorner", "DarkCorner"), (0, "A_1", "NM_1"), (0, "A_2", "A_2"), (0, "A_3", "NR_2.3")]
    spots += [(0, "A_4", "THC123"), (0, "A_5", "NM_9")]
    path = write(
        "GSM1.txt",
        "TYPE | integer | text | text | float",
        "FEATURES | ControlType | ProbeName | SystematicName | gProcessedSignal",
        *(f"DATA | {control} | {probe} | {name} | 5.5" for control, probe, name in spots),
    )
    human = write("refFlat.txt", "AAA | NM_1 | chr1 | + | 1 | 9 | 1 | 9 | 1 | 1, | 9,")
    mouse = write("mouse.tsv", "accession | symbol", "NR_2 | Bbb")
    genes = through_refseq(read_agilent(path, [""])["symbol"], [human, mouse])
    assert genes.tolist() == ["", "AAA", "", "Bbb", "", "NM_9"]


@pytest.mark.real_data
def test_a_genuine_agilent_file_has_the_same_genes_without_its_gene_names(data, tmp_path):
    whole = data / "formats" / "GSM361301.agilent_two_colour.head.txt"
    head, _, table = whole.read_text(encoding="latin-1").partition("FEATURES\t")
    rows = [line.split("\t") for line in f"FEATURES\t{table}".splitlines()]
    place = rows[0].index("GeneName")
    compact = tmp_path / "compact.txt"
    compact.write_text(head + "".join("\t".join(row[:place] + row[place + 1 :]) + "\n" for row in rows))
    named, bare = (read_agilent(path, ["gProcessedSignal"])["symbol"] for path in (whole, compact))
    genes = through_refseq(bare, [data / "offtarget" / "let7a_accession_to_symbol.tsv.gz"])
    assert (genes == named).sum() > 10


@pytest.mark.real_data
def test_the_genuine_lncrnadisease_workbook(data):
    assert len(read_lncrna_diseases(data / "cerna/disease/lncrnadisease_v2_experimental.xlsx")) == 7696
