"""Make the strokes of a printed style as straight, and its corners as flush, as a ruler would."""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.legs import Lines

# A leg is ruled if it strays from the level or the upright by less than this share of its length,
# plus this many font units.
STRAY, SLACK = 0.07, 12.0
# An end is welded to a crossing leg that it falls short of, or passes, by less than these shares of
# that leg's radius. One that passes farther is meant to.
WELD, OVERSHOOT = 1.25, 0.55


def rule(legs: Lines, level: bool, upright: bool) -> tuple[Lines, NDArray[np.bool_]]:
    """The legs, with those that are nearly level or upright made exactly so; and which those are."""
    xy = np.stack([legs.centres.real, legs.centres.imag])
    spans, ruled = np.ptp(xy, axis=2), np.zeros((2, len(legs.parts)), bool)
    for along, wanted in enumerate((level, upright)):
        across = 1 - along
        ruled[along] = (
            wanted & (spans[across] < STRAY * spans[along] + SLACK) & (spans[along] > legs.radii.mean(1))
        )
        xy[across, ruled[along]] = xy[across, ruled[along]].mean(1, keepdims=True)
    is_ruled = ruled[0] | ruled[1]
    radii = np.where(is_ruled[:, None], legs.radii.mean(1, keepdims=True), legs.radii)

    others, is_other = siblings(legs.parts)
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
    for end, step, weights in (0, 1, fade[::-1]), (-1, -1, fade):
        partner = np.roll(np.arange(len(centres)), step)
        follows = ~is_ruled & (legs.centres[:, end] == legs.centres[partner, -1 - end])
        centres += (follows * (centres[partner, -1 - end] - centres[:, end]))[:, None] * weights
    return Lines(centres, radii, legs.parts), is_ruled


def siblings(parts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """For each line, a padded row of lines, and which of those are the others of its part."""
    rows = np.searchsorted(parts, parts)[:, None] + np.arange(np.bincount(parts).max())
    inside = rows < len(parts)
    rows = np.where(inside, rows, 0)
    return rows, inside & (parts[rows] == parts[:, None]) & (rows != np.arange(len(parts))[:, None])
