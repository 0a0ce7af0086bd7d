"""What is kept of a style, and how alike two styles are."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanbeol.anatomy.kinds import NAMES

Floats = NDArray[np.float32]
Features = Literal["elements", "glyphs", "both"]

# What is compared of whole glyphs, with its share. The first two are vectors, and the others are measured.
GLYPH_SHARES = {"look": 0.1, "skeleton": 0.86, "thickness": 0.02, "spacing": 0.02}
PARTS = (*NAMES, *GLYPH_SHARES)
# The share of a score that the elements have.
ELEMENT_SHARES: dict[Features, float] = {"elements": 1.0, "glyphs": 0.0, "both": 0.15}
# Skeletons whose cosine is this far under 1 have a likeness of a half. Those of all text faces are close.
HALF_ALIKE = 0.03
# A measure that differs by this much, in its logarithm, gives a likeness of 0.6.
TOLERANCES = np.array([0.3, 0.2, 0.3], np.float32)


class Description(NamedTuple):
    vectors: Floats
    """[elements + 2, width], each of length 1: then the look and the skeleton. NaN where none was found."""
    measures: Floats
    """The logarithms of the pen's width, of the syllables' width over their height, and of their gaps."""


def likenesses(query: Description, others: Sequence[Description]) -> Floats:
    """[others, PARTS], of at most 1. NaN for an element that either side does not show."""
    vectors, measures = (np.stack(each) for each in zip(*others, strict=True))
    near = np.exp(-0.5 * np.square((measures - query.measures) / TOLERANCES))
    cosines = (vectors * query.vectors).sum(2).clip(max=1)
    skeleton = HALF_ALIKE / (HALF_ALIKE + 1 - cosines[:, -1])
    return np.column_stack([cosines[:, :-1], skeleton, near[:, 0], near[:, 1:].mean(1)])


def scores(alike: Floats, weights: Mapping[str, float], features: Features) -> Floats:
    """The mean over the parts that both sides show. NaN where that leaves none."""
    of_elements = weighted_mean(alike[:, : len(NAMES)], np.array([weights[name] for name in NAMES]))
    of_glyphs = weighted_mean(alike[:, len(NAMES) :], np.array(list(GLYPH_SHARES.values())))
    share = ELEMENT_SHARES[features]
    return weighted_mean(np.column_stack([of_elements, of_glyphs]), np.array([share, 1 - share]))


def weighted_mean(values: Floats, weights: NDArray[np.floating]) -> Floats:
    """Of [rows, n] with weights [n] or [n, choices], leaving out NaN."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num(values) @ weights / (~np.isnan(values) @ weights), np.float32)
