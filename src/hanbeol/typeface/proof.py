"""A picture to judge a font by: its references, running text, and the hardest syllables."""

import io
from collections.abc import Sequence, Sized
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath, replacing
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import SYLLABLES
from hanbeol.lettering import label_font, legible, wrapped
from hanbeol.sampling import evenly

FORMATS = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
WIDTH, MARGIN, TILE, MOST_TILES = 1400, 40, 66, 40
MOST_DOUBTFUL, MOST_OWN = 48, 80
INK, LABEL = 20, 130
HARD = "쀍 뷁 홚 뚫 쫓 읊 물"
TEXT = (
    "가을 햇살이 좋은 날, 창가에 앉아 오랜 벗에게 편지를 쓴다. 잘 지내니? 꽃밭 옆 흙길을 밟으며 "
    "훨씬 넓은 세상을 꿈꾸던 때가 괜히 그립구나. 몇 글자만 적었을 뿐인데 어느새 글꼴 한 벌이 되었다."
)
OTHERS = (
    "The quick brown fox jumps over 13 lazy dogs! ABCDEFG 0123456789 (₩9,800) “네…” 「봄·여름」 ㅋㅋ ㅠㅠ"
)

# A heading, and its paragraphs with their sizes.
Section = tuple[str, list[tuple[str, int]]]


def check_proof_path(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise HanbeolError(f"{path}: the proof is a picture, so end its name with .png")


def _count(items: Sized, most: int) -> str:
    return f"{most} of {len(items):,}" if len(items) > most else str(len(items))


def _sections(syllables: str, doubtful: str) -> list[Section]:
    """A font that lacks some of the usual text shows its own syllables in its place."""
    lacking = dict.fromkeys(map(ord, set(SYLLABLES).difference(syllables)))
    own = " ".join(evenly(syllables, MOST_OWN))
    text = TEXT if TEXT.translate(lacking) == TEXT else own
    sections = [
        ("Text", [(text, size) for size in (48, 24, 16, 12)]),
        ("Hard syllables", [(HARD.translate(lacking), 140)]),
        ("Letters, digits and marks", [(OTHERS.translate(lacking), 44)]),
        (
            f"Doubtful syllables ({_count(doubtful, MOST_DOUBTFUL)})",
            [(" ".join(doubtful[:MOST_DOUBTFUL]), 64)],
        ),
    ]
    return [(title, paragraphs) for title, paragraphs in sections if paragraphs[0][0].strip()]


def save_proof(
    path: StrPath, font: bytes, name: str, references: Sequence[Glyph], syllables: str, doubtful: str
) -> None:
    """FreeType sets the text from the compiled font, so the proof shows what a program would."""
    page = Image.new("L", (WIDTH, 3 * WIDTH), 255)
    draw, y = ImageDraw.Draw(page), MARGIN

    def heading(text: str) -> None:
        nonlocal y
        draw.text((MARGIN, y), legible(text), font=label_font(18), fill=LABEL)
        y += 34

    shown, across = references[:MOST_TILES], (WIDTH - 2 * MARGIN) // TILE
    heading(f"{name}: references ({_count(references, MOST_TILES)})")
    for index, glyph in enumerate(shown):
        tile = ImageOps.invert(Image.fromarray(np.rint(glyph.cell(TILE) * (255 - INK)).astype(np.uint8)))
        page.paste(tile, (MARGIN + index % across * TILE, y + index // across * TILE))
    y += -(-len(shown) // across) * TILE + 16
    for title, paragraphs in _sections(syllables, doubtful):
        heading(title)
        for text, size in paragraphs:
            face = ImageFont.truetype(io.BytesIO(font), size, layout_engine=ImageFont.Layout.BASIC)
            for line in wrapped(text, face, WIDTH - 2 * MARGIN):
                draw.text((MARGIN, y + size), line, font=face, fill=INK, anchor="ls")
                y += round(1.4 * size)
            y += 14
    with replacing(path) as draft:
        page.crop((0, 0, WIDTH, y + MARGIN // 2)).save(draft)
