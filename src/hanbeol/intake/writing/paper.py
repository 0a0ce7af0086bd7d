"""Find the sheet of paper in a photo that also shows the table."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey, Survey, bare_paper, pen_darkness, resized
from hanbeol.intake.writing.blots import blots_of, grown

SIDE = 400
# The step in log brightness across a pixel that the paper's edge has, and a soft shadow has not.
EDGE_STEP = 0.035
# A region is paper if it has these shares of the picture, of the writing, and of the brightest one's light.
SMALLEST_REGION, LEAST_WRITING, LEAST_LIGHT = 0.004, 0.01, 0.2
# Paper is bare between its strokes. Wood and cloth are this dark all over, beside their darkest marks.
TEXTURE = 0.11
# Perspective does not make one edge this many times as long as the edge opposite.
MOST_TAPER = 1.8
# A phone's focal length, in lengths of its picture.
USUAL_LENS = 0.85
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)

Points = NDArray[np.float32]


def paper_outline(seen: Survey) -> Points | None:
    """The convex outline [n, 2] of the paper in the survey's pixels, or None if it fills the picture."""
    zoom = min(1.0, SIDE / max(seen.grey.shape))
    light = resized(bare_paper(seen.grey, seen.stroke), zoom)
    regions = _smooth_regions(light)
    dark = cv2.resize(seen.dark, light.shape[::-1], interpolation=cv2.INTER_NEAREST)
    writing = np.bincount(regions[dark > pen_darkness(seen.dark) / 2], minlength=regions.max() + 1)
    large = np.flatnonzero(np.bincount(regions.ravel()) > SMALLEST_REGION * regions.size)
    written = np.array(
        [label for label in large if label and writing[label] and _is_smooth(dark[regions == label])]
    )
    if not len(written):
        return None
    levels = np.array([np.median(light[regions == label]) for label in written])
    kept = (writing[written] > LEAST_WRITING * writing[written].sum()) & (levels > LEAST_LIGHT * levels.max())
    if not kept.any():
        return None
    paper = np.isin(regions, written[kept])
    # The band of edge pixels around the region is half paper.
    hull = cv2.convexHull(cv2.findNonZero(grown(paper, 5).view(np.uint8)))
    if not 0.05 < cv2.contourArea(hull) / paper.size < 0.95:
        return None
    return ((hull.reshape(-1, 2) + 0.5) / zoom).astype(np.float32)


def squaring(outline: Points, shape: tuple[int, ...]) -> NDArray[np.float64] | None:
    """The homography that makes the sheet a rectangle, if at least its left and right edges show."""
    if len(outline) < 4:
        return None
    corners = _clockwise(cv2.approxPolyN(outline[:, None], 4).reshape(-1, 2).astype(np.float32))
    if len(corners) != 4 or cv2.contourArea(outline) < 0.93 * cv2.contourArea(corners):
        return None
    size, margin = np.array(shape[::-1]), 0.015 * max(shape)
    at_border = np.c_[corners < margin, corners > size - margin]
    _, right_hidden, _, left_hidden = (at_border & np.roll(at_border, -1, 0)).any(1)
    sides = np.hypot(*(np.roll(corners, -1, 0) - corners).T)
    if left_hidden or right_hidden or (sides > MOST_TAPER * np.roll(sides, 2)).any():
        return None
    proportion = _width_over_height((corners - size / 2) / size.max())
    height = np.sqrt(cv2.contourArea(corners) / proportion)
    rectangle = (SQUARE * (proportion * height, height)).astype(np.float32)
    return np.asarray(cv2.getPerspectiveTransform(corners, rectangle), np.float64)


def _clockwise(corners: Points) -> Points:
    """From the top left."""
    x, y = (corners - corners.mean(0)).T
    corners = corners[np.argsort(np.arctan2(y, x))]
    sides = np.roll(corners, -1, 0) - corners
    return np.roll(corners, -int(np.argmax(sides[:, 0] / np.hypot(*sides.T))), 0)


def _width_over_height(corners: NDArray[np.floating]) -> float:
    """Of the rectangle that a pinhole camera sees so, through the lens that best makes its angles right."""
    homography = cv2.getPerspectiveTransform(SQUARE, corners.astype(np.float32))
    lenses = USUAL_LENS * np.geomspace(0.7, 2.5, 24)
    across, down = (
        np.c_[axis[:2] / lenses[:, None], np.full(len(lenses), axis[2])] for axis in homography.T[:2]
    )
    widths, heights = np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1)
    skew = (across * down).sum(1) / (widths * heights)
    best = np.argmin((skew / 0.02) ** 2 + (np.log(lenses / USUAL_LENS) / 0.4) ** 2)
    return float(widths[best] / heights[best])


def _is_smooth(dark: NDArray[np.uint8]) -> bool:
    ground, marks = np.percentile(dark, (50, 99.7))
    return bool(ground < TEXTURE * marks)


def _smooth_regions(light: Grey) -> NDArray[np.int32]:
    """Labels of the regions between sharp changes of brightness, which have the label 0."""
    level = cv2.GaussianBlur(np.log(light + np.float32(8)), (0, 0), 0.8)
    step = cv2.magnitude(*(cv2.Sobel(level, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    return blots_of(~grown(step > EDGE_STEP, 3), connectivity=4).labels
