"""What a font's other syllables lead one to expect of each: 각 from 간, 낙, 걱 and the rest.

A ridge regression on the jamo, alone and in pairs, predicts each glyph with that glyph left out.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hanbeol.hangul import jamo, layout

RIDGE = 1.0
INITIAL, VOWEL, FINAL, LAYOUT = range(4)
PAIRS = (INITIAL, LAYOUT), (VOWEL, LAYOUT), (FINAL, LAYOUT), (INITIAL, VOWEL), (VOWEL, FINAL)


class Peers:
    def __init__(self, chars: Sequence[str], in_pairs: bool = True) -> None:
        """Without pairs of jamo it knows less, but does as well from a few hundred glyphs as from all."""
        numbers: dict[Hashable, int] = {}
        self._columns = np.array(
            [[numbers.setdefault(term, len(numbers)) for term in _terms(c, in_pairs)] for c in chars]
        )
        starts = np.arange(0, self._columns.size + 1, self._columns.shape[1])
        self._design = sparse.csr_array((np.ones(self._columns.size), self._columns.ravel(), starts))

    def departures(
        self, values: NDArray[np.floating], sound: NDArray[np.bool_] | bool = True
    ) -> NDArray[np.float64]:
        """How far each of `values` [glyphs, measures] lies above what the sound others lead one to expect.

        NaN stays NaN, and all are NaN where no glyph has a peer.
        """
        sound = sound & ~np.isnan(values).any(1)
        if sound.sum() < 2:
            return np.full(values.shape, np.nan)
        design, centred = self._design[sound], values - values[sound].mean(0)
        inverse = np.linalg.inv((design.T @ design).toarray() + RIDGE * np.eye(design.shape[1]))
        leverage = inverse[self._columns[:, :, None], self._columns[:, None, :]].sum((1, 2)) * sound
        misses = centred - self._design @ (inverse @ (design.T @ centred[sound]))
        # Dividing by one less the leverage gives exactly the miss of a fit without that glyph.
        return misses / (1 - leverage[:, None])


def _terms(char: str, in_pairs: bool) -> list[Hashable]:
    """Each is a place among the four, or two places, with what the syllable has there."""
    features = tuple(enumerate((*jamo(char), layout(char))))
    return [*features, *((features[a], features[b]) for a, b in PAIRS if in_pairs)]
