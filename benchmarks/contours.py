"""The jamo of a font's syllables, known from its contours alone: no fitting, and no rule of position.

Fonts are assembled from parts, so a contour recurs, shifted, in other syllables. If all the syllables
that have it share a simple letter (ㅘ has ㅗ and ㅏ) in exactly one role, it is of that role. A contour
that joins two jamo gets no role, because its syllables share a letter in both.
"""

import io
from collections import defaultdict

import numpy as np
import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import RecordingPen, replayRecording
from fontTools.pens.t2CharStringPen import T2CharStringPen

from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import is_syllable, jamo
from hanbeol.hangul.coverage import HALVES

# Fewer syllables than this may share a jamo by chance.
WITNESSES = 4
PIECES = HALVES | {"ㅐ": "ㅏㅣ", "ㅒ": "ㅑㅣ", "ㅔ": "ㅓㅣ", "ㅖ": "ㅕㅣ"}

Contour = list[tuple[str, tuple]]


def separable(font: FontFile) -> dict[str, list[list[Contour]]]:
    """The contours of each role, for the syllables in which each contour has a role and each jamo has one."""
    contours = {char: _contours(font, char) for char in font.inked if is_syllable(char)}
    forms = {char: [_form(contour) for contour in own] for char, own in contours.items()}
    users = defaultdict(set)
    for char, own in forms.items():
        for form in own:
            users[form].add(jamo(char))
    role_of = {form: _shared_role(syllables) for form, syllables in users.items()}
    found = {}
    for char, own in forms.items():
        roles = [role_of[form] for form in own]
        if set(roles) == {role for role, letter in enumerate(jamo(char)) if letter}:
            found[char] = [
                [contour for contour, its in zip(contours[char], roles, strict=True) if its == role]
                for role in range(3)
            ]
    return found


def layers(glyph: Glyph, roles: list[list[Contour]]) -> np.ndarray:
    """[3, height, width]: each role's contours, drawn on the pixels of a glyph that is in font units."""
    drawn = np.zeros((3, *glyph.pixels.shape), np.uint8)
    left, top = (round(at / glyph.pitch) for at in glyph.origin)
    height, width = glyph.pixels.shape
    for layer, contours in zip(drawn, roles, strict=True):
        if contours:
            raster = hb.RasterDraw()
            raster.scale_factor = glyph.pitch, glyph.pitch
            raster.extents = hb.RasterExtents(left, -top - height, width, height, width)
            raster.draw_glyph(_font_of(contours), 1)
            layer[:] = np.frombuffer(raster.render().buffer, np.uint8).reshape(height, width)[::-1]
    return drawn


def _font_of(contours: list[Contour]) -> hb.Font:
    """A font whose glyph 1 is these contours."""
    pen = T2CharStringPen(0, None, roundTolerance=0)
    replayRecording([step for contour in contours for step in contour], pen)
    builder, file = FontBuilder(1000, isTTF=False), io.BytesIO()
    builder.setupGlyphOrder([".notdef", "part"])
    builder.setupCFF("Part", {}, dict.fromkeys([".notdef", "part"], pen.getCharString(optimize=False)), {})
    builder.save(file)
    return hb.Font(hb.Face(hb.Blob(file.getvalue())))


def _contours(font: FontFile, char: str) -> list[Contour]:
    pen, contours = RecordingPen(), []
    font.shaper.draw_glyph_with_pen(font.glyph_ids[char], pen)
    for step in pen.value:
        if step[0] == "moveTo":
            contours.append([])
        contours[-1].append(step)
    return contours


def _form(contour: Contour) -> tuple:
    """Equal for contours that differ only by a shift."""
    left, bottom = contour[0][1][0]
    return tuple((x - left, y - bottom) for _, points in contour for x, y in points)


def _shared_role(syllables: set[tuple[str, str, str]]) -> int | None:
    if len(syllables) < WITNESSES:
        return None
    columns = enumerate(zip(*syllables, strict=True))
    shared = [role for role, letters in columns if set.intersection(*map(_simple, set(letters)))]
    return shared[0] if len(shared) == 1 else None


def _simple(letter: str) -> set[str]:
    return set().union(*map(_simple, PIECES[letter])) if letter in PIECES else set(letter)
