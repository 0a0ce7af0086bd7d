"""Open an image file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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
