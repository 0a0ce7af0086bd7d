"""An outline for each part: the union of its pieces, and curves through that."""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.carrying import carried
from hanbeol.engines.strokes.ink.exemplars import Exemplars
from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.engines.strokes.ink.ruling import flush
from hanbeol.typeface.curves import Indices, Polygons, fit_outlines, neighbours
from hanbeol.typeface.design import Outline

# In font units: the tolerance of the curves, that of the polygons, and their longest edge.
TOLERANCE, SIMPLIFY, LONGEST_EDGE = 1.5, 0.12, 45.0
# In radians: a polygon's sharper turns are corners.
CORNER = 0.6
# In square font units: a smaller hole is a sliver between strokes, and a smaller island a speck.
SLIVER = 120.0
PARTS_AT_ONCE = 256


def ink(
    points: NDArray[np.float32],
    shapes: NDArray[np.int64],
    exemplars: Exemplars,
    mapper: Callable[..., Iterable[list[Outline]]] = map,
) -> list[Outline]:
    """From the points [parts, n, 3] in the cell, and the shapes [parts]."""
    pen = exemplars.pen
    legs = pen.guided(Legs.of(points, shapes, exemplars.topology))
    paced, is_plain = legs.paced(), np.ones(len(legs.parts), bool)
    pieces, owners = [], []
    for choice in exemplars.choose(paced, shapes):
        targets = choice.targets
        pieces.append(carried(choice.piece, choice.source, paced, targets, pen))
        owners.append(legs.parts[targets[:, 0]])
        is_plain[targets] = False
    parts = np.concatenate([*owners, legs.parts[is_plain]])
    table = _by_part(
        flush(
            np.concatenate([*pieces, pen.polygons(legs, is_plain)]), parts, pen.rules_level, pen.rules_upright
        ),
        parts,
    )
    return list(chain(*mapper(_outlines, np.split(table, range(PARTS_AT_ONCE, len(table), PARTS_AT_ONCE)))))


def _by_part(pieces: NDArray[np.object_], parts: Indices) -> NDArray[np.object_]:
    order = np.argsort(parts, kind="stable")
    parts = parts[order]
    table = np.full((parts[-1] + 1, np.bincount(parts).max()), None)
    table[parts, np.arange(len(parts)) - np.searchsorted(parts, parts)] = pieces[order]
    return table


def _outlines(table: NDArray[np.object_]) -> list[Outline]:
    # A side crosses itself where its leg bends more tightly than the pen is wide.
    tangled = ~shapely.is_valid(table)
    table[tangled] = shapely.make_valid(table[tangled], method="structure", keep_collapsed=False)
    return fit_outlines(_contours(shapely.union_all(table, axis=1)), TOLERANCE)


def _contours(unions: NDArray[np.object_]) -> Polygons:
    polygons, parts = shapely.get_parts(shapely.orient_polygons(unions, exterior_cw=True), return_index=True)
    rings, owners = shapely.get_rings(polygons, return_index=True)
    areas = shapely.area(shapely.polygons(rings))
    largest = np.maximum.reduceat(areas, np.searchsorted(parts[owners], np.arange(len(unions))))
    keep = areas >= np.minimum(SLIVER, largest[parts[owners]])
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
