"""Other skeletons for jamo that people write in more than one way.

Bending cannot lead from one form to another, so each is tried on the references by itself. The
jamo of a family change together: a tick that stands upright on ㅎ does so on ㅊ too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes import jamo
from hanbeol.engines.strokes.geometry import RADIUS, Points, Y
from hanbeol.engines.strokes.network import EMPTY, FIRST_EXTRA
from hanbeol.engines.strokes.notation import parse
from hanbeol.engines.strokes.topology import Topology, atoms

# When a jamo's box is fitted to its points, the strokes that a form replaces count for this much.
REPLACED = 0.02
# A dot lies this share of the way out along the branch that it replaces, and is this much fatter.
DOT_PLACE, DOT_WEIGHT = 0.9, 1.2
# The share of the way down its stem at which a raised branch leaves it.
RAISED = 0.3

Redraw = Callable[[Points, str], Points]


@dataclass(frozen=True, eq=False)
class Form:
    family: str
    name: str
    redraws: dict[str, Redraw]
    """By jamo: from its points [count, n, 3] and its letter, its points in this form."""
    is_for_finals: bool = False


def _strokes(first: int, notation: str, points: Points, letter: str) -> Points:
    """With these strokes in place of the plain ones from `first` on, in the box that the rest mark out."""
    plain = [stroke.points for stroke in jamo.strokes(letter)]
    new = np.concatenate([stroke.points for stroke in parse(notation)])
    start = sum(map(len, plain[:first]))
    changed, terms = (
        slice(start, start + len(new)),
        np.pad(np.concatenate(plain), ((0, 0), (0, 1)), constant_values=1),
    )
    weights = np.ones((len(terms), 1))
    weights[changed] = REPLACED
    mapping = np.c_[new, np.ones(len(new))] @ np.linalg.pinv(weights * terms) * weights.T
    points[:, changed, :2] = mapping @ points[..., :2]
    return points


def _dots(points: Points, letter: str) -> Points:
    long, branches = (parse(text, steps) for text, steps in zip(jamo.VOWELS[letter], (5, 2), strict=True))
    stems, start = (
        np.concatenate([stroke.points for stroke in long]),
        sum(len(stroke.points) for stroke in long),
    )
    for branch in branches:
        own = slice(start, start + len(branch.points))
        clear = np.linalg.norm(branch.points[[0, -1], None] - stems, axis=2).min(1)
        # Between two stems, as in ㅐ, the dot goes in the middle.
        share = 0.5 if clear.max() < 2 else DOT_PLACE if clear[1] > clear[0] else 1 - DOT_PLACE
        first, last = points[:, [own.start]], points[:, [own.stop - 1]]
        points[:, own] = (
            first + (last - first) * (share + np.linspace(-0.06, 0.06, len(branch.points)))[:, None]
        )
        points[:, own, RADIUS] = DOT_WEIGHT * points[:, : len(stems), RADIUS].mean(1, keepdims=True)
        start = own.stop
    return points


def _branch_raised(points: Points, letter: str) -> Points:
    upright = atoms(letter)[1]
    stem, *_, branch = jamo.strokes(upright.letter)
    top, foot = (points[:, [upright.points.start + at], Y] for at in (0, len(stem.points) - 1))
    points[:, upright.points.stop - len(branch.points) : upright.points.stop, Y] = top + RAISED * (foot - top)
    return points


def _drawn(
    family: str, name: str, notations: dict[str, tuple[int, str]], is_for_finals: bool = False
) -> Form:
    redraws: dict[str, Redraw] = {letter: partial(_strokes, *new) for letter, new in notations.items()}
    return Form(family, name, redraws, is_for_finals)


DOTS = Form("branch", "dot vowels", {v: _dots for v, (_, branches) in jamo.VOWELS.items() if branches})
HIGH_BRANCH = Form("ㅝ", "ㅝ with a high branch", dict.fromkeys("ㅝㅞ", _branch_raised))
FORMS = (
    _drawn("tick", "flat ticks", {"ㅊ": (0, "2.6,-0.8 6.8,-0.8"), "ㅎ": (0, "2.6,-0.9 7.4,-0.9")}),
    _drawn("tick", "upright ticks", {"ㅊ": (0, "4.7,-0.8 4.7,2.6"), "ㅎ": (0, "5,-0.9 5,2.2")}),
    _drawn("ㅈ", "two-stroke ㅈ", {
        "ㅈ": (1, "9,0 ~5.2,5.6 -0.5,10; 5.2,5.4 10.3,9.7"),
        "ㅊ": (2, "9,2.6 ~5.2,6.8 -0.5,10.4; 5.2,6.7 10.3,10.2"),
    }),
    _drawn("ㅈ", "three-stroke ㅈ", {
        "ㅈ": (1, "4.8,0 ~3.8,5.4 -0.5,10; 4.7,3.4 10.3,9.9"),
        "ㅊ": (2, "4.8,2.6 ~3.7,6.6 -0.5,10.4; 4.7,5 10.3,10.3"),
    }),
    _drawn("ㄹ", "cursive ㄹ", {"ㄹ": (0, "0,0.4 9.6,0 6,4.4 2.6,7 0,10 10,9.9")}),
    # It starts above the box, as a plain ㄹ settles on its lower Z. An initial has no room for that.
    _drawn("ㄹ", "zigzag ㄹ", {"ㄹ": (0, "0,-2.6 8.6,-2.6 2,2.5 9,2.7 0,10 10,9.9")}, is_for_finals=True),
    _drawn("ㅂ", "cursive ㅂ", {"ㅂ": (0, "-1,1 3,10; 10.6,-0.6 7.6,10; 1.4,5.4 9,4.6; 3,10 7.6,10")}),
    _drawn("ㅌ", "ㅌ with a loose top", {"ㅌ": (2, "0,5 0,10 10,9.9")}),
    DOTS,
    HIGH_BRANCH,
)  # fmt: skip


def places(form: Form, shape: int, topology: Topology) -> list[tuple[str, slice]]:
    """The jamo within a shape that a form changes, and their points."""
    if form.is_for_finals and not EMPTY < shape < FIRST_EXTRA:
        return []
    letter = topology.letters[shape]
    parts = atoms(letter)
    if letter in form.redraws:
        return [(letter, slice(parts[-1].points.stop))]
    return [(atom.letter, atom.points) for atom in parts if atom.letter in form.redraws]


def in_forms(points: Points, shapes: NDArray[np.int64], forms: Iterable[Form], topology: Topology) -> Points:
    """Parts [..., n, 3] of these shapes, redrawn."""
    points = points.copy()
    for form in forms:
        for shape in np.unique(shapes).tolist():
            for letter, own in places(form, shape, topology):
                points[shapes == shape, own] = form.redraws[letter](points[shapes == shape, own], letter)
    return points
