"""Read glyph images, each named for its character."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import mean

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Dropped, Glyph
from hanbeol.glyphs.images import Picture, open_image
from hanbeol.glyphs.names import is_passed_over, parse_name
from hanbeol.hangul import is_syllable

MOST_FILES = 50_000
# In pixels. A syllable this small is a blot, whatever it was meant to be.
SMALLEST_SYLLABLE = 8
# A border that is nearly all one shade is paper. A tight crop's is not, and there the darker shade
# is taken for paper only if it covers more than a heavy face's ink does.
CLEAR_BORDER, MOSTLY_DARK = 0.85, 0.58


def glyph_files(folder: Path) -> list[Path]:
    """The files directly in a folder, but for those that systems leave there."""
    try:
        files = [path for path in folder.iterdir() if not is_passed_over(path) and not path.is_dir()]
    except OSError as error:
        raise HanbeolError(f"cannot read {folder}: {error.strerror}") from error
    if len(files) > MOST_FILES:
        raise HanbeolError(f"{folder} has {len(files):,} files, and a glyph folder may have {MOST_FILES:,}")
    return sorted(files)


def read_glyphs(files: Iterable[Path]) -> tuple[list[Glyph], list[Dropped]]:
    """The glyphs, by character and then by sample number, and the files that gave none."""
    named, dropped = [], []
    for file in files:
        if name := parse_name(file.stem):
            named.append((name, file))
        else:
            dropped.append(Dropped(str(file), "unnamed: name it for its character, as in 가.png or AC00.png"))

    # A crop that does not show which shade is ink is read both ways, and the others settle it.
    readings: list[dict[bool, Glyph]] = []
    darkness = []
    for (char, _), file in sorted(named, key=lambda item: item[0]):
        try:
            picture = Picture.of(open_image(file))
        except HanbeolError as error:
            dropped.append(Dropped(str(file), str(error).removeprefix(f"{file}: ")))
            continue
        if picture is None:
            dropped.append(Dropped(str(file), "blank: it shows no ink"))
            continue
        readings.append(
            {is_light: _glyph(char, picture, is_light, file) for is_light in _polarities(picture)}
        )
        if is_syllable(char):
            darkness.append((picture.dark_border + picture.dark_area) / 2)

    mostly_light_ink, glyphs = bool(darkness) and mean(darkness) > MOSTLY_DARK, []
    for reading in readings:
        glyph = reading.get(mostly_light_ink) or reading[not mostly_light_ink]
        if is_syllable(glyph.char) and glyph.box.side < SMALLEST_SYLLABLE:
            dropped.append(Dropped(glyph.source, "blank: it shows only a speck"))
        else:
            glyphs.append(glyph)
    return glyphs, dropped


def _polarities(picture: Picture) -> tuple[bool, ...]:
    """Whether the ink is the lighter shade: the answers that the picture allows."""
    if picture.dark_border < 1 - CLEAR_BORDER and picture.dark_area < 0.7:
        return (False,)
    # A tight ㅁ or a ruled frame inks the whole border, but little of the area.
    return (True,) if picture.dark_border > CLEAR_BORDER and picture.dark_area > 0.55 else (False, True)


def _glyph(char: str, picture: Picture, is_light: bool, file: Path) -> Glyph:
    glyph = Glyph.from_ink(char, picture.ink(is_light), str(file))
    glyph = glyph.moved(picture.size[0] / picture.darkness.shape[1], 0, 0)
    return replace(glyph, frame=glyph.frame and picture.size)
