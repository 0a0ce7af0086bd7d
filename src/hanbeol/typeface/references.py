"""Put the user's own glyphs into a design, as they were drawn."""

from collections.abc import Sequence

from hanbeol.glyphs.frame import SAME_PAGE
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import is_syllable
from hanbeol.typeface.design import Bounds, Design, Outline
from hanbeol.typeface.tracing import trace


def with_references(design: Design, references: Sequence[Glyph]) -> Design:
    """The design with the first sample of each character traced in."""
    firsts = list({glyph.char: glyph for glyph in reversed(references)}.values())[::-1]
    outlines = {}
    for glyph, outline in zip(firsts, trace(firsts), strict=True):
        is_drawn = glyph.char in design.composites or glyph.char in design.outlines
        if glyph.frame is None and is_drawn:
            outline = _seated(glyph.char, outline, Bounds(*design.bounds(glyph.char)[0]))
        outlines[glyph.char] = outline
    return design.with_outlines(outlines)


def _seated(char: str, crop: Outline, seat: Bounds) -> Outline:
    """A tight crop has no height of its own, so it takes that of the engine's glyph."""
    own, wanted = (max(box.right - box.left, box.top - box.bottom) for box in (crop.bounds, seat))
    if not is_syllable(char) and not 1 / SAME_PAGE < own / wanted < SAME_PAGE:
        crop = crop.moved(wanted / own, 0, 0)
    rise = seat.bottom - crop.bounds.bottom
    stands_on_the_line = char.isascii() and char.isalnum()
    return crop.moved(1, 0, rise if stands_on_the_line else (rise + seat.top - crop.bounds.top) / 2)
