"""Test data made from Debian's fonts-nanum, and judges that use none of our code."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import ots
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

NANUM = Path("/usr/share/fonts/truetype/nanum")
GOTHIC, MYEONGJO, BOLD = NANUM / "NanumGothic.ttf", NANUM / "NanumMyeongjo.ttf", NANUM / "NanumSquareB.ttf"
# Made from a font that the shipped weights have never seen.
EXAMPLE = Path(__file__).parents[1] / "examples" / "pen"
PHRASE = "봄날햇빛귀여운꽃정원"


@cache
def face(font, size):
    return ImageFont.truetype(str(font), size, layout_engine=ImageFont.Layout.BASIC)


def picture(font, char, size=120):
    """Black on white, drawn by FreeType, with the origin always at the same place."""
    image = Image.new("L", (size * 3 // 2, size * 3 // 2), 255)
    ImageDraw.Draw(image).text((size // 4, size * 9 // 8), char, font=face(font, size), fill=0, anchor="ls")
    return image


def write_glyphs(folder, font, chars, size=120):
    folder.mkdir(exist_ok=True)
    for char in chars:
        picture(font, char, size).save(folder / f"{char}.png")
    return folder


def shape(image, side=80):
    """The ink of a black-on-white picture, stretched to fill a square."""
    ink = image.point(lambda value: 255 - value)
    box = ink.point(lambda value: 255 * (value > 127)).getbbox()
    return np.asarray(ink.crop(box).resize((side, side), Image.Resampling.BICUBIC)) > 127


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def distance(a, b):
    """The mean distance from each one's ink to the other's."""
    return (ndimage.distance_transform_edt(~a)[b].mean() + ndimage.distance_transform_edt(~b)[a].mean()) / 2


def partial_font(font, chars):
    options = subset.Options(layout_features=["*"], name_IDs=["*"], name_languages=["*"], notdef_outline=True)
    tables, subsetter = TTFont(font), subset.Subsetter(options)
    subsetter.populate(text=chars)
    subsetter.subset(tables)
    return tables


def assert_sanitises(path):
    done = ots.sanitize(str(path), capture_output=True)
    assert done.returncode == 0, done.stderr


def run(*arguments, **options):
    command = [sys.executable, "-m", "hanbeol", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert "Traceback" not in done.stderr
    return done
