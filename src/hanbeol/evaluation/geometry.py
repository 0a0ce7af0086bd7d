"""The axis, the inner spacing and the strokes of one glyph, in pixels of its cell."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.evaluation.cells import Cell, Cells, Values, outline, solid

# A stroke is measured at this many places on a glyph's outline, in steps of this length.
RAYS, STEP = 64, 0.5
# Of the way along the outline. Golden steps, since even ones would keep time with a glyph's rows.
SHARES = np.arange(RAYS) * (5**0.5 - 1) / 2 % 1
# A ray starts so far outside the ink, to take in the whole of its soft edge.
RUN_UP, RIM = 1.5, 2
# A stroke's far edge is parallel to its near one within 20°.
SQUARE = np.cos(np.radians(20))
# By so much may a width exceed the largest circle at its middle, which is measured in whole pixels.
SLACK = 1.0


class Strokes(NamedTuple):
    width: float
    """The mean."""
    cv: float
    """The standard deviation of the widths over their mean."""


def centre_axis(cells: Cells) -> Values:
    """The x of each glyph's centre of mass."""
    columns = cells.sum(1, dtype=np.uint16)
    with np.errstate(invalid="ignore"):
        return columns @ (np.arange(cells.shape[2]) + 0.5) / columns.sum(1)


def inner_spacing(cells: Cells) -> Values:
    """The mean length of the runs of paper that have ink at both ends, along rows and columns."""
    return np.array([_mean_gap(cell) for cell in cells])


def _mean_gap(cell: Cell) -> float:
    left, top, width, height = cv2.boundingRect(ink := solid(cell))
    if not width:
        return np.nan
    ink = ink[top : top + height, left : left + width]
    # The rows and then the columns, end to end, each with paper at both ends.
    lines = np.zeros((height + width, length := max(width, height) + 2), np.uint8)
    lines[:height, 1 : width + 1], lines[height:, 1 : height + 1] = ink, ink.T
    changes = np.flatnonzero(lines.ravel()[1:] != lines.ravel()[:-1])
    ends, starts = changes[1:-1:2], changes[2::2]
    gaps = (starts - ends)[starts // length == ends // length]
    return gaps.sum() / max(len(gaps), 1)


def strokes(cell: Cell) -> Strokes:
    widths = stroke_widths(cell)
    if not len(widths):
        return Strokes(np.nan, np.nan)
    mean = float(widths.mean())
    return Strokes(mean, float(widths.std()) / mean)


def stroke_widths(cell: Cell) -> NDArray[np.float32]:
    """The ink that rays meet as they cross the strokes from the outline, square to it.

    Summing grey ink is exact to a fraction of a pixel, which a distance transform is not. A ray that
    runs along a stroke, or ends askew as at a junction, measures no width and is not counted.
    """
    left, top, width, height = cv2.boundingRect(solid(cell))
    if not width:
        return np.zeros(0, np.float32)
    padded = cv2.copyMakeBorder(cell, RIM, RIM, RIM, RIM, cv2.BORDER_CONSTANT)
    crop = np.asarray(padded[top : top + height + 2 * RIM, left : left + width + 2 * RIM], np.uint8)
    depth = cv2.distanceTransform(solid(crop), cv2.DIST_L2, cv2.DIST_MASK_5)
    slopes = np.stack([cv2.Scharr(crop, cv2.CV_32F, 1, 0), cv2.Scharr(crop, cv2.CV_32F, 0, 1)])
    start, direction = _rays(crop, slopes)

    def along(picture: NDArray, distances: NDArray[np.float32], blend: int = cv2.INTER_LINEAR) -> NDArray:
        x, y = start[:, :, None] + direction[:, :, None] * distances
        return cv2.remap(picture, x, y, blend)

    steps = np.arange(-RUN_UP, 2 * depth.max() + 2 * RUN_UP, STEP, dtype=np.float32)
    ink = along(crop, steps)
    # A ray ends where the ink, having fallen below a half, stops falling.
    ended = (ink[:, :-1] < 128) & (ink[:, 1:] >= ink[:, :-1]) & (steps[:-1] > 0)
    crossed = ink.cumsum(1, dtype=np.float32)[np.arange(len(ink)), ended.argmax(1), None] * (STEP / 255)
    has_room = crossed <= 2 * along(depth, crossed / 2 - 0.5, cv2.INTER_NEAREST) + SLACK
    far_x, far_y = (along(slope, crossed - 0.5)[:, 0] for slope in slopes)
    is_square = -(far_x * direction[0] + far_y * direction[1]) > SQUARE * np.hypot(far_x, far_y)
    return crossed[ended.any(1) & has_room[:, 0] & is_square, 0]


def _rays(crop: Cell, slopes: NDArray) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """[2, rays] each: places on the outline, and unit steps into the ink."""
    places = np.flatnonzero(outline(crop).view(bool))
    y, x = np.divmod(places[(SHARES * len(places)).astype(int)], crop.shape[1])
    angle = np.arctan2(slopes[1, y, x], slopes[0, y, x])
    return np.array([x, y], np.float32), np.array([np.cos(angle), np.sin(angle)], np.float32)


def pooled_cv(widths: Values, cvs: Values) -> float:
    """The CV of the widths of several glyphs taken together, each glyph weighing the same."""
    return float(np.sqrt(np.mean((cvs * widths) ** 2) + widths.var()) / widths.mean())
