import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from remir.stats.multiple import benjamini_hochberg
from remir.stats.overlap import format_p, log_two_sided, log_upper_tail, odds_ratio, overlap

cells = st.tuples(*[st.integers(0, 30) | st.integers(0, 3000)] * 4).filter(any)


def margins(both, only_a, only_b, neither):
    return both, both + only_a, both + only_b, both + only_a + only_b + neither


def exact_log_tail(k, a, b, n):
    ways = sum(math.comb(a, shared) * math.comb(n - a, b - shared) for shared in range(k, min(a, b) + 1))
    return math.log(ways) - math.log(math.comb(n, b))


@given(st.lists(cells, min_size=1, max_size=8))
def test_the_upper_tail_is_scipys(tables):
    k, a, b, n = np.transpose([margins(*table) for table in tables])
    np.testing.assert_allclose(np.exp(log_upper_tail(k, a, b, n)), stats.hypergeom.sf(k - 1, n, a, b), 1e-9, 1e-300)


@given(cells)
def test_the_two_sided_test_is_scipys(table):
    expected = stats.fisher_exact(np.reshape(table, (2, 2))).pvalue
    assert math.exp(log_two_sided(*margins(*table))) == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_p_values_below_the_smallest_double_equal_exact_arithmetic():
    counts = 800, 900, 1000, 20_000
    assert log_upper_tail(*counts) < math.log(5e-324)
    assert log_upper_tail(*counts) == pytest.approx(exact_log_tail(*counts), abs=1e-9)
    assert log_two_sided(*counts) == pytest.approx(exact_log_tail(*counts), abs=1e-9)


def test_sets_are_cut_down_to_the_universe():
    result = overlap("abcz", "bcdez", universe="abcdefghij")
    assert (result.shared, result.size_a, result.size_b, result.expected) == (2, 3, 4, 1.2)
    assert result.odds_ratio == 5
    assert 10**result.log10_p == pytest.approx(1 / 3)
    assert overlap("abc", "bcde", 10) == result


def test_the_odds_ratio_stays_finite():
    assert odds_ratio(3, 3, 5, 100) == 3 * 95


def test_impossible_counts_are_refused():
    with pytest.raises(ValueError, match="shared <="):
        log_upper_tail(5, 4, 10, 100)


@pytest.mark.parametrize(("log10_p", "text"), [(0, "1.00e+00"), (-411.6, "2.51e-412"), (-2.00001, "1.00e-02")])
def test_format_p(log10_p, text):
    assert format_p(log10_p) == text


@given(st.lists(st.floats(1e-300, 1) | st.just(0.5), min_size=1))
def test_benjamini_hochberg_is_scipys(p):
    expected = stats.false_discovery_control(p)
    np.testing.assert_allclose(benjamini_hochberg([np.nan, *p]), [np.nan, *expected])
    np.testing.assert_allclose(np.exp(benjamini_hochberg(np.log(p), log=True)), expected)


def test_benjamini_hochberg_keeps_the_shape():
    assert benjamini_hochberg([[0.01, 0.04], [0.03, 1]]).round(4).tolist() == [[0.04, 0.0533], [0.0533, 1]]
    assert benjamini_hochberg([]).shape == (0,)
