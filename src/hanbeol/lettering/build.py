"""Make the label font from NanumBarunGothic.ttf, as Debian's fonts-nanum has it.

python -m hanbeol.lettering.build /usr/share/fonts/truetype/nanum/NanumBarunGothic.ttf
"""

import sys

from fontTools import subset
from fontTools.ttLib import TTFont

from hanbeol.lettering import LABEL_CHARS, LABEL_FONT

COPYRIGHT = 0
# A subset is a modified version, so the licence forbids it the reserved name Nanum.
NAMES = {
    1: "Hanbeol Label",
    2: "Regular",
    4: "Hanbeol Label",
    6: "HanbeolLabel",
    13: "This Font Software is licensed under the SIL Open Font License, Version 1.1.",
    14: "https://openfontlicense.org",
}


def build(source: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=[COPYRIGHT]))
    subsetter.populate(text=LABEL_CHARS)
    subsetter.subset(font)
    for name_id, text in NAMES.items():
        font["name"].setName(text, name_id, platformID=3, platEncID=1, langID=0x409)
    font.save(LABEL_FONT)


if __name__ == "__main__":
    build(sys.argv[1])
