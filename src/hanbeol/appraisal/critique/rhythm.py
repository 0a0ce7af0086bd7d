"""Rhythm of width. A stroke may swell and thin, but each syllable should do so as the others do."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from hanbeol.appraisal.critique.aspect import (
    Aspect,
    Figure,
    Gauge,
    Note,
    frame,
    ring,
    root_mean_square,
    weightiest,
)
from hanbeol.appraisal.critique.letters import Floats, Letter, Letters
from hanbeol.appraisal.writing import Writing
from hanbeol.evaluation.geometry import stroke_widths
from hanbeol.glyphs.glyph import Box, Ink
from hanbeol.intake.writing.blots import blots_of

WEIGHT = Gauge(
    "width_spread",
    0.12,
    0.19,
    "The strokes' width varies by {:.0%} from one syllable to the next.",
    "Keep the same pressure from one syllable to the next, and load the brush before it runs dry.",
)
POOLS = Gauge(
    "pooled",
    0.02,
    0.08,
    "{:.0%} of the ink has pooled into blots.",
    "Wipe the brush or the nib before you start, and do not let it rest on the paper at a turn.",
)
FEWEST = 3
# A blot is this many times as wide as the broader strokes. A crossing is about 1.5 times.
BLOT = 2.1
# The logarithm of the ratio of widths at which a syllable is pointed out.
NOTED = 0.25
# In syllables: strokes that are finer count as this broad, and the distance between beads.
FINEST, BEADS = 0.04, 0.13
TITLE = "Rhythm of width"


class Pool(NamedTuple):
    centre: tuple[float, float]
    width: float


@dataclass(frozen=True, eq=False)
class Widths:
    by_letter: dict[Letter, Ink]
    """Across each one's strokes, at places along them."""
    fine: float
    broad: float
    depth: Ink
    """Over the writing: the distance to the nearest paper."""
    pools: list[Pool]

    @classmethod
    def of(cls, writing: Writing, letters: Letters) -> Self:
        by_letter = {letter: own for letter in letters.every if len(own := stroke_widths(letter.ink))}
        fine, broad = np.percentile(
            np.concatenate([*by_letter.values(), [writing.stroke]]), (15, 80)
        ).tolist()
        depth = np.asarray(
            cv2.distanceTransform((writing.ink > 127).view(np.uint8), cv2.DIST_L2, 5), np.float32
        )
        cores, pools = blots_of(2 * depth - 1 > BLOT * max(broad, FINEST * letters.size)), []
        for (left, top), (across, down), (x, y) in zip(
            cores.corners[1:], cores.sides[1:], cores.centres[1:], strict=True
        ):
            pools.append(
                Pool((x + 0.5, y + 0.5), 2 * float(depth[top : top + down, left : left + across].max()) - 1)
            )
        return cls(by_letter, fine, broad, depth, pools)


def rhythm(letters: Letters, widths: Widths) -> Aspect:
    if not widths.by_letter:
        return Aspect("rhythm", TITLE, [], legend="No stroke is long enough to measure.")
    pooled = sum(np.pi * pool.width**2 / 4 for pool in widths.pools) / np.count_nonzero(widths.depth)
    figures = [Figure(POOLS, min(1.0, float(pooled)))]
    notes = [_note_on(pool, widths.broad, letters) for pool in widths.pools]
    if len(widths.by_letter) >= FEWEST:
        ratios = np.log([np.median(own) for own in widths.by_letter.values()])
        ratios -= np.median(ratios)
        figures.insert(0, Figure(WEIGHT, root_mean_square(ratios)))
        for letter, ratio in zip(widths.by_letter, ratios, strict=True):
            says = f"its strokes are {abs(np.expm1(ratio)):.0%} too {'broad' if ratio > 0 else 'fine'}"
            notes.append(Note(letter.box, letter.char, says, abs(ratio) / NOTED, [frame(letter.box)]))
    legend = (
        f"Blue beads show the width: broad strokes are {widths.broad / widths.fine:.1f} times as wide as "
        "fine ones. A red ring is a blot, and a box an odd weight."
    )
    return Aspect("rhythm", TITLE, figures, weightiest(notes), _beads(widths.depth, letters.size), legend)


def _note_on(pool: Pool, broad: float, letters: Letters) -> Note:
    (x, y), radius = pool.centre, pool.width / 2 + 0.12 * letters.size
    nearest = min(
        letters.every, key=lambda letter: np.hypot(letter.box.centre[0] - x, letter.box.centre[1] - y)
    )
    says = f"a blot, {pool.width / broad:.1f} times as wide as a stroke"
    box = Box(x - radius, y - radius, x + radius, y + radius)
    return Note(box, nearest.char, says, pool.width / (BLOT * broad), [ring(pool.centre, radius)])


def _beads(depth: Ink, size: float) -> list[Floats]:
    """Circles that fill the strokes' width, one to each square of a grid."""
    y, x = np.nonzero((depth > 0) & (depth + 0.4 >= cv2.dilate(depth, np.ones((3, 3), np.uint8))))
    order = np.argsort(-depth[y, x], kind="stable")
    y, x, pitch = y[order], x[order], BEADS * size
    _, firsts = np.unique(y // pitch * depth.shape[1] + x // pitch, return_index=True)
    y, x = y[firsts], x[firsts]
    return list(np.c_[x, y][:, None] + 0.5 + depth[y, x][:, None, None] * ring((0, 0), 1)[::2])
