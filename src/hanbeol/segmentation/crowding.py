"""Make a font's jamo touch and stray, as they do in real writing.

A syllable is held as layers [height, width, 3], one a role, so its labels follow whatever is done to it.
"""

import cv2
import numpy as np
from numpy.random import Generator

from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import jamo
from hanbeol.intake.reader.damage import BRANCH_TURNS, DRAWN_SIDE, ROOM, Pixels, bend, dotted

# The odds of each change.
DOTTED, MOVED, BENT, THICKENED, COARSENED = 0.12, 0.75, 0.75, 0.3, 0.15
# Each jamo grows about its own centre by a factor between these, which closes the gaps between them.
GROWTH = (0.95, 1.3)
# Standard deviations of each jamo's own linear map, and of its shift in pixels.
WARP, SHIFT = 0.07, 1.7
# In pixels: the widths of a felt pen, and the sides of a poor scan of a syllable.
FELT_PEN, POOR_SCAN = (3.5, 7.0), (16, 40)


def merged(layers: Pixels) -> Pixels:
    initial, vowel, final = cv2.split(layers)
    return cv2.add(cv2.add(initial, vowel), final)


def crowded(layers: Pixels, char: str, rng: Generator) -> Pixels:
    """The same syllable in another hand. It is drawn at the reader's size, whose damage it borrows."""
    if rng.random() < DOTTED:
        layers = _with_dots(layers, char, rng)
    layers = cv2.copyMakeBorder(layers, ROOM, ROOM, ROOM, ROOM, cv2.BORDER_CONSTANT)
    for odds, change in (MOVED, _moved), (BENT, bend), (THICKENED, _thickened), (COARSENED, _coarsened):
        if rng.random() < odds:
            layers = change(layers, rng)
    return layers


def _with_dots(layers: Pixels, char: str, rng: Generator) -> Pixels:
    turns = BRANCH_TURNS.get(jamo(char)[1])
    if turns is None:
        return layers
    # The vowel comes back with room for its dots, on the side that its branches point to.
    wider = np.rot90(np.pad(np.rot90(layers, turns), ((0, 0), (0, ROOM), (0, 0))), -turns).copy()
    wider[..., 1] = dotted(layers[..., 1], char, rng)
    return wider


def _moved(layers: Pixels, rng: Generator) -> Pixels:
    growth, moved = rng.uniform(*GROWTH), []
    for layer in cv2.split(layers):
        x, y, width, height = cv2.boundingRect(layer)
        centre = np.array([x + width / 2, y + height / 2])
        linear = growth * np.eye(2) + rng.normal(0, WARP, (2, 2))
        shift = centre - linear @ centre + rng.normal(0, SHIFT, 2)
        moved.append(cv2.warpAffine(layer, np.column_stack([linear, shift]), layer.shape[::-1]))
    return cv2.merge(moved)


def _thickened(layers: Pixels, rng: Generator) -> Pixels:
    growth = max(round(rng.uniform(*FELT_PEN) - pen_width(merged(layers) > 110)), 0)
    return cv2.dilate(layers, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (growth + 1,) * 2))


def _coarsened(layers: Pixels, rng: Generator) -> Pixels:
    zoom = rng.uniform(*POOR_SCAN) / DRAWN_SIDE
    return cv2.resize(layers, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
