"""From grey paintings to clean glyphs. Each is read back, and developed in other ways if it is misread."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.pixels.content import content
from hanbeol.engines.strokes.mending.proofreading import LEAST_GAIN, SURE, error_kinds
from hanbeol.glyphs.glyph import CELL, Glyph, Ink
from hanbeol.intake.reader import read

# Smaller paintings are enlarged to this side first, so that their outlines are smooth.
LEAST_SIDE = 128
# An edge goes from paper to ink within this share of the grey scale.
EDGE = 0.4
# In the cell: the reach of the sharpening, and the areas of the largest speck and the largest pinhole.
REACH, SPECK, PINHOLE = 2.5, 9.0, 2.5


class Developing(NamedTuple):
    level: float
    """The grey at which ink begins."""
    sharpening: float
    """This brings out a faint stroke, and opens a clotted counter."""


USUAL = Developing(0.47, 0.3)
FURTHER = (Developing(0.35, 1.0), Developing(0.22, 0.3), Developing(0.6, 2.0))


def repaired(chars: str, paintings: NDArray[np.uint8]) -> tuple[list[Glyph], dict[str, str]]:
    """Glyphs aligned in the cell, and the kind of error of each that is still doubtful."""
    found = [_developed(char, painting, USUAL) for char, painting in zip(chars, paintings, strict=True)]
    scores = _scores(found)
    for way in FURTHER:
        rows = np.flatnonzero(scores.min(1) < SURE)
        others = [_developed(chars[row], paintings[row], way) for row in rows]
        for row, other, score in zip(rows, others, _scores(others), strict=True):
            if score.sum() > scores[row].sum() + LEAST_GAIN:
                found[row], scores[row] = other, score
    # A font cannot have a blank syllable. Its score stays, so it is listed as doubtful.
    glyphs = [
        glyph or _in_cell(char, content(char, LEAST_SIDE)) for char, glyph in zip(chars, found, strict=True)
    ]
    return glyphs, {chars[row]: kind for row, kind in error_kinds(-scores).items()}


def _scores(glyphs: Sequence[Glyph | None]) -> NDArray[np.float32]:
    scores, inked = np.full((len(glyphs), 3), -np.inf, np.float32), [glyph for glyph in glyphs if glyph]
    if inked:
        scores[[glyph is not None for glyph in glyphs]] = read(inked).of_jamo([glyph.char for glyph in inked])
    return scores


def _developed(char: str, painting: NDArray[np.uint8], way: Developing) -> Glyph | None:
    side = max(len(painting), LEAST_SIDE)
    grey, zoom = (
        cv2.resize(painting * np.float32(1 / 255), (side, side), interpolation=cv2.INTER_CUBIC),
        side / CELL,
    )
    grey = grey + way.sharpening * (grey - cv2.GaussianBlur(grey, (0, 0), REACH * zoom))
    ink = np.asarray((grey - way.level) / EDGE + 0.5, np.float32).clip(0, 1)
    ink[_islands(ink > 0.5, SPECK * zoom**2)] = 0
    ink[_islands(ink <= 0.5, PINHOLE * zoom**2)] = 1
    return _in_cell(char, ink) if ink.max() > 0.5 else None


def _islands(mask: NDArray[np.bool_], largest: float) -> NDArray[np.bool_]:
    _, labels, measures, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (measures[:, cv2.CC_STAT_AREA] <= largest)[np.asarray(labels, np.intp)]


def _in_cell(char: str, ink: Ink) -> Glyph:
    return Glyph.from_ink(char, ink).moved(CELL / len(ink), 0, 0)
