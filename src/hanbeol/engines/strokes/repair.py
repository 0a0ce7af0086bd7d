"""Keep the consonants of a syllable clear of its vowel. Distances are in units of the cell."""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.features import distinct, tick_laid_flat
from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y, beside, used_range
from hanbeol.engines.strokes.network import EMPTY, FIRST_VOWEL
from hanbeol.engines.strokes.topology import Topology
from hanbeol.hangul import FINALS, FLAT_VOWELS, UPRIGHT_VOWELS, VOWELS, WRAPPING_VOWELS

# The paper between a vowel's long stroke and a consonant, and that where a branch must show in it.
GAP, BRANCH_GAP = 1.4, 2.8
# The share of a push that moves the consonant. The rest squeezes it, by this share of its size at most.
MOVED, MOST_SQUEEZE = 0.45, 0.15


def open_up(points: Points, shapes: NDArray[np.int64], topology: Topology) -> Points:
    """Syllables [count, 3, n, 3], with distinct jamo, and their vowels' strokes clear of the consonants."""
    points = distinct(points, shapes, topology)
    for final in EMPTY + FINALS.index("ㅊ"), EMPTY + FINALS.index("ㅎ"):
        rows = np.flatnonzero((shapes[:, 1] == FIRST_VOWEL + VOWELS.index("ㅜ")) & (shapes[:, 2] == final))
        points[rows, 2] = tick_laid_flat(points[rows, 2], topology.stroke_of[final])
    for shape, vowel in enumerate(VOWELS, FIRST_VOWEL):
        flat, upright = tuple(WRAPPING_VOWELS.get(vowel, vowel * 2))
        # Which consonant, clear of which stroke, along which axis, to which side, and by how much.
        rules = []
        if flat in FLAT_VOWELS:
            rules += [
                (0, 0, Y, -1, BRANCH_GAP if flat in "ㅗㅛ" else GAP),
                (2, 0, Y, 1, BRANCH_GAP if flat in "ㅜㅠ" else GAP),
            ]
        if upright in UPRIGHT_VOWELS:
            stem = 0 if vowel == upright else 1 if flat == "ㅡ" else 2
            rules.append((0, stem, X, -1, BRANCH_GAP if vowel in "ㅓㅔㅕㅖ" else GAP))
        if vowel in "ㅝㅞ":
            rules.append((2, int(topology.stroke_of[shape].max()), Y, 1, GAP / 2))
        for role, stroke, axis, side, gap in rules:
            rows = np.flatnonzero((shapes[:, 1] == shape) & (shapes[:, role] != EMPTY))
            line, used = (
                points[rows, 1][:, topology.stroke_of[shape] == stroke],
                topology.stroke_of[shapes[rows, role]] >= 0,
            )
            points[rows, role] = _pushed(points[rows, role], used, line, axis, side, gap)
    return points


def _pushed(parts: Points, used: NDArray[np.bool_], line: Points, axis: int, side: int, gap: float) -> Points:
    """Parts that keep `gap` from a long stroke, on its lower (-1) or higher (1) side along `axis`."""
    at, faces = beside(parts, line, axis)
    room = side * (parts[..., axis] - at) - parts[..., RADIUS] - line[..., RADIUS].mean(1, keepdims=True)
    push = gap - room.min(1, where=used & faces, initial=gap, keepdims=True)
    near, far = np.split(used_range(side * parts[..., axis], used), 2, 1)
    squeeze = np.minimum((1 - MOVED) * push, MOST_SQUEEZE * (far - near))
    parts[..., axis] += side * (push - squeeze * (side * parts[..., axis] - near) / (far - near))
    return parts
