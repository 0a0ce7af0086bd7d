"""The groups of legs whose ink can be carried from one jamo to another.

A motif is a jamo, whole or as it lies within a relative or a compound, or else a single leg. Legs are
numbered as `jamo` draws them.
"""

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes import jamo
from hanbeol.engines.strokes.topology import Topology, atoms
from hanbeol.hangul.coverage import HALVES
from hanbeol.typeface.curves import Indices

LEG, RING = "leg", "ㅇ"
WITHIN: dict[str, dict[str, tuple[int, ...]]] = {
    "ㄷ": {"ㄴ": (1, 2)},
    "ㄹ": {"ㄱ": (0, 1), "ㄷ": (2, 3, 4), "ㄴ": (3, 4)},
    "ㅁ": {"ㄱ": (1, 2), "ㄴ": (0, 3)},
    "ㅈ": {"ㅅ": (1, 2)},
    "ㅊ": {"ㅈ": (1, 2, 3), "ㅅ": (2, 3)},
    "ㅋ": {"ㄱ": (0, 1)},
    "ㅌ": {"ㄷ": (0, 2, 3), "ㄴ": (2, 3)},
    "ㅑ": {"ㅏ": (0, 1)},
    "ㅕ": {"ㅓ": (0, 1)},
    "ㅒ": {"ㅐ": (0, 1, 2)},
    "ㅔ": {"ㅓ": (0, 2)},
    "ㅖ": {"ㅕ": (0, 2, 3), "ㅔ": (0, 1, 2), "ㅓ": (0, 2)},
}

Motif = tuple[str, tuple[int, ...]]


def motifs(shape: int, topology: Topology) -> list[Motif]:
    """Each with the legs of the shape that make it."""
    leg_of, in_ring = topology.leg_of[shape], topology.in_ring[shape]
    found: list[Motif] = [
        (RING if in_ring[leg_of == leg].any() else LEG, (leg,)) for leg in range(leg_of.max() + 1)
    ]
    for atom in atoms(topology.letters[shape]):
        found += [(name, tuple(atom.first_leg + leg for leg in legs)) for name, legs in _groups(atom.letter)]
    if topology.letters[shape] in HALVES:
        found.append((topology.letters[shape], tuple(range(leg_of.max() + 1))))
    return found


def instances(shapes: NDArray[np.int64], topology: Topology) -> dict[str, Indices]:
    """For each motif, where it occurs in parts of these shapes: [times, its legs] among all their legs."""
    counts = topology.leg_of[shapes].max(1).astype(np.intp) + 1
    firsts, found = counts.cumsum() - counts, defaultdict(list)
    for shape in np.unique(shapes).tolist():
        for name, legs in motifs(shape, topology):
            found[name].append(firsts[shapes == shape, None] + legs)
    return {name: np.concatenate(rows) for name, rows in found.items()}


@cache
def _groups(letter: str) -> list[Motif]:
    count = sum(len(stroke.corners) - 1 for stroke in jamo.strokes(letter))
    return [*([(letter, tuple(range(count)))] if count > 1 else []), *WITHIN.get(letter, {}).items()]
