import pytest
from hypothesis import given
from hypothesis import strategies as st

from remir.formats.hmdd import read_hmdd
from remir.formats.mirbase import read_records
from remir.identifiers.mirna import MirnaNames, split_name
from tests.manual import assert_page_says

BOTH_LOCI = ("hsa-mir-16-1", "hsa-mir-16-2")


def pairs(table):
    return set(table.itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("name", "precursors"),
    [
        ("hsa-mir-16-2", ("hsa-mir-16-2",)),
        (" HSA-MIR-16-2", ("hsa-mir-16-2",)),
        ("MIR16-2", ("hsa-mir-16-2",)),
        ("hsa.mir.16.2", ("hsa-mir-16-2",)),
        ("MI02", ("hsa-mir-16-2",)),
        ("hsa-mir-16", BOTH_LOCI),
        ("miR\u201116\u20115p", BOTH_LOCI),
        ("hsa-miR-16-1*", ("hsa-mir-16-1",)),
        ("microRNA-203", ("hsa-mir-203a",)),
        ("MIRLET7A1", ("hsa-let-7a-1",)),
    ],
)
def test_precursors(names, name, precursors):
    assert names.precursors(name) == precursors


@pytest.mark.parametrize(
    ("name", "matures"),
    [
        ("hsa-mir-16-2", ("hsa-miR-16-2-3p", "hsa-miR-16-5p")),
        ("hsa-mir-21", ("hsa-miR-21-3p", "hsa-miR-21-5p")),
        ("hsa-miR-21", ("hsa-miR-21-5p",)),
        ("hsa-miR-21*", ("hsa-miR-21-3p",)),
        ("hsa_mir_21_3P", ("hsa-miR-21-3p",)),
        ("hsa-miR-16-2-5p", ("hsa-miR-16-5p",)),
        ("hsa-miR-203a-3p.2", ("hsa-miR-203a-3p",)),
    ],
)
def test_matures(names, name, matures):
    assert names.matures(name) == matures


def test_let_7_is_a_product_only_when_said_to_be(names):
    assert names.matures("let-7a") == ("hsa-let-7a-3p", "hsa-let-7a-5p")
    assert names.matures("let-7a", as_mature=True) == ("hsa-let-7a-5p",)


def test_the_strict_rule_adds_no_locus_and_revives_nothing(names):
    asked = ["hsa-mir-16", "hsa-mir-203", "hsa-let-7a", "hsa-mir-720", "hsa-miR-21-5p"]
    assert [names.current_precursor(name) for name in asked] == ["hsa-mir-16-1", "hsa-mir-203a", None, None, None]


@pytest.mark.parametrize("name", ["hsa-mir-720", "mmu-mir-21", "Novel 7", "=SUM(A1)", "*"])
def test_names_that_mirbase_lacks_pass_through(names, name):
    assert not names.knows(name)
    assert (names.precursors(name), names.matures(name), names.canonical(name)) == ((name,), (name,), name)


def test_one_canonical_name_for_all_loci_arms_and_releases(names):
    assert {names.canonical(name) for name in [*BOTH_LOCI, "miR-16", "hsa-miR-16-2-3p", "MIMAT01"]} == {"hsa-mir-16"}
    assert names.canonical("hsa-miR-203") == "hsa-mir-203a"
    assert MirnaNames().canonical("miR-9001-2-3p") == "hsa-mir-9001"


def test_match_follows_mirbase_and_falls_back_on_the_stem(names):
    measured = ["hsa-mir-16-2", "hsa-mir-203", "hsa-miR-21-3p", "hsa-mir-9001-1"]
    listed = ["hsa-miR-16", "hsa-miR-16-1-3p", "hsa-miR-203a-3p", "hsa-miR-21", "hsa-miR-21*", "hsa-miR-9001-5p"]
    assert pairs(names.match(measured, listed)) == {
        ("hsa-mir-16-2", "hsa-miR-16"),
        ("hsa-mir-203", "hsa-miR-203a-3p"),
        ("hsa-miR-21-3p", "hsa-miR-21*"),
        ("hsa-mir-9001-1", "hsa-miR-9001-5p"),
    }


def test_the_stem_rule_keeps_arms_loci_letters_and_species_apart():
    measured = ["hsa-mir-16-2", "miR-21-3p", "sim7", "hsa-mir-1"]
    listed = ["hsa-miR-16-5p", "hsa-miR-16-1-3p", "hsa-miR-16b", "mmu-miR-16-5p", "hsa-miR-21-5p", "SIM7-3p", "miR-10"]
    assert pairs(MirnaNames().match(measured, listed)) == {("hsa-mir-16-2", "hsa-miR-16-5p"), ("sim7", "SIM7-3p")}


@pytest.mark.parametrize("files", [["hsa.gff3", "aliases.txt"], ["hairpin.fa", "aliases.txt"], ["aliases.txt"]])
def test_other_files_give_the_same_arms(mirbase, names, files):
    other = MirnaNames.load(mirbase / name for name in files)
    for name in [*BOTH_LOCI, "hsa-mir-203", "hsa-miR-21"]:
        assert other.matures(name) == names.matures(name)


def test_the_first_file_names_a_record(mirbase, write):
    older = write("hairpin.fa", ">hsa-mir-203 MI04 Homo sapiens", "ACGU")
    assert MirnaNames.load([older, mirbase / "miRNA.dat"]).precursors("hsa-mir-203a") == ("hsa-mir-203",)


@given(st.permutations([*BOTH_LOCI, "hsa-mir-21", "hsa-mir-9001-1", "hsa-mir-9001-2", "hsa-mir-15a"]))
def test_loci_with_one_product_are_grouped_in_any_order(names, listed):
    moved = {name: group for name, group in names.product_groups(listed).items() if name != group}
    assert moved == {"hsa-mir-16-2": "hsa-mir-16-1", "hsa-mir-9001-2": "hsa-mir-9001-1"}


@given(
    number=st.from_regex(r"[1-9][0-9]{0,3}[a-z]{0,2}", fullmatch=True),
    locus=st.sampled_from(["", "1", "3", "12"]),
    arm=st.sampled_from(["", "3p", "5p"]),
    species=st.sampled_from(["", "hsa"]),
    separator=st.sampled_from("-._ \u2013"),
    case=st.sampled_from([str, str.upper, str.lower]),
)
def test_any_spelling_splits_into_the_same_parts(number, locus, arm, species, separator, case):
    name = case(separator.join(filter(None, [species, "miR", number, locus, arm])))
    assert split_name(name) == (f"hsa-mir-{number}", locus, arm)


@given(st.text())
def test_any_text_matches_itself(names, name):
    assert (name, name) in pairs(names.match([name], [name]))


def test_a_family_is_the_seed_of_most_of_its_named_members(names):
    members = names.family_members(["miR-21/15abc/16/1907", "let-7/98", "miR-9999"])
    assert members.groupby("family")["mirna"].agg(list).to_dict() == {
        "miR-21/15abc/16/1907": ["hsa-miR-15a-5p", "hsa-miR-16-5p", "hsa-miR-195-5p"],
        "let-7/98": ["hsa-let-7a-5p"],
    }


@pytest.mark.real_data
def test_every_current_name_resolves_to_itself(data, real_names):
    records = read_records(data / "association/mirbase22_miRNA.dat.gz")
    precursors, matures = records.precursors["name"], records.matures["name"]
    assert [name for name in precursors if real_names.precursors(name) != (name,)] == []
    assert [name for name in matures if real_names.matures(name) != (name,)] == []
    canonical = {real_names.canonical(name) for name in [*precursors, *matures]}
    assert [name for name in canonical if real_names.canonical(name) != name] == []


@pytest.mark.real_data
def test_hmdd_2_has_13_renamed_and_13_lost_names(data):
    folder = data / "association"
    release_21 = MirnaNames.load([folder / "mirbase21_hairpin.fa.gz", folder / "mirbase21_aliases.txt.gz"])
    found = {name: release_21.current_precursor(name) for name in read_hmdd(folder / "hmdd_v2.txt.gz")["mirna"]}
    assert sum(current is None for current in found.values()) == 13
    assert sum(current not in (None, name) for name, current in found.items()) == 13
    assert len(set(found.values()) - {None}) == 558


@pytest.mark.real_data
def test_the_manuals_table_of_names(real_names):
    def cell(names):
        return ", ".join(name.removeprefix("hsa-") for name in names)

    names = ["hsa-mir-16-2", "hsa-mir-16", "miR-16-5p", "HSA-MIR-124A-1", "hsa-mir-21", "hsa-miR-21", "hsa-miR-21*"]
    for name in [*names, "novel_7"]:
        row = [f"`{name}`", cell(real_names.precursors(name)), cell(real_names.matures(name))]
        assert_page_says("docs/references.md", " | ".join([*row, f"`{real_names.canonical(name)}`"]))


@pytest.mark.real_data
def test_the_stem_rule_finds_nearly_all_real_arms(data, real_names):
    precursors = read_records(data / "association/mirbase22_miRNA.dat.gz").precursors["name"]
    true = pairs(real_names.match(precursors, real_names.seeds()))
    guessed = pairs(MirnaNames().match(precursors, real_names.seeds()))
    counts = f"it finds {len(true & guessed):,} and adds {len(guessed - true)} wrong ones"
    assert_page_says("docs/references.md", f"Of the {len(true):,} links", counts)


@pytest.mark.parametrize("joined", ["hsa-miR-21-5p/16-5p", "hsa-miR-21-5p+hsa-miR-16-5p", "miR-21-5p / miR-16-5p"])
def test_a_joined_name_stands_for_each_of_its_members(names, joined):
    table = ["hsa-miR-16-5p", "hsa-miR-21-3p", "hsa-miR-21-5p"]
    for known in (names, MirnaNames()):
        assert known.match([joined], table)["mirna"].tolist() == ["hsa-miR-16-5p", "hsa-miR-21-5p"]
    assert names.knows(joined)
    assert names.matures(joined) == ("hsa-miR-16-5p", "hsa-miR-21-5p")
    assert names.matures("ratio a/b") == ("ratio a/b",)
    assert MirnaNames().matures("hsa-let-7a-5p/7c-5p/98-5p") == ("hsa-let-7a-5p", "hsa-let-7c-5p", "hsa-miR-98-5p")
