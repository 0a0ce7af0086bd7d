"""Read an image file, and tell its ink from its paper."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Ink

IMAGE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP")
# Above a 108-megapixel photo and a 600 dpi A3 scan, and below where Pillow itself refuses.
MOST_PIXELS = 150_000_000
# A glyph's picture is reduced to at most this side before anything else is done to it.
WORKING_SIDE = 1024
# Ink must differ from paper by this share of the full range, and by this many times the paper's noise.
LEAST_CONTRAST, LEAST_CONTRAST_TO_NOISE = 0.03, 4.0
# A blot of less than this share of a dot of the pen is dust.
SPECK = 0.2


@contextmanager
def reading_image(path: Path) -> Iterator[None]:
    """Turn whatever Pillow raises on a bad file into an error that says what is wrong with it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError as error:
        raise HanbeolError(f"{path}: unreadable: not a PNG, JPEG, TIFF, WebP or BMP image") from error
    except Image.DecompressionBombError as error:
        raise HanbeolError(f"{path}: over {MOST_PIXELS // 10**6} megapixels: scale it down") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise HanbeolError(f"{path}: unreadable: {getattr(error, 'strerror', None) or error}") from error


def open_image(path: Path, frame: int = 0, formats: tuple[str, ...] = IMAGE_FORMATS) -> Image.Image:
    """One picture of a file, loaded, and turned as its EXIF says."""
    with reading_image(path), Image.open(path, formats=formats) as image:
        image.seek(frame)
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        return ImageOps.exif_transpose(image)


@dataclass(frozen=True, eq=False)
class Picture:
    """One glyph on its paper, before it is known which of the two is the darker."""

    darkness: NDArray[np.uint8]
    size: tuple[int, int]
    """Of the file, which may be larger than `darkness`."""
    threshold: float
    dark_border: float
    """The share of the border that is darker than the threshold."""
    dark_area: float

    @classmethod
    def of(cls, image: Image.Image) -> "Picture | None":
        """None if the image is blank."""
        shade = _darkness(image)
        low, high = float(shade.min()), float(shade.max())
        if high - low < LEAST_CONTRAST:
            return None
        darkness = np.rint((shade - low) * (255 / (high - low))).astype(np.uint8)
        threshold, _ = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)
        dark = darkness > threshold
        minor, major = sorted((shade[dark], shade[~dark]), key=len)
        if abs(minor.mean() - major.mean()) < max(LEAST_CONTRAST, LEAST_CONTRAST_TO_NOISE * major.std()):
            return None
        border = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
        return cls(darkness, image.size, threshold, float(border.mean()), float(dark.mean()))

    def ink(self, is_light: bool) -> Ink:
        """Coverage from 0 to 1, without specks."""
        dark = self.darkness > self.threshold
        shade, solid = (~self.darkness, ~dark) if is_light else (self.darkness, dark)
        paper, full = float(np.median(shade[~solid])), float(np.percentile(shade[solid], 70))
        return without_specks(((shade - np.float32(paper)) / np.float32(full - paper)).clip(0, 1))


def pen_width(solid: NDArray[np.bool_]) -> float:
    """The mean width of the strokes in pixels: twice their area over their perimeter."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    both_sides_of_edge = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_GRADIENT, cross)
    return 4 * np.count_nonzero(solid) / max(cv2.countNonZero(both_sides_of_edge), 1)


def without_specks(ink: Ink) -> Ink:
    """Clear all but the strokes and their soft edges. A real dot is as wide as the pen, so it stays."""
    solid = ink > 0.5
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    keep = areas >= min(SPECK * pen_width(solid) ** 2, areas.max())
    return ink * cv2.dilate(keep[np.asarray(labels, np.int32)].view(np.uint8), np.ones((5, 5), np.uint8))


def _darkness(image: Image.Image) -> NDArray[np.floating]:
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
    colours = rgba[..., :3][opaque]
    axis = np.linalg.eigh(cv2.calcCovarMatrix(colours, np.zeros(3), cv2.COVAR_NORMAL | cv2.COVAR_ROWS)[0])[1][
        :, -1
    ]
    axis *= np.copysign(1 / np.abs(axis).sum(), axis @ (0.3, 0.59, 0.11))
    shade = 1 - rgba[..., :3] @ axis.astype(np.float32)
    _, _, width, height = cv2.boundingRect(opaque.view(np.uint8))
    is_card = opaque.sum() > 0.75 * width * height and np.ptp(shade[opaque]) > LEAST_CONTRAST
    return np.where(opaque, shade, np.median(shade[opaque])) if is_card else alpha
