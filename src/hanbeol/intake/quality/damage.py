"""Broken contours, dirt and blur. Each is judged against the other glyphs: what all share is style."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph
from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import is_syllable, jamo
from hanbeol.hangul.coverage import HALVES
from hanbeol.intake.quality.finding import Finding

# A ring counts twice, for its two contours.
_BY_STROKES = {1: "ㄱㄴㅡㅣ", 2: "ㄷㅅㅇㅋㅏㅓㅗㅜ", 3: "ㄹㅁㅈㅌㅐㅑㅔㅕㅛㅠ", 4: "ㅂㅊㅍㅎㅒㅖ"}
STROKES = {letter: count for count, letters in _BY_STROKES.items() for letter in letters}
# Enough for any letter or digit, however it is formed.
LETTER_STROKES = 5

BROKEN = "broken contours: it is in many more pieces, or has many more holes, than the others"
DIRTY = "background dirt: a blot, a line or a scribble lies over it"
OVERSIZE = "background dirt: its marks reach far beyond the size of the other syllables"
BLURRED = "it is more blurred than the others"

# Each limit is the larger of two: one relative to the hand's median, and a fixed one.
CONTOURS_FACTOR, CONTOURS_LIMIT = 2.5, 0.9
SOFTNESS_FACTOR, SOFTNESS_LIMIT = 2.5, 0.03
DIRT_MARGIN, DIRT_LIMIT = 7.0, 1.0
SIDE_FACTOR = 1.6
# Log-odds of dirt under this are all alike: clean.
CLEAN = -5.0
# Blur alone never discards a glyph, which may just come from a smaller scan. It decides between samples.
WORST_BLUR = 0.9


class Shape(NamedTuple):
    """Measures of one glyph that depend little on which it is."""

    contours: float
    """Pieces and holes, for each stroke that the label calls for."""
    softness: float
    """The width of the strokes' edges, as a share of the glyph's side."""
    dirt: float
    """The reader's log-odds that it is dirty."""


def is_measurable(char: str) -> bool:
    """Syllables, letters and digits. Signs and the letter X look too much like a crossing out."""
    return is_syllable(char) or (char.isalnum() and char not in "Xx")


def strokes(char: str) -> int:
    if not is_syllable(char):
        return LETTER_STROKES
    return sum(STROKES[half] for letter in jamo(char) for half in HALVES.get(letter, letter))


def measure(glyph: Glyph, log_dirty: float) -> Shape:
    solid = glyph.pixels > 127
    contours, _ = cv2.findContours(solid.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    edge_length = 2 * np.count_nonzero(solid) / pen_width(np.pad(solid, 1))
    grey = np.count_nonzero((glyph.pixels > 40) & (glyph.pixels < 215))
    return Shape(
        # The 3 is slack for simple syllables, in which one lifted pen is a large share.
        contours=len(contours) / (strokes(glyph.char) + 3),
        softness=grey / edge_length / (glyph.box.side / glyph.pitch),
        dirt=log_dirty - float(np.log(1e-6 - np.expm1(log_dirty))),
    )


def damage_findings(glyphs: Sequence[Glyph], shapes: Sequence[Shape]) -> list[Finding]:
    """The worst damage of each glyph. The limits lie a little beyond the extremes of sound fonts."""
    contours, softness, dirt = np.array(shapes).T
    # Letters differ too much in size to be judged by it, or to set the standard for syllables.
    syllabic = np.array([is_syllable(glyph.char) for glyph in glyphs])
    standard = np.array(shapes)[syllabic] if syllabic.any() else np.array(shapes)
    # Of two samples, the better one sets the standard.
    usual = Shape(*np.quantile(standard, 0.5, axis=0, method="lower"))
    blur = _severity(softness, usual.softness, max(SOFTNESS_FACTOR * usual.softness, SOFTNESS_LIMIT))
    severities = {
        BROKEN: _severity(contours, usual.contours, max(CONTOURS_FACTOR * usual.contours, CONTOURS_LIMIT)),
        BLURRED: blur.clip(max=WORST_BLUR) * syllabic,
        DIRTY: _severity(dirt, max(usual.dirt, CLEAN), max(usual.dirt + DIRT_MARGIN, DIRT_LIMIT)),
        OVERSIZE: _severity(_relative_sides(glyphs), 1, SIDE_FACTOR) * syllabic,
    }
    return [max(map(Finding, row, severities)) for row in np.transpose(list(severities.values())).tolist()]


def _severity(values: NDArray[np.float64], usual: float, limit: float) -> NDArray[np.float64]:
    """Squared, so that the ordinary spread within a hand counts for little."""
    return ((values - usual) / (limit - usual)).clip(min=0) ** 2


def _relative_sides(glyphs: Sequence[Glyph]) -> NDArray[np.float64]:
    """Each glyph's side over that of the larger syllables in its frame. Tight crops cannot be compared."""
    sides: dict[Hashable, list[float]] = defaultdict(list)
    for glyph in glyphs:
        if glyph.frame is not None and is_syllable(glyph.char):
            sides[glyph.frame].append(glyph.box.side)
    usual = {frame: np.quantile(group, 0.7) for frame, group in sides.items()}
    return np.array([glyph.box.side / usual.get(glyph.frame, np.inf) for glyph in glyphs])
