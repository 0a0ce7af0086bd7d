"""A round of plain pictures, and ratings files for it."""

import csv
import io

import numpy as np

from hanbeol.panel.key import Item, Key
from hanbeol.panel.page import Round
from hanbeol.panel.questionnaire import TYPEFACE
from hanbeol.reporting.pages import png_uri

MARKUP = "=<img src=x onerror=alert(1)>\"&'</script>"
HEADER = ["rater", "item", "label", *TYPEFACE.keys, "comment", "version"]


def grey(shade):
    return png_uri(np.full((8, 8), shade, np.uint8))


def plain_round(sources=("a.ttf", MARKUP), labels="가나다라마바", questionnaire=TYPEFACE):
    """Each picture has a shade of its own. The measure `ssim` rises along the labels."""
    items = [
        Item(source, label, f"kind {row // 2}", grey(20 * number + row), {"ssim": (row + number) / 10})
        for number, source in enumerate(sources)
        for row, label in enumerate(labels)
    ]
    references = dict.fromkeys(sources, (grey(200), grey(201)))
    return Round(Key.blinding(items, questionnaire, 0, {"lpips": "it was switched off"}), references)


def rows_of(key, rater, scores, comment=""):
    """From scores [items, criteria]. The comment is on the first item."""
    return [
        [rater, item.id, item.label, *("" if np.isnan(s) else int(s) for s in own), comment * (row == 0), 1]
        for row, (item, own) in enumerate(zip(key.items, scores, strict=True))
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()
