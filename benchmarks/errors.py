"""How many errors of each kind `evaluate` finds, and how many it sees in sound fonts.

    python benchmarks/errors.py FONT... [--count 1000] [--each 10] [--picture spoiled.png]

Of each font, `--count` syllables are drawn, and `--each` of them spoiled in each way by a program.
Fonts whose names start with hand- are reported apart.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hanbeol.evaluation.errors import KINDS, errors_among, read_cells
from hanbeol.evaluation.sources import open_source
from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import FINALS, INITIALS, VOWELS, indices, syllable

# In pixels of the cell.
STRAY_LENGTH, LOST_LENGTH, CUT_WIDTH, SHIFT = 20, 14, 3, 10


def pieces(cell):
    """A mask of each connected piece that holds a tenth of the ink, if there are several."""
    count, labels = cv2.connectedComponents(np.uint8(cell > 127))
    masks = [labels == label for label in range(1, count)]
    return [mask for mask in masks if 0.1 < mask.sum() / (cell > 127).sum() < 0.9]


def grown(mask):
    return cv2.dilate(np.uint8(mask), np.ones((3, 3))) > 0


def runs(cell, rng):
    """The level or the upright strokes without their crossings, and which of the two."""
    ink, is_level = np.uint8(cell > 127), rng.random() < 0.5
    line = np.ones((1, int(1.5 * pen_width(cell > 127)) + 3 | 1))
    level, upright = (cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel) > 0 for kernel in (line, line.T))
    count, labels = cv2.connectedComponents(np.uint8(level & ~upright if is_level else upright & ~level))
    masks = [labels == label for label in range(1, count)]
    return [mask for mask in masks if mask.any(0 if is_level else 1).sum() >= LOST_LENGTH], is_level


def stroke_lost(cell, rng):
    masks, _ = runs(cell, rng)
    return cell * ~grown(masks[rng.integers(len(masks))]) if masks else None


def stroke_added(cell, rng):
    start = rng.choice(np.argwhere(cell > 127))[::-1]
    end = start + STRAY_LENGTH * rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
    line = stroke(cell, start, end)
    return np.maximum(cell, line) if (cell[line > 127] < 128).mean() > 0.7 else None


def stroke(cell, start, end):
    width = max(round(4 * pen_width(cell > 127)), 1)
    large = cv2.line(np.zeros((400, 400), np.uint8), (4 * start).tolist(), (4 * end).tolist(), 255, width)
    return cv2.resize(large, (100, 100), interpolation=cv2.INTER_AREA)


def piece_lost(cell, rng):
    masks = pieces(cell)
    return cell * ~grown(masks[rng.integers(len(masks))]) if masks else None


def stroke_cut(cell, rng):
    masks, is_level = runs(cell, rng)
    if not masks:
        return None
    mask = masks[rng.integers(len(masks))]
    along = np.indices(cell.shape)[1 if is_level else 0]
    return cell * ~(grown(grown(mask)) & (np.abs(along - round(along[mask].mean())) < CUT_WIDTH / 2))


def pieces_joined(cell, rng):
    masks = pieces(cell)
    if len(masks) < 2:
        return None
    first, second = (np.argwhere(masks[n])[:, ::-1] for n in rng.permutation(len(masks))[:2])
    distances = np.linalg.norm(first[:, None] - second, axis=2)
    near, far = np.unravel_index(distances.argmin(), distances.shape)
    return np.maximum(cell, stroke(cell, first[near], second[far])) if distances.min() < SHIFT else None


def piece_moved(cell, rng):
    masks = pieces(cell)
    if not masks:
        return None
    piece = cell * grown(masks[rng.integers(len(masks))])
    outwards = np.argwhere(piece > 127).mean(0) - np.argwhere(cell > 127).mean(0)
    axis = np.abs(outwards).argmax()
    shift = np.eye(2, 3)
    shift[1 - axis, 2] = SHIFT * np.sign(outwards[axis])
    return np.maximum(cell - piece, cv2.warpAffine(piece, shift, cell.shape))


SPOILERS = stroke_lost, stroke_added, piece_lost, stroke_cut, pieces_joined, piece_moved


def trial(font, count, each):
    """The syllables, their cells, and what was done to each."""
    rng, source = np.random.default_rng(0), open_source(font)
    chars = rng.permutation(list(source.syllables))[:count].tolist()
    cells, done, rows = source.cells(chars), ["sound"] * len(chars), iter(range(len(chars)))
    for spoil in SPOILERS:
        name = spoil.__name__.replace("_", " ")
        while done.count(name) < each and (row := next(rows, None)) is not None:
            if (spoiled := spoil(cells[row], rng)) is not None:
                cells[row], done[row] = spoiled, name
    for row, _ in zip(rows, range(each), strict=False):
        places, role = list(indices(chars[row])), rng.integers(3)
        choices = len((INITIALS, VOWELS, FINALS)[role])
        places[role] = (places[role] + rng.integers(1, choices)) % choices
        chars[row], done[row] = syllable(*places), "another jamo"
    return chars, cells, done


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fonts", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--each", type=int, default=10)
    parser.add_argument("--picture", type=Path, help="one spoiled glyph of each font in each way")
    options = parser.parse_args()
    found, strips = defaultdict(Counter), []
    for font in options.fonts:
        chars, cells, done = trial(font, options.count, options.each)
        group = "hand" if font.name.startswith("hand-") else "print"
        for way, error in zip(done, errors_among(chars, cells, read_cells(cells)), strict=True):
            found[group, way][error and error.kind] += 1
        strips.append(np.hstack([cells[done.index(way)] for way in dict.fromkeys(done) if way != "sound"]))
    print("| fonts | glyph | count | " + " | ".join(KINDS) + " | any |")
    for (group, way), kinds in sorted(found.items()):
        shares = [kinds[kind] / kinds.total() for kind in KINDS]
        print(f"| {group} | {way} | {kinds.total():,} |", *(f"{s:.1%} |" for s in (*shares, sum(shares))))
    if options.picture:
        width = max(strip.shape[1] for strip in strips)
        padded = [np.pad(strip, ((0, 0), (0, width - strip.shape[1]))) for strip in strips]
        Image.fromarray(255 - np.vstack(padded)).save(options.picture)


if __name__ == "__main__":
    main()
