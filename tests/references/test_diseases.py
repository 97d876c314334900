import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.hmdd import read_hmdd
from remir.formats.mir2disease import read_mir2disease, read_validated_targets

QUOTE = '"Unpaired, as in café'
LAYOUTS = {
    "2.0": [f"1 | hsa-mir-21 | Carcinoma, Renal Cell  | 11 | {QUOTE}", "2 | hsa-mir-16 | Sepsis | 22 | up"],
    "3.2": [
        "category | mir | disease | pmid | description",
        f"genetics | hsa-mir-21 | Carcinoma, Renal Cell | 11 | {QUOTE}",
        "that runs on",
        "other | hsa-mir-16 | Sepsis | 22 | up",
    ],
    "4.0": [
        "code | PMID | miRNA | disease | description",
        f'genetics | 11 | hsa-mir-21 | "Carcinoma, Renal Cell" | {QUOTE}',
        "other | 22 | hsa-mir-16 | Sepsis | up",
    ],
    "user": ["miRNA,Disease,PubMed ID", 'hsa-mir-21,"Carcinoma, Renal Cell",11', "hsa-mir-16,Sepsis,22"],
}
EXPECTED = [["hsa-mir-21", "Carcinoma, Renal Cell", "11"], ["hsa-mir-16", "Sepsis", "22"]]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_hmdd_layout_gives_the_same_evidence(write, layout, encoding):
    table = read_hmdd(write("hmdd.txt", *LAYOUTS[layout], encoding=encoding))
    assert table[["mirna", "disease", "pmid"]].to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("written", ["17965831.0", "17,965,831", "17\u00a0965\u00a0831", "1.7965831E+07"])
def test_a_pubmed_id_survives_a_spreadsheet(write, written):
    table = read_hmdd(write("pairs.tsv", "mirna | disease | pmid", f"a | b | {written}", "a | c | n/a"))
    assert table["pmid"].tolist() == ["17965831", ""]


def test_a_workbook_may_have_line_breaks_in_a_description(tmp_path):
    written = pd.DataFrame(EXPECTED, columns=["mir", "disease", "pmid"]).astype({"pmid": int})
    written.assign(description='two\n"lines"').to_excel(tmp_path / "hmdd.xlsx", index=False)
    assert read_hmdd(tmp_path / "hmdd.xlsx")[["mirna", "disease", "pmid"]].to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["mirna,disease", "a,b", "c,"], "line 3: the disease is empty"),
        (["mirna,disease"], "no associations"),
        (["mirna,gene", "a,b"], "no column 'disease'"),
    ],
)
def test_an_unusable_association_table_is_refused(write, lines, message):
    with pytest.raises(InputError, match=message):
        read_hmdd(write("pairs.csv", *lines))


def test_mir2disease_download_and_dump_agree(write):
    download = write("AllEntries.txt", 'hsa-miR-21 | colon cancer | up | microarray | 2008 | "A title', "on two lines")
    dump = write(
        "dump.tsv",
        "miRNA | DOID | Disease | Expression | Method | target | tarbase | year",
        "hsa-miR-21 | 1 | colon cancer | up | microarray | AAA/p21 and BBB | CCC | 2008",
    )
    for path in (download, dump):
        assert read_mir2disease(path).to_numpy().tolist() == [
            ["hsa-miR-21", "colon cancer", "up", "microarray", "2008", ""]
        ]
    assert read_validated_targets(dump)["gene_symbol"].tolist() == ["AAA", "p21", "BBB"]


def test_the_two_mir2disease_downloads_are_not_mistaken_for_each_other(write):
    targets = write("miRtar.txt", "miRNA | Validated target | Pub Date | Reference", "hsa-miR-21 | AAA | 2008 | Title")
    with pytest.raises(InputError, match="targets, not"):
        read_mir2disease(targets)
    with pytest.raises(InputError, match="no column 'target'"):
        read_validated_targets(write("AllEntries.txt", "hsa-miR-21 | colon cancer | up | microarray | 2008 | Title"))


@pytest.mark.real_data
def test_real_files_keep_every_row(data):
    assert len(read_hmdd(data / "association/hmdd_v2.txt.gz")) == 10_381
    later = read_hmdd(data / "association/hmdd_v3.2_causal_info.xlsx")
    assert (len(later), (later["mesh_name"] == "").sum()) == (35_547, 3_200)
    assert len(read_mir2disease(data / "cerna/disease/mir2disease.tsv.gz")) == 2_329
