"""How well each combination of elements orders fonts as a survey does, and what follows for each element."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import kendalltau

from hanbeol.anatomy.kinds import NAMES
from hanbeol.similarity.description import Floats, weighted_mean

LIGHTEST, HEAVIEST = 1.0, 10.0
COMBINATIONS = [each for count in range(1, len(NAMES) + 1) for each in combinations(NAMES, count)]
# [elements, combinations]
MEMBERS = np.array([[name in each for each in COMBINATIONS] for name in NAMES], float)


class Column(NamedTuple):
    """The fonts that were rated against one reference."""

    rated: NDArray[np.float64]
    alike: Floats
    """[fonts, parts]"""


class Tau(NamedTuple):
    tau: float | None
    p: float | None

    def __str__(self) -> str:
        return (
            "no order to compare" if self.tau is None else f"Kendall's tau {self.tau:.2f}, p = {self.p:.3f}"
        )


def accuracy(columns: Sequence[Column], scores: Sequence[Floats]) -> NDArray[np.float64]:
    """For each choice of scores [fonts, choices]: the share of pairs that it orders as the survey does.

    Pairs that the survey ties do not count. A pair that the scores cannot order counts as half.
    """
    right, pairs = np.zeros(scores[0].shape[1]), 0
    for column, own in zip(columns, scores, strict=True):
        nearer, farther = np.nonzero(column.rated[:, None] > column.rated)
        right += (np.sign(np.nan_to_num(own[nearer] - own[farther])) / 2 + 0.5).sum(0)
        pairs += len(nearer)
    return right / pairs


def of_combinations(columns: Sequence[Column]) -> NDArray[np.float64]:
    """The accuracy of each, with its elements counting equally."""
    return accuracy(columns, [weighted_mean(column.alike[:, : len(NAMES)], MEMBERS) for column in columns])


def influences(accuracies: NDArray[np.float64]) -> NDArray[np.float64]:
    """The paper's equation 3: the sum over the combinations that an element is in."""
    return MEMBERS @ accuracies


def as_weights(influence: NDArray[np.float64]) -> NDArray[np.float64]:
    """The paper's equation 5. Elements that do not differ all get the most."""
    # Sums in another order differ in their last places.
    influence = influence.round(9)
    spread = np.ptp(influence)
    shares = (influence - influence.min()) / spread if spread else np.ones_like(influence)
    return LIGHTEST + (HEAVIEST - LIGHTEST) * shares


def agreement(one: Sequence[float], other: Sequence[float]) -> Tau:
    """Kendall's τ and its p-value, or None where either side has no order."""
    if len(set(one)) < 2 or len(set(other)) < 2:
        return Tau(None, None)
    return Tau(*(round(float(value), 4) for value in kendalltau(one, other)))
