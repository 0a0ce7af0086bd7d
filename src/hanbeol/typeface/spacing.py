"""The size, the baseline and the side bearings of a design's glyphs."""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_letters
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import KS_X_1001, LONE_JAMO, VOWELS, indices, is_syllable
from hanbeol.typeface.design import EM_MIDDLE, EM_SIDE, Design

EM = 1000
# Side bearings in a 1,000-unit em.
SYLLABLE_BEARING, LETTER_BEARING, MARK_BEARING, SQUARE_BEARING = 48, 50, 62, 14
SQUARE_SPACE, HAND_SPACE = 300, 380
# Syllables fill a square if the quartiles of their widths, and of their heights, are this close.
EVEN_WIDTHS, EVEN_HEIGHTS = 0.2, 0.06
# In a monospaced font, a wider glyph is squeezed to this share of its advance.
CELL_FILL = 0.9
# A vowel's own side bearings, or a font's fixed pitch, are trusted from this many glyphs.
ENOUGH = 3

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Spacing:
    """A design's point goes to `(scale * squeezes[char] * x + shifts[char], scale * y + rise)`."""

    em: int
    cell: int
    """In a monospaced font, the advance of a letter. Otherwise 0."""
    space: int
    scale: float
    rise: float
    squeezes: dict[str, float]
    shifts: dict[str, float]
    advances: dict[str, int]


def space(design: Design, base: FontFile | None) -> Spacing:
    """Like the syllables of the font that is being completed, or else at the size of Nanum Gothic.

    The design has some of that font's syllables, or else some of KS X 1001.
    """
    em, cell = (base.shaper.face.upem, _cell(base)) if base else (EM, 0)
    own = [char for char in base.inked if is_syllable(char) and char in design] if base else []
    common = [char for char in KS_X_1001 if char in design]
    made, unit = design.bounds(own or common), em / EM
    if base and own:
        left, top, width, height = np.array([base.inked[char] for char in own], float).T
        true = np.column_stack([left, top + height, left + width, top])
        scale = float(np.median(_sides(true) / _sides(made)))
        rise = float(np.median(_middles(true) - scale * _middles(made)))
        square, margins, leanings = _habits(own, true, np.array([base.advance(char) for char in own]))
    else:
        scale = unit * EM_SIDE / float(np.median(_sides(made)))
        rise = unit * EM_MIDDLE - scale * float(np.median(_middles(made)))
        widest = scale * float(np.percentile(made[:, 2] - made[:, 0], 99.5))
        square = 2 * cell or (widest + 2 * unit * SQUARE_BEARING if _fills_a_square(made) else 0)
        margins, leanings = np.full(len(VOWELS), 2 * unit * SYLLABLE_BEARING), np.zeros(len(VOWELS))

    chars = [*design.composites, *design.outlines]

    def where(test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.array([test(char) for char in chars])

    lefts, _, rights, _ = scale * design.bounds(chars).T
    widths, syllables, is_ascii = rights - lefts, where(is_syllable), where(str.isascii)
    vowels = [indices(char)[1] for char in chars if is_syllable(char)]
    advances = widths + 2 * unit * np.where(is_ascii & where(str.isalnum), LETTER_BEARING, MARK_BEARING)
    offsets, squeezes = np.zeros(len(chars)), np.ones(len(chars))
    advances[syllables], offsets[syllables] = widths[syllables] + margins[vowels], leanings[vowels]
    if square:
        digits = is_ascii & where(str.isdigit)
        advances[syllables | where(LONE_JAMO.__contains__)], advances[digits] = square, advances[digits].max()
    if cell:
        advances[~syllables] = np.where(where(lambda char: east_asian_width(char) in "WF"), 2 * cell, cell)[
            ~syllables
        ]
        squeezes[~syllables] = np.minimum(1, CELL_FILL * advances / widths)[~syllables]
    advances = np.maximum(advances.round(), 1)
    shifts = (advances - squeezes * widths) / 2 + offsets - squeezes * lefts

    def by_char(values: NDArray[Any]) -> dict[str, Any]:
        return dict(zip(chars, values.tolist(), strict=True))

    gap = cell or round(unit * (SQUARE_SPACE if square else HAND_SPACE))
    return Spacing(
        em, cell, gap, scale, rise, by_char(squeezes), by_char(shifts), by_char(advances.astype(int))
    )


def _cell(font: FontFile) -> int:
    """The advance of a monospaced font's letters, or 0."""
    advances = [font.advance(char) for char in ascii_letters if char in font.inked]
    return advances[0] if len(advances) >= ENOUGH and len(set(advances)) == 1 else 0


def _fills_a_square(bounds: Floats) -> bool:
    low, middle, high = np.percentile(bounds[:, 2:] - bounds[:, :2], [25, 50, 75], axis=0)
    return bool(((high - low) / middle < (EVEN_WIDTHS, EVEN_HEIGHTS)).all())


def _habits(chars: list[str], bounds: Floats, advances: NDArray[np.int64]) -> tuple[float, Floats, Floats]:
    """A font's fixed advance or 0; and by vowel, its bearings' sum and how far off centre its ink is."""
    vowels = np.array([indices(char)[1] for char in chars])

    def by_vowel(values: Floats) -> Floats:
        groups = (values[vowels == vowel] for vowel in range(len(VOWELS)))
        return np.array([np.median(group if len(group) >= ENOUGH else values) for group in groups])

    usual = float(np.median(advances))
    lefts, _, rights, _ = bounds.T
    square = usual if np.mean(advances == usual) >= 0.9 else 0
    return square, by_vowel(advances - (rights - lefts)), by_vowel((lefts + rights - advances) / 2)


def _sides(bounds: Floats) -> Floats:
    return (bounds[:, 2:] - bounds[:, :2]).max(1)


def _middles(bounds: Floats) -> Floats:
    return (bounds[:, 1] + bounds[:, 3]) / 2
