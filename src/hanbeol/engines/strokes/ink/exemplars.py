"""The references' ink as a store of motifs, and the choice of one for each leg that is to be drawn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.covering import cheapest, few
from hanbeol.engines.strokes.ink.cutting import contours_of, pieces
from hanbeol.engines.strokes.ink.edges import Edge
from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.engines.strokes.ink.motifs import LEG, RING, instances
from hanbeol.engines.strokes.ink.pen import Pen
from hanbeol.engines.strokes.ink.unlikeness import unlikeness
from hanbeol.engines.strokes.topology import Topology, atoms
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Indices

# All costs are for one leg, against that of drawing it with the plain pen.
# Letters and marks have curves that no jamo has, so they take only the pieces that fit closely.
PLAIN, PLAIN_LETTER = 1.6, 0.8
# A serif counts among its leg's flaws, and is still far better than a bare stem.
PLAIN_IN_PRINT = 2.4
# Of a leg's flaws, of each bridge in the cut, and of each further piece in a jamo.
FLAW, BRIDGE, PIECE = 1.4, 0.05, 0.6
# Of a bridge where it shows most: in a ring, and along a lone stroke of print.
PLAIN_BRIDGE = 0.2
# A reference's leg is measured, not guessed, so it counts as ruled only within this share of the usual stray.
STRICT = 0.55
# A cut that had to be bridged must leave these a counter. One that is whole may be open, as it was drawn.
CLOSED = frozenset("ㅇㅎㅁㅂ")
# Curves through a piece are this loose: in font units, the same for print, and in pixels.
TOLERANCE, PRINTED_TOLERANCE, PIXEL_TOLERANCE = 2.6, 1.7, 0.2
ATTEMPTS = 6


class Choice(NamedTuple):
    """One piece of a reference, and the legs [copies, legs] that it is to ink."""

    piece: shapely.Geometry
    source: Legs
    targets: Indices


class Exemplars:
    def __init__(
        self,
        references: Sequence[Glyph],
        points: NDArray[np.float32],
        shapes: NDArray[np.int64],
        topology: Topology,
        pen: Pen,
    ) -> None:
        """The references' own skeletons are `points` [references, 3, n, 3]."""
        self.topology, self.pen = topology, pen
        legs = Legs.of(points.reshape(-1, *points.shape[2:]), shapes.ravel(), topology)
        self.legs = pen.guided(legs, STRICT).paced()
        glyphs = replace(legs, parts=legs.parts // 3)
        self.glyph_of, self.buried = glyphs.parts, glyphs.buried
        self.firsts = np.searchsorted(glyphs.parts, np.arange(len(references) + 1))
        self.edges = [
            Edge.of(glyph, legs[self.firsts[n] : self.firsts[n + 1]]) for n, glyph in enumerate(references)
        ]
        self.motifs = instances(shapes.ravel(), topology)
        self.bridges, flaws = self._bridges(), np.concatenate([edge.flaws for edge in self.edges])
        shows_bridges = {RING, LEG} if pen.is_printed else {RING}
        self.costs = {
            name: (
                PIECE
                + FLAW * flaws[rows].sum(1)
                + (PLAIN_BRIDGE if name in shows_bridges else BRIDGE) * self.bridges[name]
            ).astype(np.float32)
            for name, rows in self.motifs.items()
        }
        """What each occurrence of each motif costs, wherever it goes."""
        self.cut: dict[tuple[str, int], shapely.Geometry | None] = {}

    def choose(self, legs: Legs, shapes: NDArray[np.int64], most_legs: int) -> list[Choice]:
        """Ink for the paced legs of parts of these shapes. The legs that get none need the plain pen."""
        wanted = {
            name: rows
            for name, rows in instances(shapes, self.topology).items()
            if name in self.motifs and rows.shape[1] <= most_legs
        }
        unlike = {
            name: unlikeness(legs, rows, self.legs, self.motifs[name], self.buried)
            for name, rows in wanted.items()
        }
        usual = PLAIN_IN_PRINT if self.pen.is_printed else PLAIN
        plain = np.array([usual if atoms(letter) else PLAIN_LETTER for letter in self.topology.letters])[
            shapes[legs.parts]
        ]
        for _ in range(ATTEMPTS):
            plan = cheapest(wanted, {name: few(unlike[name], self.costs[name]) for name in wanted}, plain)
            self._cut([key for key in plan if key not in self.cut])
            if all(self.cut[key] for key in plan):
                break
        return [
            Choice(piece, self.legs[self.motifs[name][number]], np.array(targets))
            for (name, number), targets in plan.items()
            if (piece := self.cut[name, number])
        ]

    def usable_share(self) -> float:
        """Of the cuts that were tried so far."""
        return sum(map(bool, self.cut.values())) / max(len(self.cut), 1)

    def _bridges(self) -> dict[str, NDArray[np.float64]]:
        """For each occurrence of each motif, how many bridges its cut needs."""
        most = np.diff(self.firsts).max()
        meetings = np.concatenate(
            [np.pad(edge.meetings(), ((0, 0), (0, most - len(edge.flaws)))) for edge in self.edges]
        )
        bridges = {}
        for name, rows in self.motifs.items():
            within = meetings[rows[:, :, None], (rows - self.firsts[self.glyph_of[rows]])[:, None]]
            bridges[name] = (meetings[rows].sum((1, 2)) - within.sum((1, 2))) / 2
        return bridges

    def _cut(self, keys: list[tuple[str, int]]) -> None:
        rows = [self.motifs[name][number] for name, number in keys]
        glyphs = [self.glyph_of[own[0]] for own in rows]
        cuts = [
            contours_of(self.edges[g], own - self.firsts[g], self.pen.is_square)
            for g, own in zip(glyphs, rows, strict=True)
        ]
        least = PRINTED_TOLERANCE if self.pen.is_printed else TOLERANCE
        tolerances = np.maximum(least, [PIXEL_TOLERANCE * self.edges[glyph].pixel for glyph in glyphs])
        for (name, number), piece in zip(
            keys,
            pieces(cuts, [self.legs[own] for own in rows], tolerances, self.pen.is_printed),
            strict=True,
        ):
            if (
                piece
                and name in CLOSED
                and self.bridges[name][number]
                and not any(blob.interiors for blob in piece.geoms)
            ):
                piece = None
            self.cut[name, number] = piece
            if piece is None:
                self.costs[name][number] = np.inf
