"""The habits of the references' pen, and a plain pen for the legs that none of their ink fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.legs import SAMPLES, Legs
from hanbeol.engines.strokes.ink.ruling import rule
from hanbeol.engines.strokes.spline import ring_matrix
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Points, pairs, unit
from hanbeol.typeface.tracing import angularity

# Round ends take their points from one fixed compass, so that two of them coincide at a corner.
COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)
# A ring's pen is thinned to this share of the ring's radius, so that its counter stays open.
RING_PEN = 0.58
RING_SAMPLES = 64
# Of the distance between two legs that run side by side (by this cosine), ink may fill this share.
# A leg keeps at least the last share of its width.
PARALLEL, MOST_FILL, THINNEST = 0.9, 0.76, 0.68
# The width of a weld, as a share of its leg's.
WELD = 0.85
# The share of the references' turning that is in corners, above which the pen is square.
ANGULAR = 0.5
# A style is ruled in a direction if this share of the ink that runs roughly so runs exactly so.
EXACTLY = 0.42
REFERENCES_FOR_PEN = 24


@dataclass(frozen=True)
class Pen:
    is_square: bool
    rules_level: bool
    rules_upright: bool

    @classmethod
    def of(cls, references: Sequence[Glyph], axes: NDArray[np.float32]) -> Self:
        """The pen that wrote the references, whose medial axes these are."""
        sides = axes[axes[..., 5] > 0]
        direction = np.degrees(np.arctan2(sides[:, 4], sides[:, 3])) / 2
        level, upright = (
            np.sum(off < 1) > EXACTLY * np.sum(off < 20)
            for off in (np.abs(direction), 90 - np.abs(direction))
        )
        return cls(angularity(references[:REFERENCES_FOR_PEN]) > ANGULAR, bool(level), bool(upright))

    @property
    def is_printed(self) -> bool:
        """Upright stems tell print from writing. Level bars do not: those of a serif face rise."""
        return self.rules_upright

    def guided(self, legs: Legs, laxity: float = 1) -> Legs:
        """The legs as this pen would follow them: thinner where they crowd, and ruled if it rules."""
        return rule(_thinned(legs), self.rules_level, self.rules_upright, laxity)

    def polygons(self, legs: Legs, chosen: NDArray[np.bool_]) -> NDArray[np.object_]:
        """The plain pen's mark along each of the chosen legs."""
        chords = legs.centres[:, -1] - legs.centres[:, 0]
        # A slanting square end would poke out of the leg that it is buried in.
        is_ruled = np.minimum(np.abs(chords.real), np.abs(chords.imag)) < 1e-6
        is_square = (
            (is_ruled[:, None] | ~legs.buried) & (np.abs(chords) > legs.radius)[:, None] & self.is_square
        )
        marks, lines, rings = np.full(len(chosen), None), chosen & ~legs.is_ring, chosen & legs.is_ring
        marks[lines], marks[rings] = (
            _line_polygons(legs[lines], is_square[lines]),
            _ring_polygons(legs[rings]),
        )
        return marks[chosen]


def welds(legs: Legs, ends: NDArray[np.bool_]) -> NDArray[np.object_]:
    """A short slim mark at each of these ends [legs, 2], so that a piece that tapers there still joins."""
    rows, sides = np.nonzero(ends)
    tips, radius = legs.centres[rows, -sides], legs.radius[rows]
    inner = legs.centres[rows, 4 - 9 * sides] - tips
    inner = tips + unit(inner) * np.minimum(np.abs(inner), 2 * radius)
    return shapely.buffer(shapely.linestrings(pairs(np.c_[tips, inner])), WELD * radius, quad_segs=3)


def _thinned(legs: Legs) -> Legs:
    """Legs that run side by side give up ink, as a designer's would, so that paper shows between them."""
    others, is_other = legs.siblings
    chords, middles, radii = legs.centres[:, -1] - legs.centres[:, 0], legs.centres.mean(1), legs.radius
    way, lengths = unit(chords * ~legs.is_ring).conj(), np.abs(chords)
    apart = (middles[others] - middles[:, None]) * way[:, None]
    is_parallel = np.abs((way[others].conj() * way[:, None]).real) > PARALLEL
    is_beside = (
        is_other & is_parallel & (np.abs(apart.real) < np.maximum(lengths[others], lengths[:, None]) / 2)
    )
    fill = np.where(is_beside, (radii[others] + radii[:, None]) / (np.abs(apart.imag) + 1e-6), 0).max(1)
    share = (MOST_FILL / np.maximum(fill, MOST_FILL)).clip(THINNEST)
    widest = np.where(legs.is_ring, RING_PEN * np.abs(legs.centres - middles[:, None]).min(1), np.inf)
    return replace(legs, radii=np.minimum(legs.radii * share[:, None], widest[:, None]))


def _line_polygons(legs: Legs, square_ends: NDArray[np.bool_]) -> NDArray[np.object_]:
    centres, radii = legs.centres, legs.radii
    ahead = unit(np.gradient(centres, axis=1) + 1e-9)
    side, half = 1j * ahead * radii, len(COMPASS) // 2

    def cap(end: int, outwards: Points) -> Points:
        first = np.floor(np.angle(-1j * outwards) / np.pi * half + 1e-6).astype(np.intp) + 1
        round_ = COMPASS[(first[:, None] + np.arange(half)) % len(COMPASS)]
        square = outwards[:, None] * (1 + 1j * np.linspace(-1, 1, half))
        return centres[:, [end]] + radii[:, [end]] * np.where(square_ends[:, [end]], square, round_)

    right, left = centres - side, (centres + side)[:, ::-1]
    return shapely.polygons(pairs(np.hstack([right, cap(-1, ahead[:, -1]), left, cap(0, -ahead[:, 0])])))


def _ring_polygons(rings: Legs) -> NDArray[np.object_]:
    # Finer than the legs, or a large ring would show facets.
    finer = ring_matrix(SAMPLES, np.arange(RING_SAMPLES) / RING_SAMPLES).T
    centres = rings.centres @ finer
    outwards = 1j * unit(np.roll(centres, -1, 1) - np.roll(centres, 1, 1))
    spokes = centres - centres.mean(1, keepdims=True)
    outwards *= np.sign((outwards * spokes.conj()).real.sum(1, keepdims=True)) * (rings.radii @ finer)
    outer, inner = (shapely.linearrings(pairs(centres + way * outwards)) for way in (1, -1))
    return shapely.polygons(outer, inner[:, None])
