"""The contact sheet: each source in a frame, and then its first samples."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageOps

from hanbeol.augmentation.multiplying import Multiplied, decoded
from hanbeol.augmentation.source import on_grey
from hanbeol.intake.contact import DROPPED, INK, KEPT, MUTED
from hanbeol.lettering import label_font, legible

# Lengths in pixels.
TILE, GAP, LETTERING = 112, 6, 15
COLUMNS = 10
WIDTH = (COLUMNS + 1) * (TILE + GAP) + 3 * GAP
# The sources share so many rows, and each has at least one. With more sources it would be too tall to open.
ROWS, MOST_SOURCES = 10, 200
# Neither black nor white, so that the edge of any picture shows.
GROUND = "#e4e7eb"


def band(name: str, made: Multiplied, sources: int) -> Image.Image:
    """The part of the sheet for one of so many sources."""
    shown = made.samples[: COLUMNS * max(ROWS // sources, 1)]
    source, top = _tile(made.source), LETTERING + 2 * GAP
    rows = max(-(-len(shown) // COLUMNS), 1)
    picture = Image.new("RGB", (WIDTH, top + rows * (source.height + GAP)), GROUND)
    draw = ImageDraw.Draw(picture)
    caption = (
        f"{name} · 합성 synthetic: {len(made.samples):,} · 뺀 것 rejected: {sum(made.rejected.values()):,}"
    )
    draw.text((GAP, GAP - 1), legible(caption), INK, label_font(LETTERING))
    picture.paste(ImageOps.expand(source, 2, KEPT), (GAP - 2, top - 2))
    for number, (sample, fault) in enumerate(zip(shown, made.faults, strict=False)):
        row, column = divmod(number, COLUMNS)
        left, rim = 3 * GAP + (column + 1) * (TILE + GAP), 2 * bool(fault)
        place = left - rim, top + row * (source.height + GAP) - rim
        picture.paste(ImageOps.expand(_tile(sample), rim, DROPPED), place)
    return picture


def contact_sheet(bands: Sequence[Image.Image], not_shown: int) -> Image.Image:
    height = sum(each.height for each in bands) + bool(not_shown) * (LETTERING + 2 * GAP)
    sheet, top = Image.new("RGB", (WIDTH, height), GROUND), 0
    for each in bands:
        sheet.paste(each, (0, top))
        top += each.height
    if not_shown:
        ImageDraw.Draw(sheet).text((GAP, top + GAP), f"and {not_shown:,} more", MUTED, label_font(LETTERING))
    return sheet


def _tile(png: bytes) -> Image.Image:
    picture = on_grey(decoded(png))
    zoom = TILE / max(picture.size)
    # A small picture is shown as the pixels that it has.
    way = Image.Resampling.NEAREST if zoom >= 1.5 else Image.Resampling.LANCZOS
    return picture.resize([max(round(side * zoom), 1) for side in picture.size], way)
