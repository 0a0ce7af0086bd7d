"""Lift ruled lines, grids and frames off a straightened page, and keep the strokes that cross them."""

import cv2
import numpy as np

from hanbeol.intake.ink import Grey, pen_darkness
from hanbeol.intake.writing.blots import blots_of, grown

# In letters: a rule is straight over the first length, and its pieces add up to the second.
STRAIGHT, LONG = 2.6, 4.0
STEEPEST = 0.06
# In letters: the widest band that is left between the rows of manuscript paper.
GUTTER = 1.1
# A line paler than this share of the pen never becomes ink, so it needs no lifting.
PALEST = 0.16
# A stroke shows through a rule where it is darker by this share of the pen.
DARKER = 0.25
# Rules are sought on a copy that is squeezed along them to this many pixels a letter.
SQUEEZED = 6


def without_rules(dark: Grey, size: float, stroke: float) -> tuple[Grey, Grey, Grey]:
    """The darkness less its rules, then masks of the level rules and of the upright ones."""
    pen = pen_darkness(dark[::2, ::2])
    level = _level_rules(dark, size, pen)
    turned = np.asarray(cv2.transpose(np.maximum(dark, _gutters(level, size))), np.uint8)
    upright = np.asarray(cv2.transpose(_level_rules(turned, size, pen)), np.uint8)
    if not level.any() and not upright.any():
        return dark, level, upright
    # In a photo, two fine rules are darker where they cross.
    ruled = cv2.dilate(cv2.add(level, upright), np.ones((3, 3), np.uint8))
    covered = (ruled > 0) & (dark < cv2.add(cv2.convertScaleAbs(ruled, alpha=1.15), np.full(1, DARKER * pen)))
    clean = dark * ~covered
    for rules, other, axis in (level, upright, 0), (upright, level, 1):
        if rules.any():
            crossing = _crossings(clean, rules, stroke, axis) * (covered & (other == 0))
            clean = np.maximum(clean, np.minimum(crossing, dark))
    return clean, level, upright


def _gutters(level: Grey, size: float) -> Grey:
    """The narrow bands between rules, filled in. On manuscript paper they interrupt each upright."""
    if not level.any():
        return level
    filled = cv2.morphologyEx(level, cv2.MORPH_CLOSE, np.ones((round(GUTTER * size) | 1, 1), np.uint8))
    ruled = np.trim_zeros(np.count_nonzero(filled[:, ::8], axis=1))
    # Squared paper is narrow bands all over.
    if not len(ruled) or ruled.mean() > 0.5 * ruled.max():
        return level * 0
    return np.asarray(filled * grown((filled > 0) & (level == 0), 9), np.uint8)


def _level_rules(dark: Grey, size: float, pen: float) -> Grey:
    """The darkness of the rules that run from left to right, widened a little; elsewhere 0."""
    height, width = dark.shape
    step = max(1, round(size / SQUEEZED))
    # The least of each stretch, so that the gap between two letters still breaks a run.
    thick = cv2.erode(cv2.dilate(dark, np.ones((3, 1), np.uint8)), np.ones((1, step), np.uint8))
    squeezed = np.ascontiguousarray(thick[:, step // 2 :: step], np.uint8)
    if squeezed.shape[1] < LONG * size / step:
        return np.zeros_like(dark)
    length = round(STRAIGHT * size / step) | 1
    rises = range(-round(STEEPEST * length * step / 2), round(STEEPEST * length * step / 2) + 1)
    straight = np.zeros_like(squeezed)
    for rise in rises:
        straight = np.maximum(straight, _opened(squeezed, length, rise))
    blots = blots_of(straight > PALEST * pen)
    is_rule = blots.sides[:, 0] * step >= LONG * size
    is_rule[0] = False
    rules = cv2.dilate(straight * is_rule[blots.labels], np.ones((1, 3), np.uint8))
    found = np.zeros((height, width + step), np.uint8)
    found[:, : rules.shape[1] * step] = np.repeat(rules, step, 1)
    return np.ascontiguousarray(found[:, :width])


def _opened(image: Grey, length: int, rise: int) -> Grey:
    """What is left of straight runs of this length, whose ends lie `rise` above and below their middle."""
    line = np.zeros((2 * abs(rise) + 1, length), np.uint8)
    line[abs(rise) + np.rint(np.linspace(-rise, rise, length)).astype(int), np.arange(length)] = 1
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_OPEN, line, borderValue=0), np.uint8)


def _crossings(clean: Grey, rules: Grey, stroke: float, axis: int) -> Grey:
    """Ink drawn straight over the gap that a rule leaves, where there is ink on both sides of it."""
    sample = np.moveaxis(rules > 0, axis, 0)[:, ::8]
    thickness = sample.sum() / max(1, (sample[1:] & ~sample[:-1]).sum())
    span = round(thickness + 3 + stroke / 2) | 1
    bridge = np.ones((span, 1) if axis == 0 else (1, span), np.uint8)
    # Lifting a rule takes a margin with it, from the strokes that only touch it too.
    regrown = cv2.dilate(clean, np.ones((5, 1) if axis == 0 else (1, 5), np.uint8))
    return np.maximum(cv2.morphologyEx(clean, cv2.MORPH_CLOSE, bridge), regrown).astype(np.uint8)
