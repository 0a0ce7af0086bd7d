"""Which points of a shape make which stroke, and which strokes make which simple jamo."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes import jamo
from hanbeol.engines.strokes.network import Network
from hanbeol.hangul import LONE_JAMO
from hanbeol.hangul.coverage import HALVES


@dataclass(frozen=True, eq=False)
class Topology:
    """The network's tables of the same names, as arrays."""

    letters: tuple[str, ...]
    plain: NDArray[np.float32]
    stroke_of: NDArray[np.int16]
    leg_of: NDArray[np.int16]
    in_ring: NDArray[np.bool_]
    joints: NDArray[np.float32]
    across: NDArray[np.float32]

    @classmethod
    def of(cls, network: Network) -> Self:
        tables = (
            network.plain,
            network.stroke_of,
            network.leg_of,
            network.in_ring,
            network.joints,
            network.across,
        )
        return cls(network.letters, *(table.numpy() for table in tables))


class Atom(NamedTuple):
    """A simple jamo within a shape: ㄺ has two, and so has ㅘ."""

    letter: str
    points: slice
    first_leg: int


@cache
def atoms(letter: str) -> tuple[Atom, ...]:
    """None for a letter that is no jamo."""
    found, point, leg = [], 0, 0
    for simple in HALVES.get(letter, letter) if letter in LONE_JAMO else "":
        strokes = jamo.strokes(simple)
        count = sum(len(each.points) for each in strokes)
        found.append(Atom(simple, slice(point, point + count), leg))
        point += count
        leg += sum(len(each.corners) - 1 for each in strokes)
    return tuple(found)
