"""The references' ink as a store of motifs, and the choice of one for each leg that is to be drawn."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from hanbeol.engines.strokes.ink.cutting import contours_of, pieces
from hanbeol.engines.strokes.ink.edges import Edge
from hanbeol.engines.strokes.ink.legs import Legs
from hanbeol.engines.strokes.ink.motifs import RING, instances
from hanbeol.engines.strokes.ink.pen import Pen
from hanbeol.engines.strokes.topology import Topology, atoms
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Indices, pairs

# All costs are for one leg, against that of drawing it with the plain pen.
# Letters and marks have curves that no jamo has, so they take only the pieces that fit closely.
PLAIN, PLAIN_LETTER = 1.6, 0.8
# Of the squared differences in direction, in the logarithms of length and radius, and in place.
DIRECTION, LENGTH, WEIGHT, PLACE = 2.0, 0.22, 1.0, 0.8
# Of the squared distances between the ends, in ems. A stroke is finished to suit its place in the syllable.
SETTING = 2.0
# Of the squared difference in the radii between an end and the next leg. Ink that touched cannot be parted.
CONTACT = 0.1
# Of a free end where the source's was hidden, and of the reverse.
UNSEEN_END, SPARE_END = 0.3, 0.08
# Of a leg's flaws, of each bridge in the cut, and of each further piece in a jamo.
FLAW, BRIDGE, PIECE = 1.4, 0.05, 0.6
# Of a corner that two pieces must make between them.
SPLIT_CORNER = 0.25
# Of a bridge in a ring, where it shows most.
RING_BRIDGE = 0.2
# Of a ruled leg in the place of a free one, or the reverse.
RULED = 0.2
# A reference's leg is measured, not guessed, so it counts as ruled only within this share of the usual stray.
STRICT = 0.55
# A cut that had to be bridged must leave these a counter. One that is whole may be open, as it was drawn.
CLOSED = frozenset("ㅇㅎㅁㅂ")
# Curves through a piece are this loose: in font units, the same for print, and in pixels.
TOLERANCE, PRINTED_TOLERANCE, PIXEL_TOLERANCE = 2.6, 1.7, 0.2
# A further piece must save this much over all its targets, as judged on this many of them.
WORTHWHILE, JUDGES = 1.5, 240
# Stands for the infinite cost of a cut that failed.
NEVER = 100.0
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
        self.costs = {
            name: (
                PIECE
                + FLAW * flaws[rows].sum(1)
                + (RING_BRIDGE if name == RING else BRIDGE) * self.bridges[name]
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
        unlike = {name: self._unlikeness(name, legs, rows) for name, rows in wanted.items()}
        plain = np.array([PLAIN if atoms(letter) else PLAIN_LETTER for letter in self.topology.letters])[
            shapes[legs.parts]
        ]
        for _ in range(ATTEMPTS):
            plan = _cheapest(wanted, {name: _few(unlike[name], self.costs[name]) for name in wanted}, plain)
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

    def _unlikeness(self, name: str, legs: Legs, rows: Indices) -> NDArray[np.float32]:
        """[targets, sources]"""
        own = self.motifs[name]
        target, source = _traits(legs, rows), _traits(self.legs, own)
        hidden, was_hidden = (
            b.reshape(len(b), -1).astype(np.float32) for b in (legs.buried[rows], self.buried[own])
        )
        ends = UNSEEN_END * (1 - hidden) @ was_hidden.T + SPARE_END * hidden @ (1 - was_hidden).T
        ends += SPLIT_CORNER * _split_corners(legs, rows)[:, None]
        return np.square(target).sum(1)[:, None] + np.square(source).sum(1) - 2 * target @ source.T + ends

    def _cut(self, keys: list[tuple[str, int]]) -> None:
        rows = [self.motifs[name][number] for name, number in keys]
        glyphs = [self.glyph_of[own[0]] for own in rows]
        cuts = [
            contours_of(self.edges[g], own - self.firsts[g], self.pen.is_square)
            for g, own in zip(glyphs, rows, strict=True)
        ]
        least = PRINTED_TOLERANCE if self.pen.rules_upright else TOLERANCE
        tolerances = np.maximum(least, [PIXEL_TOLERANCE * self.edges[glyph].pixel for glyph in glyphs])
        for (name, number), piece in zip(
            keys, pieces(cuts, [self.legs[own] for own in rows], tolerances), strict=True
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


def _few(unlike: NDArray[np.float32], costs: NDArray[np.float32]) -> tuple[Indices, NDArray[np.float32]]:
    """For each target, its source and its cost, among the sources that save more than they take to carry."""
    stride = -(-len(unlike) // JUDGES)
    sample = np.minimum(unlike[::stride] + costs, NEVER)
    candidates = np.unique(sample.argmin(1))
    sample, best, kept = sample[:, candidates], np.full(len(sample), 2 * NEVER, np.float32), []
    while (savings := (best[:, None] - sample).clip(0).sum(0)).max() * stride > WORTHWHILE:
        kept.append(savings.argmax())
        best = np.minimum(best, sample[:, kept[-1]])
    sources = candidates[kept]
    totals = unlike[:, sources] + costs[sources]
    return sources[totals.argmin(1)], totals.min(1)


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


def _cheapest(
    wanted: dict[str, Indices],
    choices: dict[str, tuple[Indices, NDArray[np.float32]]],
    plain: NDArray[np.float64],
) -> dict[tuple[str, int], list[Indices]]:
    """For each source that is of use, its targets.

    Motifs are taken from the smallest up, and one replaces those within it if it costs less than they do.
    """
    shares, holders, sizes = plain.copy(), np.full(len(plain), -1), np.zeros(len(plain))
    offers: list[tuple[tuple[str, int], Indices]] = []
    for name in sorted(wanted, key=lambda name: (wanted[name].shape[1], name)):
        rows, (best, cost) = wanted[name], choices[name]
        held = holders[rows]
        # A piece that is already chosen goes whole or not at all.
        is_whole = ((held[:, :, None] == held[:, None]).sum(2) >= sizes[rows]).all(1)
        takes = np.flatnonzero(is_whole & (cost < shares[rows].sum(1)))
        shares[rows[takes]] = cost[takes, None] / rows.shape[1]
        sizes[rows[takes]] = rows.shape[1]
        holders[rows[takes]] = len(offers) + np.arange(len(takes))[:, None]
        offers += [
            ((name, number), legs) for number, legs in zip(best[takes].tolist(), rows[takes], strict=True)
        ]
    plan = defaultdict(list)
    for holder in np.unique(holders[holders >= 0]).tolist():
        plan[offers[holder][0]].append(offers[holder][1])
    return plan
