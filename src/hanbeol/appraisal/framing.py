"""What a network sees of the writing: one grey picture, ink high, on a canvas of a fixed shape."""

from collections.abc import Callable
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
# From the smallest. Few shapes, so that pictures can share a batch.
CANVASES = (
    (96, 96),
    (96, 320),
    (320, 96),
    (256, 256),
    (96, 704),
    (704, 96),
    (192, 576),
    (576, 192),
    (384, 384),
)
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

    def on_writing(self, values: Ink, writing: Writing) -> Ink:
        """Values over the picture, put back where they lie on the writing. What was not seen gets 0."""
        scaled = np.zeros(self.scaled, np.float32)
        scaled[np.ix_(self.rows, self.columns)] = values[self._middle]
        return np.asarray(cv2.resize(scaled, writing.ink.shape[::-1]), np.float32)


def close(writing: Writing, canvas: Shape | None = None) -> View:
    """The strokes at one scale, whatever the piece. Of a full page it is the middle: about 50 syllables."""
    scaled = resized(writing.ink, SYLLABLE / writing.size)
    inked = scaled > 60
    rows, columns = (
        np.flatnonzero(maximum_filter1d(inked.any(axis), round(WIDEST_GAP * SYLLABLE))) for axis in (1, 0)
    )
    height, width = canvas or max(CANVASES, key=lambda c: min(c[0], len(rows)) * min(c[1], len(columns)))
    return View.of(scaled, _central(rows, height), _central(columns, width), (height, width))


def whole(writing: Writing) -> View:
    """The whole piece, with its spacing and the tones of its ink, which people's ratings also weigh."""
    scaled = resized(writing.dark, WHOLE_SIDE / max(writing.dark.shape))
    scaled = np.asarray(cv2.convertScaleAbs(scaled, alpha=230 / pen_darkness(writing.dark)), np.uint8)
    return View.of(scaled, np.arange(scaled.shape[0]), np.arange(scaled.shape[1]), (WHOLE_SIDE, WHOLE_SIDE))


def _central(indices: Indices, count: int) -> Indices:
    return indices[max(0, len(indices) - count) // 2 :][:count]


FRAMINGS: dict[str, Callable[[Writing], View]] = {"close": close, "whole": whole}
