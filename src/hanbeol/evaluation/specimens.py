"""The report's pictures. Text is a picture too, so that a report can be shared without the font in it."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hanbeol.evaluation.cells import SIDE, Cell
from hanbeol.evaluation.sources import FontSource, Source
from hanbeol.glyphs.glyph import INK_SIDE
from hanbeol.hangul import is_syllable
from hanbeol.lettering import wrapped
from hanbeol.typeface.proof import TEXT

Pixels = NDArray[np.uint8]

# In pixels, at twice the size at which they are shown.
WIDTH, SIZES, LEADING = 2200, (72, 40, 26), 1.45
# Sources that share less of the text than this get words of the syllables that they do share.
ENOUGH_OF_THE_TEXT, WORD, WORDS = 0.9, 3, 24
MOST_ZOOM = 4
# In ems: a syllable's ink; and for a glyph folder, which has no advances, the gap after it and a space.
INK_EM, GAP, SPACE = 0.9, 0.08, 0.3
ONLY_MADE, ONLY_TRUE, BOTH = (226, 84, 32), (44, 127, 214), (40, 40, 40)


def sample_text(sources: Sequence[Source], scored: str) -> str:
    wanted = set(filter(is_syllable, TEXT))
    shared = wanted.intersection(*(source.syllables for source in sources))
    if len(shared) >= ENOUGH_OF_THE_TEXT * len(wanted):
        return "".join(char for char in TEXT if char in shared or char not in wanted)
    return " ".join(scored[start : start + WORD] for start in range(0, min(len(scored), WORD * WORDS), WORD))


def running_text(source: Source, text: str, centre_each: bool) -> Pixels:
    """Dark on white, at several sizes. A font keeps its own advances, and all get syllables of one size."""
    if isinstance(source, FontSource):
        text = "".join(char for char in text if char == " " or char in source.font.inked)
        boxes = [source.font.inked[char] for char in text if is_syllable(char)]
        ink_em = np.median([max(box.width, -box.height) for box in boxes]) / source.font.shaper.face.upem
        lines = [_paragraph(source, text, size, min(INK_EM / ink_em, MOST_ZOOM)) for size in SIZES]
    else:
        chars = sorted(set(filter(is_syllable, text)))
        cells = dict(zip(chars, source.cells(chars, centre_each), strict=True))
        lines = [line for size in SIZES for line in _pasted_lines(cells, text, size)]
    return 255 - np.vstack(lines)


def _paragraph(source: FontSource, text: str, size: int, zoom: float) -> Pixels:
    face = ImageFont.truetype(
        io.BytesIO(source.font.data), round(size * zoom), layout_engine=ImageFont.Layout.BASIC
    )
    lines = wrapped(text, face, WIDTH - size)
    page = Image.new("L", (WIDTH, round(size * (LEADING * len(lines) + 0.3))))
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((size // 8, size * (LEADING * number + 1.1)), line, 255, face, "ls")
    return np.asarray(page)


def _pasted_lines(cells: dict[str, Cell], text: str, size: int) -> list[Pixels]:
    side = round(size * INK_EM * SIDE / INK_SIDE)
    lines, x = list[Pixels](), WIDTH
    for word in text.split():
        if x + len(word) * side > WIDTH:
            lines.append(np.zeros((round(LEADING * size), WIDTH), np.uint8))
            x = 0
        for char in filter(cells.__contains__, word):
            small = np.asarray(cv2.resize(cells[char], (side, side), interpolation=cv2.INTER_AREA), np.uint8)
            left, _, width, _ = cv2.boundingRect(small)
            lines[-1][:side, x : x + width] = small[:, left : left + width]
            x += min(width + round(GAP * size), side)
        x += round(SPACE * size)
    return lines


def overlay(made: Cell, true: Cell) -> Pixels:
    """In colour: ink that only one of the two has stands out from what they share."""
    both = np.minimum(made, true)
    inks = np.stack([made - both, true - both, both], -1) / 255
    return np.rint(255 - inks @ (255 - np.array([ONLY_MADE, ONLY_TRUE, BOTH]))).astype(np.uint8)


def heat(errors: NDArray[np.floating], hottest: float) -> Pixels:
    """From black for none to pale yellow for `hottest`."""
    levels = np.rint(255 * (errors / hottest).clip(0, 1)).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), np.uint8)[..., ::-1]
