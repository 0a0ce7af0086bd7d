"""The contact sheet: what was kept, set aside and dropped, why, and where on the pages it was."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Self

from PIL import Image, ImageDraw

from hanbeol.glyphs.names import CUT_RECORD
from hanbeol.intake.cuts import Cut, Page
from hanbeol.intake.ink import resized
from hanbeol.intake.saving import file_names, pictures
from hanbeol.lettering import label_font, legible, wrapped

# All lengths are in pixels.
INNER, MARGIN, GAP = 1500, 36, 12
TILE, CARD, PAGE_WIDTH = 96, 492, 744
PAGE_HEIGHT = 1050
TINY, SMALL, LARGE, LEADING = 11, 15, 26, 19
INK, MUTED, RULE = "#1b1b1b", "#666666", "#d4d4d4"
# Told apart also by those who confuse red and green.
KEPT, ASIDE, DROPPED = "#0072b2", "#b07800", "#c8341e"
# A section stops here, or the picture would be too tall for viewers to open.
SECTION_HEIGHT = 12_000

Tile = Callable[[], Image.Image]


@dataclass(frozen=True, eq=False)
class Preview:
    """A small copy of a page."""

    name: str
    image: Image.Image
    zoom: float

    @classmethod
    def of(cls, page: Page) -> Self:
        zoom = min(PAGE_WIDTH / page.pixels.shape[1], PAGE_HEIGHT / page.pixels.shape[0])
        step = max(1, int(0.5 / zoom))
        return cls(page.name, Image.fromarray(resized(page.pixels[::step, ::step], zoom * step)), zoom)


def contact_sheet(cuts: Sequence[Cut], previews: Sequence[Preview], doubts: Mapping[Cut, str]) -> Image.Image:
    dropped, doubted, kept = list[Tile](), list[Tile](), list[Tile]()
    aside: dict[str, list[Tile]] = {}
    for cut, picture, name in zip(cuts, pictures(cuts), file_names(cuts), strict=True):
        small = picture.resize((TILE, TILE), Image.Resampling.LANCZOS)
        if reason := cut.fault or doubts.get(cut):
            (dropped if cut.fault else doubted).append(partial(_card, cut, small, name, reason))
        if not cut.fault:
            (aside.setdefault(cut.aside, []) if cut.aside else kept).append(partial(_tile, cut, small, name))
    sections = [
        _section("뺀 글자 · Dropped", DROPPED, dropped, CARD),
        _section("살펴볼 글자 · Kept, but look at these", KEPT, doubted, CARD),
        _section("고른 글자 · Kept", KEPT, kept, TILE),
        *(_section(f"따로 둔 글자 · Set aside ({why})", ASIDE, tiles, TILE) for why, tiles in aside.items()),
        _section("원본 · Pages", INK, [partial(_page, preview, cuts) for preview in previews], PAGE_WIDTH),
    ]
    bands = [band for section in sections for band in section]
    sheet, _ = _blank(INNER + 2 * MARGIN, sum(band.height + GAP for band in bands) + MARGIN)
    top = 0
    for band in bands:
        sheet.paste(band, (MARGIN, top))
        top += band.height + GAP
    return sheet


def _colour(cut: Cut) -> str:
    return DROPPED if cut.fault else ASIDE if cut.aside else KEPT


def _section(title: str, colour: str, tiles: Sequence[Tile], width: int) -> Iterator[Image.Image]:
    """A heading, and then a band for each row of tiles."""
    if not tiles:
        return
    yield _heading(f"{title}: {len(tiles):,}", colour)
    columns, height = (INNER + GAP) // (width + GAP), 0
    for start in range(0, len(tiles), columns):
        if height > SECTION_HEIGHT:
            yield _heading(f"and {len(tiles) - start:,} more, listed in {CUT_RECORD}", MUTED)
            return
        row = [tile() for tile in tiles[start : start + columns]]
        band, _ = _blank(INNER, max(tile.height for tile in row))
        for column, tile in enumerate(row):
            band.paste(tile, (column * (width + GAP), 0))
        height += band.height + GAP
        yield band


def _heading(text: str, colour: str) -> Image.Image:
    band, draw = _blank(INNER, MARGIN + LARGE + GAP)
    draw.text((0, MARGIN - 4), legible(text), colour, label_font(LARGE))
    draw.line((0, band.height - 1, INNER, band.height - 1), colour, 2)
    return band


def _tile(cut: Cut, picture: Image.Image, name: str) -> Image.Image:
    tile, draw = _framed(picture, TILE, TILE + LARGE, RULE)
    label = legible(cut.glyph.char or PurePosixPath(name).stem)
    size = SMALL if len(label) > 1 else LEADING
    if label_font(size).getlength(label) > TILE:
        label, size = label.replace("U+", " ").strip(), TINY
    draw.text((TILE / 2, TILE + LEADING + 1), label, _colour(cut), label_font(size), anchor="ms")
    return tile


def _card(cut: Cut, picture: Image.Image, name: str, reason: str) -> Image.Image:
    width = CARD - TILE - GAP
    texts = (name, INK), (reason, _colour(cut)), (cut.glyph.source, MUTED)
    lines = [
        (line, colour) for text, colour in texts for line in wrapped(legible(text), label_font(SMALL), width)
    ]
    card, draw = _framed(picture, CARD, max(TILE, LEADING * len(lines)), _colour(cut))
    for number, (line, colour) in enumerate(lines):
        draw.text((TILE + GAP, number * LEADING), line, colour, label_font(SMALL))
    return card


def _page(preview: Preview, cuts: Sequence[Cut]) -> Image.Image:
    tile, draw = _framed(preview.image, PAGE_WIDTH, preview.image.height + LARGE, RULE)
    for cut in cuts:
        if cut.page == preview.name:
            draw.rectangle([at * preview.zoom for at in cut.box], None, _colour(cut), 2 if cut.fault else 1)
    draw.text((0, preview.image.height + 5), legible(preview.name), MUTED, label_font(SMALL))
    return tile


def _framed(
    picture: Image.Image, width: int, height: int, colour: str
) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image, draw = _blank(width, height)
    image.paste(picture)
    draw.rectangle((0, 0, picture.width - 1, picture.height - 1), None, colour)
    return image, draw


def _blank(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", (width, height), "white")
    return image, ImageDraw.Draw(image)
