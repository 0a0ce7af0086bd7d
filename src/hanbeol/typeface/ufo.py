"""Write a UFO source, with syllables as components, for a font editor."""

import io
from pathlib import Path

import ufoLib2
from fontTools.pens.pointPen import ReverseContourPointPen, SegmentToPointPen
from fontTools.ttLib import TTFont
from ufoLib2.objects import Component, Info
from ufoLib2.objects.info import NameRecord

from hanbeol.glyphs.fonts import FontFile
from hanbeol.typeface import names
from hanbeol.typeface.composition import composition_feature
from hanbeol.typeface.glyphset import GlyphSet
from hanbeol.typeface.opentype import composes, static_tables
from hanbeol.typeface.provenance import TAG, UFO_META

# Compiled layout cannot be turned back into a feature file, but ufo2ft merges tables that lie here.
COMPILED_TABLES, LAYOUT_TABLES = "com.github.fonttools.ttx", ("GDEF", "GSUB", "GPOS", "BASE", "kern")
RECORDS = {
    names.COPYRIGHT: "copyright",
    names.FAMILY: "familyName",
    names.STYLE: "styleName",
    names.UNIQUE_ID: "openTypeNameUniqueID",
    names.FULL_NAME: "postscriptFullName",
    names.VERSION: "openTypeNameVersion",
    names.POSTSCRIPT: "postscriptFontName",
    7: "trademark",
    8: "openTypeNameManufacturer",
    names.DESIGNER: "openTypeNameDesigner",
    10: "openTypeNameDescription",
    11: "openTypeNameManufacturerURL",
    12: "openTypeNameDesignerURL",
    names.LICENCE: "openTypeNameLicense",
    14: "openTypeNameLicenseURL",
}


def write_ufo(path: Path, new: GlyphSet, base: FontFile | None, compiled: TTFont) -> None:
    """`compiled` is the same font with TrueType outlines, which has its names and metrics worked out."""
    is_binary = base is not None and not base.path.is_dir()
    ufo = ufoLib2.Font.open(base.path, lazy=False) if base and not is_binary else ufoLib2.Font()
    if base and is_binary:
        _copy_glyphs(ufo, static_tables(base))
    order = [*ufo.glyphOrder, *sorted(ufo.keys())]
    redrawn = set(map(ord, new.names))
    for glyph in ufo:
        glyph.unicodes = [code for code in glyph.unicodes if code not in redrawn]
    _add_glyphs(ufo, new)
    ufo.glyphOrder = list(dict.fromkeys([*order, *new.advances, *new.parts]))

    if is_binary:
        for tag in LAYOUT_TABLES:
            if tag in compiled:
                text = io.StringIO()
                compiled.saveXML(text, tables=[tag], writeVersion=False)
                ufo.data[f"{COMPILED_TABLES}/{tag}.ttx"] = text.getvalue().encode()
    elif composes(new):
        glyph_names = {chr(code): name for code, name in compiled.getBestCmap().items()}
        ufo.features.text = f"{ufo.features.text}\n{composition_feature(glyph_names)}".lstrip()
    ufo.lib.setdefault(UFO_META, {})[TAG] = compiled["meta"].data[TAG].decode()
    _copy_names(ufo.info, compiled)
    _copy_metrics(ufo.info, compiled)
    if "vmtx" in compiled:
        _copy_vertical_metrics(ufo, compiled, ufo.glyphOrder if is_binary else [*new.advances])
    ufo.save(path, validate=False)


def _copy_glyphs(ufo: ufoLib2.Font, font: TTFont) -> None:
    glyphs = font.getGlyphSet()
    for name in font.getGlyphOrder():
        glyph = ufo.newGlyph(name)
        glyph.width = glyphs[name].width
        # A UFO's contours run as CFF's do, and against TrueType's.
        if "glyf" in font:
            glyphs[name].drawPoints(ReverseContourPointPen(glyph.getPointPen()))
        else:
            glyphs[name].draw(SegmentToPointPen(glyph.getPointPen()))
    for code, name in font.getBestCmap().items():
        ufo[name].unicodes.append(code)
    ufo.glyphOrder = font.getGlyphOrder()


def _add_glyphs(ufo: ufoLib2.Font, new: GlyphSet) -> None:
    for name in (*new.advances, *new.parts):
        glyph = ufo[name] if name in ufo else ufo.newGlyph(name)
        glyph.width = new.advances.get(name, 0)
        glyph.clearContours()
        glyph.components = [
            Component(part, (1, 0, 0, 1, dx, dy)) for part, dx, dy in new.composites.get(name, ())
        ]
    for name, outline in (new.outlines | new.parts).items():
        outline.draw_points(ReverseContourPointPen(ufo[name].getPointPen()))
    for char, name in new.names.items():
        ufo[name].unicodes.append(ord(char))


def _copy_names(info: Info, font: TTFont) -> None:
    for name_id, attribute in RECORDS.items():
        setattr(info, attribute, font["name"].getDebugName(name_id))
    info.styleMapFamilyName, info.styleMapStyleName = info.familyName, str(info.styleName).lower()
    info.openTypeNamePreferredFamilyName = info.openTypeNamePreferredSubfamilyName = None
    info.openTypeNameCompatibleFullName = info.openTypeNameWWSFamilyName = (
        info.openTypeNameWWSSubfamilyName
    ) = None
    info.versionMajor, info.versionMinor = divmod(round(font["head"].fontRevision * 1000), 1000)
    info.openTypeNameRecords = [
        NameRecord(r.nameID, r.platformID, r.platEncID, r.langID, r.toStr())
        for r in font["name"].names
        if r.platformID == names.WINDOWS and r.langID != names.ENGLISH
    ]


def _copy_metrics(info: Info, font: TTFont) -> None:
    line, os2 = font["hhea"], font["OS/2"]
    info.unitsPerEm = font["head"].unitsPerEm
    info.ascender, info.descender = info.ascender or os2.sTypoAscender, info.descender or os2.sTypoDescender
    info.xHeight, info.capHeight = (
        info.xHeight or getattr(os2, "sxHeight", None),
        info.capHeight or getattr(os2, "sCapHeight", None),
    )
    info.openTypeHheaAscender, info.openTypeHheaDescender, info.openTypeHheaLineGap = (
        line.ascent,
        line.descent,
        line.lineGap,
    )
    info.openTypeOS2TypoAscender, info.openTypeOS2TypoDescender = os2.sTypoAscender, os2.sTypoDescender
    info.openTypeOS2TypoLineGap, info.openTypeOS2WeightClass = os2.sTypoLineGap, os2.usWeightClass
    info.openTypeOS2WinAscent, info.openTypeOS2WinDescent = os2.usWinAscent, os2.usWinDescent
    info.openTypeOS2CodePageRanges, info.openTypeOS2UnicodeRanges = (
        sorted(os2.getCodePageRanges()),
        sorted(os2.getUnicodeRanges()),
    )
    info.openTypeOS2Type = [bit for bit in range(16) if os2.fsType >> bit & 1]
    info.openTypeOS2VendorID, info.openTypeOS2WidthClass = os2.achVendID, os2.usWidthClass
    # A UFO lists only the bits that its style name does not imply.
    info.openTypeOS2Selection = [bit for bit in (1, 2, 3, 4, 7, 8, 9) if os2.fsSelection >> bit & 1]


def _copy_vertical_metrics(ufo: ufoLib2.Font, font: TTFont, glyph_names: list[str]) -> None:
    info, line = ufo.info, font["vhea"]
    info.openTypeVheaVertTypoAscender, info.openTypeVheaVertTypoDescender = line.ascent, line.descent
    info.openTypeVheaVertTypoLineGap = line.lineGap
    for name in glyph_names:
        ufo[name].height, bearing = font["vmtx"][name]
        ufo[name].verticalOrigin = bearing + getattr(font["glyf"][name], "yMax", 0)
