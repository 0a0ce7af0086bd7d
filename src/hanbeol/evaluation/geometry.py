"""The axis, the inner spacing and the strokes of one glyph, in pixels of its cell."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.evaluation.cells import Cell, Cells, Values, outline, solid

# A stroke is measured at about this many places on a glyph's outline, in steps of this length.
RAYS, STEP = 64, 0.5
# A ray starts so far outside the ink, to take in the whole of its soft edge.
RUN_UP = 1.5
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
    ink = solid(cell)
    lines = np.concatenate([ink, ink.T])
    changes = np.flatnonzero(np.diff(lines, prepend=np.uint8(0), append=np.uint8(0)).view(np.int8) != 0)
    ends, starts = changes[1:-1:2], changes[2::2]
    length = lines.shape[1] + 1
    gaps = (starts - ends)[starts // length == ends // length]
    return float(gaps.mean()) if len(gaps) else 0.0 if len(changes) else np.nan


def strokes(cell: Cell) -> Strokes:
    widths = stroke_widths(cell)
    if not len(widths):
        return Strokes(np.nan, np.nan)
    mean = float(widths.mean())
    return Strokes(mean, float(widths.std()) / mean)


def stroke_widths(cell: Cell) -> NDArray[np.float32]:
    """The ink that rays meet as they cross the strokes from the outline, square to it.

    Summing grey ink is exact to a fraction of a pixel. A distance transform is not, and would give
    an even pen of 4 pixels a CV of over 0.1. A ray that runs along a stroke is not counted.
    """
    left, top, width, height = cv2.boundingRect(solid(cell))
    if not width:
        return np.zeros(0, np.float32)
    crop = cv2.copyMakeBorder(cell, *[2] * 4, cv2.BORDER_CONSTANT)[
        top : top + height + 4, left : left + width + 4
    ]
    crop = np.asarray(crop, np.uint8)
    depth = cv2.distanceTransform(solid(crop), cv2.DIST_L2, cv2.DIST_MASK_5)
    start, direction = _rays(crop)
    steps = np.arange(-RUN_UP, 2 * depth.max() + 2 * RUN_UP, STEP, dtype=np.float32)
    x, y = start[:, :, None] + direction[:, :, None] * steps
    ink = cv2.remap(crop, x, y, cv2.INTER_LINEAR)
    # A ray ends where the ink, having fallen below a half, stops falling.
    ended = (ink[:, :-1] < 128) & (ink[:, 1:] >= ink[:, :-1]) & (steps[:-1] > 0)
    crossed = ink.cumsum(1, dtype=np.float32)[np.arange(len(ink)), ended.argmax(1)] * (STEP / 255)
    x, y = (start + direction * (crossed / 2 - 0.5))[:, :, None]
    room = 2 * cv2.remap(depth, x, y, cv2.INTER_NEAREST)[:, 0]
    return crossed[ended.any(1) & (crossed <= room + SLACK) & (crossed > 0)]


def _rays(crop: Cell) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """[2, rays] each: places on the outline, and unit steps into the ink."""
    places = np.flatnonzero(outline(crop).view(bool))
    # Not every n-th, which would fall in step with the rows of a regular glyph.
    places = places[(np.arange(RAYS) * (5**0.5 - 1) / 2 % 1 * len(places)).astype(int)]
    dx, dy = (cv2.Scharr(crop, cv2.CV_32F, *order).ravel()[places] for order in ((1, 0), (0, 1)))
    angle = np.arctan2(dy, dx)
    y, x = np.divmod(places, crop.shape[1])
    return np.array([x, y], np.float32), np.array([np.cos(angle), np.sin(angle)], np.float32)


def pooled_cv(widths: Values, cvs: Values) -> float:
    """The CV of the widths of several glyphs taken together, each glyph weighing the same."""
    return float(np.sqrt(np.mean((cvs * widths) ** 2) + widths.var()) / widths.mean())
