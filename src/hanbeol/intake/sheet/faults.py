"""Whether a box is empty, spoilt or good, by what can be seen without reading it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from hanbeol.errors import HanbeolError
from hanbeol.intake.ink import DARKEST_PAPER, Grey
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.boxes import Writing
from hanbeol.intake.sheet.guides import SCALE, window
from hanbeol.intake.sheet.layout import Rect

# A box is empty if its darkest mark is under this, out of 255, or under this share of the page's pen.
FAINTEST, FAINTEST_SHARE = 30, 0.3
# A mark must be this many times darker than the grain to be seen at all, and to be cut cleanly.
SEEN_OVER_GRAIN, CLEAN_OVER_GRAIN = 1.8, 3.0
# A blacked-out box holds a solid disc of this radius in millimetres, and this many times the page's usual.
SCRIBBLE_RADIUS, SCRIBBLE_OVER_USUAL = 3.4, 1.7
# The share of a box's guides that may be out of sight.
MOST_UNSEEN = 0.12
# How many times its printed area a dot may be smeared over. A Gaussian blur of 0.45 mm gives this.
MOST_SMEAR = 1.7

BLACKED_OUT = "blacked out"
HIDDEN = "hidden: part of its box is covered or outside the picture"
BLURRED = "blurred: this part of the picture is out of focus"
GRAINY = "too faint for the light: it cannot be told from the grain of the picture"
CROSSED = "joined to ink outside its box"
CLIPPED = "lost strokes: it runs into the printed character above its box"


@dataclass(frozen=True)
class View:
    """How well a box can be seen, judged by the print around it."""

    lost_dots: int
    smear: float
    unseen_guides: float

    @classmethod
    def of(cls, cell: int, dark: Grey, found_dots: frozenset[int], unseen_guides: float) -> Self:
        dots = layout.dots_around(cell)
        smears = [_smear(dark, dot) for dot in dots if dot in found_dots]
        return cls(len(dots) - len(smears), median(smears or [1.0]), unseen_guides)


@dataclass(frozen=True)
class Hand:
    """The limits that a page's own writing sets for each of its boxes."""

    faintest: float
    most_solid: float

    @classmethod
    def of(cls, boxes: Sequence[Writing]) -> Self:
        written = list(filter(cls(FAINTEST, SCRIBBLE_RADIUS).wrote, boxes)) or boxes
        return cls(
            max(FAINTEST, FAINTEST_SHARE * median(box.peak for box in written)),
            max(SCRIBBLE_RADIUS, SCRIBBLE_OVER_USUAL * median(box.solid for box in written)),
        )

    def wrote(self, box: Writing) -> bool:
        return box.has_ink and box.peak > max(self.faintest, SEEN_OVER_GRAIN * box.grain)

    def fault(self, box: Writing, view: View) -> str | None:
        is_blurred = view.smear > MOST_SMEAR
        if view.lost_dots > 1:
            return BLURRED if is_blurred else HIDDEN
        if box.solid > self.most_solid and not box.is_crossed:
            return BLACKED_OUT
        # Guides also vanish under correction tape and a phone's noise filter, so they alone prove nothing.
        if view.unseen_guides > MOST_UNSEEN and (view.lost_dots or box.has_patch) and not is_blurred:
            return HIDDEN
        if not self.wrote(box):
            return None
        if is_blurred:
            return BLURRED
        if box.peak < CLEAN_OVER_GRAIN * box.grain:
            return GRAINY
        return CROSSED if box.is_crossed else CLIPPED if box.meets_prompt else None


def refuse_spoilt(name: str, flat: Grey, views: Sequence[View], faults: Sequence[str | None]) -> None:
    """Raise an error for a page that is too dark or too blurred as a whole."""
    is_dark = np.percentile(flat[::SCALE, ::SCALE], 90) < DARKEST_PAPER
    if is_dark or faults.count(GRAINY) > len(faults) / 2:
        raise HanbeolError(
            f"{name} is too dark for its writing to show: photograph it again in daylight or under a lamp, "
            "or write with a darker pen"
        )
    if median(view.smear for view in views) > MOST_SMEAR:
        raise HanbeolError(f"{name} is too blurred to use: hold the camera still, and photograph it again")


def _smear(dark: Grey, dot: int) -> float:
    """The area that a dot's darkness would cover at its peak, over the area that was printed."""
    patch = dark[window(Rect(*layout.DOTS[dot], 0, 0).grown(3 * layout.DOT_RADIUS))].astype(float)
    patch -= np.median([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    return float(patch.sum() / max(np.percentile(patch, 99), 1) / (np.pi * (layout.DOT_RADIUS * SCALE) ** 2))
