"""Programmatic labels: ink belongs to the jamo whose fitted skeleton is nearest."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.labelling import fitted_skeletons
from hanbeol.engines.strokes.network import Network
from hanbeol.glyphs.glyph import Glyph
from hanbeol.segmentation.roles import Pixels, Slip, Split, divided, likeliest, snapped

# OpenCV draws at whole coordinates with this many binary places.
PLACES = 4
SLIP = Slip(of_blob=0.15, of_role=0.25)


def label(glyphs: Sequence[Glyph], prior: Network, seed: int) -> list[Split]:
    """Aligned syllables of one style, each divided among its jamo."""
    points, shapes = fitted_skeletons(glyphs, prior, seed), prior.shapes([glyph.char for glyph in glyphs])
    return [
        divided(glyph, snapped(_nearest(glyph, own, strokes), glyph.pixels, SLIP))
        for glyph, own, strokes in zip(glyphs, points, prior.stroke_of[shapes].numpy(), strict=True)
    ]


def _nearest(glyph: Glyph, points: NDArray[np.float32], stroke_of: NDArray[np.int16]) -> Pixels:
    """For each pixel, the role of the nearest stroke of the skeleton [3, n, 3]."""
    places = np.rint(((points[..., :2] - glyph.origin) / glyph.pitch - 0.5) * 2**PLACES).astype(np.int32)
    nearness = []
    for own, strokes in zip(places, stroke_of, strict=True):
        paper = np.ones_like(glyph.pixels)
        lines = [own[strokes == stroke] for stroke in range(strokes.max() + 1)]
        cv2.polylines(paper, lines, isClosed=False, color=0, shift=PLACES)
        nearness.append(-cv2.distanceTransform(paper, cv2.DIST_L2, cv2.DIST_MASK_5))
    return likeliest(*nearness)
