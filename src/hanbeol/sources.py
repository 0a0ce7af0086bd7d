"""Gather references from whatever the user names: glyph folders, images, pages and partial fonts."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.fonts import FONT_SUFFIXES, FontFile
from hanbeol.glyphs.glyph import Dropped, Glyph
from hanbeol.glyphs.images import IMAGE_FORMATS, reading_image
from hanbeol.glyphs.names import is_hanja, is_passed_over, parse_name
from hanbeol.hangul import is_korean_text, is_syllable
from hanbeol.intake.quality import verify
from hanbeol.intake.reader import read

log = logging.getLogger(__name__)

# In pixels: glyphs of a further font are traced from pictures of this size.
TRACING_SIDE = 160
# A picture with no longer side than this is too small to be a page called 1.png or a.jpg.
SMALLEST_PAGE = 600
ALWAYS_PAGES = (".pdf", ".heic", ".heif")


@dataclass(frozen=True)
class Sources:
    glyphs: list[Glyph]
    dropped: list[Dropped]
    base: FontFile | None
    """The first font named, which is the one to complete. Its syllables come first among the glyphs."""


def read_sources(paths: Sequence[Path], text: StrPath | None = None, direction: str = "auto") -> Sources:
    fonts, images, undecided = list[FontFile](), list[Path](), list[Path]()
    for path in dict.fromkeys(paths):
        if not path.exists():
            raise HanbeolError(f"{path} does not exist")
        if path.suffix.lower() in FONT_SUFFIXES:
            fonts.append(FontFile(path))
        elif not path.is_file() or not is_passed_over(path):
            files = glyph_files(path) if path.is_dir() else [path]
            (images if _are_glyphs(files) else undecided).extend(files)
    pages = _pages_among(undecided, has_text=text is not None)
    if text is not None and not pages:
        log.warning("the text is not used: it is for pages, and glyph images are named by their files")

    glyphs, dropped = _read_images([*images, *(file for file in undecided if file not in pages)])
    if pages:
        from hanbeol.intake.cutting import cut

        cutting = cut(*pages, text=text, direction=direction)
        glyphs, dropped = glyphs + cutting.references, dropped + cutting.dropped
    if not fonts:
        return Sources(glyphs, dropped, None)
    base, *further = fonts
    if repeated := "".join(dict.fromkeys(glyph.char for glyph in glyphs if glyph.char in base.inked)):
        log.warning("%s keeps its own %s: the images of these only inform the style", base.path, repeated)
    for font in further:
        glyphs += font.draw(
            (c for c in font.inked if is_korean_text(c) and c not in base.inked), TRACING_SIDE
        )
    return Sources(base.draw(filter(is_syllable, base.inked)) + glyphs, dropped, base)


def _read_images(files: list[Path]) -> tuple[list[Glyph], list[Dropped]]:
    glyphs, dropped = read_glyphs(files, _legibility)
    dropped += [Dropped(glyph.source, "Hanja are not references") for glyph in glyphs if is_hanja(glyph.char)]
    verdicts = verify([glyph for glyph in glyphs if not is_hanja(glyph.char)])
    dropped += [Dropped(verdict.glyph.source, verdict.fault) for verdict in verdicts if verdict.fault]
    return [verdict.glyph for verdict in verdicts if not verdict.fault], dropped


def _legibility(glyphs: Sequence[Glyph]) -> NDArray[np.floating]:
    batches = (glyphs[start : start + 256] for start in range(0, len(glyphs), 256))
    return np.concatenate(
        [read(batch).log_likelihood([g.char for g in batch]).diagonal() for batch in batches]
    )


def _are_glyphs(files: list[Path]) -> bool:
    """By their names. Pages may be called 1.jpg or a.jpg, but not 가.png or 0061.png."""
    names = [(file.stem, name[0]) for file in files if (name := parse_name(file.stem))]
    by_code_point = len(names) == len(files) and all(
        len(stem) >= 4 and stem[0] != char for stem, char in names
    )
    return by_code_point or any(is_syllable(char) for _, char in names)


def _pages_among(files: list[Path], has_text: bool) -> list[Path]:
    """With a text, whatever could be a page is one. Without, pictures are pages only if one is our sheet."""
    documents = [file for file in files if file.suffix.lower() in ALWAYS_PAGES]
    sides = {file: side for file in files if (side := _longer_side(file))}
    large = [file for file, side in sides.items() if side > SMALLEST_PAGE]
    if has_text:
        pictures = large + [file for file in sides if not parse_name(file.stem)]
    else:
        pictures = large if any(map(_is_sheet, large)) else []
    chosen = {*documents, *pictures}
    return [file for file in files if file in chosen]


def _longer_side(file: Path) -> int:
    """0 for what is no picture. The glyph reader then says what is wrong with it."""
    with suppress(HanbeolError), reading_image(file), Image.open(file, formats=IMAGE_FORMATS) as image:
        return max(image.size)
    return 0


def _is_sheet(file: Path) -> bool:
    from hanbeol.intake.pages import read_pages
    from hanbeol.intake.sheet.locating import locate

    with suppress(HanbeolError):
        return any(map(locate, read_pages([file])))
    return False
