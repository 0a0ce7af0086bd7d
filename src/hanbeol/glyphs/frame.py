"""Bring glyphs of any size and origin into the cell."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from statistics import median

from hanbeol.glyphs.glyph import CELL, INK_SIDE, Glyph
from hanbeol.hangul import is_syllable

# Tight crops from one page differ in size by less than this factor. Beyond it, one was resized.
SAME_PAGE = 1.6


def align(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Move each glyph into the cell, centred from left to right.

    Glyphs that share a frame get one scale and one vertical shift, from the syllables among them,
    so their relative size and height remain. The others come back with no frame: they keep their
    relative size where it is plausible, and are centred both ways.
    """
    sharing = Counter(glyph.frame for glyph in glyphs)
    anchored = {g.frame for g in glyphs if is_syllable(g.char) and sharing[g.frame] > 1}
    groups: dict[Hashable, list[Glyph]] = {}
    glyphs = [glyph if glyph.frame in anchored else replace(glyph, frame=None) for glyph in glyphs]
    for glyph in glyphs:
        groups.setdefault(glyph.frame, []).append(glyph)
    measures = {frame: _side_and_middle(group) for frame, group in groups.items()}
    aligned = []
    for glyph in glyphs:
        (side, middle), (x, y) = measures[glyph.frame], glyph.box.centre
        if glyph.frame is None:
            middle = y
            if is_syllable(glyph.char) and not 1 / SAME_PAGE < glyph.box.side / side < SAME_PAGE:
                side = glyph.box.side
        scale = INK_SIDE / side
        aligned.append(glyph.moved(scale, CELL / 2 - x * scale, CELL / 2 - middle * scale))
    return aligned


def _side_and_middle(group: list[Glyph]) -> tuple[float, float]:
    boxes = [glyph.box for glyph in [g for g in group if is_syllable(g.char)] or group]
    return median(box.side for box in boxes), median(box.centre[1] for box in boxes)
