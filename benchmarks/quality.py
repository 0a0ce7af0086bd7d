"""How often quality control drops a good glyph, and how often it catches a spoiled one.

python benchmarks/quality.py FONT_OR_GLYPH_FOLDER... [--references 10] [--count 200]

Each source's syllables are shuffled and dealt into sets. Each set is verified as it is, and then once
for each way of spoiling it.
"""

import argparse
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from reader import syllables_of

from hanbeol.glyphs.glyph import Glyph
from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import FINALS, INITIALS, VOWELS, indices, syllable
from hanbeol.intake.quality import verify

# Takes a set, and gives the glyphs that replace its first ones.
Spoiler = Callable[[list[Glyph], Generator], list[Glyph]]


def swapped(glyphs: list[Glyph], rng: Generator) -> list[Glyph]:
    return [replace(glyphs[0], char=glyphs[1].char), replace(glyphs[1], char=glyphs[0].char)]


def off_by_one(glyphs: list[Glyph], rng: Generator) -> list[Glyph]:
    return [replace(glyph, char=glyphs[place - 1].char) for place, glyph in enumerate(glyphs)]


def one_jamo_wrong(glyphs: list[Glyph], rng: Generator) -> list[Glyph]:
    places, role = list(indices(glyphs[0].char)), rng.integers(3)
    choices = len((INITIALS, VOWELS, FINALS)[role])
    places[role] = (places[role] + rng.integers(1, choices)) % choices
    return [replace(glyphs[0], char=syllable(*places))]


def on_pixels(spoil: Callable[[np.ndarray, int, Generator], None]) -> Spoiler:
    """From a function that draws on a picture, given the pen's width."""

    def spoiler(glyphs: list[Glyph], rng: Generator) -> list[Glyph]:
        pixels = glyphs[0].pixels.copy()
        spoil(pixels, max(1, round(pen_width(pixels > 127))), rng)
        return [replace(glyphs[0], pixels=pixels)]

    return spoiler


def cut_off(pixels: np.ndarray, pen: int, rng: Generator) -> None:
    """40% of the picture, from one side."""
    turned = np.rot90(pixels, rng.integers(4))
    turned[: round(0.4 * len(turned))] = 0


def piece_lost(pixels: np.ndarray, pen: int, rng: Generator) -> None:
    """One connected piece, if there are several, or else as `cut_off`."""
    count, labels = cv2.connectedComponents((pixels > 127).view(np.uint8))
    if count <= 2:
        cut_off(pixels, pen, rng)
    else:
        pixels[cv2.dilate((labels == rng.integers(1, count)).view(np.uint8), np.ones((3, 3))) > 0] = 0


def broken(pixels: np.ndarray, pen: int, rng: Generator) -> None:
    """A third of the ink, in patches half as wide as the pen."""
    noise = cv2.GaussianBlur(rng.standard_normal(pixels.shape), (0, 0), max(0.6, pen / 4))
    pixels[noise < np.quantile(noise, 1 / 3)] = 0


def blot(pixels: np.ndarray, pen: int, rng: Generator) -> None:
    """A disc 45% as wide as the glyph."""
    centre = rng.uniform(0.25, 0.75, 2) * pixels.shape[::-1]
    cv2.circle(pixels, centre.astype(int).tolist(), round(0.225 * max(pixels.shape)), 255, -1)


def scribbled(pixels: np.ndarray, pen: int, rng: Generator) -> None:
    """Six lines of the same pen."""
    cv2.polylines(pixels, [(rng.random((7, 2)) * pixels.shape[::-1]).astype(np.int32)], False, 255, pen)


SPOILERS: dict[str, Spoiler] = {
    "two labels swapped": swapped,
    "all labels off by one": off_by_one,
    "one jamo wrong": one_jamo_wrong,
    "cut off": on_pixels(cut_off),
    "a piece lost": on_pixels(piece_lost),
    "broken contours": on_pixels(broken),
    "a blot": on_pixels(blot),
    "scribbled over": on_pixels(scribbled),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--references", type=int, default=10, help="glyphs in a set")
    parser.add_argument("--count", type=int, default=200, help="syllables from each font")
    options = parser.parse_args()
    logging.disable()
    rng, seconds = np.random.default_rng(0), 0.0
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for source in options.sources:
        glyphs = syllables_of(source, options.count)
        rng.shuffle(glyphs)
        for first in range(0, len(glyphs) - 1, options.references):
            good = glyphs[first : first + options.references]
            start = time.process_time()
            verdicts = {"good": verify(good)}
            seconds += time.process_time() - start
            for name, spoil in SPOILERS.items():
                spoiled = spoil(good, rng)
                verdicts[name] = verify(spoiled + good[len(spoiled) :])[: len(spoiled)]
            for name, found in verdicts.items():
                outcomes[name].update(
                    "dropped" if v.fault else "warned" if v.doubt else "kept" for v in found
                )
            for verdict in verdicts["good"]:
                if verdict.fault:
                    print(f"false drop in {source}: {verdict.glyph.char}: {verdict.fault}")
    print(f"{'':24} glyphs dropped  warned")
    for name, counts in outcomes.items():
        shares = (f"{counts[outcome] / counts.total():7.2%}" for outcome in ("dropped", "warned"))
        print(f"{name:24}{counts.total():7}", *shares)
    print(f"{1000 * seconds / outcomes['good'].total():.2f} ms of CPU a glyph")


if __name__ == "__main__":
    main()
