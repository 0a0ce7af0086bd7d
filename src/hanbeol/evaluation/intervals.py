"""Estimates with 95% confidence intervals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

UPPER_TAIL = 0.975
JACKKNIFE_BLOCKS = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None
    """None where there are too few values to tell."""
    count: int


def mean_estimate(values: NDArray[np.floating]) -> Estimate:
    """With Student's interval."""
    count = len(values)
    return _student(
        float(values.mean()), values.std(ddof=1) / count**0.5 if count > 1 else np.nan, count, count
    )


def rate_estimate(hits: NDArray[np.floating]) -> Estimate:
    """Of ones and zeros, with Wilson's interval, which stays honest at 0% and 100%."""
    count, rate = len(hits), float(hits.mean())
    pull = float(ndtri(UPPER_TAIL)) ** 2 / count
    centre, half = rate + pull / 2, (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    # Exactly, or rounding would put 0% and 100% outside their own intervals.
    return Estimate(rate, (low if rate > 0 else 0.0, high if rate < 1 else 1.0), count)


def jackknife_estimate(statistic: Callable[[NDArray[np.intp]], float], rows: NDArray[np.intp]) -> Estimate:
    """For a figure of a whole set, such as FID. Each of ten seeded blocks is left out in turn.

    A bootstrap would repeat glyphs, which by itself raises a distance between two sets.
    """
    blocks = min(JACKKNIFE_BLOCKS, len(rows))
    block_of = np.random.default_rng(0).permutation(len(rows)) % blocks
    others = [statistic(rows[block_of != block]) for block in range(blocks)] if blocks > 2 else [np.nan]
    # A few glyphs that all agree show no spread, which is no proof that there is none.
    error = np.std(others) * (blocks - 1) ** 0.5 or np.nan
    return _student(statistic(rows), error, blocks, len(rows))


def _student(value: float, error: float, observations: int, count: int) -> Estimate:
    half = float(error * stdtrit(observations - 1, UPPER_TAIL))
    return Estimate(value, (value - half, value + half) if np.isfinite(half) else None, count)
