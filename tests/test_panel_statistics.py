from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.inter_rater import cohens_kappa

from hanbeol.panel.agreement import correlation, cronbach_alpha, kendall_w, weighted_kappa
from hanbeol.panel.icc import icc, two_way_anova

# Six targets and four judges: the worked example of Shrout and Fleiss (1979).
SHROUT_FLEISS = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
)
# Table 12 of "Few-Shot Learning for Irregular Hangeul Typeface Expansion".
SSIM = np.array([0.92, 0.84, 0.95, 0.65, 0.71, 0.61, 0.76, 0.55, 0.89, 0.82])
PSNR = np.array([51.0, 33, 44, 31, 40, 28, 36, 26, 42, 35])
RATING = np.array([4.5, 4.1, 4.7, 3.8, 3.8, 3.7, 4.1, 3.1, 4.4, 4.2])

SCORES = [1.0, 2.0, 3.0, 4.0, 5.0]


def tables(values, items=(6, 12), raters=(3, 5)):
    shapes = st.tuples(st.integers(*items), st.integers(*raters))
    return arrays(float, shapes, elements=st.sampled_from(values), fill=st.nothing())


def simulated(rng, items=40, raters=5, missing=0.0):
    """Items, raters and error have variances of 0.6, 0.1 and 0.3, so the true ICC(2,1) is 0.6."""
    parts = {0.6: (items, 1), 0.1: (raters,), 0.3: (items, raters)}
    table = sum(rng.normal(0, variance**0.5, shape) for variance, shape in parts.items())
    return np.where(rng.random(table.shape) < missing, np.nan, table)


def test_icc_is_that_of_shrout_and_fleiss():
    """They print 0.29 and 0.62. The further digits and the limits are from R's psych 2.2.9."""
    found = icc(SHROUT_FLEISS)
    assert (found.single.value, *found.single.interval) == pytest.approx((0.2897638, 0.01878651, 0.7610844))
    assert (found.average.value, *found.average.interval) == pytest.approx((0.6200505, 0.07113682, 0.927232))
    assert (found.p, found.k) == pytest.approx((0.0001345665, 4))


def test_with_gaps_the_mean_squares_are_those_of_statsmodels():
    table = simulated(np.random.default_rng(1), items=15, missing=0.25)
    table[4:, 0] = np.nan
    item, rater = np.nonzero(~np.isnan(table))
    frame = pd.DataFrame({"score": table[item, rater], "item": item, "rater": rater})
    theirs = anova_lm(ols("score ~ C(item) + C(rater)", frame).fit(), typ=2)
    ours = two_way_anova(table)
    terms = [ours.items, ours.raters, ours.error]
    assert [term.squares for term in terms] == pytest.approx(list(theirs["sum_sq"]))
    assert [term.freedom for term in terms] == list(theirs["df"])
    assert icc(table).p == pytest.approx(theirs["PR(>F)"].iloc[0])


def test_with_a_third_missing_icc_finds_the_truth_and_its_interval_covers_it():
    rng = np.random.default_rng(0)
    found = [icc(simulated(rng, missing=1 / 3)).single for _ in range(400)]
    assert np.mean([each.value for each in found]) == pytest.approx(0.6, abs=0.015)
    assert 0.92 < np.mean([each.interval[0] < 0.6 < each.interval[1] for each in found]) < 0.98


def test_a_strict_rater_lowers_absolute_agreement_but_not_concordance():
    same = np.tile(np.array([[1.0], [2], [3], [4], [2], [1]]), 3)
    assert (icc(same).single.value, weighted_kappa(same[..., None]).value) == pytest.approx((1, 1))
    shifted = same + np.array([0, 0, 1])
    assert icc(shifted).single.value < 0.85
    assert weighted_kappa(shifted[..., None]).value < 0.85
    assert kendall_w(shifted).value == pytest.approx(1)


def test_alpha_is_the_icc_3_4_of_shrout_and_fleiss_and_passes_over_gaps():
    """They print 0.91, and psych's alpha gives the rest."""
    assert cronbach_alpha(SHROUT_FLEISS) == pytest.approx(0.9093155)
    with_gaps = np.column_stack([np.vstack([SHROUT_FLEISS, [1, np.nan, 9, 1]]), np.full(7, np.nan)])
    assert cronbach_alpha(with_gaps) == pytest.approx(0.9093155)


def their_kappa(first, second):
    both = np.isfinite(first + second)
    counts = np.histogram2d(first[both], second[both], bins=[np.arange(0.5, 6)] * 2)[0]
    return cohens_kappa(counts, wt="quadratic")


@given(tables(SCORES))
def test_kappa_is_the_mean_of_statsmodels_over_the_pairs(table):
    assume(np.ptp(table[1:], axis=0).all())
    table[0, 0] = np.nan
    with np.errstate(all="ignore"):
        theirs = np.mean([their_kappa(*pair).kappa for pair in combinations(table.T, 2)])
    assert weighted_kappa(table[..., None]).value == pytest.approx(theirs, abs=1e-9)


def test_kappas_interval_is_near_the_large_sample_one_and_criteria_are_pooled():
    table = np.clip(np.rint(3 + simulated(np.random.default_rng(0), items=400, raters=2)), 1, 5)
    theirs = their_kappa(*table.T)
    ours = weighted_kappa(table[..., None])
    assert ours.interval == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.01)
    assert weighted_kappa(np.stack([table[:200], table[200:]], 2)).value == pytest.approx(theirs.kappa)


@given(tables(SCORES))
def test_w_is_friedmans_statistic_rescaled_with_ties(table):
    assume(np.ptp(table, axis=0).any())
    theirs, ours = stats.friedmanchisquare(*table), kendall_w(table)
    assert ours.value * ours.raters * (ours.items - 1) == pytest.approx(theirs.statistic, abs=1e-9)
    assert ours.p == pytest.approx(theirs.pvalue)


def test_w_leaves_out_a_rater_who_stopped_early_and_not_most_of_the_items():
    table = np.column_stack([[1, 2, *[np.nan] * 4], SHROUT_FLEISS])
    assert kendall_w(table) == kendall_w(SHROUT_FLEISS)
    assert kendall_w(table).value == pytest.approx(17.741 / 20, abs=1e-4)


@pytest.mark.parametrize(
    ("first", "second", "pearson", "spearman", "p"),
    [(RATING, SSIM, 0.96, 0.98, 0.0), (RATING, PSNR, 0.82, 0.87, 0.004), (SSIM, PSNR, 0.84, 0.87, 0.002)],
)
def test_table_11_of_the_paper_follows_from_its_table_12(first, second, pearson, spearman, p):
    found = correlation(np.append(first, np.nan), np.append(second, 1))
    assert (round(found.pearson, 2), round(found.spearman, 2), round(found.p, 3)) == (pearson, spearman, p)
    fisher = np.tanh(np.arctanh(found.pearson) + np.array([-1.96, 1.96]) / np.sqrt(10 - 3))
    assert (found.count, *found.interval) == pytest.approx((10, *fisher), abs=1e-4)


@pytest.mark.parametrize("table", [np.full((8, 3), 4.0), np.full((8, 3), np.nan), SHROUT_FLEISS[:, :1]])
def test_nothing_is_made_up_where_nothing_varies_or_one_rater_is_alone(table):
    found = icc(table), weighted_kappa(table[..., None]), kendall_w(table), cronbach_alpha(table)
    assert found == (None,) * 4
    assert correlation(table[:, 0], np.ones(len(table))) is None


@pytest.mark.filterwarnings("error")
@given(tables([*SCORES, np.nan, np.nan], items=(1, 7), raters=(1, 4)))
def test_any_table_gives_finite_figures_or_none_whatever_its_order(table):
    found, turned = icc(table), icc(table[::-1, ::-1])
    estimates = [weighted_kappa(table[..., None]), *((found.single, found.average) if found else ())]
    for estimate in filter(None, estimates):
        assert np.isfinite([estimate.value, *(estimate.interval or ())]).all()
        assert estimate.value <= 1 + 1e-9
    assert (found and found.single.value) == pytest.approx(turned and turned.single.value, abs=1e-9)
    assert (concordance := kendall_w(table)) is None or 0 <= concordance.value <= 1 + 1e-9
