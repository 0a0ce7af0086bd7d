"""The elements of one syllable, and the picture that networks see of it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph

# In pixels: the side of the cell. A serif is three or four of them.
SIDE = 96


class Boxes(NamedTuple):
    corners: NDArray[np.float32]
    """[count, 4]: the left, top, right and bottom, in the cell."""
    kinds: NDArray[np.int64]
    scores: NDArray[np.float32]

    @classmethod
    def certain(cls, corners: Sequence[Sequence[float]], kinds: Sequence[int]) -> Self:
        scores = np.ones(len(kinds), np.float32)
        return cls(np.array(corners, np.float32).reshape(-1, 4), np.array(kinds, np.int64), scores)

    def rows(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.corners[chosen], self.kinds[chosen], self.scores[chosen])


def pictures(glyphs: Sequence[Glyph]) -> NDArray[np.uint8]:
    """[count, SIDE, SIDE]: the cells of aligned glyphs."""
    return np.stack([np.rint(255 * glyph.cell(SIDE)).astype(np.uint8) for glyph in glyphs])
