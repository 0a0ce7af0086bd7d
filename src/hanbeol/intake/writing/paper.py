"""Find the sheet of paper in a photo that also shows the table."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey, Survey, bare_paper, pen_darkness, resized

SIDE = 400
# The step in log brightness across a pixel that the paper's edge has, and a soft shadow has not.
EDGE_STEP = 0.035
# A region is paper if it holds this share of the writing, and is this bright beside the brightest.
LEAST_WRITING, LEAST_LIGHT = 0.03, 0.35
# Paper is smooth between the strokes. Wood or cloth is this much darker there, out of 255.
TEXTURE = 4
# A phone's focal length, in lengths of its picture.
USUAL_LENS = 0.85
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)

Points = NDArray[np.float32]


def paper_outline(seen: Survey) -> Points | None:
    """The convex outline [n, 2] of the paper in the survey's pixels, or None if it fills the picture."""
    zoom = min(1.0, SIDE / max(seen.grey.shape))
    light = resized(bare_paper(seen.grey, seen.stroke), zoom)
    regions, rough = _smooth_regions(light), resized(seen.dark, zoom)
    writing = resized((seen.dark > pen_darkness(seen.dark) / 2).view(np.uint8) * np.uint8(255), zoom)
    # Marks count for more on a bright ground, or a large grained table would outweigh a pale pen.
    shares = np.bincount(regions.ravel(), (writing * np.square(light / 255) * (regions > 0)).ravel())
    written = np.flatnonzero(shares > LEAST_WRITING * shares.sum())
    if not len(written):
        return None
    texture = np.array([np.percentile(rough[regions == label], 40) for label in written])
    smooth = written[texture < 2 * texture.min() + TEXTURE]
    levels = np.array([np.median(light[regions == label]) for label in smooth])
    paper = np.isin(regions, smooth[levels > LEAST_LIGHT * levels.max()])
    # The band of edge pixels around the region is half paper.
    hull = cv2.convexHull(cv2.findNonZero(cv2.dilate(paper.view(np.uint8), np.ones((5, 5), np.uint8))))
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
    if left_hidden or right_hidden:
        return None
    proportion = _width_over_height((corners - size / 2) / size.max())
    height = np.sqrt(cv2.contourArea(corners) / proportion)
    return np.asarray(
        cv2.getPerspectiveTransform(corners, np.float32(SQUARE * (proportion * height, height))), np.float64
    )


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


def _smooth_regions(light: Grey) -> NDArray[np.int32]:
    """Labels of the regions between sharp changes of brightness, which have the label 0."""
    level = cv2.GaussianBlur(np.log(light + np.float32(8)), (0, 0), 0.8)
    step = cv2.magnitude(*(cv2.Sobel(level, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    edges = cv2.dilate((step > EDGE_STEP).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.asarray(cv2.connectedComponents(1 - edges, connectivity=4)[1], np.int32)
