"""The edge of a reference's ink, with each point given to the leg that made it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Indices, Points, neighbours, unit
from hanbeol.typeface.design import EM_PER_CELL
from hanbeol.typeface.tracing import STEP, polygons

# In radii of the pen: the cost to a leg of an edge that runs across it, as only its ends do.
ACROSS = 0.8
# A leg may claim a contour only if this many radii of it lie within this many radii of where it expects.
FOOTHOLD, NEAR = 2.0, 0.9
# An edge strays once it is this many radii, and font units, from its leg's own. Serifs stay within that.
STRAY, STRAY_SLACK = 1.1, 22.0
# This share of a leg's edge may be missing. More means a filled counter or merged strokes, at this cost.
SLIGHT, MISSING = 0.15, 3.0
# In pixels: the edge is blurred this much, or a small picture's stairs would pass for the pen's texture.
GRAIN = 0.6
# Legs run alongside each other above this cosine.
ALONGSIDE = 0.8


@dataclass(frozen=True, eq=False)
class Edge:
    """Closed contours end to end, clockwise around ink."""

    points: Points
    corners: NDArray[np.bool_]
    sizes: Indices
    owners: Indices
    """For each point: the number of its leg within the glyph."""
    flaws: NDArray[np.float64]
    """For each leg: the share of its edge that strays, or that lies hidden or missing."""
    radius: float
    pixel: float

    @classmethod
    def of(cls, glyph: Glyph, legs: Legs) -> Self:
        points, corners, sizes = polygons(glyph)
        ahead, behind = neighbours(sizes, 1), neighbours(sizes, -1)
        pixel = glyph.pitch * EM_PER_CELL
        for _ in range(round(2 * (GRAIN * pixel / STEP) ** 2)):
            points = np.where(corners, points, (2 * points + points[ahead] + points[behind]) / 4)
        way, lengths = unit(points[ahead] - points[behind]), np.abs(points[ahead] - points[behind]) / 2
        misses, slants = _misses(points, way, legs)
        costs = misses + ACROSS * legs.radius * slants
        for _ in range(2):
            costs = (costs + costs[ahead] + costs[behind]) / 3

        contour, rows = np.repeat(np.arange(len(sizes)), sizes), np.arange(len(points))
        owners, held = costs.argmin(1), np.zeros((len(sizes), len(legs.radius)))
        np.add.at(held, (contour, owners), lengths * (misses < NEAR * legs.radius + 4)[rows, owners])
        owners = (costs + 1e4 * (held < FOOTHOLD * legs.radius)[contour]).argmin(1)

        def total(values: NDArray[np.floating]) -> NDArray[np.float64]:
            return np.bincount(owners, lengths * values, len(legs.radius)).astype(float)

        strays = (misses / (STRAY * legs.radius + STRAY_SLACK))[rows, owners]
        exposed = _exposed(legs) + legs.radius
        missing = (1 - SLIGHT - total(strays < 1) / exposed).clip(0)
        flaws = total(strays.clip(0, 2) ** 3) / (2 * legs.runs[:, -1] + 2 * legs.radius) + MISSING * missing
        return cls(points, corners, sizes, owners, flaws, float(np.median(legs.radius)), pixel)

    def meetings(self) -> NDArray[np.float64]:
        """[legs, legs]: how often the edge passes from one leg to another, either way."""
        counts = np.zeros((len(self.flaws), len(self.flaws)))
        np.add.at(counts, (self.owners, self.owners[neighbours(self.sizes, 1)]), 1)
        np.fill_diagonal(counts, 0)
        return counts + counts.T


def _exposed(legs: Legs) -> NDArray[np.float64]:
    """The length of each leg's sides that no crossing leg hides. One that runs alongside is no excuse."""
    centres, radii = legs.centres[:, ::2], legs.radii[:, ::2]
    steps = np.gradient(centres, axis=1)
    sides = (centres + np.array([1j, -1j])[:, None, None] * unit(steps) * radii)[..., None].astype(
        np.complex64
    )
    crosses = np.abs((unit(steps)[..., None] * unit(steps).ravel().conj()).real) < ALONGSIDE
    crosses &= np.arange(len(centres))[:, None, None] != np.repeat(np.arange(len(centres)), centres.shape[1])
    is_hidden = (
        crosses & (np.abs(sides - centres.ravel().astype(np.complex64)) < 1.3 * radii.ravel() + 5)
    ).any(3)
    return (np.abs(steps) * ~is_hidden).sum((0, 2))


def _misses(points: Points, way: Points, legs: Legs) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """[points, legs]: how far from the leg a pen that left this edge was, and how much it ran across it."""
    knots = legs.centres[:, ::4].astype(np.complex64)
    steps = np.diff(knots)
    turns, lengths = unit(steps).conj().T[:, None], np.abs(steps).T[:, None]
    pens = (points[:, None] - 1j * way[:, None] * legs.radius).astype(np.complex64)
    local = (pens - knots.T[:-1, None]) * turns
    squared = np.square(local.real - local.real.clip(0, lengths)) + np.square(local.imag)
    nearest = turns[:, 0][squared.argmin(0), np.arange(len(knots))]
    return np.sqrt(squared.min(0)), np.square((way[:, None] * nearest).imag)
