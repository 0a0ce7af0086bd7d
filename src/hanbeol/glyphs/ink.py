"""The width of the pen in a picture of ink, and the dust that is too small to be from it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Ink

# A blot of less than this share of a dot of the pen is dust.
SPECK = 0.2


def pen_width(solid: NDArray[np.bool_]) -> float:
    """The mean width of the strokes in pixels: twice their area over their perimeter."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    both_sides_of_edge = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_GRADIENT, cross)
    return 4 * np.count_nonzero(solid) / max(cv2.countNonZero(both_sides_of_edge), 1)


def without_specks(ink: Ink) -> Ink:
    """Clear all but the strokes and their soft edges. A real dot is as wide as the pen, so it stays."""
    solid = ink > 0.5
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    keep = areas >= min(SPECK * pen_width(solid) ** 2, areas.max())
    return ink * cv2.dilate(keep[np.asarray(labels, np.int32)].view(np.uint8), np.ones((5, 5), np.uint8))
