"""The detector's average precision at IoU 0.5, against programmatic boxes.

python benchmarks/elements.py --structured FONT... --semi FONT... --hand FONT... [--picture boxes.png]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision.ops import box_iou

from hanbeol.anatomy import SHIPPED
from hanbeol.anatomy.boxes import Boxes
from hanbeol.anatomy.detecting import candidates, ready_detector
from hanbeol.anatomy.drawing import boxed
from hanbeol.anatomy.examples import Examples
from hanbeol.anatomy.kinds import NAMES
from hanbeol.engines.strokes.network import Network
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.glyph import CELL, Glyph
from hanbeol.threads import workers

GROUPS = "structured", "semi", "hand"
# The picture has this many syllables of each font, in this many columns.
PICTURED, COLUMNS, TILE = 2, 6, 150


def average_precision(pairs: list[tuple[Boxes, Boxes]], kind: int) -> float:
    """As PASCAL VOC has it since 2010: the area under the precision's upper envelope."""
    verdicts, truths = [], 0
    for found, true in pairs:
        found, true = found.rows(found.kinds == kind), true.rows(true.kinds == kind)
        overlaps, taken = (
            box_iou(torch.from_numpy(found.corners), torch.from_numpy(true.corners)).numpy(),
            set(),
        )
        truths += len(true.kinds)
        for row in np.argsort(-found.scores):
            best = int(overlaps[row].argmax()) if overlaps.size and overlaps[row].max() >= 0.5 else None
            verdicts.append((found.scores[row], best is not None and best not in taken))
            taken.add(best)
    hits = np.array([hit for _, hit in sorted(verdicts, key=lambda verdict: -verdict[0])], bool)
    precision = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return float(precision[hits].sum() / truths)


def picture(shown: list[tuple[np.ndarray, Boxes, Boxes]]) -> Image.Image:
    """Each syllable with its programmatic boxes, and then with the confident detections."""
    page = Image.new("RGB", (2 * TILE * COLUMNS, TILE * -(-len(shown) // COLUMNS)), "white")
    for number, (pixels, found, true) in enumerate(shown):
        glyph = Glyph("", pixels, (0, 0), CELL / len(pixels), None, "")
        for half, boxes in enumerate([true, found.rows(found.scores >= 0.5)]):
            page.paste(
                boxed(glyph, boxes, TILE), ((2 * (number % COLUMNS) + half) * TILE, number // COLUMNS * TILE)
            )
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for group in GROUPS:
        parser.add_argument(f"--{group}", type=Path, nargs="+", required=True, metavar="FONT")
    parser.add_argument("--count", type=int, default=120, help="syllables a font")
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    prior, detector = Network.load(), ready_detector(options.weights)

    def measured(path: Path) -> list[tuple[np.ndarray, Boxes, Boxes]]:
        pictures, true = Examples.of(FontFile(path), prior, 1, options.count)
        return list(zip(pictures, candidates(pictures, detector), true, strict=True))

    with workers() as pool:
        by_group = {group: list(pool.map(measured, getattr(options, group))) for group in GROUPS}
    print(f"| | fonts | boxes | mAP | {' | '.join(NAMES)} |")
    for group, fonts in (by_group | {"print": by_group["structured"] + by_group["semi"]}).items():
        pairs = [(found, true) for font in fonts for _, found, true in font]
        precisions = [average_precision(pairs, kind) for kind in range(len(NAMES))]
        boxes, each = sum(len(true.kinds) for _, true in pairs), " | ".join(f"{p:.2f}" for p in precisions)
        print(f"| {group} | {len(fonts)} | {boxes:,} | {np.mean(precisions):.3f} | {each} |")
    if options.picture:
        rng, fonts = np.random.default_rng(0), [font for fonts in by_group.values() for font in fonts]
        picture([font[row] for font in fonts for row in rng.choice(len(font), PICTURED)]).save(
            options.picture
        )


if __name__ == "__main__":
    main()
