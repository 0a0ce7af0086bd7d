"""What the segmenter sees of a glyph: the box of its ink, stretched to a square."""

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 48

Window = tuple[slice, slice]


def window(pixels: NDArray[np.uint8]) -> Window:
    """The rows and the columns that hold the ink. A blank glyph has one pixel."""
    x, y, width, height = cv2.boundingRect((pixels > pixels.max() // 4).view(np.uint8))
    return slice(y, y + max(height, 1)), slice(x, x + max(width, 1))


def squared(pixels: NDArray[np.uint8], side: int = SIDE) -> NDArray[np.uint8]:
    """Pixels, with or without channels, resampled to a square."""
    # INTER_AREA averages only where both axes shrink, and is slow unless by a whole factor.
    factor = max(round(max(pixels.shape[:2]) / side), 1)
    large = cv2.resize(pixels, (factor * side,) * 2, interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
