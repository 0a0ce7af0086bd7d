"""Mend the skeletons of syllables, up to the standard that the references set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hanbeol.engines.strokes.forms import DOTS, HIGH_BRANCH, Form
from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y
from hanbeol.engines.strokes.mending.clearance import STRICT, Gaps, Shapes, gaps_of, open_up
from hanbeol.engines.strokes.mending.features import MENDS, Mend, branch_lowered, distinct, tick_laid_flat
from hanbeol.engines.strokes.network import EMPTY, FIRST_VOWEL
from hanbeol.engines.strokes.topology import Topology
from hanbeol.hangul import FINALS, VOWELS

ALL_MENDS = frozenset(mend for mends in MENDS.values() for mend, _ in mends)
# In the cell: a mend that would move the references' own jamo this far is against their style.
AGAINST_STYLE = 0.5
# In radii: an end that stops between these distances short of its stroke leaves a crack, so it is drawn in.
CRACK = (0.8, 2.2)
# In radii: the farthest that a dot lies over or under its bar, and the paper that it needs there.
DOT_DISTANCE, DOT_ROOM = 2.0, 2.3


class Repaired(NamedTuple):
    points: Points
    errors: dict[int, str]
    """The kind of error in each syllable that could not be mended."""


@dataclass(frozen=True)
class Repair:
    topology: Topology
    forms: list[Form]
    mends: frozenset[Mend]
    gaps: Gaps
    over_flat_ticks: Sequence[str]
    """The vowels under which the tick of a final ㅊ or ㅎ lies flat."""

    @classmethod
    def strict(cls, topology: Topology, forms: list[Form]) -> Self:
        """For legibility before likeness."""
        return cls(
            topology, forms, ALL_MENDS - ({branch_lowered} if HIGH_BRANCH in forms else set()), STRICT, VOWELS
        )

    @classmethod
    def like(cls, references: Points, shapes: Shapes, topology: Topology, forms: list[Form]) -> Self:
        """What the writer does on purpose is no error."""
        mends = set()
        for mend in cls.strict(topology, forms).mends:
            shows = np.array(
                [any(mend is own for own, _ in MENDS.get(letter, ())) for letter in topology.letters]
            )[shapes]
            moves = np.abs(distinct(references, shapes, topology, {mend}) - references)[shows]
            if not shows.any() or np.median(moves.max((1, 2))) < AGAINST_STYLE:
                mends.add(mend)
        return cls(topology, forms, frozenset(mends), gaps_of(references, shapes, topology), "ㅜ")

    def __call__(self, points: Points, shapes: Shapes) -> Repaired:
        """Of syllables [count, 3, n, 3]."""
        points = distinct(points, shapes, self.topology, self.mends)
        vowels = [FIRST_VOWEL + VOWELS.index(vowel) for vowel in self.over_flat_ticks]
        for final in EMPTY + FINALS.index("ㅊ"), EMPTY + FINALS.index("ㅎ"):
            rows = np.flatnonzero(np.isin(shapes[:, 1], vowels) & (shapes[:, 2] == final))
            points[rows, 2] = tick_laid_flat(points[rows, 2], self.topology.stroke_of[final])
        gaps, has_dots = self.gaps, DOTS in self.forms
        for shape in np.unique(shapes).tolist():
            mend = _dots_drawn_in if has_dots and FIRST_VOWEL <= shape < EMPTY else _without_cracks
            points[shapes == shape] = mend(points[shapes == shape], shape, self.topology)
        if has_dots:
            room = DOT_ROOM * float(np.median(points[:, 1, 0, RADIUS]))
            gaps = gaps | {"branch": (max(gaps["branch"][0], room), np.inf)}
        return Repaired(points, open_up(points, shapes, self.topology, gaps))


def _dots_drawn_in(vowels: Points, shape: int, topology: Topology) -> Points:
    """The tip of a branch may lie in a consonant, but a dot there is lost."""
    for joint, way in zip(topology.joints[shape], topology.across[shape], strict=True):
        own = topology.stroke_of[shape] == topology.stroke_of[shape, joint.argmax()]
        if joint.any() and abs(way[Y]) > abs(way[X]):
            gap, farthest = joint @ vowels[..., :2] @ way, DOT_DISTANCE * vowels[:, 0, RADIUS]
            vowels[:, own, :2] -= (gap - gap.clip(-farthest, farthest))[:, None, None] * way
    return vowels


def _without_cracks(parts: Points, shape: int, topology: Topology) -> Points:
    for joint, way in zip(topology.joints[shape], topology.across[shape], strict=True):
        if joint.any():
            end = int(joint.argmax())
            inner = end + 1 if topology.leg_of[shape, end] >= 0 else end - 1
            gap, radius = joint @ parts[..., :2] @ way, parts[:, end, RADIUS]
            is_crack = ((parts[:, inner, :2] - parts[:, end, :2]) @ way * gap > 0) & (
                np.abs(gap) < CRACK[1] * radius
            )
            parts[:, end, :2] -= (is_crack * (gap - gap.clip(-CRACK[0] * radius, CRACK[0] * radius)))[
                :, None
            ] * way
    return parts
