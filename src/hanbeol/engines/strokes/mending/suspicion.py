"""Choose the syllables to read back, where there is no time for all of them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.parts import Parts
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.hangul.everyday import EVERYDAY
from hanbeol.typeface.curves import Indices

# An effect that was seen in this many syllables is half believed.
PRUDENCE, SWEEPS = 1.5, 2
# The reader's doubt is taken as no less than this: below it, one syllable is as safe as another.
NO_DOUBT = 2e-3
# An error matters this much more in KS X 1001, and as much more again in everyday syllables.
COMMONER = 2.0


def witnesses(parts: Parts, seed: int) -> Indices:
    """Few syllables that show every part between them, common ones where possible."""
    seen, chosen, choices, weights = {-1}, [], parts.choices.tolist(), importance().tolist()
    shuffled = np.random.default_rng(seed).permutation(len(SYLLABLES)).tolist()
    rows = sorted(shuffled, key=lambda row: -weights[row])
    for news in 3, 2, 1:
        for row in rows:
            if len(set(choices[row]) - seen) >= news:
                seen.update(choices[row])
                chosen.append(row)
    return np.array(chosen)


@cache
def importance() -> NDArray[np.float64]:
    """For each syllable, how much an error in it matters."""
    common, everyday = set(KS_X_1001), set(EVERYDAY)
    return COMMONER ** np.array([(char in common) + (char in everyday) for char in SYLLABLES])


def expected_doubts(parts: Parts, scores: NDArray[np.float32]) -> NDArray[np.float64]:
    """[11172, 3]: the negative log probability that the reader would give each jamo.

    `scores` [11172, 3] has the log probabilities of those that were read. Each jamo, each pair of
    neighbours and each part is taken to multiply the doubt by a factor of its own.
    """
    is_read = ~np.isnan(scores[:, 0])
    initial, vowel, final = np.array([*parts.shapes, 0])[parts.choices].T
    pairs = initial * (vowel.max() + 1) + vowel, vowel * (final.max() + 1) + final
    groups = [initial, vowel, final, *pairs, *(parts.choices.T + 1)]
    seen = np.log(NO_DOUBT - scores[is_read])
    effects = np.zeros((len(groups), *scores.shape))
    total = np.tile(seen.mean(0), (len(scores), 1))
    for _ in range(SWEEPS):
        for group, effect in zip(groups, effects, strict=True):
            total -= effect
            sums = np.zeros((group.max() + 1, 3))
            np.add.at(sums, group[is_read], seen - total[is_read])
            effect[:] = (sums / (np.bincount(group[is_read], minlength=len(sums)) + PRUDENCE)[:, None])[group]
            total += effect
    return np.exp(total)
