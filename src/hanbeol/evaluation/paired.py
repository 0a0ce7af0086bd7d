"""Each made glyph against the true one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.evaluation import images
from hanbeol.evaluation.cells import SIDE, Cell, Cells, Values, outline
from hanbeol.evaluation.geometry import centre_axis, inner_spacing

# In pixels: the chamfer distance to a glyph that has no ink.
BLANK_CHAMFER = SIDE / 4
IMAGE_MEASURES = (images.ssim, images.psnr, images.l1, images.l2, images.iou)


def paired_measures(made: Cells, true: Cells) -> dict[str, Values]:
    pictures = zip(map(images.unit, made), map(images.unit, true), strict=True)
    table = np.array([[measure(*pair) for measure in IMAGE_MEASURES] for pair in pictures])
    return {measure.__name__: column for measure, column in zip(IMAGE_MEASURES, table.T, strict=True)} | {
        "chamfer": np.array(list(map(chamfer, made, true))),
        "axis": np.abs(centre_axis(made) - centre_axis(true)),
        "spacing": np.abs(inner_spacing(made) - inner_spacing(true)),
    }


def chamfer(a: Cell, b: Cell) -> float:
    """The mean distance from a pixel of one outline to the nearest of the other, averaged over both ways."""
    first, second = outline(a), outline(b)
    if not (cv2.countNonZero(first) and cv2.countNonZero(second)):
        return BLANK_CHAMFER
    x, y, width, height = cv2.boundingRect(first | second)
    first, second = (edge[y : y + height, x : x + width] for edge in (first, second))
    return (_mean_distance(first, second) + _mean_distance(second, first)) / 2


def _mean_distance(start: NDArray[np.uint8], goal: NDArray[np.uint8]) -> float:
    return cv2.mean(cv2.distanceTransform(goal ^ 1, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), start)[0]


def error_map(made: Cells, true: Cells) -> NDArray[np.float64]:
    """The mean absolute error at each pixel, from 0 to 1."""
    errors = cv2.absdiff(made.reshape(len(made), -1), true.reshape(len(true), -1))
    return errors.sum(0, dtype=np.uint32).reshape(made.shape[1:]) / (255 * len(made))
