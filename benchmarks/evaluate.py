"""Time `hanbeol evaluate` in a new process, stage by stage, on a font that is made from ten glyphs of FONT.

    python benchmarks/evaluate.py FONT [--neural] [--folders]

FONT should have all 11,172 syllables. The run writes the report and the CSV file too. `--neural` adds
a run with LPIPS and FID, and `--folders` one on both fonts as folders of 128 px images.
Processor time and peak memory need Linux or macOS.
"""

import argparse
import tempfile
from pathlib import Path

from expand import glyph_folder, timed
from PIL import Image

import hanbeol
from hanbeol.evaluation.sources import open_source
from hanbeol.glyphs.fonts import FontFile


def as_folder(font: Path, folder: Path) -> Path:
    folder.mkdir()
    source = open_source(font)
    for char, cell in zip(source.syllables, source.cells(source.syllables, side=128), strict=True):
        Image.fromarray(255 - cell).save(folder / f"{char}.png")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("font", type=Path)
    parser.add_argument("--neural", action="store_true")
    parser.add_argument("--folders", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work, truth = Path(name), options.font
        hanbeol.expand(glyph_folder(FontFile(truth), 10, work / "references")).save(made := work / "made.ttf")
        jobs = {"two fonts": [made, "--truth", truth, "--no-neural"]}
        if options.neural:
            jobs["with LPIPS and FID"] = [made, "--truth", truth]
        if options.folders:
            folders = as_folder(made, work / "made"), as_folder(truth, work / "true")
            jobs["two folders"] = [folders[0], "--truth", folders[1], "--no-neural"]
        outputs = ["--keep-references", "-o", work / "report.html", "--csv", work / "glyphs.csv"]
        for title, arguments in jobs.items():
            timed(title, ["evaluate", *arguments, *outputs])


if __name__ == "__main__":
    main()
