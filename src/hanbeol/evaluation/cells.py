"""The pictures that are measured: each glyph in a square of 100 pixels, with ink as 255.

All glyphs of a source get one scale and one vertical shift, and each is centred from left to right.
So their relative size and height count, and the size of the whole font does not.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hanbeol.glyphs.glyph import CELL, INK_SIDE

SIDE = int(CELL)
# So many glyphs settle the scale and the shift. Holding large drawings of all would take 400 MB.
MOST_SETTLING = 1000
# The glyphs of one task, where threads share the drawing.
STRIDE = 100

Cell = NDArray[np.uint8]
Cells = NDArray[np.uint8]
"""[glyphs, SIDE, SIDE]"""
Values = NDArray[np.float64]
"""One for each glyph, and NaN where there is none."""
Mapper = Callable[..., Iterable]


class Drawing(NamedTuple):
    """A glyph at about three times the cell's resolution, cropped to its ink."""

    pixels: NDArray[np.uint8]
    top: int
    """Downwards from a line that all the drawings of a source share."""

    @classmethod
    def cropped(cls, pixels: NDArray[np.uint8], top: int) -> Self:
        x, y, width, height = cv2.boundingRect(pixels) if pixels.size else (0, 0, 0, 0)
        return cls(pixels[y : y + height, x : x + width], top + y)


def framed(
    chars: Sequence[str], draw: Callable[[str], Drawing], centre_each: bool, side: int, mapper: Mapper = map
) -> Cells:
    """With `centre_each` a glyph's height does not count either, as is fair to writing cut from a page."""
    cells = np.zeros((len(chars), side, side), np.uint8)
    settling = np.random.default_rng(0).permutation(sorted(set(chars)))[:MOST_SETTLING].tolist()
    drawings = dict(zip(settling, _in_strides(mapper, draw, settling), strict=True))
    inked = [drawing for drawing in drawings.values() if drawing.pixels.size]
    if not inked:
        return cells
    reach = np.median([max(drawing.pixels.shape) for drawing in inked]) * CELL / INK_SIDE / 2
    middle = np.median([drawing.top + len(drawing.pixels) / 2 for drawing in inked])

    def fill(row: int) -> None:
        pixels, top = drawings.get(chars[row]) or draw(chars[row])
        if pixels.size:
            x, y = pixels.shape[1] / 2, len(pixels) / 2 if centre_each else middle - top
            window = round(x - reach), round(y - reach), round(x + reach), round(y + reach)
            cells[row] = np.asarray(
                Image.fromarray(pixels).crop(window).resize((side, side), Image.Resampling.BOX)
            )

    _in_strides(mapper, fill, range(len(chars)))
    return cells


def _in_strides(mapper: Mapper, step: Callable, items: Sequence) -> list:
    strides = (items[start : start + STRIDE] for start in range(0, len(items), STRIDE))
    return [result for done in mapper(lambda stride: list(map(step, stride)), strides) for result in done]


def solid(cells: Cell | Cells) -> NDArray[np.uint8]:
    """1 where a pixel is more ink than paper."""
    return (cells > 127).view(np.uint8)


def outline(cell: Cell) -> NDArray[np.uint8]:
    """1 at each solid pixel that has paper on one of its four sides."""
    ink, cross = solid(cell), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return ink - np.asarray(cv2.erode(ink, cross, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)), np.uint8)
