"""Remove specks, and keep real dots: ㅎ's tick, the dot vowels of old print."""

from dataclasses import replace

import cv2
import numpy as np

from hanbeol.glyphs.glyph import Glyph, Ink
from hanbeol.glyphs.ink import pen_width, without_specks
from hanbeol.hangul import is_syllable

# A dot has at most this area, in squares of the pen's width, and this share of the longest stroke's length.
DOT_AREA, DOT_LENGTH = 3.0, 0.25
# How far from the strokes a full dot of the pen may lie, as a share of their side. A smaller one lies nearer.
DOT_REACH = 0.28


def despeckled(glyph: Glyph) -> Glyph:
    """The glyph without its specks. One that has none comes back as it is."""
    while True:
        ink = without_specks(glyph.ink)
        # In other characters, such as a colon, dots do stand alone.
        ink = _without_strays(ink) if is_syllable(glyph.char) else ink
        if np.count_nonzero(ink > 0.5) == np.count_nonzero(glyph.pixels > 127):
            return glyph
        # Specks make the pen seem thinner, so more may show once these are gone.
        glyph = replace(glyph, pixels=np.rint(ink * 255).astype(np.uint8))


def _without_strays(ink: Ink) -> Ink:
    solid = ink > 0.5
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    lengths, areas = stats[:, 2:4].max(1), stats[:, cv2.CC_STAT_AREA] / max(pen_width(solid), 1) ** 2
    is_dot = (areas < DOT_AREA) & (lengths < DOT_LENGTH * lengths[1:].max(initial=0))
    if not is_dot[1:].any():
        return ink
    strokes = solid & ~is_dot[labels]
    distance = cv2.distanceTransform((~strokes).view(np.uint8), cv2.DIST_L2, 3)
    gaps = np.full(len(stats), np.inf, np.float32)
    np.minimum.at(gaps, labels[solid].astype(np.intp), distance[solid])
    reach = DOT_REACH * max(cv2.boundingRect(strokes.view(np.uint8))[2:]) * np.minimum(areas, 1)
    kept = (gaps <= reach)[labels]
    return ink * cv2.dilate(kept.view(np.uint8), np.ones((5, 5), np.uint8))
