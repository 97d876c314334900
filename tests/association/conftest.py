import pytest

from remir.formats.work import restore
from remir.studies.association.prepare import check_table, prepare
from remir.studies.association.simulate import write_study


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """Runs the first two rules. Gives the dataset, and the folder that holds dataset.pickle and names.tsv."""

    def run(associations, **given):
        folder = tmp_path_factory.mktemp("prepared")
        defaults = dict.fromkeys(["later", "benchmark_train", "benchmark_test", "case_study"])
        options = defaults | {"exact_names": False, "new_diseases": []} | given
        files = {
            "checked": folder / "reports.pickle",
            "dataset": folder / "dataset.pickle",
            "names": folder / "names.tsv",
        }
        check_table(associations=associations, reports=files["checked"])
        prepare(associations=associations, **files, **options)
        return restore(folder / "dataset.pickle"), folder

    return run


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    write_study(folder, mirnas=80, diseases=20, studies=400)
    return folder


@pytest.fixture(scope="session")
def references(simulated):
    files = {"mesh": "mtrees.bin", "records": "miRNA.dat", "coordinates": "hsa.gff3", "families": "miFam.dat"}
    files |= {"abstracts": "abstracts.xml"}
    return {key: simulated / name for key, name in files.items()} | {"targets": [simulated / "targets.tsv"]}


@pytest.fixture(scope="session")
def study(prepared, simulated, references):
    return prepared(simulated / "associations.tsv", later=simulated / "later.tsv", **references)[0]
