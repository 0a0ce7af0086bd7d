"""The syllables to look at, from a font, a glyph folder, or a picture of one syllable or of text."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.glyphs.faces import read_faces
from hanbeol.glyphs.folder import glyph_files
from hanbeol.glyphs.fonts import FONT_SUFFIXES
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Box, Glyph
from hanbeol.glyphs.names import parse_name
from hanbeol.hangul import is_syllable
from hanbeol.sampling import evenly
from hanbeol.text import read_text

log = logging.getLogger(__name__)

# What a font is asked to draw: common syllables of all six layouts, with each element at least six times.
PROBES = "가마아하서치키야고모오호수즈과봐워회강밤정한실맥국몸송충를든광뭔쉼확편없"
# A style is plain long before this many.
MOST_SYLLABLES = 240


class Shown(NamedTuple):
    glyph: Glyph
    """Aligned. Its `char` is empty where nothing names it."""
    box: Box | None
    """Where it lies in its picture, in pixels."""


def is_font(path: Path) -> bool:
    return path.suffix.lower() in FONT_SUFFIXES


def read_specimen(path: Path, text: StrPath | None) -> list[Shown]:
    """`text` picks a font's syllables, or says what a picture shows. Of very many, every nth is taken."""
    if not path.exists():
        raise HanbeolError(f"{path} does not exist")
    syllables = None if text is None else "".join(filter(is_syllable, read_text(text)))
    if syllables == "":
        raise HanbeolError("the text has no Hangul syllables")
    if is_font(path):
        return [Shown(glyph, None) for glyph in align(_of_font(path, syllables))]
    found = _of_glyph_images(path, syllables) or _of_pages(path, text)
    glyphs, boxes = zip(*evenly(found, MOST_SYLLABLES), strict=True)
    return list(map(Shown, align(glyphs), boxes))


def _of_font(path: Path, syllables: str | None) -> list[Glyph]:
    chars = "".join(evenly([*dict.fromkeys(syllables or PROBES)], MOST_SYLLABLES))
    face = read_faces(path, chars, may_substitute=not syllables)[:1]
    if not face:
        raise HanbeolError(f"{path} has no Hangul syllables" + (" of the text" if syllables else ""))
    if syllables and (lacking := set(chars) - {glyph.char for glyph in face[0].glyphs}):
        log.warning("%s lacks %s", path, "".join(sorted(lacking)))
    return face[0].glyphs


def _of_glyph_images(path: Path, syllables: str | None) -> list[tuple[Glyph, Box]]:
    files: Sequence[Path] = glyph_files(path) if path.is_dir() else [path]
    named = [file for file in files if is_syllable((parse_name(file.stem) or ("",))[0])]
    # The text of a line is more than the one syllable that its file may be named for.
    if syllables and len(syllables) != len(files) and not (named and path.is_dir()):
        return []
    from hanbeol.segmentation.gathering import Gathering

    gathered = Gathering(evenly(named, MOST_SYLLABLES) if named else files, syllables)
    for dropped in gathered.dropped if gathered.found else ():
        log.warning("left out %s: %s", dropped.file, dropped.reason)
    return [(each.glyph, each.glyph.box) for each in gathered.found]


def _of_pages(path: Path, text: StrPath | None) -> list[tuple[Glyph, Box]]:
    from hanbeol.intake.cutting import cut

    cuts = [each for each in cut(path, text=text).cuts if not each.fault and not each.aside]
    if not cuts:
        raise HanbeolError(
            f"found no whole syllable in {path}: give a sharper picture, and its text with --text"
        )
    return [(each.glyph, each.box) for each in cuts]
