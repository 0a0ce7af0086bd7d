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

POINTS = 37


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
    }
