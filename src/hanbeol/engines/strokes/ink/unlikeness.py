"""What it costs to carry a piece from its own legs to others. Costs add up over the legs."""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.typeface.curves import Indices, pairs

# Of the squared differences in direction, in the logarithms of length and radius, and in place.
DIRECTION, LENGTH, WEIGHT, PLACE = 2.0, 0.22, 1.0, 0.8
# Of the squared distances between the ends, in ems. A stroke is finished to suit its place in the syllable.
SETTING = 2.0
# Of the squared difference in the radii between an end and the next leg. Ink that touched cannot be parted.
CONTACT = 0.1
# Of a free end where the source's was hidden, and of the reverse.
UNSEEN_END, SPARE_END = 0.3, 0.08
# Of a corner that two pieces must make between them.
SPLIT_CORNER = 0.25
# Of a ruled leg in the place of a free one, or the reverse.
RULED = 0.2


def unlikeness(
    legs: Legs, rows: Indices, sources: Legs, own: Indices, buried: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """[rows, own]: of two sets of one motif. `buried` marks the sources' ends that any jamo hides."""
    target, source = _traits(legs, rows), _traits(sources, own)
    hidden, was_hidden = (
        ends.reshape(len(ends), -1).astype(np.float32) for ends in (legs.buried[rows], buried[own])
    )
    ends = UNSEEN_END * (1 - hidden) @ was_hidden.T + SPARE_END * hidden @ (1 - was_hidden).T
    ends += SPLIT_CORNER * _split_corners(legs, rows)[:, None]
    return np.square(target).sum(1)[:, None] + np.square(source).sum(1) - 2 * target @ source.T + ends


def _split_corners(legs: Legs, rows: Indices) -> NDArray[np.intp]:
    """For each row of legs, how many of its ends meet the end of a leg outside it."""
    tips = legs.centres[:, [0, -1]]
    apart = np.abs(tips[legs.nearest[0][rows]] - tips[rows][..., None]).min(3)
    return (legs.enters_another(rows) & (apart < legs.radius[rows, None])).sum((1, 2))


def _traits(legs: Legs, rows: Indices) -> NDArray[np.float32]:
    """[occurrences, traits], scaled so that a squared distance between two is a cost."""
    knots, length = legs.centres[:, ::6][rows], (legs.runs[:, -1] + legs.radius)[rows]
    steps = np.diff(knots)
    # A dot has no direction to speak of.
    directions = steps / (np.abs(steps) + 0.15 * legs.radius[rows, None])
    middles = knots.mean(2)
    places = (middles - middles.mean(1, keepdims=True)) / length.max(1, keepdims=True)
    traits = (
        (DIRECTION / steps.shape[2]) ** 0.5 * pairs(directions),
        LENGTH**0.5 * np.log(length),
        WEIGHT**0.5 * np.log(legs.radius[rows]),
        PLACE**0.5 * pairs(places),
        CONTACT**0.5 * legs.nearest[1][rows].clip(1, 3.5) * (rows.shape[1] > 1),
        SETTING**0.5 * pairs(knots[..., [0, -1]]) / 1000,
        RULED**0.5 * (np.abs(pairs(knots[..., -1] - knots[..., 0])) < 1e-6),
    )
    return np.hstack([each.reshape(len(rows), -1) for each in traits]).astype(np.float32)
