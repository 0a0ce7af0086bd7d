"""The size, the baseline and the side bearings of a design's glyphs."""

from dataclasses import dataclass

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
# A vowel's own side bearings are trusted from this many of its syllables.
ENOUGH = 3

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Spacing:
    """A design's point goes to `(scale * x + shifts[char], scale * y + rise)`."""

    em: int
    scale: float
    rise: float
    shifts: dict[str, float]
    advances: dict[str, int]
    space: int


def space(design: Design, base: FontFile | None) -> Spacing:
    """Like the syllables of the font that is being completed, or else at the size of Nanum Gothic."""
    em = base.shaper.face.upem if base else EM
    own = [char for char in base.inked if is_syllable(char)] if base else []
    made = design.bounds(own or KS_X_1001)
    if base and own:
        extents = np.array([base.inked[char] for char in own], float)
        true = np.column_stack(
            [extents[:, 0], extents[:, 1] + extents[:, 3], extents[:, 0] + extents[:, 2], extents[:, 1]]
        )
        scale = float(np.median(_sides(true) / _sides(made)))
        rise = float(np.median(_middles(true) - scale * _middles(made)))
    else:
        scale = em / EM * EM_SIDE / float(np.median(_sides(made)))
        rise = em / EM * EM_MIDDLE - scale * float(np.median(_middles(made)))

    chars = [*design.composites, *design.outlines]
    lefts, _, rights, _ = scale * design.bounds(chars).T
    widths, syllables = rights - lefts, np.array([is_syllable(char) for char in chars])
    bearings = em / EM * np.array([_bearing(char) for char in chars])
    advances, offsets = widths + 2 * bearings, np.zeros(len(chars))
    if base and own:
        vowels = [indices(char)[1] for char in chars if is_syllable(char)]
        square, margins, leanings = _habits(own, true, np.array([base.advance(char) for char in own]))
        advances[syllables], offsets[syllables] = widths[syllables] + margins[vowels], leanings[vowels]
    else:
        square = (
            np.percentile(widths[syllables], 99.5) + 2 * em / EM * SQUARE_BEARING
            if _fills_a_square(made)
            else 0
        )
    if square:
        advances[syllables | [char in LONE_JAMO for char in chars]] = square
        digits = np.array([char.isascii() and char.isdigit() for char in chars])
        advances[digits] = advances[digits].max()
    advances = np.maximum(advances.round(), 1)
    shifts = (advances - widths) / 2 + offsets - lefts
    return Spacing(
        em,
        scale,
        rise,
        dict(zip(chars, shifts.tolist(), strict=True)),
        dict(zip(chars, advances.astype(int).tolist(), strict=True)),
        round(em / EM * (SQUARE_SPACE if square else HAND_SPACE)),
    )


def _bearing(char: str) -> int:
    return (
        SYLLABLE_BEARING
        if is_syllable(char)
        else LETTER_BEARING
        if char.isascii() and char.isalnum()
        else MARK_BEARING
    )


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
