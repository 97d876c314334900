import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remir.errors import InputError
from remir.methods.count_scaling import normalise, size_factors
from remir.samples.matrix import read_measured, read_together
from remir.samples.scale import as_counts, as_log2, judge_scale, kind_of_values
from tests.files.builders import MIRNAS, RPM, draw_counts, sheet, text


def forms(seed):
    random = np.random.default_rng(seed)
    counts = draw_counts(600, seed=seed, level=3, spread=2.5)
    cpm = 1e6 * counts / counts.sum(axis=0)
    fpkm = counts / size_factors(counts.T) / random.lognormal(3.5, 0.7, (600, 1))
    array = 30 + random.lognormal(5, 1.5, (600, 1)) * random.lognormal(0, 0.35, counts.shape)
    estimates = (counts + (counts > 0) * random.random(counts.shape) * (random.random((600, 1)) < 0.5)).round(2)
    return {
        "counts": [counts, estimates],
        "logged_counts": [np.log2(counts + 1), np.log2(counts + 1).round(2), np.log2(estimates + 1).round(4)],
        "intensities": [
            cpm,
            fpkm,
            array,
            array.round(1),
            np.char.mod("%.3g", array).astype(float),
            array - 80,
            (2 * array).round() / 2,
            array.clip(100),
        ],
        "log2": [
            np.log2(cpm + 1),
            np.log2(array),
            np.log(array),
            random.normal(size=(50, 6)),
        ],
        "intensities or unclear": [array / 400],
        # GCRMA leaves the background flat.
        "log2 or unclear": [np.log2(fpkm + 1).round(2), np.log2(4 + (array - 30) ** 2 / 2000)],
        "genotypes": [random.integers(0, 3, (50, 20)), random.integers(1, 3, (50, 20))],
        "unclear": [random.random((50, 6)), random.normal(60, 5, (50, 6))],
    }


@settings(max_examples=15)
@given(st.integers(0, 100), st.sampled_from([None, 61.5, 1e5, -3.0, np.nan]))
def test_the_scale_is_that_of_the_bulk_whatever_one_cell_holds(seed, cell):
    for scale, matrices in forms(seed).items():
        for number, values in enumerate(matrices):
            if cell is not None and scale != "genotypes":
                values = values.copy()
                values[3, 2] = cell
            assert judge_scale(values) in scale.split(" or "), number


def test_rescaled_counts_are_told_from_normalised_ones_by_their_depth():
    counts = draw_counts(2000, level=3, spread=2)
    assert judge_scale(counts * np.random.default_rng(0).lognormal(0, 0.05, counts.shape)) == "counts"
    assert judge_scale(counts / size_factors(counts.T)) == "intensities"


def test_rescaled_counts_stay_counts_in_a_large_cohort():
    counts = draw_counts(1900, 200, level=3.5, spread=2.5)
    lengths = np.random.default_rng(0).lognormal(0, np.where(counts < 20, 0.4, 0.12))
    assert judge_scale(counts * lengths) == "counts"


def test_logs_of_rounded_intensities_are_no_logged_counts():
    intensities = np.random.default_rng(0).lognormal(6, 1.5, (500, 1)) * np.linspace(0.9, 1.1, 6)
    assert judge_scale(np.log2(np.where(intensities < 100, intensities.round(1), intensities.round()))) == "log2"


def test_faint_rnas_alone_do_not_pass_for_logs():
    assert judge_scale(draw_counts(2000, level=2, spread=0.7) / 14.3) in ("intensities", "unclear")


@pytest.mark.parametrize("features", [12, 2000])
def test_steady_replicates_of_a_narrow_range_of_tpm_do_not_pass_for_logs(features):
    random = np.random.default_rng(0)
    tpm = random.uniform(12, 35, (features, 1)) * random.lognormal(0, 0.14, (features, 6))
    assert (judge_scale(tpm), judge_scale(np.log2(tpm))) == ("unclear", "log2")


def test_fpkm_that_rise_and_fall_together_are_no_rescaled_counts():
    counts = np.vstack([draw_counts(2000, level=8), draw_counts(100, level=1, spread=0.5)])
    assert judge_scale(counts / 30.7) == "intensities"


def test_logs_with_a_gap_in_every_row():
    logs = np.log2(draw_counts(300, 40) * 1.7 + 0.5)
    logs[np.arange(300), np.arange(300) % 40] = np.nan
    assert judge_scale(logs) == "log2"


def test_each_of_two_matrices_may_have_its_scale_stated(saved):
    paths = [saved(text(MIRNAS), "counts.txt"), saved(text(RPM / 1e6), "shares.txt")]
    together = read_together(paths, saved(sheet()), ["", "intensities"])
    assert [one.scale for one in together] == ["counts", "intensities"]


def test_logged_counts_come_back_whole_unless_asked_to_stay(read):
    logged = text(np.log2(MIRNAS + 1).round(6))
    pd.testing.assert_frame_equal(read(logged).values, MIRNAS)
    assert read(logged, undo_logs=False).scale == "logged_counts"
    assert read(logged, scale="log2").values.max(axis=None) < 20


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.log2(RPM + 1), "looks logged"),
        (RPM, "CPM or TPM"),
        (MIRNAS - 50, "negative"),
        (MIRNAS / 150.5, "FPKM|logged"),
    ],
    ids=["logs", "RPM", "centred", "FPKM"],
)
def test_what_is_not_counts_is_refused_where_counts_are_needed(read, values, message):
    with pytest.raises(InputError, match=message):
        as_counts(read(text(values)))
    with pytest.raises(InputError, match=message):
        read(text(values), scale="counts")


def test_logs_from_each_scale(read):
    assert np.allclose(as_log2(read(text(RPM + 1))), np.log2(RPM + 1))
    assert np.allclose(as_log2(read(text(np.log10(RPM + 1)), scale="log10")), np.log2(RPM + 1))
    with pytest.raises(InputError, match=r"does not show whether they are logarithms\. State its `scale`"):
        as_log2(read(text(RPM / 1e6)))


def test_a_stated_or_mixed_scale_is_checked(read):
    with pytest.raises(InputError, match="its scale is log2, but values reach"):
        read(text(RPM), scale="log2")
    with pytest.raises(InputError, match="must be one of"):
        read(text(RPM), scale="tpm")
    with pytest.raises(InputError, match="'lib02' look logged, but other samples do not"):
        read(text(RPM.assign(lib02=np.log2(RPM["lib02"] + 1))))


def test_rows_that_are_nearly_all_zero_do_not_hide_depth():
    assert (
        kind_of_values(np.vstack([draw_counts(100, 80), draw_counts(400, 80, level=-4, spread=0.5)]), "f") == "counts"
    )


def test_only_raw_counts_are_scaled_to_their_depth():
    counts = MIRNAS.to_numpy()
    kinds = [kind_of_values(values, "f") for values in (counts, RPM.round().to_numpy(), np.log(counts + 1) - 5)]
    assert kinds == ["counts", "expression", "other"]
    with pytest.raises(InputError, match="Set `values: counts`"):
        kind_of_values(counts[:20], "f")


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("epistasis/bc_matrix.txt", "intensities"),
        ("epistasis/read_mirna_log2rpm.tsv.gz", "log2"),
        ("offtarget/GSE140217_HeLa_transfection_logtpm.txt", "log2"),
        ("offtarget/siHOXA1_GSE37704_counts.csv", "counts"),
        ("formats/GSE14520-GPL571_series_matrix.txt.gz", "log2"),
        ("formats/GSE42872_series_matrix.txt.gz", "log2"),
    ],
)
def test_the_scale_of_real_matrices(data, name, scale):
    assert read_measured(data / name).scale == scale


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((MIRNAS.T, "log"), "`kind`.*'log'"), ((np.ones(3),), "samples x features"), ((-np.ones((2, 3)),), "negative")],
)
def test_normalise_refuses_by_name(arguments, message):
    with pytest.raises(ValueError, match=message):
        normalise(*arguments)


def test_reading_loads_no_heavy_library():
    code = (
        "import sys, remir.samples.matrix, remir.samples.files; print({'scipy', 'numba', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
