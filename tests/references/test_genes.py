import gzip

import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.annotation import read_annotation
from remir.identifiers.genes import GeneSymbols, Orthologs, strip_versions

GENES = [["ENSG01", "AAA", "mRNA"], ["ENSG02", "RP11-3.7", "lncRNA"], ["ENSG03", "CCC", ""]]


def test_only_ensembl_and_refseq_ids_lose_a_version():
    names = pd.Series(["ENSG01.12", "ENSRNOG02.1", "ENSG03.4_PAR_Y", "NM_04.2", "RP11-34P13.7", "AC0123.1"])
    assert strip_versions(names).tolist() == [
        "ENSG01",
        "ENSRNOG02",
        "ENSG03_PAR_Y",
        "NM_04",
        "RP11-34P13.7",
        "AC0123.1",
    ]


def test_approved_beats_previous_beats_alias(write):
    hgnc = write(
        "hgnc_complete_set.txt",
        "hgnc_id | symbol | alias_symbol | prev_symbol | entrez_id | ensembl_gene_id",
        'HGNC:1 | AAA | "OLD|SHARED|C1orf2" |  | 11 | ENSG01',
        'HGNC:2 | C1orf2 | SHARED | "OLD|OLDER" | 22 | ENSG02',
    )
    mapped = GeneSymbols.load(hgnc).current(["C1ORF2", "old", "ENSG01.5", "22", "Shared", "new", ""])
    assert mapped["symbol"].tolist() == ["C1orf2", "C1orf2", "AAA", "C1orf2", "Shared", "new", ""]
    assert mapped["outcome"].tolist() == ["current", "renamed", "renamed", "renamed", "ambiguous", "unknown", "unknown"]


@pytest.mark.parametrize("has_header", [False, True])
def test_orthologs_say_what_was_lost(write, has_header):
    groups = [(1, 9606, "TP1"), (1, 10090, "Trp1"), (2, 10090, "Alone"), (3, 9606, "H1"), (3, 9606, "H2")]
    groups += [(3, 10090, "H2"), (3, 10090, "H3"), (1, 10116, "Rat1")]
    lines = [f"{group} | {taxon} | {number} | {symbol}" for number, (group, taxon, symbol) in enumerate(groups)]
    header = ["HID | Taxonomy | Gene.ID | Gene.Symbol"] if has_header else []
    orthologs = Orthologs.load(write("homologene.data", *header, *lines))
    mapped = orthologs.to_human(["TRP1", "1", "H2", "H3", "Alone", "Rat1"], "mouse")
    assert mapped["symbol"].tolist() == ["TP1", "TP1", "H2", "", "", ""]
    assert mapped["outcome"].tolist() == ["mapped", "mapped", "mapped", "ambiguous", "no ortholog", "unknown"]
    with pytest.raises(InputError, match="'dog' is not one of"):
        orthologs.to_human(["Trp1"], "dog")


@pytest.mark.parametrize("load", [GeneSymbols.load, Orthologs.load])
def test_another_table_is_refused(write, load):
    with pytest.raises(InputError, match=r"other\.tsv is not"):
        load(write("other.tsv", "a | b", "c | d"))


@pytest.mark.parametrize(
    "lines",
    [
        ["gene_id | gene_name | gene_type", "ENSG01.1 | AAA | protein_coding", "ENSG02.9 | RP11-3.7 | lincRNA"],
        [
            "Gene stable ID | Symbol | Biotype",
            "ENSG01 | AAA | mRNA",
            "ENSG01 | AAA | mRNA",
            "ENSG02 | RP11-3.7 | LncRNA",
        ],
        [
            "# gene-model: GENCODE v36",
            "gene_id | gene_name | gene_type | unstranded",
            "N_unmapped |  |  | 5",
            "ENSG01.1 | AAA | protein_coding | 1",
            "ENSG02.9 | RP11-3.7 | lncRNA | 2",
        ],
    ],
)
def test_annotation_tables(write, lines):
    table = read_annotation(write("genes.tsv", *lines, "ENSG03 | CCC | processed_pseudogene"))
    assert table[["gene_id", "gene_symbol", "rna_type"]].to_numpy().tolist() == GENES


@pytest.mark.parametrize("key", ["gene_type", "gene_biotype"])
def test_gtf(tmp_path, key):
    text = "##description: made up\n" + "".join(
        f'chr1\tx\t{feature}\t1\t9\t.\t+\t.\tgene_id "{gene}.1"; {key} "{biotype}"; gene_name "{symbol}"; level 2;\n'
        for (gene, symbol, _), biotype in zip(GENES, ["protein_coding", "antisense", "miRNA"], strict=True)
        for feature in ("gene", "exon")
    )
    path = tmp_path / "genes.gtf.gz"
    path.write_bytes(gzip.compress(text.encode()))
    assert read_annotation(path)[["gene_id", "gene_symbol", "rna_type"]].to_numpy().tolist() == GENES
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        read_annotation(path)


def test_hgncs_and_plain_words_for_biotypes(write):
    lines = ["a | gene with protein product", "b | RNA, long non-coding", "c | long noncoding RNA", "d | RNA, micro"]
    table = read_annotation(write("genes.tsv", "symbol | type", *lines))
    assert table["rna_type"].tolist() == ["mRNA", "lncRNA", "lncRNA", ""]


def test_a_symbol_serves_as_the_id(write):
    table = read_annotation(write("genes.csv", "symbol,type", "AAA,lncRNA"))
    assert table.to_numpy().tolist() == [["AAA", "AAA", "lncRNA", "lncRNA"]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["gene_id,biotype", "a,mRNA", "a,lncRNA"], "line 3: 'a' is listed again"),
        (["gene_id,gene_name", "a,b"], "no column 'biotype'"),
        (["length,biotype", "1,mRNA"], "needs a column 'gene_id'"),
    ],
)
def test_unusable_annotation_is_refused(write, lines, message):
    with pytest.raises(InputError, match=message):
        read_annotation(write("genes.csv", *lines))


@pytest.mark.real_data
def test_gencode_has_its_published_numbers_of_genes(data):
    v22 = read_annotation(data / "cerna/annotation/gencode.gene.info.v22.tsv.gz")["rna_type"].value_counts()
    assert (v22["mRNA"], v22["lncRNA"]) == (19_814, 14_855)
    v36 = read_annotation(next((data / "cerna/gdc_formats").glob("*star_gene_counts.tsv")))
    assert (len(v36), (v36["rna_type"] == "mRNA").sum()) == (60_660, 19_962)


@pytest.mark.real_data
def test_mouse_genes_reach_current_human_symbols(data):
    human = Orthologs.load(data / "genesets/homologene_human_mouse_rat.tsv.gz").to_human(["Trp53", "Atp5b"], "mouse")
    current = GeneSymbols.load(data / "genesets/hgnc_symbol_aliases.tsv.gz").current(human["symbol"])
    assert current["symbol"].tolist() == ["TP53", "ATP5F1B"]
