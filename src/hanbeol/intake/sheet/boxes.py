"""The writing in one box of a flattened sheet. Lengths are in millimetres, and areas in their squares."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey, ink_of
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.guides import SCALE, SPREAD, window
from hanbeol.intake.sheet.layout import Rect

PEN = 0.6
# How far outside its box a stroke is followed: a little way into the next box.
REACH = layout.GUTTER + 1.5
# A loose stroke this far above or below a box is its own, if it has this share of the pen's darkness.
HEADROOM, FIRM = 4.5, 0.6
# Ink this near to an edge is taken to touch it.
TOUCH = 0.17
IN_BOX = (slice(round(REACH * SCALE), -round(REACH * SCALE)),) * 2
# The least ink that is writing, and the least that is a part of it.
LEAST_WRITING, LEAST_BLOT = 0.8, 0.05
# Gaps this narrow do not count against a scribble's being solid.
SCRIBBLE_GAP = 0.4
# Darkness out of 255 from which a broad patch is a thing on the paper, and from which it is ink.
BROAD_THING, BROAD_INK = 40, 128
# The share of a box that such a thing must cover.
PATCH = 0.05

Choice = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Writing:
    ink: Grey
    """Within REACH of the box."""
    peak: float
    """The darkness, out of 255, of the darkest mark in the box that is more than a speck."""
    grain: float
    """The darkness that noise and show-through reach on the bare paper between its strokes."""
    solid: float
    """The radius of the largest disc that is all ink."""
    has_patch: bool
    """Whether something broad and darker than the paper lies on the box."""
    is_crossed: bool
    meets_prompt: bool

    @classmethod
    def of(cls, cell: int, char: str, dark: Grey, broad: Grey) -> Self:
        """`dark` is the darkness of strokes, and `broad` that of anything up to the size of a box."""
        box = layout.box(cell)
        rank = round(LEAST_WRITING * SCALE**2)
        peak = float(np.partition(dark[window(box.grown(-SPREAD))], -rank, axis=None)[-rank])
        blots = Blots.within(box.grown(REACH), dark)
        own, intruders = _own_blots(blots, box, peak)
        large = blots.areas(blots.rect) > LEAST_WRITING
        strokes = blots.mask(own | intruders)
        return cls(
            ink=np.where(cv2.dilate(strokes, np.ones((5, 5), np.uint8)), blots.ink, np.uint8(0)),
            peak=peak,
            grain=_grain(blots.dark, blots.mask(large)),
            solid=_solid_radius(strokes | (broad[window(blots.rect)] > BROAD_INK)),
            has_patch=bool(np.mean(broad[window(box)] > dark[window(box)].astype(int) + BROAD_THING) > PATCH),
            is_crossed=bool(intruders.any()),
            meets_prompt=bool(
                blots.areas(layout.prompt_ink(cell, char).grown(SPREAD + TOUCH))[own & large].any()
            ),
        )

    @property
    def has_ink(self) -> bool:
        return bool(np.count_nonzero(self.ink > 127) > LEAST_WRITING * SCALE**2)


@dataclass(frozen=True, eq=False)
class Blots:
    """The connected pieces of ink in a rectangle of the sheet. Label 0 is the paper."""

    rect: Rect
    dark: Grey
    ink: Grey
    labels: NDArray[np.int32]
    count: int

    @classmethod
    def within(cls, rect: Rect, dark: Grey) -> Self:
        ink = ink_of(dark[window(rect)], PEN * SCALE)
        count, labels = cv2.connectedComponents((ink > 127).view(np.uint8))
        return cls(rect, dark[window(rect)], ink, np.asarray(labels, np.int32), count)

    def mask(self, chosen: Choice) -> Grey:
        return np.asarray(chosen[self.labels], np.uint8)

    def areas(self, part: Rect) -> NDArray[np.float64]:
        """How much of each blot lies in `part`."""
        rows, columns = (
            slice(max(0, inner.start - outer.start), inner.stop - outer.start)
            for inner, outer in zip(window(part), window(self.rect), strict=True)
        )
        labels = self.labels[rows, columns]
        return np.bincount(labels[labels > 0], minlength=self.count) / SCALE**2


def _own_blots(blots: Blots, box: Rect, peak: float) -> tuple[Choice, Choice]:
    """Which blots are the box's writing, and which come into it from elsewhere."""
    whole, inside = blots.areas(blots.rect), blots.areas(box)
    near = box.grown(layout.GUTTER / 2)._replace(top=box.top - HEADROOM, height=box.height + 2 * HEADROOM)
    strays = (whole > blots.areas(blots.rect.grown(-TOUCH))) | (blots.areas(near) < whole / 2)
    # What is left of a guide is small, and lies wholly along it.
    on_guides = blots.areas(box.grown(SPREAD)) - blots.areas(box.grown(-SPREAD)) > 0.9 * whole
    counts = whole > np.where(on_guides, LEAST_WRITING, LEAST_BLOT)
    is_firm = np.bincount(blots.labels[blots.dark > FIRM * peak], minlength=blots.count) > 0
    return counts & ~strays & (is_firm | (inside > 0)), strays & (inside > LEAST_WRITING)


def _grain(dark: Grey, strokes: Grey) -> float:
    near = cv2.dilate(strokes, np.ones((2 * SCALE + 1,) * 2, np.uint8))
    bare = dark[IN_BOX][near[IN_BOX] == 0]
    return float(np.percentile(bare, 99)) if bare.size else 0.0


def _solid_radius(strokes: Grey) -> float:
    gap = np.ones((round(SCRIBBLE_GAP * SCALE),) * 2, np.uint8)
    filled = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, gap)
    return float(cv2.distanceTransform(np.pad(filled[IN_BOX], 1), cv2.DIST_L2, 3).max()) / SCALE
