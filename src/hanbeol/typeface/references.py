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
    crops_have_a_scale = any(glyph.frame is None and is_syllable(glyph.char) for glyph in references)
    for glyph, outline in zip(firsts, trace(firsts), strict=True):
        if glyph.frame is None and glyph.char in design:
            outline = _seated(glyph.char, outline, Bounds(*design.bounds(glyph.char)[0]), crops_have_a_scale)
        outlines[glyph.char] = outline
    return design.with_outlines(outlines)


def _seated(char: str, crop: Outline, seat: Bounds, has_scale: bool) -> Outline:
    """A tight crop has no height of its own, so it takes that of the engine's glyph.

    A letter takes its size too, unless cropped syllables show the scale and it agrees with them.
    """
    own, wanted = (max(box.right - box.left, box.top - box.bottom) for box in (crop.bounds, seat))
    if not is_syllable(char) and not (has_scale and 1 / SAME_PAGE < own / wanted < SAME_PAGE):
        crop = crop.moved(wanted / own, 0, 0)
    rise = seat.bottom - crop.bounds.bottom
    stands_on_the_line = char.isascii() and char.isalnum()
    return crop.moved(1, 0, rise if stands_on_the_line else (rise + seat.top - crop.bounds.top) / 2)
