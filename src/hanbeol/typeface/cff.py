"""Write glyphs into a font's CFF table. CFF has no composites, so each part is a subroutine."""

from dataclasses import dataclass
from typing import Any

from fontTools.cffLib.specializer import commandsToProgram, programToCommands, specializeCommands
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.arrayTools import intRect
from fontTools.misc.psCharStrings import T2CharString, calcSubrBias
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.filterPen import DecomposingFilterPen
from fontTools.pens.pointPen import PointToSegmentPen, ReverseContourPointPen
from fontTools.pens.reverseContourPen import ReverseContourPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.teePen import TeePen
from fontTools.ttLib import TTFont

from hanbeol.typeface.design import Bounds, Outline
from hanbeol.typeface.glyphset import GlyphSet
from hanbeol.typeface.names import FAMILY, FULL_NAME, POSTSCRIPT


@dataclass(frozen=True)
class _Subroutine:
    start: tuple[int, int]
    program: list[Any]
    """All that follows the first move."""
    end: tuple[int, int]


def write_cff(font: TTFont, new: GlyphSet) -> dict[str, Bounds]:
    """Redraw the font's own glyphs, less their hints, and add the new ones. Returns its own ones' bounds."""
    strings, boxes = _own_glyphs(font)
    strings |= {
        name: _drawn(outline, new.advances[name]).getCharString() for name, outline in new.outlines.items()
    }
    subroutines = {name: _subroutine(outline) for name, outline in new.parts.items()}
    numbers = {name: number - calcSubrBias(subroutines) for number, name in enumerate(subroutines)}
    for name, parts in new.composites.items():
        program, x, y = list[Any]([new.advances[name]]), 0, 0
        for part, dx, dy in parts:
            start, end = subroutines[part].start, subroutines[part].end
            program += [start[0] + int(dx) - x, start[1] + int(dy) - y, "rmoveto", numbers[part], "callgsubr"]
            x, y = end[0] + int(dx), end[1] + int(dy)
        strings[name] = T2CharString(program=[*program, "endchar"])

    font.setGlyphOrder(list(dict.fromkeys([*font.getGlyphOrder(), *new.advances])))
    for tag in {"glyf", "loca"} & set(font.keys()):
        del font[tag]
    builder, named = FontBuilder(font=font), font["name"].getDebugName
    builder.isTTF = False
    builder.setupMaxp()
    builder.setupCFF(
        named(POSTSCRIPT), {"FullName": named(FULL_NAME), "FamilyName": named(FAMILY)}, strings, {}
    )
    for subroutine in subroutines.values():
        font["CFF "].cff.GlobalSubrs.append(T2CharString(program=[*subroutine.program, "return"]))
    return boxes


def _own_glyphs(font: TTFont) -> tuple[dict[str, T2CharString], dict[str, Bounds]]:
    glyphs, strings, boxes = font.getGlyphSet() if font.getGlyphOrder() else {}, {}, {}
    for name in font.getGlyphOrder():
        writer, measure = T2CharStringPen(glyphs[name].width, glyphs), BoundsPen(glyphs)
        pen = TeePen(writer, measure)
        glyphs[name].draw(DecomposingFilterPen(ReverseContourPen(pen), glyphs) if "glyf" in font else pen)
        strings[name] = writer.getCharString()
        if measure.bounds:
            boxes[name] = Bounds(*intRect(measure.bounds))
    return strings, boxes


def _drawn(outline: Outline, advance: int | None) -> T2CharStringPen:
    # CFF contours run the other way round from TrueType's.
    pen = T2CharStringPen(advance, None)
    outline.draw_points(ReverseContourPointPen(PointToSegmentPen(pen)))
    return pen


def _subroutine(outline: Outline) -> _Subroutine:
    *commands, _endchar = programToCommands(_drawn(outline, None).getCharString(optimize=False).program)
    steps = [step for _, arguments in commands for step in arguments]
    program = commandsToProgram(specializeCommands(commands[1:], generalizeFirst=False))
    return _Subroutine((steps[0], steps[1]), program, (sum(steps[::2]), sum(steps[1::2])))
