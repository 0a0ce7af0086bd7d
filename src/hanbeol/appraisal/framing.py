"""What a network sees of the writing: one grey picture, ink high, on a canvas of a fixed shape."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from hanbeol.appraisal.writing import Writing
from hanbeol.glyphs.glyph import Ink
from hanbeol.intake.ink import Grey, pen_darkness, resized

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
# The further scales at which a small piece is seen, and the pixels that all of its views may have.
ZOOMS, GLANCED_PIXELS = (0.94, 1.05, 0.89, 0.97, 1.09), 125_000
# In syllables: wider bands of bare paper are narrowed to this.
WIDEST_GAP = 0.5


@dataclass(frozen=True, eq=False)
class View:
    picture: Grey
    scaled: Shape
    """The shape of the writing at the picture's scale."""
    rows: Indices
    """Which of those rows the picture shows, in its middle."""
    columns: Indices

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
    """The strokes at one scale, whatever the piece. Of a full page it is the middle: about 50 syllables."""
    scaled = resized(writing.ink, zoom * SYLLABLE / writing.size)
    inked = scaled > 60
    rows, columns = (
        np.flatnonzero(maximum_filter1d(inked.any(axis), round(WIDEST_GAP * SYLLABLE))) for axis in (1, 0)
    )
    height, width = canvas or _canvas(len(rows), len(columns))
    return View.of(scaled, _central(rows, height), _central(columns, width), (height, width))


def glances(writing: Writing) -> list[View]:
    """Close views at several scales, as many as take no longer than one of a page. Their mean is steadier."""
    first = close(writing)
    zooms = ZOOMS[: max(0, GLANCED_PIXELS // first.picture.size - 1)]
    return [first, *(close(writing, first.picture.shape, zoom) for zoom in zooms)]


def whole(writing: Writing) -> View:
    """The whole piece, with its spacing and the tones of its ink, which people's ratings also weigh."""
    scaled = resized(writing.dark, WHOLE_SIDE / max(writing.dark.shape))
    scaled = np.asarray(cv2.convertScaleAbs(scaled, alpha=230 / pen_darkness(writing.dark)), np.uint8)
    return View.of(scaled, np.arange(scaled.shape[0]), np.arange(scaled.shape[1]), (WHOLE_SIDE, WHOLE_SIDE))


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
