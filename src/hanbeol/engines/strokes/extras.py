"""Make letters, digits, marks and lone jamo sit well together, and beside the syllables.

The network places each by itself, and in many fonts that it learned from they have a pen of their own.
"""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y, used_range
from hanbeol.engines.strokes.mending.features import distinct
from hanbeol.engines.strokes.network import EMPTY
from hanbeol.engines.strokes.topology import Topology
from hanbeol.hangul import LONE_JAMO

# Letters whose plain tops or bottoms are this close, in the cell, share a line.
SAME_LINE = 1.2
# How far a printed style's letters go back to their plain forms. Their bends chase serifs that they lack.
PLAINNESS = 0.8


def usual_radius(shapes: NDArray[np.int64], points: Points, topology: Topology) -> float:
    """The pen's radius in syllables with no final, which are about as roomy as letters."""
    roomy = shapes[:, 2] == EMPTY
    return float(np.median(points[roomy, ..., RADIUS][topology.stroke_of[shapes[roomy]] >= 0]))


def evened(
    chars: str, points: Points, shapes: NDArray[np.int64], topology: Topology, radius: float, is_printed: bool
) -> Points:
    """Extras [chars, n, 3] in a pen of this radius, with letters and digits on shared lines."""
    points, plain, used = (
        distinct(points, shapes, topology),
        topology.plain[shapes],
        topology.stroke_of[shapes] >= 0,
    )
    is_jamo = np.array([char in LONE_JAMO for char in chars])
    for group in is_jamo, ~is_jamo:
        points[group, :, RADIUS] *= radius / np.median(points[group, :, RADIUS][used[group]])
    if is_printed:
        for axis in X, Y:
            unbent = _spanning(plain[..., axis], used, used_range(points[..., axis], used))
            points[~is_jamo, :, axis] += PLAINNESS * (unbent - points[..., axis])[~is_jamo]

    rows = np.flatnonzero([char.isascii() and char.isalnum() for char in chars])
    lines, made = used_range(plain[rows, :, Y], used[rows]), used_range(points[rows, :, Y], used[rows])
    is_alike = np.abs(lines.reshape(-1, 1) - lines.ravel()) < SAME_LINE
    moves = np.reshape([np.median((made - lines).ravel()[alike]) for alike in is_alike], lines.shape)
    points[rows, :, Y] = _spanning(points[rows, :, Y], used[rows], lines + moves)
    return points


def _spanning(values: Points, used: NDArray[np.bool_], wanted: Points) -> Points:
    """Each row stretched to its wanted range. A row with no extent goes to the middle of it."""
    own = used_range(values, used)
    stretch = np.diff(wanted) / np.maximum(np.diff(own), 1e-3)
    return wanted.mean(1, keepdims=True) + (values - own.mean(1, keepdims=True)) * stretch
