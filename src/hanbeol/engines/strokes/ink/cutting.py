"""Cut the ink of some legs out of a reference.

The cut follows their own edge. Where a neighbour touched, the edge stops short of the corner between
them, and a curve carries on as it was going: across a side that is a straight line, and around an end
a cap. So no crumb of the neighbour comes along, and no notch is left.
"""

import cmath
import math

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.edges import Edge
from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.typeface.curves import Indices, Points, Polygons, fit_outlines, neighbours, pairs, unit

# In radii of the pen: the shortest stretch of edge that is more than a slip of the labels, and how far
# from a change of owner the corner between two strokes may lie.
SHORTEST, CORNER_REACH = 0.8, 1.3
# In radians: a hollow that turns this much is such a corner, and a smaller bend in a bridge is noise.
HOLLOW, STRAIGHT = 0.3, 0.14
# In radii: how much longer a bridge may be, to spare a radian of turning.
TURNING = 1.3
# A bridge that turns more than this goes round the end of a stroke.
END_TURN = 0.72 * math.pi
# In radii: how far a hidden end reaches into the stroke that hid it, before its cap.
HIDDEN_END = 0.45
BRIDGE_POINTS = 9
# A cut must cover this share of each leg. At most this share of it may lie farther from them than
# so many radii and font units: a serif does, and a blot or a wrong bridge is more.
COVERS, SURPLUS, ROOM, SLACK = 0.8, 0.05, 1.15, 5.0
# Print has no blots, and may have long serifs.
PRINTED_SURPLUS = 0.1
# A blob that covers no more than this share of any leg is a crumb of a neighbour.
CRUMB = 0.2
# In radii: ink that is less than twice this wide is a burr that a bridge has left.
BURR = 0.14

Run = tuple[Points, NDArray[np.bool_]]


def contours_of(edge: Edge, members: Indices, is_square: bool) -> list[Run]:
    """The closed contours of these legs' ink, each with its corners."""
    closed, runs = list[Run](), list[Run]()
    is_member, step = np.isin(edge.owners, members), float(np.median(np.abs(np.diff(edge.points))))
    ahead, behind = (edge.points[neighbours(edge.sizes, offset)] - edge.points for offset in (2, -2))
    is_hollow = np.angle(-ahead * behind.conj()) > HOLLOW
    for contour in np.split(np.arange(len(is_member)), edge.sizes.cumsum()[:-1]):
        if not is_member[contour].any():
            continue
        own = _without_slips(is_member[contour], max(round(SHORTEST * edge.radius / step), 2))
        if own.all():
            closed.append((edge.points[contour], edge.corners[contour]))
        for run in _runs(own):
            run = contour[run]
            reach = min(round(CORNER_REACH * edge.radius / step) + 2, (len(run) - 2) // 2)
            first, last = (
                int(np.flatnonzero(np.r_[True, is_hollow[way[:reach]]])[-1]) for way in (run, run[::-1])
            )
            run = run[first : len(run) - last]
            if len(run) > 1:
                runs.append((edge.points[run], edge.corners[run]))
    return closed + _bridged(runs, edge.radius, is_square)


def pieces(
    cuts: list[list[Run]], legs: list[Legs], tolerances: NDArray[np.float64], is_printed: bool = False
) -> list[shapely.Geometry | None]:
    """Each cut as polygons with straight sides and smooth curves, or None where it is not its legs' ink."""
    contours = [(number, *run) for number, runs in enumerate(cuts) for run in runs if len(run[0]) > 5]
    found: list[shapely.Geometry | None] = [None] * len(cuts)
    if not contours:
        return found
    owners, points, corners = zip(*contours, strict=True)
    numbers, shapes = np.unique(owners, return_inverse=True)
    sizes = np.array([len(contour) for contour in points])
    outlines = fit_outlines(
        Polygons(np.concatenate(points), np.concatenate(corners), sizes, shapes),
        tolerances[numbers],
    )
    for number, outline in zip(numbers.tolist(), outlines, strict=True):
        found[number] = _checked(outline.flattened(), legs[number], is_printed)
    return found


def _checked(contours: list[NDArray[np.float64]], legs: Legs, is_printed: bool) -> shapely.Geometry | None:
    rings = [shapely.linearrings(contour) for contour in contours if len(contour) > 3]
    filled = shapely.buffer(shapely.polygons(rings), 0)
    is_hole = shapely.is_ccw(rings)
    whole = shapely.difference(*(shapely.union_all(filled[which]) for which in (~is_hole, is_hole)))
    burr = BURR * legs.radius.min()
    blobs = shapely.get_parts(
        whole.buffer(-burr, join_style="mitre").buffer(burr, join_style="mitre", mitre_limit=3)
    )
    blobs = blobs[shapely.area(blobs) > 0]
    centres = shapely.points(pairs(legs.centres[:, 2:-2:2].ravel()))
    covers = shapely.dwithin(blobs[:, None], centres, 0.15 * float(legs.radius.mean()))
    shares = covers.reshape(len(blobs), len(legs.radius), len(centres) // len(legs.radius)).mean(2).max(1)
    is_own = shares > CRUMB
    piece, covers = shapely.MultiPolygon(blobs[is_own].tolist()), covers[is_own]
    surplus = PRINTED_SURPLUS if is_printed else SURPLUS
    body = shapely.buffer(
        shapely.linestrings(pairs(legs.centres[:, ::2])),
        ROOM * legs.radii.max(1) + SLACK,
        cap_style="square",
        join_style="bevel",
    )
    is_whole = covers.any(0).reshape(len(legs.radius), -1).mean(1).min() >= COVERS
    is_whole &= len(piece.geoms) <= len(legs.radius) + 1
    return (
        piece
        if is_whole and shapely.difference(piece, shapely.union_all(body)).area < surplus * piece.area
        else None
    )


def _runs(mask: NDArray[np.bool_]) -> list[Indices]:
    """The stretches of a closed contour that the mask keeps, unless it keeps all of it."""
    if mask.all() or not mask.any():
        return []
    starts, stops = (np.flatnonzero(is_on & ~np.roll(is_on, 1)) for is_on in (mask, ~mask))
    stops = np.r_[stops, stops + len(mask)]
    return [np.arange(start, stops[stops > start][0]) % len(mask) for start in starts]


def _without_slips(mask: NDArray[np.bool_], shortest: int) -> NDArray[np.bool_]:
    mask = mask.copy()
    for value in True, False:
        for run in _runs(mask == value):
            mask[run] = value if len(run) >= shortest else not value
    return mask


def _bridged(runs: list[Run], radius: float, is_square: bool) -> list[Run]:
    """Closed contours, in which each run leads on to the run that starts nearest to its end."""
    if not runs:
        return []
    starts, ends = (np.array([points[at] for points, _ in runs]) for at in (0, -1))
    entering = unit(np.array([points[:4][-1] for points, _ in runs]) - starts)
    leaving = unit(ends - np.array([points[-4:][0] for points, _ in runs]))
    gaps = starts - ends[:, None]
    # With ink on the right, a bridge goes ahead or turns right.
    wrong_way = (gaps * leaving.conj()[:, None]).imag.clip(0) + (-gaps * entering.conj()).imag.clip(0)
    # Where a neighbour crossed, the sides go on through it rather than close on either side of it.
    turns = np.abs(np.angle(entering * leaving.conj()[:, None]))
    costs, following = np.abs(gaps) + 3 * wrong_way + TURNING * radius * turns, {}
    for _ in runs:
        end, start = map(int, np.unravel_index(costs.argmin(), costs.shape))
        following[end], costs[end], costs[:, start] = start, np.inf, np.inf
    contours = []
    while following:
        at, stretches = next(iter(following)), []
        while at in following:
            to = following.pop(at)
            stretches += [
                runs[at],
                _bridge(ends[at], leaving[at], starts[to], entering[to], radius, is_square),
            ]
            at = to
        points, corners = map(np.concatenate, zip(*stretches, strict=True))
        moves = np.abs(points - np.roll(points, 1)) > 0.1
        contours.append((points[moves], corners[moves]))
    return contours


def _bridge(
    end: complex, leaving: complex, start: complex, entering: complex, radius: float, is_square: bool
) -> Run:
    # To the right, from a quarter turn the other way.
    turn = cmath.phase(leaving * entering.conjugate() * -1j) + math.pi / 2
    if turn > END_TURN:
        outwards = cmath.rect(1, cmath.phase(leaving - entering))
        apart = (start - end) / outwards
        reach = HIDDEN_END * radius + is_square * abs(apart.imag) / 2
        # The two sides of the end are made equally long.
        end += outwards * (reach + max(apart.real, 0))
        start += outwards * (reach - min(apart.real, 0))
        leaving, entering, turn = outwards, -outwards, math.pi
        if is_square:
            return np.array([end, start]), np.ones(2, bool)
    chord = start - end
    if max(abs(np.angle(way * np.conj(chord))) for way in (leaving, entering)) < STRAIGHT:
        leaving = entering = chord / (abs(chord) + 1e-9)
    # The handles of a cubic that is a circle's arc.
    handle = abs(chord) / (3 * np.cos(abs(turn) / 4) ** 2)
    t = np.linspace(0, 1, BRIDGE_POINTS)
    curve = end + chord * t * t * (3 - 2 * t) + 3 * handle * t * (1 - t) * ((1 - t) * leaving - t * entering)
    return curve, np.zeros(BRIDGE_POINTS, bool)
