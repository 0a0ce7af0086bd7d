"""Share a leaf's ink among its lines."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, label, maximum_filter1d

from hanbeol.intake.ink import Grey, letter_size
from hanbeol.intake.writing.blots import blots_of
from hanbeol.intake.writing.leaf import Leaf
from hanbeol.intake.writing.tracks import Floats, Track, find_tracks, likely_height

# In line heights from a track: a blot that enters the cores of two lines is split between them,
# and one that comes no nearer than the reach is a stray mark.
CORE, REACH = 0.22, 0.9
# A blot with less ink than this many squares of the pen's width is dust.
DUST = 0.3
# A track with this share of its ink in blots that join it to another runs through the same large letters.
ENTANGLED = 0.55
ATTEMPTS = 3
# A line is at most this many times as high as its taller blots.
TALLEST_BLOT = 1.3
# In letters: the size of a heading's blots, and the most that a single line measures across.
HEADING, LONE_LINE = 1.4, 2.1


@dataclass(frozen=True, eq=False)
class Line:
    ink: Grey
    """A crop of the leaf that holds this line's ink alone."""
    left: int
    top: int
    middle: Floats
    """For each column of `ink`, the row of the line's middle."""
    height: float
    """How far its taller letters reach across it."""
    note: bool = False
    """Whether it is one row of a two-row note."""

    @classmethod
    def cropped(cls, ink: Grey, left: int, top: int, track: Track, note: bool = False) -> "Line | None":
        """The line in a part of the leaf whose corner is at `left` and `top`, if that part has ink."""
        x, y, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
        ink = ink[y : y + height, x : x + width]
        if not (ink > 127).any():
            return None
        middle = track.at(np.arange(width) + left + x) - top - y
        return cls(ink, left + x, top + y, middle, _height(ink > 127, middle), note)


def find_lines(leaf: Leaf) -> list[Line]:
    """The lines from top to bottom. A heading in much larger letters is followed at its own scale."""
    marks, body, lines = leaf.ink > 127, leaf.ink.copy(), []
    inked = maximum_filter1d(marks.any(1), round(0.6 * leaf.size))
    for (rows,) in find_objects(label(inked)[0]):
        size = letter_size(marks[rows])
        if size > HEADING * leaf.size:
            heading = np.zeros_like(body)
            heading[rows], body[rows] = body[rows], 0
            lines += _lines_of_one_size(replace(leaf, ink=heading, size=size))
    lines += _lines_of_one_size(replace(leaf, ink=body))
    return sorted(lines, key=lambda line: line.top + line.middle.mean())


def _lines_of_one_size(leaf: Leaf) -> list[Line]:
    """Blots understate the height of a line, so each attempt measures it anew."""
    pixels = _Pixels.of(leaf)
    if not len(pixels.blot):
        return []
    # A few close lines make one broad ridge too, but no blot spans that.
    height = min(likely_height(leaf.ink, leaf.size), max(TALLEST_BLOT * pixels.tall_blot(), leaf.size))
    if (extent := float(np.ptp(pixels.y))) < LONE_LINE * leaf.size:
        height = max(height, extent)
    lines: list[Line] = []
    for _ in range(ATTEMPTS):
        lines = _lines_along(leaf, pixels, find_tracks(leaf.ink, height), height)
        if not lines or 0.7 < (measured := typical_height(lines, 0.6)) / height < 1.25:
            break
        height = measured
    return lines


def typical_height(lines: list[Line], rank: float = 0.5) -> float:
    weights = [line.ink.sum() for line in lines]
    return float(np.quantile([line.height for line in lines], rank, weights=weights, method="inverted_cdf"))


class _Pixels(NamedTuple):
    """Each pixel of ink, with the number of the connected blot that it is part of."""

    x: NDArray[np.intp]
    y: NDArray[np.intp]
    blot: NDArray[np.int32]

    @classmethod
    def of(cls, leaf: Leaf) -> Self:
        marks = leaf.ink > 100
        y, x = np.nonzero(marks)
        blot = blots_of(marks).labels[y, x]
        kept = np.bincount(blot)[blot] > DUST * leaf.stroke**2
        return cls(x[kept], y[kept], blot[kept])

    def tall_blot(self) -> float:
        """The height of the taller blots."""
        top = np.full(self.blot.max() + 1, self.y.max())
        bottom = np.zeros_like(top)
        np.minimum.at(top, self.blot, self.y)
        np.maximum.at(bottom, self.blot, self.y)
        return float(np.percentile((bottom - top)[self.blot], 90))


def _lines_along(leaf: Leaf, pixels: _Pixels, tracks: list[Track], height: float) -> list[Line]:
    """Each blot goes whole to the line that most of it is nearest to, unless it joins two lines."""
    x, y, blot = pixels
    if not tracks:
        return []
    count = int(blot.max()) + 1
    nearest, distance = _nearest_tracks(tracks, x, y, leaf.ink.shape, height)
    majority, _ = _leaders(blot, nearest, count)
    in_core = distance < CORE * height
    joining = _leaders(blot[in_core], nearest[in_core], count)[1][blot] > 1
    mass = np.bincount(nearest, minlength=len(tracks))
    entangled = np.flatnonzero(np.bincount(nearest, joining, len(tracks)) > ENTANGLED * mass)
    if len(entangled):
        lightest = entangled[mass[entangled].argmin()]
        return _lines_along(leaf, pixels, tracks[:lightest] + tracks[lightest + 1 :], height)
    reached = np.bincount(blot[distance < REACH * height], minlength=count)[blot] > 0
    owners = np.zeros(leaf.ink.shape, np.uint16)
    owners[y, x] = reached * (1 + np.where(joining, nearest, majority[blot]))
    # The soft edge of each stroke goes with it.
    owners = np.where(owners > 0, owners, cv2.dilate(owners, np.ones((3, 3), np.uint8)))
    lines = []
    for index, window in enumerate(find_objects(owners)):
        if window:
            ink = leaf.ink[window] * (owners[window] == index + 1)
            lines.append(Line.cropped(ink, window[1].start, window[0].start, tracks[index]))
    return [line for line in lines if line and line.height > 0.25 * height]


def _nearest_tracks(
    tracks: list[Track], x: NDArray[np.intp], y: NDArray[np.intp], shape: tuple[int, ...], height: float
) -> tuple[NDArray[np.intp], Floats]:
    """For each point, the nearest track straight above or below it, and how far that is."""
    step = max(1, int(height / 8))
    columns = np.arange(0, shape[1], step)
    middles = np.array([track.at(columns) for track in tracks])
    for middle, track in zip(middles, tracks, strict=True):
        middle[(columns < track.x[0] - height) | (columns > track.x[-1] + height)] = -4.0 * shape[0]
    order = np.argsort(middles, 0)
    ranked = np.take_along_axis(middles, order, 0)
    borders = (ranked[1:] + ranked[:-1]) / 2
    rows = np.arange(shape[0])
    nearest = np.array([o[np.searchsorted(b, rows)] for o, b in zip(order.T, borders.T, strict=True)])
    found = nearest[x // step, y]
    return found, np.abs(y - middles[found, x // step])


def _leaders(
    blot: NDArray[np.int32], track: NDArray[np.intp], count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each blot, the track that has most of these pixels, and how many tracks have any."""
    tracks = int(track.max(initial=0)) + 1
    pairs, votes = np.unique(blot.astype(np.intp) * tracks + track, return_counts=True)
    blots, voted = np.divmod(pairs[np.argsort(votes, kind="stable")], tracks)
    leader = np.zeros(count, np.intp)
    # Of several assignments to one element, the last stands.
    leader[blots] = voted
    return leader, np.bincount(blots, minlength=count)


def _height(marks: NDArray[np.bool_], middle: Floats) -> float:
    inked = marks.any(0)
    above = np.where(inked, middle - marks.argmax(0), -np.inf)
    below = np.where(inked, len(marks) - marks[::-1].argmax(0) - middle, -np.inf)
    window = max(1, int(np.percentile((above + below)[inked], 90) * 0.8))
    spans = maximum_filter1d(above, window) + maximum_filter1d(below, window)
    return float(np.quantile(spans[inked], 0.6, weights=marks.sum(0)[inked], method="inverted_cdf"))
