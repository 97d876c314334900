from types import SimpleNamespace

import pytest

from remir.errors import InputError
from remir.workflow.settings import STUDIES, Settings
from tests.conftest import ROOT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "pairs.tsv").write_text("mirna\tdisease\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def own(**keys):
    return {"association": {"mine": {"associations": "pairs.tsv"} | keys}}


def only(config):
    [analysis] = Settings(config, ROOT).analyses()
    return analysis


def test_the_demo_runs_only_when_no_study_is_configured():
    demo = Settings({"seed": 5}, ROOT)
    assert [(one.study, one.options["data"], one.options["seed"]) for one in demo.analyses()] == [
        (study, "simulated", 5) for study in STUDIES
    ]
    assert [path for one in demo.analyses() for path in one.files if "/sources/" in path] == []
    assert (only(own()).folder, only(own()).options["data"]) == ("results/analyses/association/mine", "own")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (own() | {"ofline": True}, "unknown key 'ofline'. Did you mean 'offline'"),
        ({"asociation": {}}, "unknown key 'asociation'. Did you mean 'association'"),
        ({"association": {"mine": {"asociations": "pairs.tsv"}}}, "association.mine: unknown key 'asociations'"),
        ({"association": {"mine": {}}}, "'associations' is a required property"),
        ({"association": None}, "no analysis to run"),
        (own() | {"studies": ["cerna"]}, "no analysis to run"),
        (own() | {"studies": ["cerne"]}, "'cerne' is not one of"),
        (own() | {"seed": "one"}, "under seed: 'one' is not of type 'integer'"),
        (own() | {"skip": ["lincs-up"]}, "no source 'lincs-up'. Did you mean 'lincs_up'"),
        (own() | {"mirror": "nowhere"}, "no folder .*nowhere"),
        (own() | {"results": "a/{b}"}, "brackets"),
        (own(associations="absent.tsv"), r"association.mine.associations: there is no file .*absent.tsv"),
        (own(associations="hmdd2"), "Did you mean 'hmdd_v2'"),
        (own(new_diseases=[False]), "new_diseases.0: False .* Put it in quotes"),
    ],
)
def test_a_bad_config_names_the_key(config, message):
    with pytest.raises(InputError, match=message):
        Settings(config, ROOT)


@pytest.mark.parametrize("name", ["..", "../up", "/etc", "a/b", ".hidden", "a b", "$(x)", "{x}", "", "a\n"])
def test_an_analysis_name_cannot_leave_the_results_folder(name):
    with pytest.raises(InputError, match="becomes a folder"):
        Settings({"association": {name: {"associations": "pairs.tsv"}}}, ROOT)


def test_values_from_the_command_line_get_their_types():
    config = {"association": {2024: {"associations": "pairs.tsv", "tolerance": "1e-4"}}}
    settings = Settings(config | {"offline": "false", "seed": "7", "studies": "association"}, ROOT)
    assert settings.config["offline"] is False
    options = settings.options("association", "seed", "tolerance")(SimpleNamespace(analysis="2024"))
    assert options == {"seed": 7, "tolerance": 1e-4}


def test_paths_may_be_written_as_on_windows():
    analysis = only(own(associations=".\\pairs.tsv") | {"results": "out\\mine", "mirror": ".\\"})
    assert (analysis.inputs["associations"], analysis.folder) == ("pairs.tsv", "out/mine/association/mine")


def test_a_source_can_be_replaced_or_skipped():
    config = own(associations="hmdd_v2")
    assert only(config).inputs["associations"] == "results/analyses/sources/hmdd_v2/hmdd_v2.txt.gz"
    assert only(config | {"sources": {"hmdd_v2": "pairs.tsv"}}).inputs["associations"] == "pairs.tsv"
    skipped = Settings(config | {"skip": ["hmdd_v2"]}, ROOT)
    assert skipped.analyses() == []
    assert "hmdd_v2" in skipped.absent_studies()["association"]


@pytest.mark.parametrize("skipped", ["targetscan", "targetscan_families"])
def test_a_database_and_its_companion_are_skipped_together(skipped):
    config = own(targets=["targetscan", "targetscan_families", "mirdb", "refseq_transcripts"]) | {"skip": [skipped]}
    assert [path.split("/")[-2] for path in only(config).inputs["targets"]] == ["mirdb", "refseq_transcripts"]
    assert only(config).skipped == ["targetscan", "targetscan_families"]
    assert Settings(config, ROOT).out_of_reach() == []


def test_an_offline_run_drops_missing_defaults_but_never_a_named_input(folder):
    config = own(associations="hmdd_v2") | {"offline": True}
    assert [path for path in only(config).files if "/sources/" in path] == [only(config).inputs["associations"]]
    assert "mirbase" in Settings(config, ROOT).out_of_reach()
    (folder / "mirbase22_miRNA.dat.gz").touch()
    assert "mirbase" not in Settings(config | {"mirror": "."}, ROOT).out_of_reach()


def test_a_server_on_this_machine_is_not_the_papers_data():
    config = own(data="paper")
    assert only(config).options["data"] == "paper"
    assert only(config | {"base_urls": {"https://example.org": "http://127.0.0.1:1"}}).options["data"] == "stand-in"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ufeffassociation:\r\n  mine:\r\n    associations: pairs.tsv\r\n", "association_findings"),
        (
            "association:\n  a: {associations: pairs.tsv}\nassociation:\n  b: {}\n",
            "line 3: the key 'association' stands twice",
        ),
        ("association:\n  a: {associations: pairs.tsv, sede: 2}\n", "unknown key 'sede'. Did you mean 'seed'"),
    ],
)
def test_config_files_through_snakemake(snakemake, folder, text, message):
    (folder / "mine.yaml").write_bytes(text.encode())
    output = snakemake(folder, None, "--dry-run", "--configfile", "mine.yaml", check=False).stdout
    assert message in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("results", "table", "message"),
    [
        (".", "pairs.tsv", "holds the working folder"),
        ("pairs.tsv", "pairs.tsv", "is a file"),
        ("out", "out/mirnas.tsv", "also an output"),
        ("out", "out/association/mine/names.tsv", "among the analysis's outputs"),
    ],
)
def test_no_output_can_overwrite_an_input(folder, results, table, message):
    (folder / table).parent.mkdir(parents=True, exist_ok=True)
    (folder / table).touch()
    with pytest.raises(InputError, match=message):
        only(own(associations=table) | {"results": results})
