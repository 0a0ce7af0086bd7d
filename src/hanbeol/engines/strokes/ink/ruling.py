"""Make the strokes of a printed style as straight, and its corners as flush, as a ruler would."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.typeface.curves import Indices

# A leg is ruled if it strays from the level or the upright by less than this share of its length,
# plus this many font units.
STRAY, SLACK = 0.04, 9.0
# An end is welded to a crossing leg that it falls short of, or passes, by less than these shares of
# that leg's radius. One that passes farther is meant to.
WELD, OVERSHOOT = 1.25, 0.55
# In font units: sides that face the same way, and are this near to each other's line, are meant to be on it.
IN_LINE = 9.0


def rule(legs: Legs, level: bool, upright: bool, laxity: float) -> Legs:
    """The legs, with those that are nearly level or upright made exactly so."""
    xy = np.stack([legs.centres.real, legs.centres.imag])
    spans, ruled = np.ptp(xy, axis=2), np.zeros((2, len(legs.parts)), bool)
    for along, wanted in enumerate((level, upright)):
        across = 1 - along
        ruled[along] = (
            wanted
            & ~legs.is_ring
            & (spans[across] < laxity * (STRAY * spans[along] + SLACK))
            & (spans[along] > legs.radii.mean(1))
        )
        xy[across, ruled[along]] = xy[across, ruled[along]].mean(1, keepdims=True)
    is_ruled = ruled[0] | ruled[1]
    radii = np.where(is_ruled[:, None], legs.radii.mean(1, keepdims=True), legs.radii)

    others, is_other = legs.siblings
    low, high = xy.min(2), xy.max(2)
    for along in 0, 1:
        across, mine = 1 - along, np.flatnonzero(ruled[along])
        other, own_radius, ends = others[mine], radii[mine, :1], xy[along, mine][:, [0, -1]]
        reach, height = WELD * radii[other, 0], xy[across, mine, :1]
        crosses = is_other[mine] & ruled[across][other]
        crosses &= (height > low[across][other] - reach) & (height < high[across][other] + reach)
        for end in 0, 1:
            gaps = np.where(crosses, np.abs(xy[along, other, 0] - ends[:, end, None]) / reach, np.inf)
            partner = other[np.arange(len(mine)), gaps.argmin(1)]
            # The cap reaches one radius past the end, and must stop at the partner's far edge.
            outwards = np.sign(ends[:, end] - ends[:, 1 - end])
            flush = xy[along, partner, 0] + outwards * (radii[partner, 0] - own_radius[:, 0])
            welds = (gaps.min(1) < 1) & ((flush - ends[:, 1 - end]) * outwards > 1)
            welds &= (ends[:, end] - xy[along, partner, 0]) * outwards < OVERSHOOT * radii[partner, 0]
            ends[:, end] = np.where(welds, flush, ends[:, end])
        xy[along, mine] = np.linspace(ends[:, 0], ends[:, 1], xy.shape[2], axis=1)

    # A free leg follows the ruled one that it continues, or the corner between them would come apart.
    centres, fade = xy[0] + 1j * xy[1], np.linspace(0, 1, xy.shape[2])
    tips, moves = legs.centres[:, [0, -1]], (centres - legs.centres)[:, [0, -1]]
    for end, weights in (0, fade[::-1]), (-1, fade):
        meets = (tips[others] == tips[:, end, None, None]) & (is_other & ~is_ruled[:, None])[..., None]
        centres += (meets * moves[others]).sum((1, 2))[:, None] * weights
    return replace(legs, centres=centres, radii=radii)


def flush(pieces: NDArray[np.object_], parts: Indices, level: bool, upright: bool) -> NDArray[np.object_]:
    """The pieces, with the ruled sides of a part that are nearly in line put exactly so: no steps."""
    pieces = shapely.orient_polygons(pieces)
    xy, owners = shapely.get_coordinates(pieces, return_index=True)
    sizes = shapely.get_num_coordinates(shapely.get_rings(shapely.get_parts(pieces)))
    is_side = np.ones(len(xy) - 1, bool)
    is_side[sizes.cumsum()[:-1] - 1] = False
    for along in np.flatnonzero([level, upright]):
        steps = np.diff(xy, axis=0)
        sides = np.flatnonzero(is_side & (np.abs(steps[:, 1 - along]) < 1e-6) & (np.abs(steps[:, along]) > 4))
        heights, lengths = xy[sides, 1 - along], steps[sides, along]
        keys = heights + 1e4 * (2 * parts[owners[sides]] + (lengths > 0))
        order = keys.argsort()
        lines = np.empty(len(sides), np.intp)
        lines[order] = (np.diff(keys[order], prepend=-np.inf) > IN_LINE).cumsum() - 1
        means = np.bincount(lines, np.abs(lengths) * heights) / np.bincount(lines, np.abs(lengths))
        before = xy.copy()
        xy[np.r_[sides, sides + 1], 1 - along] = np.tile(means[lines], 2)
        # A ring's first point is also its last.
        firsts, lasts = sizes.cumsum() - sizes, sizes.cumsum() - 1
        xy[firsts] = xy[lasts] = np.where(xy[firsts] != before[firsts], xy[firsts], xy[lasts])
    return shapely.set_coordinates(pieces, xy)
