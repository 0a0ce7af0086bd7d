"""Write glyphs into a font's TrueType tables, with syllables as composites."""

from array import array

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import (
    OVERLAP_COMPOUND,
    UNSCALED_COMPONENT_OFFSET,
    Glyph,
    GlyphComponent,
    GlyphCoordinates,
)
from fontTools.ttLib.tables.ttProgram import Program

from hanbeol.typeface.design import Bounds, Component, Outline
from hanbeol.typeface.glyphset import GlyphSet

# How far a quadratic may stray from the cubic that it replaces, as a share of the em.
CONVERSION_ERROR = 0.0005


def write_truetype(font: TTFont, new: GlyphSet) -> dict[str, Bounds]:
    """Keep the font's own glyphs, less their hints, and add the new ones. Returns the bounds of its own."""
    own = _own_glyphs(font)
    glyphs = own | {name: _simple(outline) for name, outline in (new.outlines | new.parts).items()}
    glyphs |= {name: _composite(parts) for name, parts in new.composites.items()}
    for name, box in new.boxes.items():
        glyphs[name].xMin, glyphs[name].yMin, glyphs[name].xMax, glyphs[name].yMax = box
    font.setGlyphOrder(list(dict.fromkeys([*own, *new.advances, *new.parts])))
    for tag in {"CFF ", "VORG"} & set(font.keys()):
        del font[tag]
    font.sfntVersion = "\0\1\0\0"
    builder = FontBuilder(font=font)
    builder.isTTF = True
    builder.setupMaxp()
    builder.setupGlyf(glyphs, calcGlyphBounds=False)
    inked = {name: glyph for name, glyph in own.items() if glyph.numberOfContours}
    for glyph in inked.values():
        if not hasattr(glyph, "xMin"):
            glyph.recalcBounds(font["glyf"])
    return {name: Bounds(glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax) for name, glyph in inked.items()}


def _own_glyphs(font: TTFont) -> dict[str, Glyph]:
    if "glyf" in font:
        font["glyf"].removeHinting()
        return {name: font["glyf"][name] for name in font.getGlyphOrder()}
    if "CFF " not in font:
        return {}
    cubics, glyphs = font.getGlyphSet(), {}
    for name in font.getGlyphOrder():
        pen = TTGlyphPen(None)
        cubics[name].draw(Cu2QuPen(pen, CONVERSION_ERROR * font["head"].unitsPerEm, reverse_direction=True))
        glyphs[name] = pen.glyph()
    return glyphs


def _simple(outline: Outline) -> Glyph:
    glyph = Glyph()
    glyph.numberOfContours = len(outline.ends)
    if glyph.numberOfContours:
        glyph.coordinates = GlyphCoordinates()
        glyph.coordinates.array.extend(outline.points.ravel().tolist())
        glyph.flags, glyph.endPtsOfContours = array("B", outline.on_curve.tolist()), outline.ends.tolist()
        glyph.program = Program()
        glyph.program.fromBytecode(b"")
    return glyph


def _composite(parts: tuple[Component, ...]) -> Glyph:
    glyph = Glyph()
    glyph.numberOfContours, glyph.components = -1, []
    for name, dx, dy in parts:
        component = GlyphComponent()
        component.glyphName, component.x, component.y, component.flags = (
            name,
            dx,
            dy,
            UNSCALED_COMPONENT_OFFSET,
        )
        glyph.components.append(component)
    # Without this, macOS may leave a hole where two parts overlap.
    glyph.components[0].flags |= OVERLAP_COMPOUND
    return glyph
