"""The figures of docs/epistasis.md against a run of its example, the expected values and the code."""

import yaml

import remir
from remir.methods.sequential import FIRST_LOOK, draw_limits, next_look
from tests.conftest import ROOT
from tests.manual import assert_page_says, expected

PAGE = "docs/epistasis.md"
PAIR_LEVEL = 0.75 * 0.05


def test_the_worked_example():
    demo = yaml.safe_load((ROOT / "config/demo.yaml").read_text())["epistasis"]["planted"]
    answer = remir.epistasis(**demo, published=False, offline=True, threads=1)
    mains, pairs = (answer.findings[(answer.findings["feature_2"] != "") == is_pair] for is_pair in (False, True))
    [rising], [falling] = mains["feature_1"][mains["effect"] > 0], mains["feature_1"][mains["effect"] < 0]
    [(first, second, effect)] = pairs[["feature_1", "feature_2", "effect"]].to_numpy()
    assert effect > 0
    assert (answer.tables["features"].set_index("feature")["p_adjusted"][[first, second]] > 0.05).all()
    assert_page_says(
        PAGE,
        f"of {len(answer.tables['quality'])} simulated patients",
        answer.summary[0],
        f"stage rises with {rising} and falls with {falling}",
        f"Stage rises with {first} where {second} is high",
    )


def test_the_papers_data():
    real, seeded = expected("real", "epistasis"), expected("papers", "epistasis")["published/measurements"]
    ours = real["published/measurements"]
    assert (real["findings"]["rows"], ours["named_main_effects"], ours["named_pair"]) == (0, 3, "no")
    assert_page_says(
        PAGE,
        "| Colon cancer stage (the paper's) | | Nothing |",
        f"with the same folds | {ours['main_effects']} | {ours['pairs']} |",
        f"with folds from seed 1 | {seeded['main_effects']} | {seeded['pairs']} |",
        f"against {ours['main_effects']} and {ours['pairs']} unshuffled",
        f"OMIM set has {ours['disease_genes']} colorectal genes",
        f"{ours['mirnas']} miRNAs",
    )


def test_the_draws_of_large_scans():
    def draws_for_a_clear_pair(columns):
        least, most = draw_limits(2000, PAIR_LEVEL, work=233 * columns * (columns - 1) / 2)
        drawn = FIRST_LOOK
        while (wanted := next_look(drawn, 0, PAIR_LEVEL, least, most)) > drawn:
            drawn = wanted
        return drawn

    for label, columns in {"3,000": 3000, "20,000": 20_000, "20,000 with dominance": 40_000}.items():
        clear, most = draws_for_a_clear_pair(columns), draw_limits(2000, PAIR_LEVEL, 233 * columns**2 / 2)[1]
        assert_page_says(PAGE, f"| {label} | {most:,} | {clear} | {1 / (1 + clear) / 0.75:.2g} |")
