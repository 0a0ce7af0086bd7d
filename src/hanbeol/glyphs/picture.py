"""Tell the ink of a glyph image from its paper."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hanbeol.glyphs.glyph import Ink
from hanbeol.glyphs.ink import without_specks

Shade = NDArray[np.floating]
Mask = NDArray[np.bool_]

# A picture is reduced to at most this side before anything else is done to it.
WORKING_SIDE = 1024
# Ink must differ from paper by this share of the full range, and by this many times the paper's noise.
LEAST_CONTRAST, LEAST_CONTRAST_TO_NOISE = 0.03, 4.0
# A dot is too small to split the histogram, so it must stand out by this many times the noise.
DOT_TO_NOISE = 6.0
# The share of a border that must be paper for it to show the paper's shading, within this tolerance.
PLAIN_BORDER, PLAIN_WITHIN = 0.8, 0.06
# A side of a ruled box lies within this share of the picture from its edge, and is at most this thick.
RULE_ZONE, RULE_THICKNESS = 0.12, 0.035


@dataclass(frozen=True, eq=False)
class Picture:
    """One glyph on its paper, before it is known which of the two is the darker."""

    darkness: Shade
    is_dark: Mask

    @classmethod
    def of(cls, image: Image.Image) -> Self | None:
        """None if the image is all of one shade."""
        shade = _levelled(_darkness(image))
        is_dark = _split(shade)
        if is_dark is None:
            is_dark = _split_off_a_dot(shade)
        return None if is_dark is None else cls(shade, is_dark)

    @property
    def dark_border(self) -> float:
        return float(_border(self.is_dark).mean())

    @property
    def dark_area(self) -> float:
        return float(self.is_dark.mean())

    def ink(self, is_light: bool, box_sides: int) -> Ink:
        """Coverage from 0 to 1, without specks, or a grid's box that shows this many of its sides."""
        shade, solid = (-self.darkness, ~self.is_dark) if is_light else (self.darkness, self.is_dark)
        paper, full = float(np.median(shade[~solid])), float(np.percentile(shade[solid], 70))
        ink = ((shade - paper) / (full - paper)).clip(0, 1).astype(np.float32)
        return without_specks(_without_box(ink, box_sides))


def _darkness(image: Image.Image) -> Shade:
    """[height, width], where the step from white to black is 1."""
    reduction = -(-max(image.size) // WORKING_SIDE)
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image.convert("F").reduce(reduction)))
        # These modes say nothing of their range: scanners put 8, 12 or 16 bits in them.
        return 1 - values / max(float(values.max()), 1.0)
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return 1 - np.asarray(image.convert("L").reduce(reduction), np.float32) / 255
    rgba = np.asarray(image.convert("RGBA").reduce(reduction), np.float32) / 255
    alpha = np.ascontiguousarray(rgba[..., 3])
    opaque = alpha > 0.9 * alpha.max()
    if not opaque.any():
        return alpha
    # Along the colours' own main axis, yellow on white and red on green have their full contrast.
    spread, _ = cv2.calcCovarMatrix(rgba[..., :3][opaque], np.zeros(3), cv2.COVAR_NORMAL | cv2.COVAR_ROWS)
    axis = np.linalg.eigh(spread).eigenvectors[:, -1]
    axis *= np.copysign(1 / np.abs(axis).sum(), axis @ (0.3, 0.59, 0.11))
    shade = 1 - rgba[..., :3] @ axis.astype(np.float32)
    if opaque.all():
        return shade
    # What is opaque is either the ink, or a cut-out of paper: then a second shade lies inside its rim.
    rim = opaque & ~cv2.erode(opaque.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    cut_out = np.where(opaque, shade, np.median(shade[rim]))
    is_dark = _split(cut_out)
    return cut_out if is_dark is not None and not 0.03 < is_dark[rim].mean() < 0.97 else alpha


def _levelled(shade: Shade) -> Shade:
    """Less the slope of the light across the paper, where the border shows it."""
    border = _border(shade)
    # Most pictures that a program drew have no slope, and the fit would be a quarter of their reading.
    if border.min() == border.max():
        return shade
    y, x = np.ogrid[: shade.shape[0], : shade.shape[1]]
    places = np.column_stack(
        [*(_border(np.broadcast_to(at, shade.shape)) for at in (x, y)), np.ones(len(border))]
    )
    is_paper = np.ones(len(border), bool)
    for _ in range(3):
        plane = np.linalg.lstsq(places[is_paper], border[is_paper])[0]
        misses = np.abs(places @ plane - border)
        is_paper = misses <= np.quantile(misses, PLAIN_BORDER)
    if misses[is_paper].max() > PLAIN_WITHIN:
        return shade
    return shade - (plane[0] * x).astype(np.float32) - (plane[1] * y).astype(np.float32)


def _split(shade: Shade) -> Mask | None:
    """The darker of two shades, by Otsu's method; or None if the picture does not fall into two."""
    low, high = float(shade.min()), float(shade.max())
    if high - low < LEAST_CONTRAST:
        return None
    levels = np.rint((shade - low) * (255 / (high - low))).astype(np.uint8)
    is_dark = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1].view(bool)
    minor, major = sorted((shade[is_dark], shade[~is_dark]), key=len)
    # Robust, because the soft edges of strokes are no noise.
    noise = max(1.5 * np.median(np.abs(major - np.median(major))), 0.7 * major.std())
    return (
        is_dark
        if abs(minor.mean() - major.mean()) > max(LEAST_CONTRAST, LEAST_CONTRAST_TO_NOISE * noise)
        else None
    )


def _split_off_a_dot(shade: Shade) -> Mask | None:
    smooth = cv2.GaussianBlur(shade, (0, 0), 1)
    offsets = smooth - np.median(smooth)
    peak = offsets.flat[np.abs(offsets).argmax()]
    if abs(peak) < 2 * max(LEAST_CONTRAST, DOT_TO_NOISE * 1.5 * np.median(np.abs(offsets))):
        return None
    return np.asarray(offsets > peak / 2)


def _without_box(ink: Ink, least_sides: int) -> Ink:
    cleared, sides = ink.copy(), 0
    for view in cleared, cleared[::-1], cleared.T, cleared.T[::-1]:
        ruled = np.flatnonzero((view[: round(RULE_ZONE * len(view))] > 0.4).mean(1) > 0.7)
        if len(ruled) and np.ptp(ruled) < max(RULE_THICKNESS * len(view), 2):
            view[: ruled[-1] + 2] = 0
            sides += 1
    return cleared if sides >= least_sides else ink


def _border(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
