"""What a network sees of the writing: grey pictures, ink high, on a canvas of a fixed shape."""

import logging
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from hanbeol.appraisal.writing import Writing
from hanbeol.glyphs.glyph import Ink
from hanbeol.intake.ink import Grey, pen_darkness, resized

log = logging.getLogger(__name__)

Shape = tuple[int, int]
Indices = NDArray[np.intp]

# In pixels. A syllable this small still shows a tremor, and few pictures are coarser.
SYLLABLE, WHOLE_SIDE = 46, 256
# Each lying and standing. Few shapes, since the first picture of each is slow, and a batch is of one.
_LYING = {
    96: (96, 192, 320, 480, 704),
    160: (192, 288, 416, 608),
    224: (224, 320, 576),
    288: (288,),
    384: (384,),
}
CANVASES = tuple(
    sorted({way for short, longs in _LYING.items() for n in longs for way in ((short, n), (n, short))})
)
NEARLY = 0.96
# Out of 255: a fainter pixel is bare paper.
INKED = 60
# The further scales at which a small piece is seen, and the pixels that all of its views may have.
ZOOMS, GLANCED_PIXELS = (0.94, 1.05, 0.89, 0.97, 1.09), 125_000
# In syllables: wider bands of bare paper are narrowed to this.
WIDEST_GAP = 0.5
# A piece that is too large for one canvas is seen in up to this many, which hold about 50 syllables each.
MOST_TILES = 16


@dataclass(frozen=True, eq=False)
class View:
    picture: Grey
    scaled: Shape
    """The shape of the writing at the picture's scale."""
    rows: Indices
    """Which of those rows the picture shows, in its middle."""
    columns: Indices
    weights: Ink | None = None
    """Of a tile: how much each pixel of the picture counts, against those of the other tiles."""

    @classmethod
    def of(cls, scaled: Grey, rows: Indices, columns: Indices, canvas: Shape) -> "View":
        view = cls(np.zeros(canvas, np.uint8), (scaled.shape[0], scaled.shape[1]), rows, columns)
        view.picture[view._middle] = scaled[rows][:, columns]
        return view

    @property
    def _middle(self) -> tuple[slice, slice]:
        top, left = (
            (self.picture.shape[0] - len(self.rows)) // 2,
            (self.picture.shape[1] - len(self.columns)) // 2,
        )
        return slice(top, top + len(self.rows)), slice(left, left + len(self.columns))

    def sampled(self, values: Ink, step: int) -> Ink:
        """Values [height, width, channels] that span the writing, at every so many pixels of the picture."""
        places = []
        for axis, (shown, middle) in enumerate(zip((self.rows, self.columns), self._middle, strict=True)):
            steps = np.arange(step // 2, self.picture.shape[axis], step) - middle.start
            places.append(shown.take(steps, mode="clip") * values.shape[axis] // self.scaled[axis])
        return values[np.ix_(*places)]

    def on_writing(self, values: Ink, writing: Writing) -> Ink:
        """Amounts over the picture, put back on the writing with the same sum. What was not seen gets 0."""
        scaled = np.zeros(self.scaled, np.float32)
        scaled[np.ix_(self.rows, self.columns)] = values[self._middle]
        scaled *= scaled.size / writing.ink.size
        return np.asarray(cv2.resize(scaled, writing.ink.shape[::-1]), np.float32)


def close(writing: Writing, canvas: Shape | None = None, zoom: float = 1.0) -> View:
    """The strokes at one scale, whatever the piece. Of one that is too large for a canvas, the middle."""
    scaled, rows, columns = _narrowed(writing, zoom)
    height, width = canvas or _canvas(len(rows), len(columns))
    return View.of(scaled, _central(rows, height), _central(columns, width), (height, width))


def glances(writing: Writing) -> list[View]:
    """Close views of all of the piece: tiles of a large one, and a small one at several scales.

    The mean over scales is steadier, and there are as many as take no longer than one tile of a page.
    """
    first, (scaled, rows, columns) = close(writing), _narrowed(writing)
    if np.count_nonzero(first.picture > INKED) < np.count_nonzero(scaled > INKED):
        if len(tiles := _tiles(scaled, rows, columns, writing.name)) > 1:
            return tiles
        first = close(writing, tiles[0].picture.shape)
    zooms = ZOOMS[: max(0, GLANCED_PIXELS // first.picture.size - 1)]
    return [first, *(close(writing, first.picture.shape, zoom) for zoom in zooms)]


def whole(writing: Writing) -> View:
    """The whole piece, with its spacing and the tones of its ink, which people's ratings also weigh."""
    scaled = resized(writing.dark, WHOLE_SIDE / max(writing.dark.shape))
    scaled = np.asarray(cv2.convertScaleAbs(scaled, alpha=230 / pen_darkness(writing.dark)), np.uint8)
    return View.of(scaled, np.arange(scaled.shape[0]), np.arange(scaled.shape[1]), (WHOLE_SIDE, WHOLE_SIDE))


def _narrowed(writing: Writing, zoom: float = 1.0) -> tuple[Grey, Indices, Indices]:
    """The ink at the network's scale, and those of its rows and columns that are near any."""
    scaled = resized(writing.ink, zoom * SYLLABLE / writing.size)
    inked = scaled > INKED
    rows, columns = (
        np.flatnonzero(maximum_filter1d(inked.any(axis), round(WIDEST_GAP * SYLLABLE))) for axis in (1, 0)
    )
    return scaled, rows, columns


def _tiles(scaled: Grey, rows: Indices, columns: Indices, name: str) -> list[View]:
    """As few as cover the piece, spread evenly from end to end. Ink that two of them show counts once."""

    def needed(canvas: Shape) -> list[int]:
        return [math.ceil(len(rows) / canvas[0]), math.ceil(len(columns) / canvas[1])]

    canvas = min(CANVASES, key=lambda each: (math.prod(needed(each)), math.prod(each)))
    counts = needed(canvas)
    if math.prod(counts) > MOST_TILES:
        log.warning("%s is so large that its score is of parts spread over it: give it in sections", name)
    while math.prod(counts) > MOST_TILES:
        counts[counts.index(max(counts))] -= 1
    bands, strips = map(_spread, (rows, columns), canvas, counts)
    views = [View.of(scaled, band, strip, canvas) for band in bands for strip in strips]
    times_down, times_across = (np.bincount(np.concatenate(each)) for each in (bands, strips))
    tiles = []
    for view in views:
        times = np.ones(canvas, np.float32)
        times[view._middle] = np.outer(times_down[view.rows], times_across[view.columns])
        tiles.append(replace(view, weights=np.asarray(view.picture.mean() / times, np.float32)))
    return tiles


def _spread(indices: Indices, length: int, count: int) -> list[Indices]:
    starts = np.linspace(0, max(0, len(indices) - length), count).round().astype(int)
    return [indices[start : start + length] for start in starts]


def _canvas(rows: int, columns: int) -> Shape:
    """The smallest that holds about as much as any. The bare margin need not fit."""
    margin = WIDEST_GAP * SYLLABLE - 6
    held = {
        each: min(each[0], max(1, rows - margin)) * min(each[1], max(1, columns - margin))
        for each in CANVASES
    }
    return min((each for each in CANVASES if held[each] >= NEARLY * max(held.values())), key=math.prod)


def _central(indices: Indices, count: int) -> Indices:
    return indices[max(0, len(indices) - count) // 2 :][:count]
