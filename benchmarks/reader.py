"""The reader's accuracy on fonts and on glyph folders.

python benchmarks/reader.py FONT_OR_GLYPH_FOLDER... [--count 500] [--careful] [--weights FILE]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import indices, is_syllable
from hanbeol.intake.reader import read
from hanbeol.intake.reader.network import SHIPPED
from hanbeol.training.corpus import sample_syllables

COLUMNS = "syllable", "initial", "vowel", "final", "whole"


def syllables_of(source: Path, count: int, side: int = 96) -> list[Glyph]:
    """A glyph folder's syllables, or a seeded draw of a font's, up to half from outside KS X 1001."""
    if source.is_dir():
        return [glyph for glyph in read_glyphs(glyph_files(source))[0] if is_syllable(glyph.char)]
    font = FontFile(source)
    glyphs = font.draw(sample_syllables(font, count, seed=0), side)
    return [replace(glyph, source=glyph.char) for glyph in glyphs]


def hits(glyphs: list[Glyph], weights: Path, careful: bool) -> np.ndarray:
    """[glyphs, COLUMNS]"""
    readings = read(glyphs, weights, careful)
    jamo = np.equal([indices(char) for char in readings.best], [indices(glyph.char) for glyph in glyphs])
    return np.c_[jamo.all(1), jamo, readings.whole > readings.junk]


def show(name: str, found: np.ndarray) -> None:
    print(f"{name[-32:]:32}{len(found):7}", *(f"{share:8.2%}" for share in found.mean(0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=500, help="syllables from each font")
    parser.add_argument("--side", type=int, default=96, help="pixels a syllable, for fonts")
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    parser.add_argument("--careful", action="store_true", help="read as the quality control does")
    options = parser.parse_args()
    print(f"{'':32} glyphs", *(f"{column:>8}" for column in COLUMNS))
    results, seconds = [], 0.0
    for source in options.sources:
        glyphs = syllables_of(source, options.count, options.side)
        start = time.process_time()
        results.append(hits(glyphs, options.weights, options.careful))
        seconds += time.process_time() - start
        show(str(source), results[-1])
    show("all", np.concatenate(results))
    print(f"{1000 * seconds / sum(map(len, results)):.2f} ms of CPU a glyph")


if __name__ == "__main__":
    main()
