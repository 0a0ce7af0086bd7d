"""Take the print off a flattened sheet, and leave the writing.

Colour plays no part, so pencil on a greyscale print is no harder than red ink. A guide is the same
all along its length and writing is not: each guide's own cross-section is measured and divided out.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.layout import Rect

# Pixels a millimetre, about 300 dpi.
SCALE = 12
# The part of a sheet that is flattened.
VIEW = layout.GRID.grown(5)
# Millimetres that blur and a slight misplacement may add around anything printed.
SPREAD = 0.75
# Of a line's length, writing may hide the rest without being taken for the line.
BARE_SHARE = 0.4
# Guides this dark, as a copier or a black-and-white scan leaves them, hide what crosses them.
OPAQUE = 0.55
# Guides paler than this are too faint to tell whether something covers them.
VISIBLE = 0.06
# A guide is judged to show or not in this many pieces, and shows at this share of its usual darkness.
PIECES, SHOWING = 6, 0.3

Shades = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Cleared:
    dark: Grey
    """The darkness of VIEW without the print."""
    hidden: list[float]
    """For each cell, the share of its guides that does not show, as under a thumb or in glare."""


def window(rect: Rect) -> tuple[slice, slice]:
    """The pixels of VIEW that `rect` covers."""
    top, left = round((rect.top - VIEW.top) * SCALE), round((rect.left - VIEW.left) * SCALE)
    return slice(top, top + round(rect.height * SCALE)), slice(left, left + round(rect.width * SCALE))


def clear_print(dark: Grey, chars: str) -> Cleared:
    dark = dark.copy()
    cells = [[_strip(dark, line) for line in layout.guides(cell, char)] for cell, char in enumerate(chars)]
    strips = [strip for cell in cells for strip in cell]
    shades = np.array(strips, np.float32) / 255
    strength = shades.max(1)
    usual = float(np.median(strength))
    is_opaque = np.quantile(strength, 0.8) > OPAQUE
    for strip in strips:
        shade = strip * np.float32(1 / 255)
        bare = _beside_opaque(shade) if is_opaque else _without_line(shade, usual)
        strip[:] = np.rint(255 * np.maximum(bare, np.minimum(shade, _bridged(bare))))
    for cell in range(len(chars)):
        dark[window(layout.prompt(cell).grown(SPREAD))] = 0
    for x, y in layout.DOTS:
        dark[window(Rect(x, y, 0, 0).grown(layout.DOT_RADIUS + SPREAD))] = 0
    pieces = np.stack([piece.mean(1) for piece in np.array_split(strength, PIECES, axis=1)], axis=1)
    unseen = (pieces < SHOWING * usual) & (usual > VISIBLE and not is_opaque)
    starts = np.cumsum([len(cell) for cell in cells])[:-1]
    return Cleared(dark, [float(cell.mean()) for cell in np.split(unseen, starts)])


def _strip(dark: Grey, line: Rect) -> Grey:
    """A view of the pixels along a line, which runs from left to right in it."""
    pixels = dark[window(line.grown(SPREAD))]
    return pixels if line.width else pixels.T


def _without_line(shade: Shades, usual: float) -> Shades:
    line = np.minimum(np.quantile(shade, BARE_SHARE, axis=1, keepdims=True), min(1.5 * usual, OPAQUE))
    # A line wavers by a pixel, and toner is uneven.
    line = cv2.dilate(line.astype(np.float32), np.ones((3, 1), np.uint8))
    return np.asarray(np.maximum(shade - line, 0) / (1 - line), np.float32)


def _beside_opaque(shade: Shades) -> Shades:
    bare, middle = shade.copy(), len(shade) // 2
    reach = round(SPREAD * SCALE / 2)
    bare[middle - reach : middle + reach] = 0
    return bare


def _bridged(bare: Shades) -> Shades:
    """Strokes that go on at both sides of the line, straight or at a slant, joined across it."""
    side = len(bare) // 2 + 2 | 1
    slant = np.eye(side, dtype=np.uint8)
    kernels = np.ones((side, 1), np.uint8), slant, slant[::-1].copy()
    return np.asarray(
        np.max([cv2.morphologyEx(bare, cv2.MORPH_CLOSE, k) for k in kernels], axis=0), np.float32
    )
