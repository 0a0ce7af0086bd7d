"""Curves through the polygons of each part, less their slivers and specks."""

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.typeface.curves import Indices, Points, Polygons, fit_outlines, neighbours
from hanbeol.typeface.design import Outline

# In font units: the tolerance of the curves, that of the polygons, and their longest edge.
TOLERANCE, SIMPLIFY, LONGEST_EDGE = 2.0, 0.24, 45.0
# In radians: a polygon's sharper turns are corners.
CORNER = 0.6
# In square font units: a smaller hole is a sliver between strokes, and a smaller island a speck.
SLIVER = 160.0


def outlines(inks: NDArray[np.object_]) -> list[Outline]:
    polygons, parts = shapely.get_parts(shapely.orient_polygons(inks, exterior_cw=True), return_index=True)
    rings, owners = shapely.get_rings(polygons, return_index=True)
    areas, parts = shapely.area(shapely.polygons(rings)), parts[owners]
    largest = np.maximum.reduceat(areas, np.searchsorted(parts, np.arange(len(inks))))
    keep = areas >= np.minimum(SLIVER, largest[parts])
    points, sizes = ring_points(shapely.segmentize(shapely.simplify(rings[keep], SIMPLIFY), LONGEST_EDGE))
    ahead, behind = points[neighbours(sizes, 1)] - points, points - points[neighbours(sizes, -1)]
    corners = np.abs(np.angle(ahead * behind.conj())) > CORNER
    return fit_outlines(Polygons(points, corners, sizes, parts[keep]), TOLERANCE)


def ring_points(rings: NDArray[np.object_]) -> tuple[Points, Indices]:
    """The points of rings end to end, without the repeat that closes each, and how many each has."""
    sizes = shapely.get_num_coordinates(rings).astype(np.intp) - 1
    return np.delete(shapely.get_coordinates(rings) @ (1, 1j), (sizes + 1).cumsum() - 1), sizes
