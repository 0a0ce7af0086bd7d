"""Cut the boxes of one filled sheet into glyphs."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Box, Glyph
from hanbeol.intake.cuts import Cut, Page
from hanbeol.intake.ink import Grey, darkness, grey_of, ink_of, refuse_unusable
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.code import PageCode
from hanbeol.intake.sheet.guides import SCALE, SPREAD, VIEW, clear_print, window
from hanbeol.intake.sheet.layout import Rect
from hanbeol.intake.sheet.locating import Placement

# Every box of every sheet is the same size, so all their glyphs share a frame.
FRAME = "sheet"
# Lengths are in millimetres, and areas in square millimetres.
PEN, BROAD_PEN = 0.6, 1.2
# How far outside its box a stroke is followed: a little way into the next box.
REACH = layout.GUTTER + 1.5
# The least ink that is writing, and the least that is a part of it.
LEAST_WRITING, LEAST_BLOT = 0.8, 0.05
# A box is empty if its darkest ink is under this, out of 255, or under this share of the page's pen.
FAINTEST, FAINTEST_SHARE = 30, 0.25
# A box is blacked out if, with gaps this narrow filled, it has a solid disc of this radius.
SCRIBBLE_GAP, SCRIBBLE_RADIUS = 0.8, 3.6
MOST_HIDDEN = 0.12
# Sharpening, as a radius and an amount, under which to try the code.
CODE_SHARPENING = ((0.5, 0.0), (0.4, 1.5), (0.6, 3.0), (0.4, 5.0))


@dataclass(frozen=True, eq=False)
class FilledPage:
    name: str
    code: PageCode
    cuts: list[Cut]
    empty: str
    """The characters whose boxes have no writing."""


def cut_cells(page: Page, placement: Placement) -> FilledPage:
    grey = grey_of(page)
    code = _read_code(page, grey, placement)
    # Yellow and orange are nearly as light as paper, but not in their darkest channel.
    red, green, blue = cv2.split(page.pixels)
    tone = np.asarray(cv2.addWeighted(grey, 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0), np.uint8)
    cleared = clear_print(darkness(placement.flatten(tone, VIEW, SCALE), BROAD_PEN * SCALE), code.chars)
    peaks = [_peak(cleared.dark[window(layout.box(cell).grown(-SPREAD))]) for cell in range(len(code.chars))]
    faintest = max(FAINTEST, FAINTEST_SHARE * float(np.median([p for p in peaks if p > FAINTEST] or [0])))
    cuts, empty = [], ""
    for cell, char in enumerate(code.chars):
        ink, fault = _writing(cleared.dark, cell)
        is_written = peaks[cell] > faintest and np.count_nonzero(ink > 127) > LEAST_WRITING * SCALE**2
        if cleared.hidden[cell] > MOST_HIDDEN or len(placement.dots & {*layout.dots_around(cell)}) < 3:
            fault = "hidden: part of its box is covered, in glare or outside the picture"
        elif not is_written:
            empty += char
            continue
        row, column = divmod(cell, layout.COLUMNS)
        glyph = _glyph(char, ink, f"{page.name}, row {row + 1}, box {column + 1}")
        corners = placement.to_pixels(np.array(layout.box(cell).corners))
        cuts.append(Cut(glyph, page.name, Box(*corners.min(0).tolist(), *corners.max(0).tolist()), fault))
    return FilledPage(page.name, code, cuts, empty)


def _read_code(page: Page, grey: Grey, placement: Placement) -> PageCode:
    flat = placement.flatten(grey, layout.CODE.grown(4.5), SCALE)
    even = ~darkness(flat, BROAD_PEN * SCALE)
    for radius, amount in CODE_SHARPENING:
        sharp = cv2.addWeighted(even, 1 + amount, cv2.GaussianBlur(even, (0, 0), radius * SCALE), -amount, 0)
        for found in zxingcpp.read_barcodes(sharp, zxingcpp.BarcodeFormat.QRCode):
            if code := PageCode.decode(found.bytes, page.name):
                return code
    refuse_unusable(page)
    raise HanbeolError(
        f"{page.name} is a hanbeol sheet, but the square code at its top right cannot be read: photograph "
        "the whole page again, sharp and evenly lit, and use the picture at its full size"
    )


def _peak(dark: Grey) -> float:
    """The darkness of the darkest ink that is more than a speck."""
    rank = round(LEAST_WRITING * SCALE**2)
    return float(np.partition(dark, -rank, axis=None)[-rank])


def _writing(dark: Grey, cell: int) -> tuple[Grey, str | None]:
    """The ink that belongs to a cell, within REACH of its box, and what is wrong with it."""
    box = layout.box(cell)
    around = window(box.grown(REACH))
    ink = ink_of(dark[around], PEN * SCALE)
    count, blots = cv2.connectedComponents((ink > 127).view(np.uint8))

    def area_in(rect: Rect) -> NDArray[np.float64]:
        rows, columns = (
            slice(max(0, inner.start - outer.start), inner.stop - outer.start)
            for inner, outer in zip(window(rect), around, strict=True)
        )
        return np.bincount(blots[rows, columns].ravel(), minlength=count) * (np.arange(count) > 0) / SCALE**2

    whole = area_in(box.grown(REACH))
    strays = (whole > area_in(box.grown(REACH - 0.2))) | (area_in(box.grown(layout.GUTTER / 2)) < whole / 2)
    on_guides = area_in(box.grown(SPREAD)) - area_in(box.grown(-SPREAD)) > 0.9 * whole
    intrudes = strays & (area_in(box) > LEAST_WRITING)
    own = (~strays & (whole > np.where(on_guides, LEAST_WRITING, LEAST_BLOT))) | intrudes
    solid = own[blots].view(np.uint8)
    fault = None
    if _is_blacked_out(solid):
        fault = "blacked out"
    elif intrudes.any():
        fault = "crossed by a stroke from outside its box, or runs into the next"
    elif area_in(layout.prompt(cell).grown(SPREAD + 0.15))[own].any():
        fault = "lost strokes: it runs into the printed character above its box"
    return ink * cv2.dilate(solid, np.ones((5, 5), np.uint8)), fault


def _is_blacked_out(solid: Grey) -> bool:
    filled = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((round(SCRIBBLE_GAP * SCALE),) * 2, np.uint8))
    return bool(cv2.distanceTransform(filled, cv2.DIST_L2, 3).max() > SCRIBBLE_RADIUS * SCALE)


def _glyph(char: str, ink: Grey, source: str) -> Glyph:
    if ink.max() <= 127:
        return Glyph(char, ink, (0, 0), 1, FRAME, source)
    return replace(Glyph.from_ink(char, ink * np.float32(1 / 255), source), frame=FRAME)
