"""What an engine hands to the font compiler: outlines, and syllables composed of them.

Coordinates are floats with y upwards, at about the size of a 1,000-unit em. All glyphs share one
scale and one baseline. The compiler settles the exact size, the baseline and the side bearings.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import CELL, INK_SIDE

# The median syllable of Nanum Gothic in a 1,000-unit em: its longer side, and its middle's height.
EM_SIDE, EM_MIDDLE = 920.0, 321.0
EM_PER_CELL = EM_SIDE / INK_SIDE


def cell_to_em(points: NDArray[np.floating]) -> NDArray[np.float64]:
    """Points [..., 2] of the cell, in a design's coordinates."""
    return (points - np.float64(CELL / 2)) * (EM_PER_CELL, -EM_PER_CELL) + (500.0, EM_MIDDLE)


@dataclass(frozen=True, eq=False)
class Outline:
    """Closed quadratic contours as TrueType stores them: clockwise around ink, and not overlapping.

    Two off-curve points in a row imply an on-curve point midway. Each contour starts on the curve.
    """

    points: NDArray[np.float64]
    """[n, 2]"""
    on_curve: NDArray[np.bool_]
    """[n]"""
    ends: NDArray[np.intp]
    """The index of each contour's last point."""

    def moved(self, scale: float, dx: float, dy: float) -> Self:
        """The same outline, scaled about the origin and then shifted."""
        return type(self)(self.points * scale + (dx, dy), self.on_curve, self.ends)


class Component(NamedTuple):
    part: str
    dx: float
    dy: float


@dataclass(frozen=True)
class Design:
    """Each character is in `composites` or in `outlines`, never in both."""

    parts: dict[str, Outline]
    """By a name that is also a legal glyph name. Some may be unused."""
    composites: dict[str, tuple[Component, ...]]
    outlines: dict[str, Outline]
