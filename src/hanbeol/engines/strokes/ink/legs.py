"""Skeleton points as smooth centre lines. A leg runs from an end or a corner to the next, or round a ring."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.spline import ring_matrix, spline_matrix
from hanbeol.engines.strokes.topology import Topology
from hanbeol.typeface.curves import Indices, Points
from hanbeol.typeface.design import EM_PER_CELL, cell_to_em

SAMPLES = 25
# A polygon that is fitted to a ring has its corners this far outside it.
RING_OVERSHOOT = 1.02
# Ink keeps its length this near to an end, where the serif is. A quarter of the samples lie there.
END_ZONE = 95.0
# An end is buried in a leg that it comes within this many radii of.
BURIED = 1.3


@dataclass(frozen=True, eq=False)
class Legs:
    """Those of several parts, in the order of their parts. Bars run rightwards, and the rest downwards."""

    centres: Points
    """[legs, SAMPLES]. A ring's last sample is its first."""
    radii: NDArray[np.float64]
    """[legs, SAMPLES]"""
    parts: Indices
    is_ring: NDArray[np.bool_]

    @classmethod
    def of(cls, points: NDArray[np.float32], shapes: NDArray[np.int64], topology: Topology) -> Self:
        """From the points [parts, n, 3] in the cell, and the shapes [parts]."""
        leg_of = topology.leg_of[shapes]
        parts, firsts = np.nonzero((leg_of >= 0) & (np.diff(leg_of, prepend=-1) != 0))
        counts = (leg_of[parts] == leg_of[parts, firsts, None]).sum(1) + 1
        is_ring = topology.in_ring[shapes[parts], firsts]
        lines = np.empty((len(parts), SAMPLES, 3))
        for count, ring in np.unique(np.c_[counts, is_ring], axis=0).tolist():
            rows = (counts == count) & (is_ring == ring)
            lines[rows] = (
                _smoothing(count, ring) @ points[parts[rows, None], firsts[rows, None] + np.arange(count)]
            )
        plain = topology.plain[shapes[parts], firsts + counts - 1] - topology.plain[shapes[parts], firsts]
        backwards = (plain @ (1, 2) < 0) & ~is_ring
        lines[backwards] = lines[backwards, ::-1]
        # Rounded, so that two legs have the very same point where they meet.
        centres = cell_to_em(lines[..., :2].round(5)) @ (1, 1j)
        middles = centres[is_ring].mean(1, keepdims=True)
        centres[is_ring] = middles + (centres[is_ring] - middles) / RING_OVERSHOOT
        return cls(centres, lines[..., 2] * EM_PER_CELL, parts, is_ring)

    def __getitem__(self, rows: Indices | NDArray[np.bool_] | slice) -> Self:
        return type(self)(self.centres[rows], self.radii[rows], self.parts[rows], self.is_ring[rows])

    @cached_property
    def radius(self) -> NDArray[np.float64]:
        """[legs]"""
        return self.radii.mean(1)

    @cached_property
    def runs(self) -> NDArray[np.float64]:
        """[legs, SAMPLES]: the length of each leg up to each sample."""
        return np.abs(np.diff(self.centres, prepend=self.centres[:, :1])).cumsum(1)

    @cached_property
    def siblings(self) -> tuple[Indices, NDArray[np.bool_]]:
        """For each leg, a padded row of legs, and which of those are the others of its part."""
        parts = self.parts
        rows = np.searchsorted(parts, parts)[:, None] + np.arange(np.bincount(parts).max())
        inside = rows < len(parts)
        rows = np.where(inside, rows, 0)
        return rows, inside & (parts[rows] == parts[:, None]) & (rows != np.arange(len(parts))[:, None])

    @cached_property
    def nearest(self) -> tuple[Indices, NDArray[np.float64]]:
        """[legs, 2]: the other leg of its part that is nearest to each end, and its distance in radii."""
        others, is_other = self.siblings
        centres = self.centres.astype(np.complex64)
        apart = np.abs(centres[:, [0, -1], None, None] - centres[others][:, None]).min(3)
        depths = np.where(
            (is_other & ~self.is_ring[:, None])[:, None], apart / self.radius[others][:, None], np.inf
        )
        return np.take_along_axis(others, depths.argmin(2), 1), depths.min(2)

    def enters_another(self, rows: Indices) -> NDArray[np.bool_]:
        """[pieces, legs, 2]: the ends that are buried in a leg outside their own row of `rows`."""
        hosts, depths = self.nearest
        return (depths[rows] < BURIED) & (hosts[rows][..., None] != rows[:, None, None]).all(3)

    @property
    def buried(self) -> NDArray[np.bool_]:
        return self.nearest[1] < BURIED

    def paced(self) -> Self:
        """The same lines, sampled so that two legs match end for end, and differ in their middles."""
        length, quarter = self.runs[:, -1:] + 1e-6, (SAMPLES - 1) // 4
        zone = np.minimum(END_ZONE / length, 0.3)
        early = np.minimum(np.arange(SAMPLES) / quarter, 1)
        middle = np.clip(np.arange(SAMPLES) / (2 * quarter) - 0.5, 0, 1)
        wanted = zone * (early + 1 - early[::-1]) + (1 - 2 * zone) * middle
        # Each row is moved to a range of its own, so that one call interpolates them all.
        apart = 2 * np.arange(len(length))[:, None]
        centres = np.interp(wanted + apart, (self.runs / length + apart).ravel(), self.centres.ravel())
        return replace(self, centres=np.where(self.is_ring[:, None], self.centres, centres))


@cache
def _smoothing(count: int, is_ring: bool) -> NDArray[np.floating]:
    at = np.linspace(0, 1, SAMPLES)
    return ring_matrix(count, at) if is_ring else spline_matrix(np.linspace(0, 1, count), at)
