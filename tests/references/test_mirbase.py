import html

import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.mirbase import read_coordinates, read_families, read_names, read_records
from tests.manual import assert_page_says

FILES = ["miRNA.dat", "hairpin.fa", "hsa.gff3", "aliases.txt", "miFam.dat"]


def test_records_are_human_with_references_and_mature_sequences(mirbase):
    records = read_records(mirbase / "miRNA.dat")
    assert len(records.precursors) == 7
    assert records.precursors.iloc[0][["accession", "name", "pmids"]].tolist() == [
        "MI01",
        "hsa-mir-16-1",
        ("111", "222"),
    ]
    assert records.matures.iloc[1].tolist() == ["MIMAT02", "hsa-miR-16-1-3p", "UAAAAACCACGUACGUACGUAC", "MI01"]


def test_fasta_joins_lines(mirbase):
    fasta, records = read_names(mirbase / "hairpin.fa"), read_records(mirbase / "miRNA.dat")
    columns = ["accession", "name", "sequence"]
    assert fasta[columns].to_numpy().tolist() == records.precursors[columns].to_numpy().tolist()


def test_coordinates_drop_the_copy_number_from_accessions(mirbase):
    assert read_coordinates(mirbase / "hsa.gff3").to_numpy()[:2].tolist() == [
        ["MI01", "hsa-mir-16-1", "", "chr1", 101, 144, "-"],
        ["MIMAT01", "hsa-miR-16-5p", "MI01", "chr1", 101, 122, "-"],
    ]


def test_families_and_aliases(mirbase):
    families = read_families(mirbase / "miFam.dat").set_index("accession")["family"]
    assert families.to_dict() == {"MI01": "mir-15", "MI06": "mir-15", "MI05": "let-7"}
    aliases = read_names(mirbase / "aliases.txt")
    assert aliases.query("accession == 'MI04'")["name"].tolist() == ["hsa-mir-203", "hsa-mir-203a"]


@pytest.mark.parametrize("name", FILES)
def test_a_file_served_as_html_reads_the_same(mirbase, tmp_path, name):
    (tmp_path / name).write_text("<p>" + html.escape((mirbase / name).read_text()).replace("\n", "<br>") + "</p>")
    pd.testing.assert_frame_equal(read_names(tmp_path / name), read_names(mirbase / name))


@pytest.mark.parametrize("read", [read_records, read_coordinates, read_families, read_names])
def test_another_file_is_refused_by_name(write, read):
    with pytest.raises(InputError, match=r"page\.txt holds no human"):
        read(write("page.txt", "<html><body>Not found</body></html>"))


def test_a_cut_file_is_refused(mirbase, tmp_path):
    (tmp_path / "cut.dat").write_text((mirbase / "miRNA.dat").read_text()[:-30])
    with pytest.raises(InputError, match="cut short"):
        read_records(tmp_path / "cut.dat")


@pytest.mark.real_data
def test_release_22_has_its_published_counts_and_agrees_with_the_other_files(data):
    folder = data / "association"
    records = read_records(folder / "mirbase22_miRNA.dat.gz")
    assert (len(records.precursors), records.matures["accession"].nunique()) == (1917, 2656)
    assert_page_says("docs/sources.md", f"miRBase's {records.matures['accession'].nunique():,} human ones")
    hairpins = read_names(folder / "mirbase21_hairpin.fa.gz")
    assert len(hairpins) == 1881
    both = hairpins.merge(records.precursors, on="accession")
    assert (both["sequence_x"] == both["sequence_y"]).mean() > 0.97
    placed = read_coordinates(folder / "mirbase22_hsa.gff3").query("precursor != ''")
    links = ["accession", "name", "precursor"]
    assert len(placed.merge(records.matures[links].drop_duplicates(), on=links)) == len(placed)
