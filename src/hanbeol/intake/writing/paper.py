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
# The median darkness, out of 255, of wood grain or cloth. Paper is smooth between the strokes.
TEXTURE = 12

Points = NDArray[np.float32]


def paper_outline(seen: Survey) -> Points | None:
    """The convex outline [n, 2] of the paper in the survey's pixels, or None if it fills the picture."""
    zoom = min(1.0, SIDE / max(seen.grey.shape))
    light = resized(bare_paper(seen.grey, seen.stroke), zoom)
    regions = _smooth_regions(light)
    writing = resized((seen.dark > 0.7 * pen_darkness(seen.dark)).view(np.uint8) * np.uint8(255), zoom)
    shares = np.bincount(regions.ravel(), writing.ravel())
    shares[0] = 0
    rough = resized(seen.dark, zoom)
    written = np.flatnonzero(shares > LEAST_WRITING * shares.sum())
    smooth = [label for label in written if np.percentile(rough[regions == label], 30) < TEXTURE]
    if not smooth:
        return None
    levels = np.array([np.median(light[regions == label]) for label in smooth])
    paper = np.isin(regions, np.array(smooth)[levels > LEAST_LIGHT * levels.max()])
    # The band of edge pixels around the region is half paper.
    hull = cv2.convexHull(cv2.findNonZero(cv2.dilate(paper.view(np.uint8), np.ones((5, 5), np.uint8))))
    if not 0.05 < cv2.contourArea(hull) / paper.size < 0.95:
        return None
    return ((hull.reshape(-1, 2) + 0.5) / zoom).astype(np.float32)


def corners_of(outline: Points, shape: tuple[int, ...]) -> Points | None:
    """The four corners, clockwise from the top left, if the whole sheet is in the picture."""
    if len(outline) < 4:
        return None
    corners = cv2.approxPolyN(outline[:, None], 4).reshape(-1, 2).astype(np.float32)
    margin = 0.01 * max(shape)
    inside = ((corners > margin) & (corners < np.array(shape[::-1]) - margin)).all()
    if len(corners) != 4 or not inside or cv2.contourArea(outline) < 0.95 * cv2.contourArea(corners):
        return None
    x, y = (corners - corners.mean(0)).T
    corners = corners[np.argsort(np.arctan2(y, x))]
    sides = np.roll(corners, -1, 0) - corners
    return np.roll(corners, -int(np.argmax(sides[:, 0] / np.hypot(*sides.T))), 0)


def squaring(corners: Points) -> NDArray[np.float64]:
    """The homography that makes these corners a rectangle of about their size."""
    top, right, bottom, left = np.hypot(*(np.roll(corners, -1, 0) - corners).T)
    width, height = (top + bottom) / 2, (left + right) / 2
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return np.asarray(cv2.getPerspectiveTransform(corners, square), np.float64)


def _smooth_regions(light: Grey) -> NDArray[np.int32]:
    """Labels of the regions between sharp changes of brightness, which have the label 0."""
    level = cv2.GaussianBlur(np.log(light + np.float32(8)), (0, 0), 0.8)
    step = cv2.magnitude(*(cv2.Sobel(level, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    edges = cv2.dilate((step > EDGE_STEP).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.asarray(cv2.connectedComponents(1 - edges, connectivity=4)[1], np.int32)
