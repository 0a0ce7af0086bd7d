"""Ink skeletons: a polygon for each leg and ring, their union for each part, and curves through that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.legs import Lines, Topology, legs_and_rings
from hanbeol.engines.strokes.ruling import rule, siblings
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Points, Polygons, fit_outlines, neighbours, unit
from hanbeol.typeface.design import Outline
from hanbeol.typeface.tracing import angularity

# Round ends take their points from one fixed compass, so that two of them coincide at a corner.
COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)
# In font units: the tolerance of the curves, that of the polygons, and their longest edge.
TOLERANCE, SIMPLIFY, LONGEST_EDGE = 1.5, 0.12, 45.0
# In radians: a polygon's sharper turns are corners.
CORNER = 0.6
# In square font units: a smaller hole is a sliver between strokes.
SLIVER = 120.0
# A ring's pen is thinned to this share of the ring's radius, so that its counter stays open.
RING_PEN = 0.58
# Of the distance between two legs that run side by side (by this cosine), ink may fill this share.
# A leg keeps at least the last share of its width.
PARALLEL, MOST_FILL, THINNEST = 0.9, 0.76, 0.68
# The share of the references' turning that is in corners, above which the pen is square.
ANGULAR = 0.5
# A style is ruled in a direction if this share of the ink that runs roughly so runs exactly so.
EXACTLY = 0.36
REFERENCES_FOR_PEN = 24


@dataclass(frozen=True)
class Pen:
    is_square: bool
    rules_level: bool
    rules_upright: bool

    @classmethod
    def of(cls, references: Sequence[Glyph], axes: NDArray[np.float32]) -> Self:
        """The pen that wrote the references, whose medial axes these are."""
        direction = np.degrees(np.arctan2(axes[..., 4], axes[..., 3])) / 2
        level, upright = (
            np.sum(off < 2) > EXACTLY * np.sum(off < 20)
            for off in (np.abs(direction), 90 - np.abs(direction))
        )
        return cls(angularity(references[:REFERENCES_FOR_PEN]) > ANGULAR, bool(level), bool(upright))

    def ink(
        self, points: NDArray[np.float32], shapes: NDArray[np.int64], topology: Topology
    ) -> list[Outline]:
        """An outline for each part, from its points [parts, n, 3] in the cell and its shape."""
        legs, rings = legs_and_rings(points, shapes, topology)
        legs, is_ruled = rule(_thinned(legs), self.rules_level, self.rules_upright)
        square_ends = (
            is_ruled[:, None] | _free_ends(legs) if self.is_square else np.zeros((len(is_ruled), 2), bool)
        )
        pieces = np.concatenate([_leg_polygons(legs, square_ends), _ring_polygons(rings)])
        return fit_outlines(_contours(_unions(pieces, np.r_[legs.parts, rings.parts])), TOLERANCE)


def _thinned(legs: Lines) -> Lines:
    """Legs that run side by side give up ink, as a designer's would, so that paper shows between them."""
    others, is_other = siblings(legs.parts)
    chords, middles, radii = (
        legs.centres[:, -1] - legs.centres[:, 0],
        legs.centres.mean(1),
        legs.radii.mean(1),
    )
    way, lengths = unit(chords).conj(), np.abs(chords)
    apart = (middles[others] - middles[:, None]) * way[:, None]
    is_parallel = np.abs((way[others].conj() * way[:, None]).real) > PARALLEL
    is_beside = (
        is_other & is_parallel & (np.abs(apart.real) < np.maximum(lengths[others], lengths[:, None]) / 2)
    )
    fill = np.where(is_beside, (radii[others] + radii[:, None]) / (np.abs(apart.imag) + 1e-6), 0).max(1)
    share = (MOST_FILL / np.maximum(fill, MOST_FILL)).clip(THINNEST)
    return Lines(legs.centres, legs.radii * share[:, None], legs.parts)


def _free_ends(legs: Lines) -> NDArray[np.bool_]:
    """[legs, 2]: the ends that lie in no other leg. A square end that did would poke out of it."""
    others, is_other = siblings(legs.parts)
    ends = legs.centres[:, [0, -1], None, None]
    inside = (np.abs(ends - legs.centres[others][:, None]) < 1.3 * legs.radii[others][:, None]).any(3)
    is_dot = np.abs(legs.centres[:, -1] - legs.centres[:, 0]) < legs.radii[:, 0]
    return ~(inside & is_other[:, None]).any(2) & ~is_dot[:, None]


def _leg_polygons(legs: Lines, square_ends: NDArray[np.bool_]) -> NDArray[np.object_]:
    ahead = unit(np.gradient(legs.centres, axis=1) + 1e-9)
    side, half = 1j * ahead * legs.radii, len(COMPASS) // 2

    def cap(end: int, outwards: Points) -> Points:
        first = np.floor(np.angle(-1j * outwards) / np.pi * half + 1e-6).astype(np.intp) + 1
        round_ = COMPASS[(first[:, None] + np.arange(half)) % len(COMPASS)]
        square = outwards[:, None] * (1 + 1j * np.linspace(-1, 1, half))
        return legs.centres[:, [end]] + legs.radii[:, [end]] * np.where(square_ends[:, [end]], square, round_)

    right, left = legs.centres - side, (legs.centres + side)[:, ::-1]
    return shapely.polygons(_pairs(np.hstack([right, cap(-1, ahead[:, -1]), left, cap(0, -ahead[:, 0])])))


def _ring_polygons(rings: Lines) -> NDArray[np.object_]:
    spokes = rings.centres - rings.centres.mean(1, keepdims=True)
    radii = np.minimum(rings.radii, RING_PEN * np.abs(spokes).min(1, keepdims=True))
    outwards = 1j * unit(np.roll(rings.centres, -1, 1) - np.roll(rings.centres, 1, 1))
    outwards *= np.sign((outwards * spokes.conj()).real.sum(1, keepdims=True))
    outer, inner = (shapely.linearrings(_pairs(rings.centres + way * radii * outwards)) for way in (1, -1))
    return shapely.polygons(outer, inner[:, None])


def _unions(pieces: NDArray[np.object_], parts: NDArray[np.intp]) -> NDArray[np.object_]:
    # A side crosses itself where its leg bends more tightly than the pen is wide.
    tangled = ~shapely.is_valid(pieces)
    pieces[tangled] = shapely.make_valid(pieces[tangled], method="structure", keep_collapsed=False)
    order = np.argsort(parts, kind="stable")
    parts = parts[order]
    table = np.full((parts[-1] + 1, np.bincount(parts).max()), None)
    table[parts, np.arange(len(parts)) - np.searchsorted(parts, parts)] = shapely.simplify(
        pieces[order], SIMPLIFY
    )
    return shapely.union_all(table, axis=1)


def _contours(unions: NDArray[np.object_]) -> Polygons:
    polygons, parts = shapely.get_parts(shapely.orient_polygons(unions, exterior_cw=True), return_index=True)
    rings, owners = shapely.get_rings(polygons, return_index=True)
    keep = (np.diff(owners, prepend=-1) > 0) | (shapely.area(shapely.polygons(rings)) > SLIVER)
    rings = shapely.segmentize(shapely.simplify(rings[keep], 2 * SIMPLIFY), LONGEST_EDGE)
    closed_sizes = shapely.get_num_coordinates(rings).astype(np.intp)
    points, sizes = (
        np.delete(shapely.get_coordinates(rings) @ (1, 1j), closed_sizes.cumsum() - 1),
        closed_sizes - 1,
    )
    turns = np.angle(
        (points[neighbours(sizes, 1)] - points) * (points - points[neighbours(sizes, -1)]).conj()
    )
    return Polygons(points, np.abs(turns) > CORNER, sizes, parts[owners[keep]])


def _pairs(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], -1)
