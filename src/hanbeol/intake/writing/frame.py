"""Give the glyphs of all lines and pages one size and one baseline, and keep the hand's own unevenness."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import INK_SIDE, Glyph
from hanbeol.hangul import is_syllable, layout
from hanbeol.intake.writing.tracks import Floats

FRAME = "writing"
# A line's size and baseline are followed over about this many characters on either side.
REACH = 5.0
# A line of few characters is taken to be this many characters' worth like the rest of its page.
LIKE_THE_PAGE = 1.0


@dataclass(frozen=True, eq=False)
class Placed:
    glyph: Glyph
    """In the pixels of its leaf."""
    page: Hashable
    line: Hashable
    vertical: bool


def in_one_frame(placed: Sequence[Placed]) -> list[Glyph]:
    """Fit each size, and each height, as that of the line there plus that of the syllable's layout.

    So 이 stays smaller and higher than 읽 if it was written so, even in a line with no other syllable.
    """
    boxes = [each.glyph.box for each in placed]
    kinds = np.array([layout(each.glyph.char) if is_syllable(each.glyph.char) else -1 for each in placed])
    lines = _members([(each.page, each.line) for each in placed])
    sides, middles = np.log([box.side for box in boxes]), np.array([box.centre[1] for box in boxes])
    pages = np.empty(len(placed))
    for members in _members([each.page for each in placed]):
        pages[members] = np.median(sides[members])
    sizes = np.exp(pages + _followed(sides - pages, kinds, lines, np.ones(len(placed)), LIKE_THE_PAGE))
    baselines = _followed(middles, kinds, lines, sizes, 0)
    glyphs = []
    for each, size, baseline in zip(placed, sizes.tolist(), baselines.tolist(), strict=True):
        x, y = each.glyph.box.centre
        scale = INK_SIDE / size
        glyphs.append(
            replace(
                each.glyph.moved(scale, -x * scale, -(y if each.vertical else baseline) * scale), frame=FRAME
            )
        )
    return glyphs


def _members(keys: Sequence[Hashable]) -> list[NDArray[np.intp]]:
    groups: dict[Hashable, list[int]] = {}
    for index, key in enumerate(keys):
        groups.setdefault(key, []).append(index)
    return [np.array(group) for group in groups.values()]


def _followed(
    values: Floats, kinds: NDArray[np.intp], lines: list[NDArray[np.intp]], units: Floats, caution: float
) -> Floats:
    """The part of the values that is due to the line. The part that is due to the kind comes in `units`."""
    by_line, by_kind = np.zeros(len(values)), np.zeros(len(values))
    # Letters and digits are shorter than syllables, and must not pull a line their way.
    weights = np.where(kinds < 0, 0.05 if (kinds >= 0).any() else 1, 1)
    for _ in range(3):
        for members in lines:
            by_line[members] = _smoothed((values - by_kind * units)[members], weights[members], caution)
        for kind in np.unique(kinds):
            rest = ((values - by_line) / units)[kinds == kind]
            by_kind[kinds == kind] = rest.sum() / (len(rest) + 1)
    return by_line


def _smoothed(values: Floats, weights: Floats, caution: float) -> Floats:
    """A straight line fitted around each value, with its slope held back where there are few."""
    apart = (np.arange(len(values)) - np.arange(len(values))[:, None]) / REACH
    near = weights * np.exp(-0.5 * apart**2)
    total, first, second = near.sum(1) + caution, (near * apart).sum(1), (near * apart**2).sum(1) + 0.3
    return (second * (near @ values) - first * ((near * apart) @ values)) / (total * second - first**2)
