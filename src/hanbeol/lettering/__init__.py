"""Printed Korean for sheets and labels, the same on every machine and with no font installed.

`python -m hanbeol.lettering.build` makes the bundled font. Its licence is in OFL.txt.
"""

import unicodedata
from functools import cache
from pathlib import Path

from PIL import ImageFont

from hanbeol.hangul import EXTRAS, SYLLABLES

LABEL_FONT = Path(__file__).with_name("HanbeolLabel.ttf")
LABEL_CHARS = " " + EXTRAS + SYLLABLES


@cache
def label_font(size: int) -> ImageFont.FreeTypeFont:
    # The basic layout does not depend on which system libraries Pillow finds.
    return ImageFont.truetype(LABEL_FONT, size, layout_engine=ImageFont.Layout.BASIC)


def legible(text: str) -> str:
    """`text` with each character that the font lacks spelled as its code point."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(char if char in LABEL_CHARS else f"U+{ord(char):04X}" for char in composed)


def wrapped(text: str, font: ImageFont.FreeTypeFont, width: int) -> list[str]:
    """Lines of at most `width` pixels. A longer word has a line to itself."""
    lines = [""]
    for word in text.split():
        if lines[-1] and font.getlength(lines[-1] + word) > width:
            lines.append("")
        lines[-1] += word + " "
    return lines
