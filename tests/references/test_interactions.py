import gzip
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.errors import InputError
from remir.formats.interactions import COLUMNS, read_interactions
from remir.identifiers.genes import GeneSymbols
from remir.identifiers.targets import on_annotation, with_current_symbols


def rows(table, *columns):
    return list(table[list(columns)].itertuples(index=False, name=None))


@pytest.fixture
def families(write):
    return write(
        "miR_Family_Info.txt",
        "miR family | Seed+m8 | Species ID | MiRBase ID | Mature sequence | Family Conservation? | MiRBase Accession",
        "miR-15-5p/16-5p | AAAAAAC | 9606 | hsa-miR-16-5p | UAAAAAACA | 2 | MIMAT01",
        "miR-15-5p/16-5p | AAAAAAC | 9606 | hsa-miR-15a-5p | UAAAAAACA | 2 | MIMAT09",
        "miR-15-5p/16-5p | AAAAAAC | 10090 | mmu-miR-16-5p | UAAAAAACA | 2 | MIMAT90",
        "miR-203-3p.1 | ACCCCCC | 9606 | hsa-miR-203a-3p.1 | UACCCCCCA | -1 | MIMAT06",
    )


@pytest.fixture
def targetscan(write):
    return write(
        "Predicted_Targets_Info.txt",
        "miR Family | Gene ID | Gene Symbol | Transcript ID | Species ID | UTR start | Seed match | PCT",
        "miR-15-5p/16-5p | ENSG01.3 | AAA | ENST01.1 | 9606 | 10 | 8mer | 0.9",
        "miR-15-5p/16-5p | ENSG01.3 | AAA | ENST01.1 | 9606 | 90 | 8mer | NULL",
        "miR-15-5p/16-5p | ENSG02.1 | BBB | ENST02.1 | 10090 | 10 | 8mer | 0.9",
        "miR-203-3p.1 | ENSG03.1 | CCC | ENST03.1 | 9606 | 10 | 8mer | 0.9",
    )


@pytest.fixture
def mirdb(tmp_path):
    path = tmp_path / "miRDB.txt.gz"
    text = "cfa-miR-1\tXM_1\t99\nhsa-miR-16-5p\tNM_1\t80.5\nhsa-miR-16-5p\tNM_2\t95\nhsa-miR-21-5p\tNM_3\t60\n"
    path.write_bytes(gzip.compress(text.encode()))
    return path


@pytest.fixture
def mircode(write):
    return write(
        "mircode.txt",
        "gene_id | gene_symbol | gene_class | microrna | seed_pos | seed_type",
        "ENSG01.2 | AAA | lncRNA | miR-15abc/16/1907 | chr1:1 | 8-mer",
        "ENSG01.2 | AAA | lncRNA | miR-9999 | chr1:9 | 8-mer",
    )


def test_targetscan_gives_human_members(targetscan, families, tmp_path):
    with zipfile.ZipFile(tmp_path / "targets.txt.zip", "w") as archive:
        archive.write(targetscan, targetscan.name)
    table = read_interactions([tmp_path / "targets.txt.zip", families])
    assert rows(table, *COLUMNS) == [
        ("hsa-miR-15a-5p", "ENSG01", "AAA", "TargetScan"),
        ("hsa-miR-16-5p", "ENSG01", "AAA", "TargetScan"),
        ("hsa-miR-203a-3p", "ENSG03", "CCC", "TargetScan"),
    ]
    pd.testing.assert_frame_equal(table, read_interactions([families, targetscan]))


@pytest.mark.parametrize(
    "lines",
    [
        ("Transcript ID | Gene Symbol | miRNA family | Species ID", "T | CCC | ACCCCCC | 9606", "T | D | ACCCCCC | 1"),
        ("seed_m8 | gene_symbol | sites", "ACCCCCC | CCC | 2"),
        ("Gene ID | Gene Symbol | Gene Tax ID | miRNA", "ENSG03.1 | CCC | 9606 | hsa-miR-203a-3p"),
    ],
)
def test_targetscans_other_tables(write, families, lines):
    table = read_interactions([write("t.txt", *lines), families])
    assert rows(table, "mirna", "gene_symbol", "database") == [("hsa-miR-203a-3p", "CCC", "TargetScan")]


def test_mirdb_keeps_confident_human_targets_once_a_gene(write, mirdb):
    genes = {"NM_1": "AAA", "NM_2": "AAA", "NM_3": "BBB", "XM_1": "DOG"}
    flat = write("refFlat.txt", *(f"{g} | {t} | chr1 | + | 1 | 9 | 1 | 9 | 1 | 1, | 9," for t, g in genes.items()))
    plain = write("map.csv", "transcript,symbol", *(f"{t}.2,{g}" for t, g in genes.items()))
    for companion in (flat, plain):
        assert rows(read_interactions([mirdb, companion]), "mirna", "gene_symbol") == [("hsa-miR-16-5p", "AAA")]


def test_mirtarbase_leaves_out_refuted_pairs_and_other_species(write):
    path = write(
        "miRTarBase_MTI.csv",
        "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Experiments,Support Type",
        'M1,hsa-miR-21,hsa,AAA,"Western blot, qPCR",Functional MTI (WeaK)',
        "M2,hsa-miR-21,hsa,BBB,Reporter,Non-Functional MTI",
        "M2,hsa-miR-21,hsa,BBB,Reporter//Other,",
        "M3,hsa-miR-21,hsa,,Reporter,Functional MTI",
        "M4,mmu-miR-21,mmu,Ccc,Reporter,Functional MTI",
    )
    assert rows(read_interactions([path]), "mirna", "gene_symbol") == [("hsa-miR-21", "AAA")]


def test_mircode_families_become_mirnas(mircode, names):
    table = read_interactions([mircode], names)
    assert rows(table, "mirna", "gene_id") == [(f"hsa-miR-{name}-5p", "ENSG01") for name in ("15a", "16", "195")]


def test_encori_has_notes_above_its_header(write):
    path = write(
        "encori.tsv",
        "#please cite:",
        "#Authors, a title, a journal",
        "miRNAid | miRNAname | geneID | geneName | geneType",
        "MIMAT01 | hsa-miR-16-5p | ENSG01 | AAA | lncRNA",
    )
    assert rows(read_interactions([path]), *COLUMNS) == [("hsa-miR-16-5p", "ENSG01", "AAA", "ENCORI")]


def test_mir2disease_targets_are_split(write):
    path = write(
        "miRtar.txt",
        '"Pairs validated by reporter assays, from the references"',
        "",
        "miRNA | Validated target | Pub Date | Reference",
        'hsa-miR-21 | "AAA(p27), BBB" | 2008 | "An unpaired quotation',
        "hsa-miR-16 | unknown | 2008 | A title",
    )
    assert rows(read_interactions([path]), "gene_symbol", "database") == [
        (name, "miR2Disease") for name in ("AAA", "BBB", "p27")
    ]


def test_plain_tables_keep_any_names(write):
    first = write("mine.csv", "MiRNA;Gene", "sim-1;ENSG01.4", "mmu-miR-21;RP11-34P13.7", "sim-1;ENSG01.4")
    second = write("mine.other.tsv", "gene_id | mirna | gene_symbol | note", "g1 | sim-2 | NA | x")
    assert rows(read_interactions([first, second]), *COLUMNS) == [
        ("mmu-miR-21", "", "RP11-34P13.7", str(first)),
        ("sim-1", "ENSG01", "", str(first)),
        ("sim-2", "g1", "", str(second)),
    ]


def test_one_mirnas_list_from_targetscans_website_gives_symbols_and_not_descriptions(write):
    path = write("miR-21.txt", "Target gene | Gene name | Representative miRNA", "AAA | a finger protein | miR-21-5p")
    assert rows(read_interactions([path]), "mirna", "gene_symbol") == [("miR-21-5p", "AAA")]


@pytest.mark.parametrize("identifier", ["5728", "ENSG00000171862"])
def test_a_gene_name_beside_an_id_is_the_symbol(write, identifier):
    path = write("mine.txt", "mirna | target_gene | gene_name", f"miR-21-5p | {identifier} | PTEN")
    assert rows(read_interactions([path]), "mirna", "gene_symbol") == [("miR-21-5p", "PTEN")]


def test_no_files_give_an_empty_table():
    assert list(read_interactions([]).columns) == COLUMNS


def test_a_missing_companion_is_named(targetscan, mirdb, mircode, families, write):
    other_release = write("seeds.tsv", "mirna | seed_m8", "hsa-miR-1 | UUUUUUU")
    for paths, message in [
        ([targetscan], "miR_Family_Info.txt"),
        ([mirdb, families], "refFlat.txt"),
        ([mircode], "miRNA.dat"),
        ([families], "only companions"),
        ([targetscan, other_release], "same release"),
    ]:
        with pytest.raises(InputError, match=message):
            read_interactions(paths)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["mirna | score", "a | 1"], "needs a column 'gene_id' or 'gene_symbol'"),
        (["regulator | gene_id", "a | b"], "no column 'mirna'"),
        (["mirna | gene_id"], "no usable pair"),
        (["miRNA | Target Gene | Support Type", "mmu-miR-1 | Aaa | Functional MTI"], "only human rows"),
        (["mirna | gene_id", "a | b", " | c"], "line 3: the miRNA is empty"),
        (["mirna | gene_symbol", "a | b", "a | c;d"], "line 3: 'c;d' holds several names"),
        ([""], "is empty"),
    ],
)
def test_an_unusable_table_is_refused(write, lines, message):
    with pytest.raises(InputError, match=rf"pairs\.tsv.*{message}"):
        read_interactions([write("pairs.tsv", *lines)])


def test_a_precursor_has_the_targets_of_its_arms(write, names):
    table = read_interactions([write("t.csv", "mirna,gene", "hsa-miR-16,A", "hsa-miR-16-1-3p,B", "hsa-miR-21-5p,C")])
    found = names.match(["hsa-mir-16-1", "hsa-mir-16-2", "hsa-mir-195"], table["mirna"].unique()).merge(
        table, on="mirna"
    )
    assert rows(found, "query", "gene_symbol") == [("hsa-mir-16-1", "A"), ("hsa-mir-16-1", "B"), ("hsa-mir-16-2", "A")]


def test_genes_are_found_by_id_then_symbol_then_current_symbol(write):
    lines = ["a,ENSG01,TWIN", "b,ENSG99,twin", "c,,NEW", "d,,LOST", "e,TWIN,", "f,,g5"]
    table = read_interactions([write("t.csv", "mirna,gene_id,gene_symbol", *lines)])
    annotation = pd.DataFrame(
        {"gene_id": ["ENSG01", "ENSG02", "ENSG03", "g5"], "gene_symbol": ["TWIN", "TWIN", "OLD", "E"]}
    )
    symbols = GeneSymbols.load(write("hgnc.csv", "Symbol,Approved.Symbol", "OLD,NEW", "NEW,NEW", "LOST,FOUND"))
    placed = on_annotation(table, annotation, symbols).groupby("mirna")["gene_id"].agg(" ".join)
    assert placed.to_dict() == {"a": "ENSG01", "b": "ENSG01 ENSG02", "c": "ENSG03", "e": "ENSG01 ENSG02", "f": "g5"}
    assert with_current_symbols(table, symbols)["gene_symbol"].tolist() == ["TWIN", "twin", "NEW", "FOUND", "", "g5"]


@pytest.mark.real_data
def test_real_tables_hold_the_edges_known_to_be_in_them(data, real_names):
    folder = data / "cerna/interactions"
    table = read_interactions([*folder.glob("targetscan*"), *folder.glob("mirdb*")])
    found = real_names.match(["hsa-mir-218-1", "hsa-mir-222"], table["mirna"].unique()).merge(table, on="mirna")
    edges = found[
        found["gene_symbol"].isin(["KLF9", "SOD2"]) & found["mirna"].isin(["hsa-miR-218-5p", "hsa-miR-222-3p"])
    ]
    assert set(rows(edges, "query", "gene_symbol", "database")) == {
        ("hsa-mir-218-1", "KLF9", "TargetScan"),
        ("hsa-mir-218-1", "KLF9", str(folder / "mirdb_v6_score80.tsv.gz")),
    }
    validated = read_interactions([data / "association/hsa_MTI.csv.gz"])
    # The few others were withdrawn from miRBase.
    assert validated["mirna"].drop_duplicates().map(real_names.knows).mean() > 0.98


@pytest.mark.real_data
def test_members_of_named_families_are_targetscans_own(data, real_names):
    listed = pd.read_csv(data / "cerna/interactions/targetscan_families.tsv.gz", sep="\t")
    by_seed = listed["mirna"].str.replace(r"\.\d$", "", regex=True).groupby(listed["seed_m8"])
    seeds = {
        "let-7/98/4458/4500": "GAGGUAG",
        "miR-1ab/206/613": "GGAAUGU",
        "miR-17/17-5p/20ab/20b-5p/93/106ab/427/518a-3p/519d": "AAAGUGC",
        "miR-148ab-3p/152": "CAGUGCA",
        "miR-218/218a": "UGUGCUU",
    }
    members = real_names.family_members(seeds).groupby("family")["mirna"].agg(set)
    assert members.to_dict() == {family: set(by_seed.get_group(seed)) for family, seed in seeds.items()}


@given(st.lists(st.tuples(st.sampled_from(["miR-1", " miR-2"]), st.sampled_from(["A ", "NA", "ENSG01.2"])), max_size=6))
def test_a_bare_table_reads_as_one_with_a_note_does(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("plain") / "targets.csv"
    text = "Score,microRNA,Target\n" + "".join(f"1,{mirna},{gene}\n" for mirna, gene in [*pairs, ("miR-3", "B")])
    path.write_text(text)
    bare = read_interactions([path])
    path.write_text(f"{text}# a note\n")
    pd.testing.assert_frame_equal(bare, read_interactions([path]))
