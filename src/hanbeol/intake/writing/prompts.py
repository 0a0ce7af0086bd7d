"""Blank the printed prompts in the cells of someone else's form."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey, letter_size, stroke_width
from hanbeol.intake.writing.blots import Blots, blots_of
from hanbeol.intake.writing.leaf import Leaf

FEWEST_CELLS = 4
# The most of a form's ink that touches its rules.
ON_THE_RULES = 0.15
# In letters. Anything longer is a ruled line or column.
LARGEST_CELL = 10
# A cell for a prompt has less than this share of the area of a cell for writing.
SMALL_CELL = 0.62
# A prompt inside a cell lies within this share of the cell from one corner, in most cells.
CORNER, MOST_CELLS = 0.4, 0.8


def without_prompt_cells(leaf: Leaf) -> Leaf:
    """Blank the small cells of a grid that pairs small cells with large, or else a corner of each cell."""
    if not leaf.level_rules.any() or not leaf.upright_rules.any():
        return leaf
    step = max(1, round(leaf.size / 12))
    ruled = cv2.dilate(
        np.maximum(leaf.level_rules, leaf.upright_rules), np.ones((2 * step + 1,) * 2, np.uint8)
    )
    _, corners, sides, area, _ = blots_of(ruled[::step, ::step] == 0, connectivity=4)
    cells = np.c_[corners, sides]
    closed = (area > 0.7 * cells[:, 2] * cells[:, 3]) & (cells[:, 2:].min(1) * step > 0.4 * leaf.size)
    closed[0] = False
    marks = leaf.ink[::step, ::step] > 127
    # On squared paper the writing runs over the lines, and the cells mean nothing.
    if closed.sum() < FEWEST_CELLS or (ruled[::step, ::step][marks] > 0).mean() > ON_THE_RULES:
        return leaf
    small = closed & (area < SMALL_CELL * np.percentile(area[closed], 70))
    large = closed & ~small
    if np.median(cells[large, 2:].max(1)) * step > LARGEST_CELL * leaf.size:
        return leaf
    ink = leaf.ink.copy()
    if small.sum() > 0.5 * large.sum():
        for left, top, width, height in cells[small] * step + (-step, -step, 2 * step, 2 * step):
            ink[max(top, 0) : top + height, max(left, 0) : left + width] = 0
    else:
        _blank_corners([ink[y : y + h, x : x + w] for x, y, w, h in cells[large] * step])
    marks = ink > 127
    if not marks.any():
        return leaf
    return replace(leaf, ink=ink, size=letter_size(marks), stroke=stroke_width(marks))


def _blank_corners(cells: list[Grey]) -> None:
    """Blank, in place, the blots that keep to one corner, if most cells have such."""
    inked = [cell for cell in cells if cell.any()]
    if len(inked) < FEWEST_CELLS:
        return
    for rows, columns in product((1, -1), repeat=2):
        turned = [cell[::rows, ::columns] for cell in inked]
        reach = np.array([_corner_reach(cell) for cell in turned])
        if (reach > 0).all(1).mean() > MOST_CELLS:
            across, down = np.percentile(reach, 60, axis=0) + 0.04
            for cell in turned:
                blots = blots_of(cell > 0)
                cell[np.all(_far_ends(blots) <= np.array([across, down]), axis=1)[blots.labels]] = 0
            return


def _corner_reach(cell: Grey) -> NDArray[np.float64]:
    """How far across and down the blots in the top left corner reach, as shares of the cell; 0 for none."""
    blots = blots_of(cell > 100)
    ends = _far_ends(blots)
    inside = (ends < CORNER).all(1) & (blots.corners < 0.3 * np.array(cell.shape[::-1])).all(1)
    return ends[inside].max(0, initial=0)


def _far_ends(blots: Blots) -> NDArray[np.float64]:
    return (blots.corners + blots.sides) / blots.labels.shape[::-1]
