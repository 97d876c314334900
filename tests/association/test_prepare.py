import pandas as pd
import pytest

from remir.errors import InputError
from remir.methods.link_predictor import forecast
from remir.studies.association.controls.compare import score_benchmark
from remir.studies.association.prepare.dataset import MOST_MIRNAS
from remir.studies.association.prepare.naming import pubmed_ids

OWN = """mirna\tdisease
miR-90001-5p\tsimulated DISEASE 1
hsa-mir-90003\tSimulated disease 1
hsa-mir-90003\t=cmd|$x$ <script>
novel-7\tMy syndrome
Novel-7\tmy  syndrome
novel-7\tSimulated disease 5
"""


def test_own_names_are_resolved_or_kept(prepared, references, table):
    data = prepared(table(OWN), **references)
    assert list(data.mirnas) == ["hsa-mir-90001-1", "hsa-mir-90001-2", "hsa-mir-90003", "novel-7"]
    assert list(data.diseases) == ["=cmd|$x$ <script>", "My syndrome", "Simulated disease 1", "Simulated disease 5"]
    assert data.network.twins.tolist() == [0, 0, 1, 2]
    outcomes = data.table("names").set_index("given")["outcome"]
    names = ["miR-90001-5p", "simulated DISEASE 1", "novel-7"]
    assert outcomes[names].tolist() == ["expanded", "renamed", "not in the reference"]


def test_row_order_repeats_and_a_later_release_change_no_score(prepared, simulated, references, study, tmp_path):
    rows = pd.read_csv(simulated / "associations.tsv", sep="\t")
    pd.concat([rows, rows.head(50)]).sample(frac=1, random_state=1).to_csv(tmp_path / "pairs.csv", index=False)
    shuffled = prepared(tmp_path / "pairs.csv", **references)
    assert (forecast(shuffled.network).probability == forecast(study.network).probability).all()


def test_the_benchmark_scores_only_pairs_outside_its_training_set(prepared, table, tmp_path):
    (tmp_path / "train.tsv").write_text("mir-1\tx\nmir-1\ty\nmir-2\tx\nmir-3\tz\n")
    (tmp_path / "test.tsv").write_text("miRNA ID\tDisease\nmir-1\tx\nMIR-1\tZ\nmir-9\tx\n")
    files = {"benchmark_train": tmp_path / "train.tsv", "benchmark_test": tmp_path / "test.tsv"}
    scored = score_benchmark(prepared(table(OWN), **files).benchmark, seed=1).iloc[0]
    # mir-1 with z ties with mir-3 with x for the highest product of links.
    assert scored[["candidates", "positives", "pooled_average_precision"]].tolist() == [5, 1, 0.5]


def test_a_benchmark_whose_test_set_has_other_names_is_refused(prepared, table, tmp_path):
    (tmp_path / "train.tsv").write_text("mir-1\tx\nmir-2\ty\n")
    (tmp_path / "test.tsv").write_text("hsa-mir-1\ty\n")
    with pytest.raises(InputError, match="use the same names"):
        prepared(table(OWN), benchmark_train=tmp_path / "train.tsv", benchmark_test=tmp_path / "test.tsv")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("17965831", [17965831]),
        ("17965831.0", [17965831]),
        ("17,965,831", [17965831]),
        ("17.965.000", [17965000]),
        ("PMID: 17965831; PMID:20388916", [17965831, 20388916]),
        ("17965831,20388916", [17965831, 20388916]),
        ("10.1038/srep27036", [0]),
        ("1.7965831E+07", [17965831]),
        ("1.8E+07", [0]),
        ("NA", [0]),
        ("", [0]),
    ],
)
def test_pubmed_ids(cell, expected):
    assert pubmed_ids(cell) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("mirna\tdisease\nAsthma\thsa-mir-21\nGout\thsa-mir-22\n", {}, "Swap the headers"),
        ("mirna\tdisease\na\tx\nb\tNA\n", {}, "line 3: the disease is missing"),
        ("mirna\tdisease\na\tx\nb\tx\n", {}, "too few diseases"),
        ("lncRNA\tillness\na\tx\n", {}, "no column 'disease'"),
        ("lncRNA\tdisease\n", {}, "no associations"),
        ("gene\tdisease\na\tx\n", {}, "no column 'mirna'"),
        (OWN, {"exact_names": True}, "exact_names"),
        (OWN, {"new_diseases": ["Gout"]}, "MeSH relates no disease"),
        (OWN, {"case_study": "My sindrome"}, "closest are 'My syndrome'"),
    ],
)
def test_bad_input_names_its_cause(prepared, table, text, options, message):
    with pytest.raises(InputError, match=message):
        prepared(table(text), **options)


def test_too_many_mirnas_are_refused(prepared, table):
    rows = "".join(f"m{number}\td{number % 2}\n" for number in range(MOST_MIRNAS + 1))
    with pytest.raises(InputError, match="over the limit"):
        prepared(table(f"mirna\tdisease\n{rows}"))
