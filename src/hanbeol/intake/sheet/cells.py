"""Cut the boxes of one filled sheet into glyphs."""

import logging
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np
import zxingcpp

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Box, Glyph
from hanbeol.intake.cuts import Cut, Page
from hanbeol.intake.ink import DARKEST_PAPER, Grey, darkness, grey_of, refuse_unusable
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.boxes import Writing
from hanbeol.intake.sheet.code import PageCode
from hanbeol.intake.sheet.guides import SCALE, SPREAD, VIEW, clear_print, window
from hanbeol.intake.sheet.locating import Placement

log = logging.getLogger(__name__)

# Every box of every sheet is the same size, so all their glyphs share a frame.
FRAME = "sheet"
# In millimetres: the pen that `darkness` is told to expect, to see strokes and to see whole boxes.
BROAD_PEN, BOX_WIDE_PEN = 1.2, 3.5
# Sharpening, as a radius in millimetres and an amount, under which to try the code.
CODE_SHARPENING = ((0.5, 0.0), (0.4, 1.5), (0.6, 3.0), (0.4, 5.0))
# A page whose noise is over this share of its light is smoothed by this many millimetres.
NOISY, SMOOTHING = 0.035, 0.15
# A box is empty if its darkest mark is under this, out of 255, or under this share of the page's pen.
FAINTEST, FAINTEST_SHARE = 30, 0.3
# A mark must be this many times darker than the grain to be seen at all, and to be cut cleanly.
SEEN_OVER_GRAIN, CLEAN_OVER_GRAIN = 1.8, 3.0
# A blacked-out box holds a solid disc of this radius in millimetres, and this many times the page's usual.
SCRIBBLE_RADIUS, SCRIBBLE_OVER_USUAL = 3.4, 1.7
# The share of a box's guides that may be out of sight.
MOST_UNSEEN = 0.12
# Pixels a millimetre under which outlines come out rough.
COARSE = 3.5

BLACKED_OUT = "blacked out"
HIDDEN = "hidden: part of its box is covered or outside the picture"
GRAINY = "too faint for the light: it cannot be told from the grain of the picture"
CROSSED = "joined to ink outside its box"
CLIPPED = "lost strokes: it runs into the printed character above its box"


@dataclass(frozen=True, eq=False)
class FilledPage:
    code: PageCode
    name: str
    cuts: list[Cut]
    empty: str
    """The characters whose boxes have no writing."""


def cut_cells(page: Page, placement: Placement) -> FilledPage:
    grey = grey_of(page)
    code = _read_code(page, grey, placement)
    if (resolution := placement.resolution(layout.GRID)) < COARSE:
        log.warning(
            "%s has only %.0f dpi, so the font will be rough: use 200 or more", page.name, resolution * 25.4
        )
    flat = _denoised(placement.flatten(_tone(page, grey), VIEW, SCALE))
    cleared = clear_print(darkness(flat, BROAD_PEN * SCALE), code.chars)
    broad = darkness(flat, BOX_WIDE_PEN * SCALE)
    boxes = [Writing.of(cell, cleared.dark, broad) for cell in range(len(code.chars))]
    hand = Hand.of(boxes)
    cuts, empty = [], ""
    for cell, (char, writing) in enumerate(zip(code.chars, boxes, strict=True)):
        lost_dots = len({*layout.dots_around(cell)} - placement.dots)
        # Guides also vanish under correction tape and a phone's noise filter, so they alone prove nothing.
        is_covered = cleared.unseen[cell] > MOST_UNSEEN and (lost_dots or writing.has_patch)
        fault = hand.fault(writing)
        if lost_dots > 1 or (is_covered and fault != BLACKED_OUT):
            fault = HIDDEN
        if fault or hand.wrote(writing):
            cuts.append(_cut(page, placement, cell, char, writing.ink, fault))
        else:
            empty += char
    is_dark = np.percentile(flat[::SCALE, ::SCALE], 90) < DARKEST_PAPER
    if is_dark or sum(cut.fault == GRAINY for cut in cuts) > len(cuts) / 2:
        raise HanbeolError(
            f"{page.name} is too dark for its writing to show: photograph it again in daylight or under a "
            "lamp, or write with a darker pen"
        )
    return FilledPage(code, page.name, cuts, empty)


@dataclass(frozen=True)
class Hand:
    """The limits that a page's own writing sets for each of its boxes."""

    faintest: float
    most_solid: float

    @classmethod
    def of(cls, boxes: list[Writing]) -> "Hand":
        written = list(filter(cls(FAINTEST, SCRIBBLE_RADIUS).wrote, boxes)) or boxes
        return cls(
            max(FAINTEST, FAINTEST_SHARE * median(box.peak for box in written)),
            max(SCRIBBLE_RADIUS, SCRIBBLE_OVER_USUAL * median(box.solid for box in written)),
        )

    def wrote(self, box: Writing) -> bool:
        return box.has_ink and box.peak > max(self.faintest, SEEN_OVER_GRAIN * box.grain)

    def fault(self, box: Writing) -> str | None:
        if box.solid > self.most_solid and not box.is_crossed:
            return BLACKED_OUT
        if not self.wrote(box):
            return None
        if box.peak < CLEAN_OVER_GRAIN * box.grain:
            return GRAINY
        return CROSSED if box.is_crossed else CLIPPED if box.meets_prompt else None


def _read_code(page: Page, grey: Grey, placement: Placement) -> PageCode:
    flat = placement.flatten(grey, layout.CODE.grown(4.5), SCALE)
    even = ~darkness(flat, BROAD_PEN * SCALE)
    for radius, amount in CODE_SHARPENING:
        sharp = cv2.addWeighted(even, 1 + amount, cv2.GaussianBlur(even, (0, 0), radius * SCALE), -amount, 0)
        for found in zxingcpp.read_barcodes(sharp, zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)):
            if code := PageCode.decode(found.bytes, page.name):
                return code
    refuse_unusable(page)
    raise HanbeolError(
        f"{page.name} is a hanbeol sheet, but the square code at its top right cannot be read: photograph "
        "the whole page again, sharp and evenly lit, and use the picture at its full size"
    )


def _tone(page: Page, grey: Grey) -> Grey:
    """Yellow and orange are nearly as light as paper, but not in their darkest channel."""
    red, green, blue = cv2.split(page.pixels)
    return np.asarray(cv2.addWeighted(grey, 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0), np.uint8)


def _denoised(flat: Grey) -> Grey:
    prompts = map(layout.prompt, range(layout.CELLS))
    bare = [flat[window(prompt._replace(left=prompt.right + 2 * SPREAD))] for prompt in prompts]
    # Steps between neighbouring pixels, so that the slope of a shadow does not count.
    noise = [np.diff(patch[::3, ::3].astype(int)).std() / max(1, patch.mean()) for patch in bare]
    if np.percentile(noise, 85) < NOISY:
        return flat
    return np.asarray(cv2.GaussianBlur(flat, (0, 0), SMOOTHING * SCALE), np.uint8)


def _cut(page: Page, placement: Placement, cell: int, char: str, ink: Grey, fault: str | None) -> Cut:
    row, column = divmod(cell, layout.COLUMNS)
    source = f"{page.name}, row {row + 1}, box {column + 1}"
    glyph = Glyph(char, ink, (0, 0), 1, FRAME, source)
    if ink.max() > 127:
        glyph = replace(Glyph.from_ink(char, glyph.ink, source), frame=FRAME)
    corners = placement.to_pixels(np.array(layout.box(cell).corners))
    return Cut(glyph, page.name, Box(*corners.min(0).tolist(), *corners.max(0).tolist()), fault)
