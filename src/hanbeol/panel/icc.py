"""ICC(2,1) and ICC(2,k): two-way random effects, absolute agreement (Shrout and Fleiss, 1979).

The textbook formulas need every rating, so one rater who stops early would cost most of a table.
Here each mean square is adjusted for the other factor (Henderson's method III), which uses all the
ratings there are. With none missing, every figure is the textbook's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from hanbeol.evaluation.intervals import UPPER_TAIL, Estimate

Table = NDArray[np.float64]
"""Ratings, with NaN for a missing one."""

# Sums of squares of small whole numbers are either far above this or are rounding error.
NOTHING = 1e-9


@dataclass(frozen=True)
class Icc:
    single: Estimate
    average: Estimate | None
    """None where the raters disagree so much that the formula passes through infinity."""
    k: float
    """The number of ratings that `average` is for: their harmonic mean over the items."""
    p: float
    """Of the F test that the items do not differ."""


@dataclass(frozen=True)
class Term:
    """A row of an ANOVA table."""

    squares: float
    freedom: int

    @property
    def mean(self) -> float:
        return self.squares / self.freedom if self.squares > NOTHING else 0.0


@dataclass(frozen=True)
class Anova:
    items: Term
    raters: Term
    error: Term
    per_item: float
    per_rater: float
    """The multiples of the items' and of the raters' variance in their expected mean squares."""

    def icc(self, items_factor: float = 1.0) -> float:
        """With the items' mean square multiplied by a quantile of F, this is a confidence limit."""
        items = (items_factor * self.items.mean - self.error.mean) / self.per_item
        raters = (self.raters.mean - self.error.mean) / self.per_rater
        total = items + raters + self.error.mean
        return items / total if total > NOTHING else np.nan


def icc(table: Table) -> Icc | None:
    """Of a table [items, raters]. None if too few ratings overlap, or if they are all the same."""
    rated = ~np.isnan(table)
    anova = two_way_anova(table[rated.any(1)][:, rated.any(0)]) if rated.any() else None
    if anova is None or np.isnan(value := anova.icc()):
        return None
    counts = rated.sum(1)[rated.any(1)]
    single, k = Estimate(value, _limits(anova), len(counts)), float(stats.hmean(counts))
    if anova.error.mean:
        p = stats.f.sf(anova.items.mean / anova.error.mean, anova.items.freedom, anova.error.freedom)
    else:
        p = not anova.items.mean
    return Icc(single, _of_the_mean(single, k), k, float(p))


def two_way_anova(table: Table) -> Anova | None:
    """Of a table with no empty row or column. None if a term has no degree of freedom."""
    rated = (~np.isnan(table)).astype(float)
    (items, raters), count = table.shape, int(rated.sum())
    within_items, within_raters = (np.nan_to_num(table - np.nanmean(table, a, keepdims=True)) for a in (1, 0))
    # The normal equations of the raters' effects, with the items' effects eliminated.
    equations = np.diag(rated.sum(0)) - rated.T @ (rated / rated.sum(1, keepdims=True))
    totals = within_items.sum(0)
    effects, _, rank, _ = np.linalg.lstsq(equations, totals, rcond=NOTHING)
    by_raters = Term(float(effects @ totals), int(rank))
    error = Term(float(np.square(within_items).sum()) - by_raters.squares, count - items - by_raters.freedom)
    by_items = Term(float(np.square(within_raters).sum()) - error.squares, count - raters - error.freedom)
    if min(by_items.freedom, by_raters.freedom, error.freedom) < 1:
        return None
    per_item, per_rater = (count - raters) / by_items.freedom, (count - items) / by_raters.freedom
    return Anova(by_items, by_raters, error, per_item, per_rater)


def _limits(anova: Anova) -> tuple[float, float] | None:
    """By Satterthwaite's degrees of freedom for the mean square that the items' one is compared with."""
    value = anova.icc()
    share = anova.per_item * value / anova.per_rater
    raters = share * anova.raters.mean
    error = (1 - value + share * (anova.per_rater - 1)) * anova.error.mean
    if raters + error < NOTHING:
        return None
    freedom = (raters + error) ** 2 / (raters**2 / anova.raters.freedom + error**2 / anova.error.freedom)
    low, high = map(
        anova.icc, stats.f.ppf([1 - UPPER_TAIL, UPPER_TAIL], freedom, anova.items.freedom).tolist()
    )
    return (low, high) if low <= high else None


def _of_the_mean(single: Estimate, k: float) -> Estimate | None:
    """The Spearman-Brown formula."""

    def stepped_up(value: float) -> float:
        return k * value / (1 + (k - 1) * value)

    def is_defined(value: float) -> bool:
        return 1 + (k - 1) * value > NOTHING

    if not is_defined(single.value):
        return None
    limits = single.interval
    interval = (stepped_up(limits[0]), stepped_up(limits[1])) if limits and is_defined(limits[0]) else None
    return Estimate(stepped_up(single.value), interval, single.count)
