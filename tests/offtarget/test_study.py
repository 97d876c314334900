"""The study as a user runs it in a notebook, on simulated screens with planted seeds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import remir
from remir.errors import InputError
from remir.identifiers.matures import MatureSequences
from remir.studies.offtarget.findings import sirnas
from remir.studies.offtarget.findings.strands import strands_of
from remir.studies.offtarget.results import Reagent
from remir.studies.offtarget.simulate import MIRNAS, SIRNAS
from tests.offtarget.builders import screen

FIRST, SECOND, THIRD = MIRNAS[:3]


def genes_of(answer, kind):
    return set(answer.findings["gene"][answer.findings["response"] == kind])


def verdicts(answer):
    return answer.tables["findings/seed_effects"][["mirna", "strand", "verdict"]].to_numpy().tolist()


def without_common(world):
    return replace(world, common=0 * world.common)


def test_whole_study_tells_seeds_on_target_and_common_changes_apart(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [*SIRNAS, FIRST])
    sheet["target"] = np.where(sheet["mirna"].isin(SIRNAS), world.genes[world.silenced].lower(), "")
    answer = remir.offtarget(counts, sheet, **options | {"published": True, "trials": 2, "scrambles": 1})

    seeds, targets = answer.tables["findings/seeds"], answer.tables["findings/targets"]
    assert dict(zip(seeds["mirna"], seeds["seed"], strict=True)) == {n: world.guides[n][1:8] for n in [*SIRNAS, FIRST]}
    assert list(seeds["source"]) == list("guide of " + seeds["mirna"])
    for name, found in targets.groupby("mirna")["gene"]:
        assert found.isin(world.genes[world.targets[name]]).mean() > 0.75
        assert len(found) > 35
    on_target, common = (set(world.genes[changes != 0]) for changes in (world.on_target, world.common))
    assert len(genes_of(answer, "on-target") & on_target) >= 0.8 * len(on_target)
    assert len(genes_of(answer, "common") & common) >= 0.8 * len(common)
    assert not genes_of(answer, "common") & (on_target - common)
    knock_downs = answer.tables["findings/knock_downs"]
    assert list(knock_downs["verdict"]) == ["worked"] * 2
    # 82% is planted, and about twenty reads a sample are left to measure it by.
    assert list(knock_downs["knock_down"]) == pytest.approx([0.82] * 2, abs=0.1)
    assert (knock_downs["upper_95"] < -1.5).all()
    assert answer.tables["published/table1"]["shape"].tolist() == ["1500 x 12"]
    assert world.genes[world.silenced] in [text.get_text() for text in answer.plot("findings/sirnas").axes[0].texts]


@pytest.mark.parametrize(("names", "kind"), [("si{}_1 si{}_2", "on-target"), ("siA siB", "undetermined")])
def test_two_sirnas_alone_give_no_common_response(tmp_path, names, kind):
    counts, sheet, options, world = screen(tmp_path, SIRNAS, change=without_common)
    target = world.genes[world.silenced]
    renamed = dict(zip(SIRNAS, names.replace("{}", target).split(), strict=True))
    answer = remir.offtarget(counts, sheet.replace(renamed), **options)
    assert target in genes_of(answer, kind)
    assert not genes_of(answer, "common")


def test_two_mimics_with_one_seed_are_not_independent(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST], repeats=4)
    sheet.loc[6:, ["mirna", "guide"]] = "its paralog", world.guides[FIRST][:10] + "A" * 11
    assert not genes_of(remir.offtarget(counts, sheet, **options), "common")


@pytest.mark.parametrize("is_named", [True, False])
def test_a_controls_own_seed_is_reported_and_is_no_common_response(tmp_path, is_named):
    counts, sheet, options, world = screen(tmp_path, [FIRST, SECOND], control=THIRD)
    if not is_named:
        sheet.loc[sheet["group"] == "control", ["mirna", "guide"]] = ""
    answer = remir.offtarget(counts, sheet, **options)
    rising = answer.tables["findings/seeds"].query("effect > 0")
    assert list(rising["seed"]) == [world.guides[THIRD][1:8]] * 2
    assert rising["source"].str.contains("control").all()
    assert len(genes_of(answer, "seed-matched") & set(world.genes[world.targets[THIRD]])) > 30
    assert len(genes_of(answer, "common")) <= 1


def test_each_reagent_gets_a_plain_answer_and_the_wrong_one_no_targets(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST, SECOND, THIRD], change=without_common)
    sheet["passenger"] = np.where(sheet["mirna"] == FIRST, world.guides[MIRNAS[5]], "")
    sheet["guide"] = sheet["guide"].replace({world.guides[SECOND]: world.guides[MIRNAS[6]], world.guides[THIRD]: ""})
    answer = remir.offtarget(counts, sheet, **options)
    first, passenger, wrong, *unknown = verdicts(answer)
    assert first == [FIRST, "guide", "worked"]
    assert {passenger[2], wrong[2]} <= {"did not work", "could not be shown"}
    assert unknown == [[THIRD, "guide", "untested"], [THIRD, "discovered", "worked"]]
    assert set(answer.tables["findings/targets"]["mirna"]) == {FIRST, THIRD}


@pytest.mark.parametrize(("noise", "verdict"), [(0.02, "did not work"), (1, "could not be shown")])
def test_failure_is_told_from_too_much_noise(tmp_path, noise, verdict):
    _, _, options, world = screen(tmp_path, [FIRST])
    table = pd.DataFrame({"gene": world.genes, "logFC": np.random.default_rng(0).normal(0, noise, len(world.genes))})
    changes = pd.DataFrame({"experiment": ["a"], "file": [table], "guide": [world.guides[FIRST]]})
    answer = remir.offtarget(changes=changes, **options)
    assert verdicts(answer)[0][2] == verdict
    assert answer.tables["findings/seeds"].empty


@pytest.mark.parametrize(
    "write", [lambda guide: {"mirna": guide}, lambda guide: {"guide": f"5'-{guide.replace('U', 'T').lower()} dTdT-3'"}]
)
def test_a_guide_may_stand_for_the_name_and_be_written_as_suppliers_do(tmp_path, write):
    counts, sheet, options, world = screen(tmp_path, [FIRST])
    columns = {name: [""] * 3 + [text] * 3 for name, text in write(world.guides[FIRST]).items()}
    answer = remir.offtarget(counts, sheet[["sample", "group"]].assign(**columns), **options)
    assert [row[1:] for row in verdicts(answer)] == [["guide", "worked"]]


def test_swapped_groups_are_noticed(tmp_path):
    counts, sheet, options, _ = screen(tmp_path, [FIRST])
    swapped = remir.offtarget(counts.set_axis(counts.columns[::-1], axis=1), sheet, **options)
    assert "the groups may be swapped" in " ".join(swapped.summary)
    assert swapped.tables["findings/targets"].empty


def test_an_inhibitor_is_known_by_its_name_and_its_rising_targets_are_the_answer(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST])
    (tmp_path / "mature.fa").write_text(f">hsa-{FIRST}-5p MIMAT1\n{world.guides[FIRST]}\n")
    antisense = world.guides[FIRST].translate(str.maketrans("ACGU", "UGCA"))[::-1]
    sheet = sheet.replace({FIRST: f"anti-{FIRST}", world.guides[FIRST]: antisense})
    counts = counts.set_axis(counts.columns[::-1], axis=1)
    answer = remir.offtarget(counts, sheet, mirbase=tmp_path / "mature.fa", **options)
    assert verdicts(answer) == [[f"anti-{FIRST}", "inhibited miRNA", "worked"]]
    assert answer.summary[0].startswith(f"The genes that match the seed {world.guides[FIRST][1:8]} rise")
    assert answer.tables["findings/targets"]["gene"].isin(world.genes[world.targets[FIRST]]).sum() > 35


@pytest.mark.parametrize(
    ("name", "verdict"), [("anti-MYC-1", ["guide", "worked"]), ("anti-miR-9", ["guide", "untested"])]
)
def test_a_guide_counts_for_an_sirna_but_not_for_an_unknown_inhibitor(tmp_path, name, verdict):
    counts, sheet, options, _ = screen(tmp_path, [FIRST])
    assert verdicts(remir.offtarget(counts, sheet.replace({FIRST: name}), **options))[0] == [name, *verdict]


def test_one_reagent_in_two_experiments_is_no_sign_of_a_control_duplex(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST])
    counts = counts.set_axis(counts.columns[::-1], axis=1)
    sheet = sheet.drop(columns="guide").replace({FIRST: "LNA-1"})
    twice = pd.concat([sheet.assign(experiment=name) for name in "ab"])
    seeds = remir.offtarget(counts, twice, **options).tables["findings/seeds"]
    assert list(seeds["seed"]) == [world.guides[FIRST][1:8]] * 2
    assert not seeds["source"].str.contains("control").any()


def test_a_family_with_one_seed_keeps_its_direct_targets(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST] * 4, repeats=2)
    sheet["mirna"] = np.repeat(["", "a", "b", "c", "d"], 2)
    targets = remir.offtarget(counts, sheet, **options).tables["findings/targets"]
    planted = targets[targets["gene"].isin(world.genes[world.targets[FIRST]])]
    assert [(planted["mirna"] == name).sum() > 30 for name in "abcd"] == [True] * 4


def test_a_guide_with_another_seed_does_not_get_its_names_targets(tmp_path):
    (tmp_path / "mature.fa").write_text(">hsa-miR-124-3p MIMAT1\nUAAGGCACGCGGUGAAUGCC\n")
    matures, listed = MatureSequences([tmp_path / "mature.fa"]), {"miR-124": frozenset({"VAMP3"})}
    for guide, genes in [("UAAGGCACGCGGUGAAUGUU", {"VAMP3"}), ("UAACCGACGCGGUGAAUGCC", set())]:
        assert [one.listed for one in strands_of(Reagent("miR-124", guide), "human", matures, listed)] == [genes]


def test_a_table_of_targets_stands_in_for_utrs(tmp_path):
    counts, sheet, options, world = screen(tmp_path, [FIRST])
    pairs = [(f"hsa-{mirna}", gene) for mirna in MIRNAS for gene in world.genes[world.targets[mirna]]]
    options |= {"utrs": [], "targets": pd.DataFrame(pairs, columns=["mirna", "gene_symbol"])}
    answer = remir.offtarget(counts, sheet.drop(columns="guide").replace(FIRST, f"mmu-{FIRST}"), **options)
    assert verdicts(answer) == [[f"mmu-{FIRST}", "guide", "worked"]]
    assert len(genes_of(answer, "seed-matched")) > 30


def test_utrs_of_other_genes_are_said_not_to_match(tmp_path):
    counts, sheet, options, _ = screen(tmp_path, [FIRST])
    answer = remir.offtarget(counts.add_prefix("X", axis=0), sheet, **options)
    assert verdicts(answer) == [[FIRST, "guide", "untested"]]
    assert "named as 'XSIM00000'" in " ".join(answer.summary)


def test_finished_tests_give_the_samples_answer_also_across_experiments(tmp_path):
    counts, sheet, options, world = screen(tmp_path, SIRNAS, change=without_common)
    tables = []
    for name in SIRNAS:
        tested = remir.offtarget(counts, sheet[sheet["mirna"].isin(["", name])], **options | {"utrs": []})
        tables.append(tested.tables["findings/all_genes"][["gene", "log2_fold_change", "p", "mean_log2"]])
    changes = pd.DataFrame({"experiment": SIRNAS, "file": tables, "target": world.genes[world.silenced]})
    answer = remir.offtarget(changes=changes, **options)
    assert list(answer.tables["findings/seeds"]["seed"]) == [world.guides[name][1:8] for name in SIRNAS]
    again = answer.tables["findings/all_genes"].query("experiment == @SIRNAS[0]")
    assert again["p"].to_numpy() == pytest.approx(tables[0]["p"].to_numpy(), abs=1e-3)
    assert len(genes_of(answer, "on-target") & set(world.genes[world.on_target != 0])) >= 12


def test_an_experiment_that_fails_leaves_the_others(tmp_path):
    counts, sheet, options, _ = screen(tmp_path, [FIRST])
    broken = sheet.assign(experiment="broken", sample="x" + sheet["sample"].str[1:] + "y")
    with pytest.warns(UserWarning, match="experiment 'broken'"):
        findings = remir.offtarget(counts, pd.concat([broken, sheet.assign(experiment="whole")]), **options).findings
    assert set(findings["experiment"]) == {"whole"}
    with pytest.raises(InputError, match="experiment 'broken'"):
        remir.offtarget(counts, broken, **options)


def test_donors_pair_spellings_are_one_reagent_and_covariates_are_allowed_for(tmp_path):
    counts, sheet, options, _ = screen(tmp_path, [FIRST], repeats=4)
    counts = (counts * np.tile(np.random.default_rng(0).lognormal(0, 1, (len(counts), 4)), 2)).round()
    sheet = sheet.drop(columns="guide").assign(mirna=[""] * 4 + ["miR-1", "mir-1"] * 2)
    options["utrs"] = []
    by_donor = remir.offtarget(counts, sheet.assign(donor=list("abcd") * 2), **options)
    by_day = remir.offtarget(counts, sheet.assign(day=list("abcd") * 2), covariates=["day"], **options)
    assert len(by_donor.findings) > 50
    assert list(by_donor.findings["gene"]) == list(by_day.findings["gene"])
    assert set(by_donor.findings["response"]) == {"undetermined"}


def test_a_target_may_be_a_features_id_in_any_letter_case():
    genes = pd.DataFrame({"gene": ["TP53", "MYC"], "human": ["TP53", "MYC"], "feature": ["ENSG01", "ENSG02"]})
    assert list(sirnas._is_target(genes, "ensg02")) == [False, True]
