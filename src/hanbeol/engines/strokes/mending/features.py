"""Keep in view the small strokes that tell one jamo from another.

The network draws the average of what a style allows, and in a bold or cramped style that average
can swallow them. Distances are in units of the cell, and strokes are numbered as `jamo` draws them.
"""

from collections.abc import Callable, Container

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y, beside
from hanbeol.engines.strokes.topology import Topology

Strokes = NDArray[np.int16]
Mend = Callable[[Points, Strokes], Points]

# The paper between two strokes that must not merge, and how far a stroke stands out of another.
PAPER, STANDING = 0.8, 3.6
# A tick whose middle is nearer to its bar than this share of their two radii cannot be seen.
HIDDEN = 0.5


def distinct(
    points: Points, shapes: NDArray[np.int64], topology: Topology, mends: Container[Mend] | None = None
) -> Points:
    """Parts [..., n, 3] of these shapes, after these mends or all."""
    points = points.copy()
    for shape in np.unique(shapes).tolist():
        for mend, first in MENDS.get(topology.letters[shape], ()):
            if mends is None or mend in mends:
                points[shapes == shape] = mend(points[shapes == shape], topology.stroke_of[shape] - first)
    return points


def tick_laid_flat(parts: Points, stroke_of: Strokes) -> Points:
    """A final ㅊ or ㅎ for under a stem, which an upright tick would merely continue."""
    tick, bar = parts[:, stroke_of == 0], parts[:, stroke_of == 1]
    flat, reach = tick.copy(), np.abs(tick[:, -1:] - tick[:, :1])
    flat[..., X] = tick[..., X].mean(1, keepdims=True) + np.ptp(bar[..., X], axis=1)[:, None] * np.linspace(
        -0.17, 0.17, tick.shape[1]
    )
    flat[..., RADIUS] *= 0.85
    flat[..., Y] = (
        beside(flat, bar, Y)[0] - flat[..., RADIUS] - bar[..., RADIUS].mean(1, keepdims=True) - PAPER
    )
    parts[:, stroke_of == 0] = np.where(reach[..., [Y]] > reach[..., [X]], flat, tick)
    return parts


def _tick_raised(parts: Points, stroke_of: Strokes) -> Points:
    """One jamo's forms: a flat tick is lifted clear of its bar, and any other is drawn out of it."""
    in_tick = stroke_of == 0
    tick, bar = parts[:, in_tick], parts[:, stroke_of == 1]
    bar_level, _ = beside(parts, bar, Y)
    touching = tick[..., RADIUS].mean(1, keepdims=True) + bar[..., RADIUS].mean(1, keepdims=True)
    heights, reach = bar_level[:, in_tick] - tick[..., Y], np.median(np.abs(tick[:, -1] - tick[:, 0]), axis=0)
    wanted = np.maximum(STANDING, touching)
    if np.median(heights.mean(1, keepdims=True) / touching) < HIDDEN:
        # The skeleton has sunk into the bar, which is how the network draws a short upright tick.
        tick[..., X] = tick[..., X].mean(1, keepdims=True)
        tick[..., Y] = bar_level[:, in_tick].mean(1, keepdims=True) - wanted * np.linspace(
            1, 0, tick.shape[1]
        )
        parts[..., Y] = np.where(stroke_of > 1, np.maximum(parts[..., Y], bar_level), parts[..., Y])
    elif reach[X] > 1.5 * reach[Y]:
        tick[..., Y] -= (touching + PAPER - heights.mean(1, keepdims=True)).clip(0)
    else:
        above_foot = heights - heights.min(1, keepdims=True)
        shortfall = (wanted - heights.max(1, keepdims=True)).clip(0)
        tick[..., Y] -= shortfall * above_foot / (above_foot.max(1, keepdims=True) + 1e-3)
    parts[:, in_tick] = tick
    return parts


def _horns_raised(parts: Points, stroke_of: Strokes) -> Points:
    """Without its horns, ㅂ is ㅁ."""
    bar = parts[:, stroke_of == 2]
    for in_upright in stroke_of == 0, stroke_of == 1:
        heights = beside(parts[:, in_upright], bar, Y)[0] - parts[:, in_upright, Y]
        parts[:, in_upright, Y] -= (STANDING - heights[:, :1]).clip(0) * np.linspace(1, 0, in_upright.sum())
    return parts


def _bars_widened(parts: Points, stroke_of: Strokes) -> Points:
    """Unless its bars pass its uprights, ㅍ is ㅁ. So the bars grow, and the uprights close in."""
    bars, radius = [stroke_of == 0, stroke_of == 3], parts[:, stroke_of == 1, RADIUS].mean(1, keepdims=True)
    for in_upright, end, side in (stroke_of == 1, 0, -1), (stroke_of == 2, -1, 1):
        for in_bar in bars:
            bar = parts[:, in_bar]
            overhang = side * (bar[..., X] - beside(bar, parts[:, in_upright], X)[0])[:, [end]]
            shortfall = (0.7 * radius - overhang).clip(0)
            parts[:, in_bar, X] += side * 0.7 * shortfall * np.linspace(end + 1, -end, in_bar.sum())
            parts[:, in_upright, X] -= side * 0.3 * shortfall
    return parts


def branch_lowered(parts: Points, stroke_of: Strokes) -> Points:
    """In line with the flat stroke, the branch of ㅝ is lost, and it reads as ㅟ."""
    in_branch = stroke_of == stroke_of.max()
    bar_end, branch = parts[:, stroke_of == 0][:, -1:], parts[:, in_branch]
    lowest = bar_end[..., Y] + bar_end[..., RADIUS] + branch[:, :1, RADIUS] + PAPER
    parts[:, in_branch, Y] += (lowest - branch[:, :1, Y]).clip(0)
    for in_upright in stroke_of == 1, stroke_of == 2:
        shortfall = (parts[:, in_branch, Y].max(1, keepdims=True) - parts[:, in_upright, Y][:, -1:]).clip(0)
        parts[:, in_upright, Y] += shortfall * np.linspace(0, 1, in_upright.sum())
    return parts


def _halves_parted(parts: Points, stroke_of: Strokes) -> Points:
    """Under one unbroken bar, ㄲ reads as ㅠ. So the second bar starts later."""
    first, in_bar = parts[:, stroke_of == 0], np.flatnonzero(stroke_of == 1)[:4]
    start, corner = parts[:, in_bar[0]], parts[:, in_bar[-1]]
    clear = (first[..., X] + first[..., RADIUS]).max(1) + start[:, RADIUS] + PAPER
    retreat = (clear - start[:, X]).clip(0, 0.4 * np.abs(corner[:, X] - start[:, X]))
    parts[:, in_bar, X] += retreat[:, None] * np.linspace(1, 0, len(in_bar))
    return parts


# For each jamo: what to mend, and the stroke from which that counts.
MENDS: dict[str, list[tuple[Mend, int]]] = {
    "ㄲ": [(_halves_parted, 0)],
    "ㅊ": [(_tick_raised, 0)],
    "ㅎ": [(_tick_raised, 0)],
    "ㄶ": [(_tick_raised, 1)],
    "ㅀ": [(_tick_raised, 1)],
    "ㅂ": [(_horns_raised, 0)],
    "ㅃ": [(_horns_raised, 0), (_horns_raised, 4)],
    "ㅄ": [(_horns_raised, 0)],
    "ㄼ": [(_horns_raised, 1)],
    "ㅍ": [(_bars_widened, 0)],
    "ㄿ": [(_bars_widened, 1)],
    "ㅝ": [(branch_lowered, 0)],
    "ㅞ": [(branch_lowered, 0)],
}
