"""Time `hanbeol expand` in a new process, stage by stage, with references drawn from a font.

    python benchmarks/expand.py FONT [--references 10 40 400] [--formats ttf otf] [--partial]

`--partial` also completes the font's KS X 1001 subset. Peak memory needs Linux or macOS.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from fontTools import subset
from PIL import Image

from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.hangul import KS_X_1001

COMMAND = (
    "import logging, hanbeol.cli; logging.getLogger('hanbeol.timing').setLevel('DEBUG'); hanbeol.cli.main()"
)


def glyph_folder(font: FontFile, count: int, folder: Path) -> Path:
    folder.mkdir()
    chars = random.Random(0).sample([char for char in KS_X_1001 if char in font.inked], count)
    for glyph in align(font.draw(chars, 180)):
        Image.fromarray(np.uint8(255 - 255 * glyph.cell(256))).save(folder / f"{glyph.char}.png")
    return folder


def partial_font(font: FontFile, path: Path) -> Path:
    tables, subsetter = font.tables(), subset.Subsetter()
    subsetter.populate(text=KS_X_1001)
    subsetter.subset(tables)
    tables.save(path)
    return path


def timed(title: str, arguments: list[object]) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        lines = process.stderr.read().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("\n".join(lines))
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    busy = usage.ru_utime + usage.ru_stime
    print(f"{title}: {seconds:.1f} s, {busy:.1f} s of processor time, {peak / 1e6:.0f} MB peak")
    stages = [line.removesuffix(" s").rsplit(": ", 1) for line in lines if line.endswith(" s")]
    for name, taken in [
        *stages,
        ("start, import and exit", seconds - sum(float(taken) for _, taken in stages)),
    ]:
        print(f"  {float(taken):5.2f}  {name}")
    return seconds


def measure(title: str, source: Path, output: Path) -> None:
    timed(f"{title}, {output.suffix}", ["expand", source, "-o", output])
    size = sum(path.stat().st_size for path in (output, *output.rglob("*")) if path.is_file())
    print(f"  {size / 1e6:.2f} MB file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("font", type=Path)
    parser.add_argument("--references", type=int, nargs="*", default=[10, 40, 400])
    parser.add_argument("--formats", nargs="+", default=["ttf"])
    parser.add_argument("--partial", action="store_true")
    options = parser.parse_args()
    font = FontFile(options.font)
    with tempfile.TemporaryDirectory() as work:
        jobs = {f"{n} references": glyph_folder(font, n, Path(work, str(n))) for n in options.references}
        if options.partial:
            jobs["a partial font"] = partial_font(font, Path(work, "partial.ttf"))
        for title, source in jobs.items():
            for suffix in options.formats:
                measure(title, source, Path(work, f"made.{suffix}"))


if __name__ == "__main__":
    main()
