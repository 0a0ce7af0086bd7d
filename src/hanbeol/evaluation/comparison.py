"""Whether fonts differ on a measure: paired t-tests, ANOVA, Tukey's HSD and effect sizes.

Every font is scored on the same syllables, so the syllable is a block: the ANOVA is one of repeated
measures, and Tukey's test uses its residual. What cannot be computed, as for equal fonts, is None.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy  # Its `stats` loads on first use, and takes a second that a single font need not wait.
from numpy.typing import NDArray

from hanbeol.evaluation.intervals import mean_estimate

FEWEST = 3
# Variation under this share of the values' size is rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Anova:
    f: float | None
    df: tuple[int, int]
    p: float | None
    eta_squared: float | None
    """The fonts' share of all variation."""
    partial_eta_squared: float | None
    """Their share of what is left once the syllables' own differences are taken out."""


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    difference: float
    """The first's mean less the second's."""
    interval: tuple[float, float] | None
    t: float | None
    p: float | None
    tukey_p: float | None
    """Allows for the number of pairs."""
    cohens_dz: float | None
    """The difference over the standard deviation of the paired differences."""
    cohens_d: float | None
    """The difference over the fonts' pooled standard deviation."""


@dataclass(frozen=True)
class Comparison:
    count: int
    anova: Anova
    pairs: list[Pair]


def compare(table: NDArray[np.floating]) -> Comparison | None:
    """Of values [fonts, syllables]. A syllable with a NaN is left out. None if too few remain."""
    table = table[:, ~np.isnan(table).any(0)].astype(float)
    fonts, count = table.shape
    if count < FEWEST:
        return None
    centred = table - table.mean()
    between = count * np.square(centred.mean(1)).sum()
    residual = np.square(centred - centred.mean(0) - centred.mean(1, keepdims=True)).sum()
    noise = ROUNDING**2 * np.square(table).sum()
    between, residual = (float(squares) if squares > noise else 0.0 for squares in (between, residual))
    df = fonts - 1, (fonts - 1) * (count - 1)
    f = _ratio(between / df[0], residual / df[1])
    anova = Anova(
        f,
        df,
        None if f is None else float(scipy.stats.f.sf(f, *df)),
        _ratio(between, np.square(centred).sum()),
        _ratio(between, between + residual),
    )
    pairs = [_pair(table, *pair, residual / df[1], df[1]) for pair in combinations(range(fonts), 2)]
    return Comparison(count, anova, pairs)


def _pair(table: NDArray[np.floating], first: int, second: int, mean_square: float, df: int) -> Pair:
    (fonts, count), differences = table.shape, table[first] - table[second]
    mean, spread = mean_estimate(differences), differences.std(ddof=1)
    dz = _ratio(mean.value, spread if spread > ROUNDING * abs(mean.value) else 0)
    t = None if dz is None else dz * count**0.5
    q = _ratio(abs(mean.value), (mean_square / count) ** 0.5)
    return Pair(
        first,
        second,
        mean.value,
        mean.interval,
        t,
        p=None if t is None else float(2 * scipy.stats.t.sf(abs(t), count - 1)),
        tukey_p=None if q is None else float(scipy.stats.studentized_range.sf(q, fonts, df)),
        cohens_dz=dz,
        cohens_d=_ratio(mean.value, table[[first, second]].var(1, ddof=1).mean() ** 0.5),
    )


def _ratio(above: float, below: float) -> float | None:
    return float(above / below) if below > 0 else None
