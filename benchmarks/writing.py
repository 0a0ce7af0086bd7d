"""Cut simulated pages of free writing, and print how many syllables come back right.

python benchmarks/writing.py FONTS [--pages 2] [--only lined]

A cut is damaged if it is the right syllable with ink lost or gained, and wrong if it is another.
The counts are before the quality control.
"""

import argparse
import logging
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sheet_simulator import Camera, photograph
from writing_simulator import PROSE, Hand, Written, aged, syllables, write

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.fonts import FontFile
from hanbeol.intake.cuts import Page
from hanbeol.intake.cutting import cut
from hanbeol.intake.writing import cut_writing
from hanbeol.training.corpus import find_fonts

# Each kind of page: its hand, how many characters it holds, and how it reaches us.
KINDS: dict[str, tuple[dict[str, Any], int, str]] = {
    "plain": ({"drift": 0.35}, 150, "photo"),
    "touching": ({"gap": -0.03, "leading": 1.2}, 190, "scan"),
    "lined": ({"ruling": "lined", "leading": 1.4, "pen": "blue"}, 170, "photo"),
    "black lines": ({"ruling": "lined", "leading": 1.4, "rule": 0.9}, 170, "scan"),
    "squared": ({"ruling": "squared", "rule": 0.25, "pen": "pencil"}, 150, "photo"),
    "close-up": ({"ruling": "lined", "size": 7}, 190, "close"),
    "boxes": ({"ruling": "boxes", "leading": 1.45, "rule": 0.6, "drift": 0}, 150, "photo"),
    "prompts": ({"ruling": "prompts", "leading": 2.3, "rule": 0.9, "drift": 0}, 70, "photo"),
    "corner prompts": ({"ruling": "corners", "leading": 2.3, "rule": 0.9, "drift": 0}, 70, "scan"),
    "old columns": (
        {"ruling": "columns", "vertical": True, "leading": 1.5, "rule": 0.85, "drift": 0},
        190,
        "old",
    ),
    "16 px": ({"leading": 1.5}, 170, "small"),
}


def pages(fonts: list[Path], kind: str, count: int) -> Iterator[tuple[str, Written, Page]]:
    settings, length, medium = KINDS[kind]
    for number in range(count):
        seed = list(KINDS).index(kind) + 100 * number
        rng = np.random.default_rng(seed)
        start = rng.integers(len(PROSE) - length)
        text = PROSE[start : start + length]
        text = syllables(text) if settings.get("drift") == 0 else text
        font = FontFile(fonts[(list(KINDS).index(kind) + number) % len(fonts)])
        written = write(text, font, Hand(seed=seed, **settings))
        if medium in ("photo", "close"):
            camera = Camera.random(rng, megapixels=5, turn=rng.uniform(-12, 12), curl=rng.uniform(0, 8))
            # A close-up leaves the paper's corners out of the picture.
            written = replace(written, camera=camera, shown=0.8 if medium == "close" else 1)
        page = (aged(written, seed) if medium == "old" else written).page(
            zoom=1 / 6 if medium == "small" else 0.7
        )
        yield text, written, page


def time_full_pages(font: FontFile) -> None:
    """The whole of `cut`, from a 12-megapixel JPEG of a lined A4 page to verified glyphs."""
    camera = Camera(megapixels=12, tilt=22, lean=40, turn=8, shadow=0.5, curl=6, blur=0.1)
    for text, size in (PROSE, 10), (3 * PROSE, 6.5):
        hand = Hand(size=size, gap=0.05, leading=1.4, ruling="lined")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "page.jpg")
            file.write_bytes(photograph(write(text, font, hand, (210, 297)).paper, camera))
            began = time.process_time()
            kept = len(cut(file, text=text).references)
        seconds = time.process_time() - began
        print(f"12 megapixels: {kept} of {len(syllables(text))} kept in {seconds:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "fonts", type=Path, help="a folder of fonts; those named hand-* are used if there are any"
    )
    parser.add_argument("--pages", type=int, default=2, help="of each kind")
    parser.add_argument("--only", choices=KINDS)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    fonts = find_fonts(options.fonts)
    fonts = [font for font in fonts if font.name.startswith("hand-")] or fonts
    print("| page | syllables | right | damaged | wrong | CPU s a page |\n|---|---|---|---|---|---|")
    for kind in [options.only] if options.only else KINDS:
        tally, seconds = Counter[str](), []
        for text, written, page in pages(fonts, kind, options.pages):
            began = time.process_time()
            try:
                cuts = [each for each in cut_writing([page], text) if not each.fault]
            except HanbeolError:
                cuts = []
            seconds.append(time.process_time() - began)
            tally.update(written.judge(cuts, page), all=len(syllables(text)))
        counts = " | ".join(str(tally[key]) for key in ("all", "right", "damaged", "wrong"))
        print(f"| {kind} | {counts} | {np.median(seconds):.1f} |", flush=True)
    if not options.only:
        time_full_pages(FontFile(fonts[0]))


if __name__ == "__main__":
    main()
