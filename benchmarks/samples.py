"""Cut the sample pages with no option but their text, and print what comes back.

python benchmarks/samples.py SAMPLES [--save FOLDER]

A label is right if the cut looks more like that character's image in the set's `glyphs/` than like any
other. The photos have no such images: there the labels must spell the text from left to right and top
to bottom. For the historical pages, look at the contact sheets that --save writes.
"""

import argparse
import logging
import time
from importlib import import_module
from pathlib import Path

import cv2
import numpy as np

from hanbeol import cut
from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import is_syllable
from hanbeol.intake.cuts import Cut
from hanbeol.intake.reader import read
from hanbeol.intake.transcription import tokens_of

SETS = (
    "photos/line-rgba.png",
    "photos/five-lines.jpg",
    "marker-grid/*.jpg",
    "tablet-28/Styleimg.pdf",
    "historical/eonhae-traced.jpg",
    "historical/tongnip-notice.png",
    "historical/eonhae-leaf.png",
)
# The correlation that two crops of one piece of ink reach, and a printed prompt does not.
SAME_INK = 0.8


def thumbnails(glyphs: list[Glyph]) -> np.ndarray:
    rows = []
    for glyph in glyphs:
        x, y, width, height = cv2.boundingRect((glyph.pixels > 127).view(np.uint8))
        small = cv2.resize(glyph.ink[y : y + height, x : x + width], (32, 32), interpolation=cv2.INTER_AREA)
        small = cv2.GaussianBlur(small, (0, 0), 1.2).ravel()
        rows.append((small - small.mean()) / np.linalg.norm(small - small.mean()))
    return np.array(rows)


def right_by_images(cuts: list[Cut], folder: Path) -> int:
    truth = read_glyphs(glyph_files(folder))[0]
    likeness = thumbnails([each.glyph for each in cuts]) @ thumbnails(truth).T
    return sum(
        truth[row.argmax()].char == each.glyph.char and row.max() > SAME_INK
        for each, row in zip(cuts, likeness, strict=True)
    )


def right_by_order(cuts: list[Cut], syllables: list[str]) -> int:
    side = np.median([each.box.side for each in cuts])
    downwards = sorted(cuts, key=lambda each: each.box.centre[1])
    rows = np.cumsum(np.diff([each.box.centre[1] for each in downwards], prepend=0) > side)
    ordered = sorted(zip(rows, downwards, strict=True), key=lambda pair: (pair[0], pair[1].box.left))
    return sum(each.glyph.char == char for (_, each), char in zip(ordered, syllables, strict=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--save", type=Path, help="write each glyph folder in this one")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    import_module("hanbeol.intake.cutting")
    print("| pages | syllables | references | right | read as labelled | aside | dropped | CPU s a page |")
    print("|---|---|---|---|---|---|---|---|")
    for pattern in SETS:
        files = sorted(options.samples.glob(pattern))
        folder, own_text = files[0].parent, files[0].with_suffix(".txt")
        text = own_text if own_text.exists() else folder / "text.txt"
        began = time.process_time()
        made = cut(*files, text=text)
        seconds = (time.process_time() - began) / len(files)
        if options.save:
            made.save(options.save / files[0].stem)
        syllables = [token.char for token in tokens_of(text.read_text("utf-8")) if is_syllable(token.char)]
        kept = [each for each in made.cuts if not each.fault and not each.aside]
        right: int | str = "see the sheet"
        if not own_text.exists():
            right = right_by_images(kept, folder / "glyphs")
        elif folder.name == "photos":
            right = right_by_order([each for each in made.cuts if each.glyph.char], syllables)
        agreed = sum(
            g.char == best for g, best in zip(made.references, read(made.references).best, strict=True)
        )
        aside = len(made.cuts) - len(kept) - len(made.dropped)
        counts = len(syllables), len(kept), right, agreed, aside, len(made.dropped), f"{seconds:.1f}"
        print(f"| `{pattern}` | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    main()
