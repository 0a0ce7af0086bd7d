"""What the reader sees of a glyph: its ink alone, at one size, whatever its frame."""

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 48
INK_SPAN = 44


def picture(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The ink, centred in a square of SIDE pixels.

    The shorter side is stretched halfway to the longer. That spends more pixels on the strokes, and
    leaves enough of the proportions to tell a syllable from half of one or from two.
    """
    square = np.zeros((SIDE, SIDE), np.uint8)
    darkest = int(pixels.max())
    if not darkest:
        return square
    x, y, width, height = cv2.boundingRect((pixels > darkest // 3).view(np.uint8))
    across, down = (max(2, round(INK_SPAN * (n / max(width, height)) ** 0.5)) for n in (width, height))
    ink = pixels[y : y + height, x : x + width]
    # INTER_AREA averages only where both axes shrink.
    zoom = int(np.ceil(max(across / width, down / height)))
    if zoom > 1:
        ink = np.asarray(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR), np.uint8)
    ink = np.asarray(cv2.resize(ink, (across, down), interpolation=cv2.INTER_AREA), np.uint8)
    left, top = (SIDE - across) // 2, (SIDE - down) // 2
    square[top : top + down, left : left + across] = cv2.convertScaleAbs(ink, alpha=255 / max(ink.max(), 1))
    return square
