"""The tables that describe a font's glyphs: its line, its scripts, and how to smooth it."""

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import TTFont, newTable

from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import is_korean_text, is_syllable
from hanbeol.typeface.design import Bounds
from hanbeol.typeface.glyphset import GlyphSet

# Nanum Gothic's line, in a 1,000-unit em. It grows where the glyphs need more.
ASCENT, DESCENT = 920, 230
# Bits of the OS/2 table: code pages 1252 and 949, and the range of the Hangul syllables.
LATIN_PAGE, WANSUNG_PAGE, SYLLABLES_RANGE = 0, 19, 56
REGULAR_WITH_TYPO_METRICS = 0b1100_0000
# Without it, Windows draws a font that has no hints with jagged edges at text sizes.
SMOOTH_AT_ALL_SIZES = 0b1010


def describe(font: TTFont, new: GlyphSet, base: FontFile | None) -> None:
    """Bring these tables up to date with the glyphs, and make those that the font lacks."""
    reach = [(box.bottom, box.top) for name, box in new.boxes.items() if name in new.advances]
    if base:
        reach += [
            (e.y_bearing + e.height, e.y_bearing) for char, e in base.inked.items() if is_korean_text(char)
        ]
    above, below = int(max(top for _, top in reach)), -int(min(bottom for bottom, _ in reach))
    line = font["hhea"]
    line.ascent, line.descent = max(line.ascent, above), min(line.descent, -below)
    if "OS/2" not in font:
        _add_os2(font, new)
    os2 = font["OS/2"]
    os2.usWinAscent, os2.usWinDescent = max(os2.usWinAscent, above), max(os2.usWinDescent, below)
    # Version 0 has no code pages.
    pages = os2.getCodePageRanges() if os2.version else set()
    os2.version = max(os2.version, 1)
    os2.setCodePageRanges(pages | {LATIN_PAGE, WANSUNG_PAGE})
    os2.recalcUnicodeRanges(font)
    os2.recalcAvgCharWidth(font)

    if "post" not in font:
        FontBuilder(font=font).setupPost(
            underlinePosition=round(-0.19 * new.em), underlineThickness=round(0.05 * new.em)
        )
    post = font["post"]
    # A CFF table holds the glyph names itself.
    post.formatType, post.extraNames, post.mapping = 2.0 if "glyf" in font else 3.0, [], {}
    if "glyf" in font:
        font["gasp"] = newTable("gasp")
        font["gasp"].version, font["gasp"].gaspRange = 1, {0xFFFF: SMOOTH_AT_ALL_SIZES}
    if base and "vmtx" in font:
        _add_vertical_metrics(font, new, base)


def measure(font: TTFont, boxes: dict[str, Bounds]) -> None:
    """Fill in the extremes of the glyphs. fontTools would run every CFF glyph twice to find them."""
    font.recalcBBoxes = False
    head, line, metrics = font["head"], font["hhea"], font["hmtx"].metrics
    rows = np.array([(*boxes[name], *metrics[name]) for name in metrics.keys() & boxes])
    lefts, bottoms, rights, tops, advances, bearings = rows.T
    head.xMin, head.yMin, head.xMax, head.yMax = map(
        int, (lefts.min(), bottoms.min(), rights.max(), tops.max())
    )
    extents = bearings + rights - lefts
    line.advanceWidthMax, line.xMaxExtent = (
        max(advance for advance, _ in metrics.values()),
        int(extents.max()),
    )
    line.minLeftSideBearing, line.minRightSideBearing = int(bearings.min()), int((advances - extents).min())
    if "glyf" in font:
        font["maxp"].recalc(font)
    else:
        font["CFF "].cff.topDictIndex[0].FontBBox = [head.xMin, head.yMin, head.xMax, head.yMax]


def _add_os2(font: TTFont, new: GlyphSet) -> None:
    def share(of_em: float) -> int:
        return round(of_em * new.em)

    def top(char: str, usual: float) -> int:
        return round(new.boxes[new.names[char]].top) if char in new.names else share(usual)

    line = font["hhea"]
    scripts = {f"y{kind}script{axis}Size": share(0.6) for kind in ("Sub", "Super") for axis in "XY"}
    FontBuilder(font=font).setupOS2(
        version=4,
        fsType=0,
        fsSelection=REGULAR_WITH_TYPO_METRICS,
        achVendID="NONE",
        sTypoAscender=line.ascent,
        sTypoDescender=line.descent,
        usWinAscent=line.ascent,
        usWinDescent=-line.descent,
        sxHeight=top("x", 0.5),
        sCapHeight=top("H", 0.7),
        usMaxContext=2,
        yStrikeoutPosition=share(0.35),
        yStrikeoutSize=share(0.05),
        ySubscriptYOffset=share(0.12),
        ySuperscriptYOffset=share(0.38),
        **scripts,
    )


def _add_vertical_metrics(font: TTFont, new: GlyphSet, base: FontFile) -> None:
    """In vertical text, each new glyph hangs from the same origin as the font's own, and advances as far."""
    samples = [char for char in base.inked if is_syllable(char)] or list(base.inked)
    advance, origin, metrics = new.em, font["hhea"].ascent, font["vmtx"].metrics
    if samples:
        advance, bearing = metrics[font.getGlyphName(base.glyph_ids[samples[0]])]
        origin = bearing + base.inked[samples[0]].y_bearing
    for name in font.getGlyphOrder():
        if name in new.advances or name in new.parts:
            metrics[name] = advance, origin - new.boxes[name].top if name in new.boxes else 0
