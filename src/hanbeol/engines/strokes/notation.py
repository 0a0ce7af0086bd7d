"""A short notation for the centre lines of a letter.

Strokes are parted by `;`. A stroke lists its points as `x,y`: each is an end or a corner, unless
`~` marks it as a point that a curve passes through. `O x,y rx,ry` is a ring, and a lone point is
a dot. So `0,0 0,9 9,9` is ㄴ, and `0,0 ~2,7 9,9` is a bend.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.spline import spline_matrix

RING_POINTS = 13


@dataclass(frozen=True, eq=False)
class Stroke:
    points: NDArray[np.float64]
    """[n, 2]"""
    corners: tuple[int, ...]
    """The indices of the ends and the corners. The smooth stretch between two of them is a leg."""
    is_ring: bool = False


@cache
def parse(text: str, steps: int = 3) -> list[Stroke]:
    """The strokes, with each straight leg cut into `steps` segments so that it can bend."""
    return [_stroke(stroke.split(), steps) for stroke in text.split(";")]


def placed(strokes: list[Stroke], scale: tuple[float, float], shift: tuple[float, float]) -> list[Stroke]:
    return [replace(stroke, points=stroke.points * scale + shift) for stroke in strokes]


def _stroke(words: list[str], steps: int) -> Stroke:
    given = np.array([word.lstrip("~").split(",") for word in words if word != "O"], float)
    if words[0] == "O":
        turn = np.linspace(0, 2 * np.pi, RING_POINTS)
        return Stroke(given[0] + given[1] * np.c_[np.cos(turn), np.sin(turn)], (0, RING_POINTS - 1), True)
    if len(given) == 1:
        return Stroke(given + np.array([[-0.04, 0.04], [0.04, -0.04]]), (0, 1))
    points, corners = [given[:1]], [0]
    for first, last in pairwise(i for i, word in enumerate(words) if not word.startswith("~")):
        through = given[first : last + 1]
        knots = np.r_[0, np.linalg.norm(np.diff(through, axis=0), axis=1).cumsum()]
        count = steps if len(through) == 2 else len(through) + len(through) // 2
        points.append(spline_matrix(knots, np.linspace(0, knots[-1], count + 1)[1:]) @ through)
        corners.append(corners[-1] + count)
    return Stroke(np.concatenate(points), tuple(corners))
