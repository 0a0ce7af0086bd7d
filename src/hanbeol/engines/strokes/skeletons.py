"""The plain skeletons as tensors. A weights file carries its own copy, so it outlives changes here.

A shape is a jamo in one role, or one of the extras. A character is three shapes: its initial, its
vowel and its final, or an extra and two empty ones.
"""

from itertools import pairwise

import numpy as np
import torch

from hanbeol.engines.strokes import jamo, latin
from hanbeol.engines.strokes.notation import Stroke
from hanbeol.engines.strokes.spline import ring_matrix
from hanbeol.hangul import EXTRAS, FINALS, INITIALS, LONE_JAMO, VOWELS, layout, syllable

POINTS, JOINTS = 37, 12
# In a shape's own box.
TOUCHING = 0.35


def plain_skeletons() -> dict[str, torch.Tensor]:
    """The tables that `Network` describes."""
    shapes = [jamo.strokes(char) if char else [] for char in (*INITIALS, *VOWELS, *FINALS)]
    shapes += [jamo.lone(char) if char in LONE_JAMO else latin.strokes(char) for char in EXTRAS]
    rows = [_tables(strokes) for strokes in shapes]
    tables = {name: torch.from_numpy(np.stack([row[name] for row in rows])) for name in rows[0]}
    layouts = [layout(syllable(0, vowel, final)) for vowel in range(len(VOWELS)) for final in (0, 1)]
    places = [[jamo.within(bounds) for bounds in jamo.LAYOUTS[each]] for each in layouts]
    return tables | {"places": torch.tensor([*places, [((1, 1), (0, 0))] * 3])}


def _tables(strokes: list[Stroke]) -> dict[str, np.ndarray]:
    plain, rounding = np.zeros((POINTS, 2), np.float32), np.eye(POINTS, dtype=np.float32)
    stroke_of, leg_of = np.full((2, POINTS), -1, np.int16)
    in_ring, start = np.zeros(POINTS, bool), 0
    for number, stroke in enumerate(strokes):
        count = len(stroke.points)
        span = slice(start, start + count)
        plain[span], stroke_of[span], in_ring[span] = stroke.points, number, stroke.is_ring
        for first, last in pairwise(stroke.corners):
            leg_of[start + first : start + last] = leg_of.max() + 1
        if stroke.is_ring:
            rounding[span, span] = ring_matrix(count, np.linspace(0, 1, count))
        start += count
    return {
        "plain": plain,
        "stroke_of": stroke_of,
        "leg_of": leg_of,
        "in_ring": in_ring,
        "rounding": rounding,
        **_joints(plain, stroke_of, leg_of),
    }


def _joints(plain: np.ndarray, stroke_of: np.ndarray, leg_of: np.ndarray) -> dict[str, np.ndarray]:
    """Where the end of a stroke lies on another, and the way across that one."""
    points, is_end = plain @ (1, 1j), np.diff(stroke_of, prepend=-2).astype(bool) | (leg_of < 0)
    steps = np.roll(points, -1) - points + 1e-6
    shares = ((points[:, None] - points) / steps).real.clip(0, 1)
    crosses = np.abs(np.sin(np.angle(np.where(leg_of < 0, np.roll(steps, 1), steps)[:, None] / steps))) > 0.4
    gaps = np.abs(points[:, None] - points - shares * steps)
    gaps[~(crosses & (leg_of >= 0) & (stroke_of[:, None] != stroke_of))] = np.inf
    ends = np.flatnonzero(is_end & (stroke_of >= 0) & (gaps.min(1) < TOUCHING))[:JOINTS]
    joints, across = np.zeros((JOINTS, POINTS), np.float32), np.zeros((JOINTS, 2), np.float32)
    for row, (end, other) in enumerate(zip(ends, gaps[ends].argmin(1), strict=True)):
        joints[row, [end, other, other + 1]] = 1, shares[end, other] - 1, -shares[end, other]
        across[row] = np.array([-steps[other].imag, steps[other].real]) / np.abs(steps[other])
    return {"joints": joints, "across": across}
