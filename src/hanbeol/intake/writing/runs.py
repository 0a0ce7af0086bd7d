"""The runs of pieces that might each be one character, and what their shape says for or against."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.writing.pieces import Pieces
from hanbeol.intake.writing.tracks import Floats

# Lengths are in line heights. Costs, here and in the alignment, are minus log-probabilities.
LONGEST, WIDEST_GAP, MOST_PIECES = 1.9, 0.8, 14
# The spread of the logarithm of a character's length, below and above the usual.
SHORTER, LONGER = 0.3, 0.25
# To part two characters through each stroke, and at most where their ink overlaps.
SEVERING, OVERLAPPING = 0.9, 2.0
# To take into a character what looks like the full stop, comma or quotation mark after it.
FULL_STOP = 2.0
# To leave out a whole syllable's worth of ink, piece by piece.
STRAY = 13.0

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Runs:
    """The lines of a page end to end. Place i lies before piece i, and a run goes from place to place."""

    lines: list[Pieces]
    line_starts: Indices
    """[lines + 1]"""
    start: Indices
    stop: Indices
    """Runs are in the order of this."""
    line: Indices
    length: Floats
    breadth: Floats
    """How far it reaches across the line."""
    parting: Floats
    """The cost of the seams at its ends, and of the gaps inside it."""
    stray: Floats
    """[pieces]: the cost of leaving each out."""

    @classmethod
    def of(cls, lines: list[Pieces], vertical: bool) -> Self:
        starts = np.cumsum([0, *map(len, lines)])
        rows = [(index, *run) for index, pieces in enumerate(lines) for run in _runs(pieces, vertical)]
        line, start, stop, length, breadth, parting = np.array(rows).T
        line, start, stop = (each.astype(np.intp) for each in (line, start, stop))
        stray = np.concatenate([0.2 + STRAY * np.minimum(p.mass / _syllable_mass(p), 1) for p in lines])
        return cls(
            lines, starts, start + starts[line], stop + starts[line], line, length, breadth, parting, stray
        )

    def within_line(self, run: int) -> tuple[Pieces, int, int]:
        offset = self.line_starts[self.line[run]]
        return self.lines[self.line[run]], int(self.start[run] - offset), int(self.stop[run] - offset)

    def cuts_ink(self, run: int) -> bool:
        pieces, start, stop = self.within_line(run)
        return bool(pieces.severed[[start, stop]].max() > 0.5)

    def proportions(self, vertical: bool) -> Floats:
        """Each run's length over its size. In a column, large letters and small may alternate."""
        return self.length / (np.clip(self.breadth, 0.6, 1.1) ** 0.6 if vertical else 1)

    def shape_cost(self, usual: float, vertical: bool) -> Floats:
        excess = np.log(self.proportions(vertical) / usual)
        flat = np.log(np.minimum(self.breadth / 0.45, 1))
        return self.parting + 0.5 * (excess / np.where(excess < 0, SHORTER, LONGER)) ** 2 + 4 * flat**2

    def separate_letters(self, vertical: bool) -> Indices:
        """The runs to cut in an unknown script, taking its letters to be as long as its islands of ink."""
        islands = self.best_path(self.parting)
        lengths = self.proportions(vertical)[islands]
        usual = np.clip(np.percentile(lengths, 65), 0.45, 1.0) if len(islands) else 1.0
        # Alphabets mix narrow letters with wide, and a gap says more than a length does.
        shape = 0.4 * (self.shape_cost(float(usual), vertical) - self.parting) + self.parting
        return self.best_path(np.minimum(shape, self.parting + 1.2) + 3 * np.maximum(self.length - 1.4, 0))

    def best_path(self, cost: Floats) -> Indices:
        """The runs of the cheapest way to account for all the ink."""
        _, chosen = _cheapest(self.start, self.stop, cost, self.stray)
        path, place = [], len(self.stray)
        while place:
            run = chosen[place]
            path += [run] if run >= 0 else []
            place = self.start[run] if run >= 0 else place - 1
        return np.array(path[::-1], np.intp)

    def excess(self, cost: Floats) -> Floats:
        """How much dearer than the best path the best one through each run is."""
        places = len(self.stray)
        before, _ = _cheapest(self.start, self.stop, cost, self.stray)
        after, _ = _cheapest(places - self.stop, places - self.start, cost, self.stray[::-1])
        return before[self.start] + cost + after[places - self.stop] - before[-1]


def _cheapest(start: Indices, stop: Indices, cost: Floats, stray: Floats) -> tuple[Floats, list[int]]:
    """For each place, the least cost of getting there, and the last run on the way; -1 is a stray piece."""
    totals, chosen = [0.0] + [np.inf] * len(stray), [-1] * (len(stray) + 1)
    places = np.arange(len(stray))
    ways = (
        np.r_[start, places],
        np.r_[stop, places + 1],
        np.r_[cost, stray],
        np.r_[np.arange(len(cost)), places * 0 - 1],
    )
    order = np.argsort(ways[1], kind="stable")
    for first, last, each, run in zip(*(column[order].tolist() for column in ways), strict=True):
        if totals[first] + each < totals[last]:
            totals[last], chosen[last] = totals[first] + each, run
    return np.array(totals), chosen


def _syllable_mass(pieces: Pieces) -> float:
    """In a line of specks and scraps it is no less than a simple syllable has."""
    covered = (pieces.ink > 100).any(0).sum() / pieces.ink.shape[1] * pieces.boxes[:, 2].max()
    return max(2.2, 0.7 * float(pieces.mass.sum() / max(covered, 0.7)))


def _might_be_stops(pieces: Pieces, gaps_before: Floats) -> NDArray[np.bool_]:
    """Which pieces are small, whole, well off the middle, and not tucked into the ink before them."""
    left, top, right, bottom = pieces.boxes.T
    middle = (
        np.interp(left * pieces.height, np.arange(len(pieces.line.middle)), pieces.line.middle)
        / pieces.height
    )
    aside = (top > middle - 0.05) | ((bottom < middle - 0.12) & (gaps_before > 0))
    small = (right - left < 0.3) & (bottom - top < 0.45)
    return aside & small & (pieces.severed[:-1] < 0.3) & (gaps_before > left - right - 0.02)


def _runs(pieces: Pieces, vertical: bool) -> list[tuple[int, int, float, float, float]]:
    """Start, stop, length, breadth and the cost of parting."""
    left, _, right, _ = pieces.boxes.T
    # Negative where the ink on the two sides of a seam overlaps.
    gaps = np.minimum.accumulate(left[::-1])[::-1][1:] - np.maximum.accumulate(right)[:-1]
    gaps = np.pad(gaps, 1, constant_values=WIDEST_GAP)
    cutting = (0.5 * (SEVERING * pieces.severed + np.clip(0.8 - 8 * gaps, 0, OVERLAPPING))).tolist()
    bridging = (9 * np.maximum(gaps - 0.1, 0)).tolist()
    closing = FULL_STOP * (not vertical) * _might_be_stops(pieces, gaps[:-1])
    boxes, runs = pieces.boxes.tolist(), []
    for stop in range(1, len(boxes) + 1):
        (x0, y0, x1, y1), inside = boxes[stop - 1], 0.0
        for start in range(stop - 1, max(-1, stop - 1 - MOST_PIECES), -1):
            box = boxes[start]
            x0, y0, x1, y1 = min(x0, box[0]), min(y0, box[1]), max(x1, box[2]), max(y1, box[3])
            if x1 - x0 > LONGEST and start < stop - 1:
                break
            runs.append((start, stop, x1 - x0, y1 - y0, cutting[start] + cutting[stop] + inside))
            if gaps[start] >= WIDEST_GAP:
                break
            inside += bridging[start] + (closing[start] if start == stop - 1 else 0)
    return runs
