"""The segmenter's mean IoU against the jamo that a font's own contours give.

python benchmarks/segment.py FONT... [--count 150] [--weights FILE]
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from contours import layers, separable

from hanbeol.engines.strokes.network import Network
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import layout
from hanbeol.segmentation import split_jamo
from hanbeol.segmentation.labels import SLIP, label
from hanbeol.segmentation.network import SHIPPED
from hanbeol.segmentation.roles import Split, divided, snapped
from hanbeol.training.corpus import sample_syllables

# A font with fewer separable syllables than this does not count as one whose contours separate the jamo.
FEWEST = 50
# Each push takes the jamo this share of the way to their common centre.
PUSH, MOST_PUSHES = 0.02, 25
# For each layout, in shares of the ink's box: the initial's right and bottom, and the final's top.
BOXES = ((0.58, 1, 1), (1, 0.52, 1), (0.62, 0.48, 1), (0.6, 0.58, 0.58), (1, 0.35, 0.62), (0.62, 0.35, 0.64))
METHODS = "segmenter", "skeletons", "boxes"
KINDS = "all", "apart", "touching", "pushed"


def iou(split: Split, truth: np.ndarray) -> float:
    """The mean over a syllable's jamo. Ink in which two overlap is owed to both."""
    pairs = [(part.pixels > 127, layer > 127) for part, layer in zip(split, truth, strict=True)]
    return float(np.mean([(a & b).sum() / (a | b).sum() for a, b in pairs if (a | b).any()]))


def touches(truth: np.ndarray) -> bool:
    """Whether one blob of the ink holds two jamo."""
    blobs = cv2.connectedComponents((merged(truth) > 127).view(np.uint8))[1]
    return any(a & b for a, b in combinations([set(np.unique(blobs[layer > 127])) for layer in truth], 2))


def merged(truth: np.ndarray) -> np.ndarray:
    return truth.sum(0).clip(max=255).astype(np.uint8)


def pushed(truth: np.ndarray) -> np.ndarray:
    """The jamo moved towards each other until two touch, and then by one push more."""
    centres = np.array([np.argwhere(layer if layer.any() else merged(truth)).mean(0) for layer in truth])
    ways = np.argwhere(merged(truth)).mean(0) - centres

    def after(pushes: int) -> np.ndarray:
        shifts = np.rint(pushes * PUSH * ways[:, ::-1])
        moves = zip(truth, shifts, strict=True)
        return np.stack([cv2.warpAffine(a, np.c_[np.eye(2), shift], a.shape[::-1]) for a, shift in moves])

    return after(next((n for n in range(MOST_PUSHES) if touches(after(n))), MOST_PUSHES) + 1)


def by_boxes(glyph: Glyph) -> Split:
    """The baseline: fixed boxes for each layout, with blobs snapped as the labels' are."""
    right, bottom, top = BOXES[layout(glyph.char)]
    left_edge, top_edge, width, height = cv2.boundingRect(glyph.pixels)
    y, x = np.indices(glyph.pixels.shape)
    x, y = (x - left_edge) / width, (y - top_edge) / height
    roles = np.where(y >= top, 2, (x >= right) | (y >= bottom)).astype(np.uint8)
    return divided(glyph, snapped(roles, glyph.pixels, SLIP))


def scores(glyphs: list[Glyph], truths: list[np.ndarray], weights: Path) -> np.ndarray:
    """[glyphs, METHODS]"""
    splits = split_jamo(glyphs, weights), label(glyphs, Network.load(), 0), map(by_boxes, glyphs)
    return np.array([list(map(iou, own, truths)) for own in splits]).T


def against_contours(font: FontFile, count: int, weights: Path) -> tuple[int, dict[str, np.ndarray]]:
    """How many syllables are separable, and the scores of a seeded draw of them, by kind."""
    roles = separable(font)
    if len(roles) < FEWEST:
        return len(roles), {}
    glyphs = font.draw(random.Random(0).sample(sorted(roles), min(count, len(roles))))
    truths = [layers(glyph, roles[glyph.char]) for glyph in glyphs]
    plain, is_touching = scores(align(glyphs), truths, weights), np.array(list(map(touches, truths)))
    truths = list(map(pushed, truths))
    crowded = [replace(glyph, pixels=merged(truth)) for glyph, truth in zip(glyphs, truths, strict=True)]
    found = plain, plain[~is_touching], plain[is_touching], scores(align(crowded), truths, weights)
    return len(roles), dict(zip(KINDS, found, strict=True))


def against_skeletons(font: FontFile, count: int, weights: Path) -> tuple[float, float]:
    """On any of a font's syllables: the IoU with the programmatic labels, and the CPU seconds a glyph."""
    glyphs = align(font.draw(sample_syllables(font, count, seed=0)))
    split_jamo(glyphs[:1], weights)
    start = time.process_time()
    splits = split_jamo(glyphs, weights)
    seconds = (time.process_time() - start) / len(glyphs)
    labels = [np.stack([part.pixels for part in split]) for split in label(glyphs, Network.load(), 0)]
    return float(np.mean(list(map(iou, splits, labels)))), seconds


def show(name: str, found: np.ndarray) -> None:
    print(f"{name:36}{len(found):7}", *(f"{mean:10.4f}" for mean in (found.mean(0) if len(found) else ())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=150, help="syllables from each font")
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    options = parser.parse_args()
    print(f"{'':36} glyphs", *(f"{method:>10}" for method in METHODS))
    by_kind, agreements = defaultdict(list), []
    for font in map(FontFile, options.fonts):
        separable_count, found = against_contours(font, options.count, options.weights)
        agreements.append(against_skeletons(font, options.count // 3, options.weights))
        print(f"{font.path.stem}: {separable_count} separable, {agreements[-1][0]:.4f} with the skeletons")
        for kind, rows in found.items():
            by_kind[kind].append(rows)
            show(f"  {kind}", rows)
    for kind, rows in by_kind.items():
        show(f"{len(rows)} fonts, {kind}", np.concatenate(rows))
    agreement, seconds = np.mean(agreements, 0)
    print(
        f"{len(agreements)} fonts: {agreement:.4f} with the skeletons, {1000 * seconds:.2f} ms of CPU a glyph"
    )


if __name__ == "__main__":
    main()
