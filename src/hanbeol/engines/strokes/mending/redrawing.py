"""Plainer ways to draw a syllable that was misread, from the most faithful to the least."""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.geometry import RADIUS, Points
from hanbeol.engines.strokes.hand import Hand
from hanbeol.engines.strokes.ink.exemplars import Exemplars
from hanbeol.engines.strokes.ink.inking import ink
from hanbeol.engines.strokes.mending.repair import Repair
from hanbeol.typeface.curves import Indices

# For each: the share of the way to the hand's broad style, the weight of the pen, and the most legs
# in one piece of the references' ink. Whole jamo bring their faults along, and single legs do not.
REDRAWINGS = ((0.0, 0.92, 9), (0.6, 0.96, 2), (1.0, 0.9, 1))


def redraw(
    hand: Hand,
    exemplars: Exemplars,
    points: Points,
    shapes: NDArray[np.int64],
    rows: Indices,
    roles: NDArray[np.bool_],
) -> NDArray[np.object_]:
    """[redrawings, rows, 3]: ink for these roles, given the skeletons and shapes of all syllables."""
    topology, points, shapes = exemplars.topology, points[rows], shapes[rows]
    used = (topology.stroke_of[shapes] >= 0)[..., None]
    change = hand.broad_skeletons(shapes) - points
    # A part stays where it is, as its neighbours may.
    change[..., :2] -= (change[..., :2] * used).sum(2, keepdims=True) / used.sum(2, keepdims=True).clip(1)
    repair, inks = (
        Repair.strict(topology, hand.followed.forms),
        np.full((len(REDRAWINGS), *shapes.shape), None),
    )
    for own, (plainness, weight, most_legs) in zip(inks, REDRAWINGS, strict=True):
        drawn = points + np.float32(plainness) * change
        drawn[..., RADIUS] *= weight
        own[roles] = ink(repair(drawn, shapes).points[roles], shapes[roles], exemplars, most_legs=most_legs)
    return inks
