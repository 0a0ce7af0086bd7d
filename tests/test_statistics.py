"""Intervals and comparisons against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.libqsturng import psturng
from statsmodels.stats.proportion import proportion_confint

from hanbeol.evaluation.comparison import compare
from hanbeol.evaluation.intervals import jackknife_estimate, mean_estimate, rate_estimate

RNG = np.random.default_rng(1)
TABLE = RNG.normal(size=(3, 15)) + 2 * RNG.normal(size=15) + [[0], [0.5], [0.9]]
LONG = pd.DataFrame([(font, item, value) for (font, item), value in np.ndenumerate(TABLE)], columns=[*"fiv"])


def test_a_mean_has_students_interval():
    assert mean_estimate(TABLE[0]).interval == pytest.approx(
        stats.ttest_1samp(TABLE[0], 0).confidence_interval()
    )
    assert mean_estimate(TABLE[0, :1]).interval is None


@given(st.lists(st.booleans(), min_size=1, max_size=50))
def test_a_rate_has_wilsons_interval(hits):
    expected = proportion_confint(sum(hits), len(hits), method="wilson")
    assert rate_estimate(np.array(hits, float)).interval == pytest.approx(expected, abs=1e-9)


def test_a_rate_of_none_or_all_lies_within_its_interval():
    """Otherwise the report shades a flawless group as weak."""
    for count in range(1, 200):
        assert rate_estimate(np.zeros(count)).interval[0] == 0
        assert rate_estimate(np.ones(count)).interval[1] == 1


def test_the_jackknife_of_a_mean_is_students_interval():
    values = TABLE[0, :10]
    found = jackknife_estimate(lambda rows: values[rows].mean(), np.arange(10))
    assert found.interval == pytest.approx(mean_estimate(values).interval)


def test_the_jackknife_covers_a_ratio_95_times_in_100():
    def covers(seed):
        above, below = np.random.default_rng(seed).gamma([[6], [3]], size=(2, 80))
        low, high = jackknife_estimate(
            lambda rows: above[rows].sum() / below[rows].sum(), np.arange(80)
        ).interval
        return low < 2 < high

    assert np.mean(list(map(covers, range(400)))) == pytest.approx(0.95, abs=0.025)


def test_the_anova_is_that_of_repeated_measures():
    found, expected = compare(TABLE).anova, AnovaRM(LONG, "v", "i", ["f"]).fit().anova_table.iloc[0]
    assert (found.f, *found.df, found.p) == pytest.approx(list(expected))
    squares = anova_lm(ols("v ~ C(f) + C(i)", LONG).fit()).sum_sq
    assert found.eta_squared == pytest.approx(squares["C(f)"] / squares.sum())
    assert found.partial_eta_squared == pytest.approx(squares["C(f)"] / squares[["C(f)", "Residual"]].sum())


def test_each_pair_has_its_t_test_its_tukey_and_its_effect_sizes():
    blocks = ols("v ~ C(f) + C(i)", LONG).fit()
    pairs = compare(TABLE).pairs
    assert [(pair.first, pair.second) for pair in pairs] == [(0, 1), (0, 2), (1, 2)]
    for pair in pairs:
        a, b = TABLE[pair.first], TABLE[pair.second]
        paired = stats.ttest_rel(a, b)
        assert (pair.t, pair.p, *pair.interval) == pytest.approx((*paired, *paired.confidence_interval()))
        assert pair.cohens_dz == pytest.approx(paired.statistic / 15**0.5)
        assert pair.cohens_d == pytest.approx(stats.ttest_ind(a, b).statistic * (2 / 15) ** 0.5)
        q = abs(a.mean() - b.mean()) / (blocks.mse_resid / 15) ** 0.5
        # statsmodels interpolates a printed table, between 0.001 and 0.9.
        assert np.clip(pair.tukey_p, 0.001, 0.9) == pytest.approx(psturng(q, 3, blocks.df_resid), abs=0.02)


def test_of_two_fonts_all_three_tests_are_one():
    found = compare(TABLE[:2])
    assert [found.anova.p, found.pairs[0].tukey_p] == pytest.approx([found.pairs[0].p] * 2)


def test_gaps_are_left_out_and_what_cannot_be_tested_is_none():
    gappy = TABLE.copy()
    gappy[1, 0] = np.nan
    assert compare(gappy) == compare(TABLE[:, 1:])
    assert compare(TABLE[:, :2]) is None
    equal = compare(TABLE[[0, 0, 0]])
    assert (equal.anova.p, equal.pairs[0].difference, equal.pairs[0].p, equal.pairs[0].tukey_p) == (
        None,
        0,
        None,
        None,
    )
