"""The one glyph-image type.

Ink is high and paper is 0, whatever the source looked like. A glyph keeps only the pixels around
its ink, and says where they lie in a frame whose y axis points down. `frame.align` moves glyphs
into the cell, the frame that engines work in: 100 units square, with the median syllable 68 units
on its longer side and centred.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

CELL = 100.0
INK_SIDE = 68.0
# Paper kept around the ink, in pixels, so that soft edges and closed outlines survive.
MARGIN = 3
# Finer than a font's outline tolerance, and small enough to hold thousands of references.
LARGEST_SIDE = 320

Ink = NDArray[np.float32]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def side(self) -> float:
        return max(self.right - self.left, self.bottom - self.top)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


@dataclass(frozen=True)
class Dropped:
    """An input that was left out, and why."""

    file: str
    reason: str


@dataclass(frozen=True, eq=False)
class Glyph:
    char: str
    pixels: NDArray[np.uint8]
    """Ink coverage from 0 to 255."""
    origin: tuple[float, float]
    """Where the top left corner of `pixels` lies in the frame."""
    pitch: float
    """The side of one pixel, in the frame's units."""
    frame: Hashable | None
    """Glyphs with equal frames share a scale and a baseline. None is a tight crop, which has neither."""
    source: str

    @classmethod
    def from_ink(cls, char: str, ink: Ink, source: str = "") -> Self:
        """Crop a picture of ink from 0 to 1, of which some is over 0.5. Its size names its frame."""
        height, width = ink.shape
        x, y, w, h = cv2.boundingRect((ink > 0.5).view(np.uint8))
        tight = w >= 0.94 * width - 2 and h >= 0.94 * height - 2
        pitch = -(-max(w, h) // LARGEST_SIDE)
        left, top = x - MARGIN * pitch, y - MARGIN * pitch
        size = (-(-w // pitch) + 2 * MARGIN, -(-h // pitch) + 2 * MARGIN)
        crop = np.zeros((size[1] * pitch, size[0] * pitch), np.float32)
        inside = ink[max(top, 0) : top + crop.shape[0], max(left, 0) : left + crop.shape[1]]
        crop[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
        pixels = np.rint(cv2.resize(crop, size, interpolation=cv2.INTER_AREA) * 255).astype(np.uint8)
        return cls(char, pixels, (left, top), pitch, None if tight else ink.shape, source)

    @property
    def ink(self) -> Ink:
        return self.pixels * np.float32(1 / 255)

    @cached_property
    def box(self) -> Box:
        """The bounds of the ink in the frame."""
        x, y, w, h = cv2.boundingRect((self.pixels > self.pixels.max() // 2).view(np.uint8))
        left, top = self.origin[0] + x * self.pitch, self.origin[1] + y * self.pitch
        return Box(left, top, left + w * self.pitch, top + h * self.pitch)

    def moved(self, scale: float, dx: float, dy: float) -> Self:
        """The same glyph, scaled about the frame's origin and then shifted."""
        x, y = self.origin
        return replace(self, origin=(x * scale + dx, y * scale + dy), pitch=self.pitch * scale)

    def carried(self, corners: NDArray[np.floating], moved: Self) -> NDArray[np.floating]:
        """Boxes [count, 4] in this glyph's frame, in that of a moved copy."""
        return (corners - np.tile(self.origin, 2)) * (moved.pitch / self.pitch) + np.tile(moved.origin, 2)

    def cell(self, side: int) -> Ink:
        """The cell of an aligned glyph, as a picture of `side` pixels square."""
        zoom = self.pitch * side / CELL
        ink = self.ink if zoom > 0.8 else cv2.GaussianBlur(self.ink, (0, 0), 0.35 / zoom)
        # OpenCV puts whole coordinates at the centres of pixels.
        x, y = (at * side / CELL + (zoom - 1) / 2 for at in self.origin)
        warp = np.array([[zoom, 0, x], [0, zoom, y]])
        return np.asarray(cv2.warpAffine(ink, warp, (side, side), flags=cv2.INTER_LINEAR), np.float32)
