"""Weighted κ, Kendall's W, Cronbach's α and correlations. Each is None where it is undefined."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy import stats

from hanbeol.evaluation.intervals import UPPER_TAIL, Estimate
from hanbeol.panel.icc import NOTHING, Table, icc

RESAMPLES = 1000
# Two raters who share fewer items than this give a κ that is mostly noise, and would sway the mean.
FEWEST_SHARED = 5
# With fewer points, a correlation has no interval.
FEWEST_POINTS = 4


@dataclass(frozen=True)
class Concordance:
    value: float
    p: float
    items: int
    raters: int


@dataclass(frozen=True)
class Correlation:
    count: int
    pearson: float
    interval: tuple[float, float]
    p: float
    spearman: float
    spearman_p: float


@dataclass(frozen=True)
class Reliability:
    icc_2_1: Estimate | None
    icc_2_k: Estimate | None
    k: float | None
    icc_p: float | None
    kappa: Estimate | None
    kendall_w: Concordance | None

    @classmethod
    def of(cls, scores: Table) -> Self:
        """Of [items, raters, criteria]. ICC and W take the mean of the criteria, and κ each score."""
        means = mean_of_rated(scores, 2)
        kappa, concordance = weighted_kappa(scores), kendall_w(means)
        if found := icc(means):
            return cls(found.single, found.average, found.k, found.p, kappa, concordance)
        return cls(None, None, None, None, kappa, concordance)


def mean_of_rated(scores: Table, axis: int | tuple[int, ...]) -> Table:
    """NumPy's `nanmean`, without its warning where nothing is rated."""
    with np.errstate(invalid="ignore"):
        return np.nansum(scores, axis) / np.isfinite(scores).sum(axis)


def weighted_kappa(scores: Table) -> Estimate | None:
    """Cohen's κ with quadratic weights, averaged over all pairs of raters, of [items, raters, criteria].

    A pair is compared on what both rated. The interval is a percentile bootstrap over the items.
    """
    scores = scores[np.isfinite(scores).any(2).sum(1) > 1]
    if (count := len(scores)) < FEWEST_SHARED:
        return None
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    weights = np.vstack([np.ones(count), draws])
    pairs = [
        _kappas(first, second, weights)
        for first, second in combinations(scores.swapaxes(0, 1), 2)
        if np.isfinite(first + second).any(1).sum() >= FEWEST_SHARED
    ]
    means = np.ma.masked_invalid([pair for pair in pairs if not np.isnan(pair[0])]).mean(0)
    if not np.ndim(means):
        return None
    low, high = np.quantile(means[1:].compressed(), [1 - UPPER_TAIL, UPPER_TAIL]).tolist()
    return Estimate(float(means[0]), (low, high), count)


def _kappas(first: Table, second: Table, weights: Table) -> Table:
    """One κ for each weighting of the items.

    Quadratic weights need no table of counts: κ is 1 less the mean squared difference, over what
    that would be if the two raters' scores were paired at random.
    """
    both = np.isfinite(first + second)
    x, y = np.where(both, first, 0), np.where(both, second, 0)
    sums = np.stack([both, x, y, x**2 + y**2, (x - y) ** 2]).sum(2)
    count, sum_x, sum_y, squares, differences = sums @ weights.T
    by_chance = count * squares - 2 * sum_x * sum_y
    return 1 - np.divide(count * differences, by_chance, out=np.full(len(count), np.nan), where=by_chance > 0)


def kendall_w(table: Table) -> Concordance | None:
    """Of [items, raters], corrected for ties. Ranks need a full table, so it takes a large full part."""
    full = _full_part(table)
    items, raters = full.shape
    if items < 2 or raters < 2:
        return None
    ranks = stats.rankdata(full, axis=0) - (items + 1) / 2
    if not ranks.any():
        return None
    value = float(np.square(ranks.sum(1)).sum() / (raters * np.square(ranks).sum()))
    return Concordance(value, float(stats.chi2.sf(raters * (items - 1) * value, items - 1)), items, raters)


def _full_part(table: Table) -> Table:
    """The items that the busiest raters all rated, with as many raters as keep the most ratings."""
    busiest = table[:, np.argsort(np.isnan(table).sum(0), kind="stable")]
    parts = (busiest[:, :count] for count in range(table.shape[1], 1, -1))
    return max((part[~np.isnan(part).any(1)] for part in parts), key=np.size, default=table[:0])


def cronbach_alpha(table: Table) -> float | None:
    """Of [answers, criteria], over the answers that have every criterion that anyone used."""
    used = table[:, ~np.isnan(table).all(0)]
    full = used[~np.isnan(used).any(1)]
    answers, criteria = full.shape
    if answers < 2 or criteria < 2 or (total := full.sum(1).var()) < NOTHING:
        return None
    return float(criteria / (criteria - 1) * (1 - full.var(0).sum() / total))


def correlation(first: Table, second: Table) -> Correlation | None:
    """Pearson's r and Spearman's ρ, over the places where both have a finite value."""
    both = np.isfinite(first) & np.isfinite(second)
    x, y = first[both], second[both]
    if len(x) < FEWEST_POINTS or min(np.ptp(x), np.ptp(y)) < NOTHING:
        return None
    pearson, spearman = stats.pearsonr(x, y), stats.spearmanr(x, y)
    low, high = map(float, pearson.confidence_interval())
    return Correlation(
        len(x),
        float(pearson.statistic),
        (low, high),
        float(pearson.pvalue),
        float(spearman.statistic),
        float(spearman.pvalue),
    )
