"""Skeleton points as smooth centre lines, leg by leg, in font units."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.spline import ring_matrix, spline_matrix
from hanbeol.typeface.curves import Points
from hanbeol.typeface.design import EM_PER_CELL, cell_to_em

RING_SAMPLES = 32
# A polygon that is fitted to a ring has its corners this far outside it.
RING_OVERSHOOT = 1.02


@dataclass(frozen=True, eq=False)
class Topology:
    """The network's tables of the same names, as arrays."""

    letters: tuple[str, ...]
    plain: NDArray[np.float32]
    stroke_of: NDArray[np.int16]
    leg_of: NDArray[np.int16]
    in_ring: NDArray[np.bool_]

    @classmethod
    def of(cls, network: Network) -> Self:
        tables = network.plain, network.stroke_of, network.leg_of, network.in_ring
        return cls(network.letters, *(table.numpy() for table in tables))


@dataclass(frozen=True, eq=False)
class Lines:
    """Centre lines of several parts, in the order of their parts. Points are complex numbers."""

    centres: Points
    """[lines, samples]"""
    radii: NDArray[np.float64]
    """[lines, samples]"""
    parts: NDArray[np.intp]
    """[lines]"""


def legs_and_rings(
    points: NDArray[np.float32], shapes: NDArray[np.int64], topology: Topology
) -> tuple[Lines, Lines]:
    """From the points [parts, n, 3] in the cell, and the shapes [parts]."""
    leg_of = topology.leg_of[shapes]
    parts, firsts = np.nonzero((leg_of >= 0) & (np.diff(leg_of, prepend=-1) != 0))
    counts = (leg_of[parts] == leg_of[parts, firsts, None]).sum(1) + 1
    is_ring = topology.in_ring[shapes[parts], firsts]

    def sampled(ring: bool, samples: int) -> Lines:
        chosen = np.flatnonzero(is_ring == ring)
        lines = np.empty((len(chosen), samples, 3))
        for count in np.unique(counts[chosen]).tolist():
            rows = chosen[counts[chosen] == count]
            through = points[parts[rows, None], firsts[rows, None] + np.arange(count)]
            lines[counts[chosen] == count] = _smoothing(count, samples, ring) @ through
        # Rounded, so that two legs have the very same point where they meet.
        lines = lines.round(5)
        return Lines(cell_to_em(lines[..., :2]) @ (1, 1j), lines[..., 2] * EM_PER_CELL, parts[chosen])

    rings = sampled(True, RING_SAMPLES)
    middles = rings.centres.mean(1, keepdims=True)
    rings = Lines(middles + (rings.centres - middles) / RING_OVERSHOOT, rings.radii, rings.parts)
    return sampled(False, 2 * int(counts[~is_ring].max(initial=2)) + 1), rings


@cache
def _smoothing(count: int, samples: int, is_ring: bool) -> NDArray[np.floating]:
    if is_ring:
        return ring_matrix(count, np.arange(samples) / samples)
    return spline_matrix(np.linspace(0, 1, count), np.linspace(0, 1, samples))
