"""How foreign the ink looks up close: its ends, corners and edges, wherever they lie.

The glyphs are dealt in turn into two halves. Patches of outline from the second half of the truth are
the standard. The measure is the made font's distance from it, over the truth's own, both from the first
half. So 1 is as alike as the truth is to itself, and a bland average, which chamfer favours, does badly.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hanbeol.evaluation.cells import Cells, outline
from hanbeol.evaluation.images import unit

PATCH, MOST_PATCHES = 7, 6000
# Patches are compared so many at a time, to stay in the processor's cache.
BLOCK = 256

Rows = NDArray[np.intp]


class Patches(NamedTuple):
    pixels: NDArray[np.float32]
    glyphs: Rows
    """The glyph that each came from."""


class Matches(NamedTuple):
    """By glyph: the sum of its patches' squared distances to their nearest matches, and their number."""

    sums: NDArray[np.float64]
    counts: NDArray[np.intp]

    def mean(self, rows: Rows) -> float:
        count = self.counts[rows].sum()
        return float(self.sums[rows].sum() / count) if count else np.nan


@dataclass(frozen=True)
class Pen:
    """Kept by glyph, so that any group of syllables has its part in the whole font's matches."""

    made: tuple[Matches, Matches]
    true: tuple[Matches, Matches]

    @classmethod
    def of(cls, made: Cells, true: Cells) -> Self:
        standard = _patches(true, half=1)
        return cls(*(_both_ways(_patches(cells, half=0), standard, len(true)) for cells in (made, true)))

    def over(self, rows: Rows) -> float:
        made, true = (sum(way.mean(rows) for way in ways) for ways in (self.made, self.true))
        return made / true if true > 0 else np.nan


def pen(made: Cells, true: Cells) -> float:
    """Of at least two pairs."""
    return Pen.of(made, true).over(np.arange(len(true)))


def _patches(cells: Cells, half: int) -> Patches:
    """A seeded sample of those that are centred on the outline. With no ink, there is one of paper."""
    cells, rim = cells[half::2], PATCH // 2
    edges = outline(cells.reshape(-1, cells.shape[2])).reshape(cells.shape)[:, rim:-rim, rim:-rim]
    places = np.flatnonzero(edges.view(bool))
    if not len(places):
        return Patches(np.zeros((1, PATCH**2), np.float32), np.array([half]))
    glyph, y, x = np.unravel_index(np.random.default_rng(0).permutation(places)[:MOST_PATCHES], edges.shape)
    pixels = sliding_window_view(cells, (PATCH, PATCH), (1, 2))[glyph, y, x]
    return Patches(unit(pixels.reshape(len(glyph), -1)), 2 * glyph + half)


def _both_ways(ours: Patches, theirs: Patches, count: int) -> tuple[Matches, Matches]:
    there, back = [], np.full(len(theirs.pixels), np.inf, np.float32)
    their_squares = np.square(theirs.pixels).sum(1)
    for start in range(0, len(ours.pixels), BLOCK):
        block = ours.pixels[start : start + BLOCK]
        distances = (-2 * block) @ theirs.pixels.T
        distances += their_squares
        distances += np.square(block).sum(1, keepdims=True)
        there.append(distances.min(1))
        np.minimum(back, distances.min(0), out=back)
    return _by_glyph(ours.glyphs, np.concatenate(there), count), _by_glyph(theirs.glyphs, back, count)


def _by_glyph(glyphs: Rows, distances: NDArray[np.float32], count: int) -> Matches:
    return Matches(np.bincount(glyphs, distances, count).astype(float), np.bincount(glyphs, minlength=count))
