"""Measures of two pictures of one shape: [height, width] or [height, width, channels].

Values run from 0 to 1, or from 0 to 255 in an array of uint8.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.floating] | NDArray[np.uint8]

# Wang et al. (2004), with the window and the sample covariance of scikit-image's defaults.
WINDOW, LUMINANCE_FLOOR, CONTRAST_FLOOR = 7, 0.01**2, 0.03**2
# In decibels. Equal pictures would give infinity, which has no mean and no place in JSON.
HIGHEST_PSNR = 100.0


def unit(picture: Picture) -> NDArray[np.float32]:
    """From 0 to 1."""
    if picture.dtype == np.uint8:
        return np.divide(picture, 255, dtype=np.float32)
    return np.asarray(picture, np.float32)


def l1(a: Picture, b: Picture) -> float:
    """The mean absolute error."""
    return cv2.norm(*_pair(a, b), cv2.NORM_L1) / a.size


def l2(a: Picture, b: Picture) -> float:
    """The mean squared error."""
    return cv2.norm(*_pair(a, b), cv2.NORM_L2SQR) / a.size


def psnr(a: Picture, b: Picture) -> float:
    """The peak signal-to-noise ratio in decibels, at most HIGHEST_PSNR."""
    return float(-10 * np.log10(max(l2(a, b), 10 ** (-HIGHEST_PSNR / 10))))


def iou(a: Picture, b: Picture) -> float:
    """The overlap of two pictures of ink, in which grey counts as part of a pixel."""
    x, y = _pair(a, b)
    union = np.maximum(x, y).sum()
    return float(np.minimum(x, y).sum() / union) if union else 0.0


def ssim(a: Picture, b: Picture) -> float:
    """The structural similarity, averaged over every whole window and every channel."""
    x, y = _pair(a, b)
    if min(x.shape[:2]) < WINDOW:
        raise ValueError(f"SSIM needs pictures of at least {WINDOW} pixels a side, not {x.shape}")
    mean_x, mean_y, mean_product, mean_squares = (
        cv2.blur(values, (WINDOW, WINDOW)) for values in (x, y, x * y, x * x + y * y)
    )
    product, squares = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    unbiased = WINDOW**2 / (WINDOW**2 - 1)
    alike = (2 * product + LUMINANCE_FLOOR) * (2 * unbiased * (mean_product - product) + CONTRAST_FLOOR)
    alike /= (squares + LUMINANCE_FLOOR) * (unbiased * (mean_squares - squares) + CONTRAST_FLOOR)
    rim = WINDOW // 2
    return float(alike[rim:-rim, rim:-rim].mean())


def _pair(a: Picture, b: Picture) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    if a.shape != b.shape:
        raise ValueError(f"the pictures differ in shape: {a.shape} and {b.shape}")
    return unit(a), unit(b)
