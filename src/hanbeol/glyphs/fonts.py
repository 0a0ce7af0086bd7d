"""Open a font file, and draw its characters as glyph images."""

import io
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import uharfbuzz as hb
from fontTools.ttLib import TTFont, woff2

from hanbeol.glyphs.glyph import MARGIN, Glyph

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2", ".ufo")


class FontFile:
    """A font as plain OpenType bytes. HarfBuzz draws it, and runs none of its hints."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = path.read_bytes()
        if self.data[:4] == b"wOF2":
            plain = io.BytesIO()
            woff2.decompress(io.BytesIO(self.data), plain)
            self.data = plain.getvalue()
        self.shaper = hb.Font(hb.Face(hb.Blob(self.data)))

    def tables(self) -> TTFont:
        return TTFont(io.BytesIO(self.data))

    @cached_property
    def inked(self) -> dict[str, hb.GlyphExtents]:
        """The extents of each character that is mapped and not blank."""
        found = {}
        for code in sorted(self.shaper.face.unicodes):
            glyph_id = self.shaper.get_nominal_glyph(code)
            extents = self.shaper.get_glyph_extents(glyph_id) if glyph_id else None
            if extents and extents.width and extents.height:
                found[chr(code)] = extents
        return found

    def draw(self, chars: Iterable[str], side: int = 128) -> list[Glyph]:
        """Those of `chars` that have ink, in font units, with the median one `side` pixels large."""
        chars = [char for char in chars if char in self.inked]
        if not chars:
            return []
        sides = [max(self.inked[char].width, -self.inked[char].height) for char in chars]
        pitch = float(np.median(sides)) / side
        raster, glyphs = hb.RasterDraw(), []
        raster.scale_factor = pitch, pitch
        for char in chars:
            raster.draw_glyph(self.shaper, self.shaper.get_nominal_glyph(ord(char)))
            image = raster.render()
            left, bottom, width, height, stride = image.extents
            rows = np.frombuffer(image.buffer, np.uint8).reshape(height, stride)[::-1, :width]
            if rows.size and rows.max() > 127:
                origin = (left - MARGIN) * pitch, -(bottom + height + MARGIN) * pitch
                glyphs.append(Glyph(char, np.pad(rows, MARGIN), origin, pitch, self.path, str(self.path)))
        return glyphs
