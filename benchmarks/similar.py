"""How often a search finds a font from a noisy picture of ten of its syllables, and its other weights.

python benchmarks/similar.py FONT... --among FOLDER --manifest manifest.csv [--trials 10] [--time]

The manifest has the columns file and family.
"""

import argparse
import csv
import logging
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hanbeol import HanbeolError
from hanbeol.anatomy.specimen import read_specimen
from hanbeol.glyphs.faces import read_faces
from hanbeol.hangul import KS_X_1001
from hanbeol.similarity.description import ELEMENT_SHARES, Description
from hanbeol.similarity.index import Entry, Index, fonts_among
from hanbeol.similarity.search import ranked
from hanbeol.similarity.weighting import weights_for
from hanbeol.threads import workers

SYLLABLES = 10


def noisy_picture(font: Path, text: str, rng: np.random.Generator, path: Path) -> None:
    """A line with syllables of 32 to 64 pixels: tilted, unevenly lit, blurred, grainy and saved as a JPEG."""
    face = ImageFont.truetype(font, 160, layout_engine=ImageFont.Layout.BASIC)
    large = Image.new("L", (round(face.getlength(text)) + 320, 520))
    ImageDraw.Draw(large).text((160, 260), text, 255, face, "lm")
    large = large.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC)
    side = np.median([glyph.box.side for glyph in read_faces(font, text)[0].glyphs]) * 160 / 128
    zoom = rng.uniform(32, 64) / side
    ink = cv2.resize(
        np.asarray(large, np.float32) / 255, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
    )
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.0))
    light = np.linspace(*rng.uniform(180, 245, 2), ink.shape[1])
    grey = light * (1 - rng.uniform(0.75, 0.95) * ink) + rng.normal(0, rng.uniform(4, 12), ink.shape)
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(path, quality=int(rng.integers(50, 90)))


def pictured(font: Path, trial: int, folder: Path) -> tuple[Path, str]:
    rng = np.random.default_rng([trial, *font.stem.encode()])
    text, path = (
        "".join(rng.choice(list(KS_X_1001), SYLLABLES, replace=False)),
        folder / f"{font.stem}-{trial}.jpg",
    )
    noisy_picture(font, text, rng, path)
    return path, text


def described(picture: Path, text: str, index: Index) -> Description | None:
    try:
        return index.describer([shown.glyph for shown in read_specimen(picture, text)])
    except HanbeolError as error:
        print(f"refused, which counts as a miss: {error}", file=sys.stderr)
        return None


def order(query: Description | None, entries: list[Entry], features: str) -> list[str]:
    return [match.path.stem for match in ranked(query, entries, weights_for(None), features)] if query else []


def timed(fonts: list[Path], among: Path, folder: Path) -> None:
    def seconds(*arguments: object) -> float:
        command = [
            sys.executable,
            "-m",
            "hanbeol",
            "similar",
            *arguments,
            "--among",
            among,
            "--cache",
            folder / "cache",
        ]
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - start

    count, (picture, text) = len(fonts_among([among])), pictured(fonts[0], 0, folder)
    print(f"indexing {count} fonts: {seconds(fonts[0]) / count:.3f} s a font, with the start of the command")
    queries = {
        "an indexed font": [fonts[0]],
        "a font, with a report": [fonts[0], "-o", folder / "report.html"],
        "a picture": [picture, "--text", text],
        "a picture, with a report": [picture, "--text", text, "-o", folder / "report.html"],
    }
    for name, arguments in queries.items():
        print(f"{name}: {np.median([seconds(*arguments) for _ in range(3)]):.2f} s")


def measured(
    fonts: list[Path], trials: int, entries: list[Entry], family: dict[str, str], index: Index, folder: Path
) -> None:
    def pictures(fonts: list[Path], trials: int) -> list[tuple[str, Description | None]]:
        def one(font: Path, trial: int) -> tuple[str, Description | None]:
            return font.stem, described(*pictured(font, trial, folder), index)

        with workers() as pool:
            return list(pool.map(one, *zip(*product(fonts, range(trials)), strict=True)))

    def has_kin(own: str, found: list[str]) -> bool:
        """The font itself takes one of the three places."""
        return any(name != own and family[name] == family[own] for name in found[:3])

    sizes = Counter(family[entry.path.stem] for entry in entries)
    kindred = [entry for entry in entries if sizes[family[entry.path.stem]] > 1]
    _ = index.describer
    queries = pictures(fonts, trials)
    of_kindred = (
        [(each.path.stem, each.description) for each in kindred],
        pictures([e.path for e in kindred], 1),
    )
    print(f"{len(queries)} pictures, {len(entries)} fonts, of which {len(kindred)} have another weight")
    print("| features | first | in the first five | another weight in three: of a font | of a picture |")
    for features in ELEMENT_SHARES:
        orders = [(name, order(query, entries, features)) for name, query in queries]
        shares = [np.mean([name in found[:count] for name, found in orders]) for count in (1, 5)]
        shares += [
            np.mean([has_kin(name, order(query, entries, features)) for name, query in each])
            for each in of_kindred
        ]
        print(f"| {features} | {' | '.join(f'{share:.1%}' for share in shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, nargs="+")
    parser.add_argument("--among", type=Path, required=True)
    parser.add_argument("--manifest", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=10, help="pictures of each font")
    parser.add_argument("--cache", type=Path, help="keep the index here")
    parser.add_argument("--time", action="store_true", help="only time the command")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with options.manifest.open(encoding="utf-8") as file:
        family = {Path(row["file"]).stem: row["family"] for row in csv.DictReader(file)}
    with tempfile.TemporaryDirectory() as folder:
        if options.time:
            timed(options.fonts, options.among, Path(folder))
        else:
            index = Index(options.cache or folder)
            entries, _ = index.entries(fonts_among([options.among]))
            measured(options.fonts, options.trials, entries, family, index, Path(folder))


if __name__ == "__main__":
    main()
