"""Pictures of syllables with their elements boxed."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from hanbeol.anatomy.boxes import Boxes
from hanbeol.anatomy.kinds import KINDS
from hanbeol.glyphs.glyph import CELL, Glyph
from hanbeol.lettering import label_font

# Lengths in pixels.
TILE, LINE, LETTERING, GAP = 150, 2, 16, 14
COLUMNS, LEAST_COLUMNS = 8, 4
# The ink is grey, so that the boxes show over it.
INK = 0.72


def boxed(glyph: Glyph, boxes: Boxes, side: int = TILE) -> Image.Image:
    """The cell of an aligned glyph."""
    picture = Image.fromarray(np.uint8(255.5 - 255 * INK * glyph.cell(side))).convert("RGB")
    draw = ImageDraw.Draw(picture)
    for corners, kind in zip(boxes.corners.clip(0, CELL - 1), boxes.kinds, strict=True):
        draw.rectangle((corners * side / CELL).round().tolist(), outline=KINDS[kind].colour, width=LINE)
    return picture


def sheet(glyphs: Sequence[Glyph], boxes: Sequence[Boxes]) -> Image.Image:
    """A legend, and then the syllables."""
    columns, step = min(max(len(glyphs), LEAST_COLUMNS), COLUMNS), LETTERING + GAP
    heading = GAP + step * len(KINDS) // columns
    page = Image.new("RGB", (columns * TILE, heading + step + -(-len(glyphs) // columns) * TILE), "white")
    draw = ImageDraw.Draw(page)
    for number, kind in enumerate(KINDS):
        left, top = GAP + number % columns * TILE, GAP + number // columns * step
        draw.text((left, top), f"{kind.korean} {kind.name}", kind.colour, label_font(LETTERING))
    for number, (glyph, own) in enumerate(zip(glyphs, boxes, strict=True)):
        page.paste(boxed(glyph, own), (number % columns * TILE, heading + step + number // columns * TILE))
    return page
