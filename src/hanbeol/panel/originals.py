"""The original glyphs that stay in view while a font's glyphs are rated."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hanbeol.evaluation.images import iou
from hanbeol.evaluation.sources import Source
from hanbeol.planning import most_varied

log = logging.getLogger(__name__)

# One row on a laptop's screen.
MOST_SHOWN = 12
# Two tracings of one reference overlap by far more than this, and two typefaces by less.
SAME_DRAWING = 0.85


@dataclass(frozen=True)
class Originals:
    source: Source
    chars: str

    @classmethod
    def of(cls, source: Source, chars: str) -> "Originals":
        return cls(source, most_varied(chars, MOST_SHOWN))


def choose_originals(
    fonts: Sequence[Source], references: Sequence[Source | None], truths: Sequence[Source | None]
) -> list[Originals | None]:
    """For each font. Fonts of one original get the same glyphs, or those would give the font away."""
    chosen: list[Originals | None] = []
    for font, given, truth in zip(fonts, references, truths, strict=True):
        if given:
            chosen.append(Originals.of(given, given.syllables))
        elif recorder := _recorder(font, truth, fonts, truths):
            chosen.append(Originals.of(recorder, _recorded(recorder)))
        else:
            chosen.append(Originals.of(truth, truth.syllables) if truth else None)
    if unknown := [font.name for font, originals in zip(fonts, chosen, strict=True) if not originals]:
        log.warning("no originals to show beside %s: give --references or --truth", ", ".join(unknown))
    if len(set(chosen)) > 1:
        log.warning(
            "the fonts are shown with different originals, so raters can tell which glyphs go together. "
            "If they imitate one original, give its --references"
        )
    return chosen


def _recorder(
    font: Source, truth: Source | None, fonts: Sequence[Source], truths: Sequence[Source | None]
) -> Source | None:
    """The first font that records references of the same original as this one's."""
    recorders = [other for other, its in zip(fonts, truths, strict=True) if its is truth and _recorded(other)]
    if truth is None and _recorded(font):
        return next(other for other in recorders if _share_references(font, other))
    if truth is None and not all(_share_references(recorders[0], other) for other in recorders):
        return None
    return recorders[0] if recorders else None


def _recorded(font: Source) -> str:
    inked = set(font.syllables)
    return "".join(char for char in font.references if char in inked)


def _share_references(first: Source, second: Source) -> bool:
    if first is second:
        return True
    shared = sorted(set(_recorded(first)) & set(_recorded(second)))[:MOST_SHOWN]
    pairs = zip(first.cells(shared, centre_each=True), second.cells(shared, centre_each=True), strict=True)
    return bool(shared and np.mean([iou(*pair) for pair in pairs]) > SAME_DRAWING)
