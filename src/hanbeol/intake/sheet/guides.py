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
BARE_SHARE = 0.3
# How much darker a printer may make a line than the others, and a piece of it than the rest.
MOST_OVER_USUAL, UNEVEN = 1.6, 1.25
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
    unseen: list[float]
    """For each cell, the share of its guides that does not show."""


def window(rect: Rect) -> tuple[slice, slice]:
    """The pixels of VIEW that `rect` covers."""
    top, left = round((rect.top - VIEW.top) * SCALE), round((rect.left - VIEW.left) * SCALE)
    return slice(top, top + round(rect.height * SCALE)), slice(left, left + round(rect.width * SCALE))


def clear_print(dark: Grey, chars: str) -> Cleared:
    dark = dark.copy()
    lines = [(cell, line) for cell, char in enumerate(chars) for line in layout.guides(cell, char)]
    shown, counts = np.zeros(len(chars)), np.bincount([cell for cell, _ in lines])
    # Printers and blur treat the two directions differently.
    for is_across in True, False:
        cells, chosen = zip(*(each for each in lines if bool(each[1].width) == is_across), strict=True)
        np.add.at(shown, list(cells), _erase([_strip(dark, line) for line in chosen]))
    for cell, char in enumerate(chars):
        dark[window(layout.prompt_ink(cell, char).grown(SPREAD))] = 0
    for x, y in layout.DOTS:
        dark[window(Rect(x, y, 0, 0).grown(layout.DOT_RADIUS + SPREAD))] = 0
    return Cleared(dark, (1 - shown / counts).tolist())


def _erase(strips: list[Grey]) -> Shades:
    """Take parallel lines out of their strips, and give the share of each that showed."""
    shades = np.array(strips, np.float32) * np.float32(1 / 255)
    strength = shades.max(1)
    is_opaque = np.quantile(strength, 0.8) > OPAQUE
    width = int(np.quantile((shades > OPAQUE / 2).sum(1), 0.8))
    for strip, shade, line in zip(strips, shades, _cross_sections(shades), strict=True):
        bare = _beside_opaque(shade, width) if is_opaque else (shade - UNEVEN * line).clip(0) / (1 - line)
        strip[:] = np.rint(255 * np.maximum(bare, np.minimum(shade, _bridged(bare))))
    usual = float(np.median(strength))
    least = SHOWING * usual if usual > VISIBLE and not is_opaque else 0
    pieces = [piece.mean(1) >= least for piece in np.array_split(strength, PIECES, axis=1)]
    return np.asarray(np.mean(pieces, axis=0), np.float32)


def _strip(dark: Grey, line: Rect) -> Grey:
    """A view of the pixels along a line, which runs from left to right in it."""
    pixels = dark[window(line.grown(SPREAD))]
    return pixels if line.width else pixels.T


def _cross_sections(shades: Shades) -> Shades:
    """[lines, across, 1]: each line's darkness from one side to the other, without the writing."""
    own = np.quantile(shades, BARE_SHARE, axis=2, keepdims=True)
    usual = np.median(own, axis=0)
    # Blur spreads a line, but adds nothing to it. Where there is more, a stroke runs along the line.
    has_stroke = own.sum(1, keepdims=True) > MOST_OVER_USUAL * usual.sum()
    lines = np.where(has_stroke, usual, own).clip(max=OPAQUE).astype(np.float32)
    # A line wavers by a pixel.
    return np.asarray(cv2.dilate(lines[..., 0], np.ones((1, 3), np.uint8))[..., None], np.float32)


def _beside_opaque(shade: Shades, width: int) -> Shades:
    """On the line, only ink that is broader than the line is known to be writing."""
    broader = cv2.morphologyEx(shade, cv2.MORPH_OPEN, np.ones((width + 1 | 1, 1), np.uint8))
    on_line = np.abs(np.arange(len(shade)) - (len(shade) - 1) / 2) < width / 2 + 2
    return np.where(on_line[:, None], broader * (broader > OPAQUE), shade).astype(np.float32)


def _bridged(bare: Shades) -> Shades:
    """Strokes that go on at both sides of the line, straight or at a slant, joined across it."""
    side = len(bare) // 2 + 2 | 1
    slant = np.eye(side, dtype=np.uint8)
    kernels = np.ones((side, 1), np.uint8), slant, slant[::-1].copy()
    return np.asarray(
        np.max([cv2.morphologyEx(bare, cv2.MORPH_CLOSE, k) for k in kernels], axis=0), np.float32
    )
