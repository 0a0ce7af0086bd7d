"""Fill sheets, photograph them with the tests' simulator, and count and time what `cut` gets back.

python benchmarks/cut.py HAND... [--pages N] [--megapixels 12]

Each HAND is a font or a glyph folder, and writes `--pages` pages.
"""

import argparse
import logging
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sheet_simulator import score, trial

from hanbeol import cut
from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import KS_X_1001


def glyphs_of(hand: Path) -> list[Glyph]:
    if hand.is_dir():
        return read_glyphs(glyph_files(hand))[0]
    return FontFile(hand).draw(random.Random(hand.stem).sample(KS_X_1001, 300))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hands", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=1)
    parser.add_argument("--megapixels", type=float, default=12)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    # So that the first page's time is not PyTorch's import.
    import_module("hanbeol.intake.quality")
    total: Counter[str] = Counter()
    seconds: list[float] = []
    for hand in options.hands:
        glyphs = glyphs_of(hand)
        for _ in range(options.pages):
            with tempfile.TemporaryDirectory() as folder:
                photo, truth = trial(Path(folder), glyphs, len(seconds), options.megapixels)
                start = time.process_time()
                cutting = cut(photo)
                cutting.save(Path(folder, "glyphs"))
                seconds.append(time.process_time() - start)
            counts = score(cutting, truth)
            total.update(counts)
            print(
                hand.name,
                dict(counts),
                f"{seconds[-1]:.2f} s",
                *(d.reason for d in cutting.dropped),
                flush=True,
            )
    print(f"{dict(total)}: {total['right'] / total['written']:.2%} right")
    print(f"CPU time a page: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
