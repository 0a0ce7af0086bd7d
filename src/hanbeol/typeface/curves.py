"""Fit TrueType curves to polygons, thousands at a time.

A contour is cut at knots. Each span between two knots becomes a line, or two quadratics that share
an implied middle point: as supple as a cubic, in three stored points. Spans that miss the polygon
are split, and then knots that are not needed go. Every step treats all spans of all contours as one
array, which is what makes it fast. Points are complex numbers here.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanbeol.typeface.design import Outline

Points = NDArray[np.complexfloating]
Indices = NDArray[np.intp]

# A line may stand for a span whose smooth ends point this near its way, in radians.
STRAIGHT = 0.08
# The length of a handle, as a share of its span, where the points say nothing about it.
USUAL_HANDLE = 0.26
# How much a miss along the contour counts against one across it.
SLIDING = 0.02


@dataclass(frozen=True, eq=False)
class Polygons:
    """Closed contours of several shapes, end to end, with no point repeated."""

    points: Points
    corners: NDArray[np.bool_]
    """For each point: whether the outline keeps a corner there."""
    sizes: Indices
    """For each contour: how many points it has."""
    shapes: Indices
    """For each contour: its shape, counting up from 0."""


def neighbours(sizes: Indices, offset: int | Indices) -> Indices:
    """For each point of contours of these sizes, the index of the one `offset` further round."""
    starts = np.repeat(sizes.cumsum() - sizes, sizes)
    return starts + (np.arange(len(starts)) - starts + offset) % np.repeat(sizes, sizes)


def unit(vectors: Points) -> Points:
    return vectors / (np.abs(vectors) + 1e-12)


def pairs(points: Points) -> NDArray[np.float64]:
    """[..., 2]"""
    return np.stack([points.real, points.imag], -1)


def fit_outlines(polygons: Polygons, tolerance: float | NDArray[np.float64]) -> list[Outline]:
    """An outline for each shape that is within `tolerance` (one, or one a shape) of its points."""
    fitter = _Fitter(polygons, np.broadcast_to(tolerance, polygons.shapes[-1] + 1))
    fitter.split()
    for parity in 1, 0, 1:
        fitter.merge(parity)
    return fitter.outlines()


class _Spans(NamedTuple):
    handles: Points
    """[spans, 2]: the off-curve points."""
    straight: NDArray[np.bool_]
    fits: NDArray[np.bool_]
    worst: Indices
    """How many points into the span it is best split."""


class _Fitter:
    def __init__(self, polygons: Polygons, tolerances: NDArray[np.float64]) -> None:
        self.points, self.corners, sizes = polygons.points, polygons.corners, polygons.sizes
        self.shapes = polygons.shapes
        self.contour = np.repeat(np.arange(len(sizes)), sizes)
        self.start, self.size = (sizes.cumsum() - sizes)[self.contour], sizes[self.contour]
        self.tolerance = tolerances[polygons.shapes][self.contour]
        ahead = self.points[neighbours(sizes, 1)] - self.points
        behind = ahead[neighbours(sizes, -1)]
        self.tangent = unit(ahead + behind)
        self.leaving, self.arriving = (np.where(self.corners, unit(v), self.tangent) for v in (ahead, behind))
        # A change of spacing marks where a straight stretch meets a curve: a good first guess.
        uneven = np.abs(np.log(np.abs(ahead / behind))) > 0.9
        place = np.arange(len(self.points)) - self.start
        self.knots = self.corners | uneven | (place % np.maximum(self.size // 3, 1) == 0)

    def split(self) -> None:
        first, length = self._spans()
        while len(first):
            spans = self._fit(first, length)
            first, length, worst = first[~spans.fits], length[~spans.fits], spans.worst[~spans.fits]
            middle = self._walk(first, worst)
            self.knots[middle] = True
            first, length = np.r_[first, middle], np.r_[worst, length - worst]

    def merge(self, parity: int) -> None:
        """Drop each second knot where one span fits in the place of its two."""
        first, length = self._spans()
        counts = np.bincount(self.contour[first])
        before, count = neighbours(counts, -1), np.repeat(counts, counts)
        rank = np.arange(len(first)) - np.repeat(counts.cumsum() - counts, counts)
        clashes_with_first = (rank == count - 1) & (parity == 0)
        spare = (rank % 2 == parity) & ~clashes_with_first & ~self.corners[first] & (count > 3)
        if spare.any():
            fits = self._fit(first[before][spare], (length[before] + length)[spare]).fits
            self.knots[first[spare][fits]] = False

    def outlines(self) -> list[Outline]:
        first, length = self._spans()
        spans = self._fit(first, length)
        stored = np.column_stack([np.ones(len(first), bool), ~spans.straight, ~spans.straight])
        points = np.column_stack([self.points[first], spans.handles])[stored]
        points = pairs(points)
        on_curve = np.broadcast_to((True, False, False), stored.shape)[stored]
        stops = np.bincount(self.contour[first], stored.sum(1)).astype(np.intp).cumsum()
        outlines, start = [], 0
        for own in np.split(stops, np.flatnonzero(np.diff(self.shapes)) + 1):
            outlines.append(Outline(points[start : own[-1]], on_curve[start : own[-1]], own - 1 - start))
            start = own[-1]
        return outlines

    def _walk(self, point: Indices, steps: Indices) -> Indices:
        start = self.start[point]
        return start + (point - start + steps) % self.size[point]

    def _spans(self) -> tuple[Indices, Indices]:
        """The first point of each span, and how many edges it has."""
        first = np.flatnonzero(self.knots)
        return first, (first[neighbours(np.bincount(self.contour[first]), 1)] - first) % self.size[first]

    def _fit(self, first: Indices, length: Indices) -> _Spans:
        """Least squares for the lengths of both handles, which lie along the tangents at the ends."""
        offsets = length.cumsum() - length
        span = np.repeat(np.arange(len(first)), length)
        steps = np.arange(len(span)) - offsets[span] + 1
        index, last = self._walk(first[span], steps), self._walk(first, length)
        origin, leaving, arriving = self.points[first], self.leaving[first], self.arriving[last]
        chord, points = self.points[last] - origin, self.points[index] - origin[span]
        edges = np.abs(points - np.where(steps > 1, np.roll(points, 1), 0))
        arc, run = np.add.reduceat(edges, offsets), edges.cumsum()
        u = (run - (run - edges)[offsets][span]) / arc[span]

        def total(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.add.reduceat(values, offsets)

        def inner(p: Points, q: Points) -> NDArray[np.float64]:
            return total(p.imag * q.imag + SLIDING * p.real * q.real)

        # Turned so that the contour runs along the real axis at each point, a miss across it is imaginary.
        turn = self.tangent[index].conj()
        out, back, whole, target = (
            leaving[span] * turn,
            -arriving[span] * turn,
            chord[span] * turn,
            points * turn,
        )
        usual, pull = USUAL_HANDLE * arc, 1e-4
        for _ in range(2):
            near, far, end = _weights(u)
            p, q, rest = near * out, far * back, target - end * whole
            pp, pq, qq = inner(p, p) + pull, inner(p, q), inner(q, q) + pull
            pr, qr = inner(p, rest) + pull * usual, inner(q, rest) + pull * usual
            a, b = (np.array([pr * qq - qr * pq, qr * pp - pr * pq]) / (pp * qq - pq * pq)).clip(
                0.06 * arc, 0.6 * arc
            )
            miss = a[span] * p + b[span] * q - rest
            u = (u - miss.real / arc[span]).clip(0, 1)
        error = np.hypot(miss.imag, 0.15 * miss.real)
        largest = np.maximum.reduceat(error, offsets)
        worst = np.maximum.reduceat(steps * (error == largest[span]), offsets)

        way = unit(chord).conj()
        bulge = np.maximum.reduceat(np.abs((points * way[span]).imag), offsets)
        aims = [
            self.corners[at] | (np.abs(np.angle(t * way)) < STRAIGHT)
            for at, t in ((first, leaving), (last, arriving))
        ]
        straight = (length == 1) | (
            aims[0] & aims[1] & (bulge < 0.6 * self.tolerance[first]) & (np.abs(chord) > 0.9 * arc)
        )
        handles = np.column_stack([origin + a * leaving, origin + chord - b * arriving])
        fits = straight | (largest < self.tolerance[first])
        margin = np.maximum(length // 6, 1)
        return _Spans(handles, straight, fits, worst.clip(margin, length - margin))


def _weights(u: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """At `u` along a span: the weights of its two handles' offsets, and that of its chord."""
    early = u < 0.5
    t = 2 * np.where(early, u, 1 - u)
    own, other = t * (2 - 1.5 * t), 0.5 * t * t
    return np.where(early, own, other), np.where(early, other, own), np.where(early, other, 1 - other)
