"""Keep the jamo of a syllable as clear of each other as the references do. Distances are in the cell."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y, beside, used_range
from hanbeol.engines.strokes.network import EMPTY, FIRST_VOWEL
from hanbeol.engines.strokes.topology import Topology, atoms
from hanbeol.hangul import FLAT_VOWELS, UPRIGHT_VOWELS, VOWELS

Shapes = NDArray[np.int64]
Rows = NDArray[np.intp]
Gaps = dict[str, tuple[float, float]]

# For each kind of meeting: the paper that it should have, and the least that references can talk it down to.
# A branch must show between a long stroke and a consonant. A stem may end in the final, but not pierce it.
WANTED = {"beside": (1.4, -1.0), "branch": (2.8, 1.6), "above final": (1.0, -1.0), "foot": (0.0, -4.5)}
STRICT: Gaps = {kind: (gap, np.inf) for kind, (gap, _) in WANTED.items()}
# This share of the references may be tighter than the gap. A hole is this much wider than their widest.
TIGHTER, HOLE = 0.1, 5.0
# The share of a push that moves a consonant. The rest squeezes it, by this share of its size at most.
MOVED, MOST_SQUEEZE = 0.45, 0.15
# The most that is mended. More would harm the jamo, so the syllable is left doubtful.
MOST_PUSH, LEFT_OVER = 6.0, 2.5
LOWEST_POINTS = 6


class Meeting(NamedTuple):
    kind: str
    rows: Rows
    room: Points
    """[rows]: the paper between the two. It is infinite where they do not face each other."""
    widen: Callable[[Points], None]
    """Adds this much [rows] to it."""


def gaps_of(references: Points, shapes: Shapes, topology: Topology) -> Gaps:
    """For each kind of meeting, the least and the most paper that this style has there."""
    rooms = defaultdict[str, list[float]](list)
    for meeting in _meetings(references, shapes, topology):
        rooms[meeting.kind] += meeting.room[np.isfinite(meeting.room)].tolist()
    gaps = dict(STRICT)
    for kind, (gap, least) in WANTED.items():
        if seen := rooms[kind]:
            widest = (
                max(*seen, *rooms["beside"], *rooms["branch"]) + HOLE
                if kind in ("beside", "branch") and len(seen) > 1
                else np.inf
            )
            gaps[kind] = float(np.clip(np.quantile(seen, TIGHTER), least, gap)), widest
    return gaps


def open_up(points: Points, shapes: Shapes, topology: Topology, gaps: Gaps) -> dict[int, str]:
    """Move the parts of syllables [count, 3, n, 3] in place. Returns the kind of each error that is left."""
    errors = dict[int, str]()
    for kind, rows, room, widen in _meetings(points, shapes, topology):
        faces = np.isfinite(room)
        room = np.where(faces, room, gaps[kind][0])
        need = room.clip(*gaps[kind]) - room
        widen(need.clip(-MOST_PUSH, MOST_PUSH))
        errors |= dict.fromkeys(
            rows[need > MOST_PUSH + LEFT_OVER].tolist(), "stroke" if kind == "branch" else "connection"
        )
        errors |= dict.fromkeys(rows[need < -MOST_PUSH - LEFT_OVER].tolist(), "spacing")
    return errors


def _meetings(points: Points, shapes: Shapes, topology: Topology) -> Iterator[Meeting]:
    """Each is measured when it is reached, so it sees what was done about those before it."""

    def facing(kind: str, vowel: int, role: int, stroke: int, axis: int, side: int) -> Meeting:
        rows = np.flatnonzero((shapes[:, 1] == vowel) & (shapes[:, role] != EMPTY))
        line, parts = points[rows, 1][:, topology.stroke_of[vowel] == stroke], points[rows, role]
        used = topology.stroke_of[shapes[rows, role]] >= 0
        at, faces = beside(parts, line, axis)
        room = side * (parts[..., axis] - at) - parts[..., RADIUS] - line[..., RADIUS].mean(1, keepdims=True)
        push = partial(_push, points, rows, role, used, axis, side)
        # A stroke that passes the line's end cannot collide with it, but does fill the space beside it.
        nearest, anywhere = (room.min(1, where=mask, initial=np.inf) for mask in (used & faces, used))
        return Meeting(kind, rows, np.minimum(nearest, anywhere.clip(WANTED[kind][0])), push)

    closed = shapes[:, 2] != EMPTY
    for vowel, letter in enumerate(VOWELS, FIRST_VOWEL):
        for atom in atoms(letter):
            if atom.letter in FLAT_VOWELS:
                yield facing("branch" if atom.letter in "ㅗㅛ" else "beside", vowel, 0, 0, Y, -1)
                yield facing("branch" if atom.letter in "ㅜㅠ" else "beside", vowel, 2, 0, Y, 1)
            elif letter in UPRIGHT_VOWELS:
                yield facing("branch" if letter in "ㅓㅔㅕㅖ" else "beside", vowel, 0, 0, X, -1)
        if letter in "ㅝㅞ":
            yield facing("above final", vowel, 2, int(topology.stroke_of[vowel].max()), Y, 1)

    rows = np.flatnonzero(
        closed & np.isin(shapes[:, 1], [FIRST_VOWEL + VOWELS.index(v) for v in UPRIGHT_VOWELS])
    )
    used = topology.stroke_of[shapes[rows, 0]] >= 0
    lowest = np.where(used, -points[rows, 0, :, Y], np.inf).argsort(1)[:, :LOWEST_POINTS, None]
    room = _above_final(
        np.take_along_axis(points[rows, 0], lowest, 1), points[rows, 2], shapes[rows, 2], topology
    )
    yield Meeting("above final", rows, room, partial(_shorten, points, rows, 0, used))

    for vowel in range(FIRST_VOWEL, EMPTY):
        rows = np.flatnonzero(closed & (shapes[:, 1] == vowel))
        for stroke in range(topology.stroke_of[vowel].max() + 1):
            own = topology.stroke_of[vowel] == stroke
            across, down = np.abs(np.ptp(topology.plain[vowel, own], axis=0))
            if down > across and own.sum() > 3:
                room = _above_final(
                    points[rows, 1][:, own][:, -1:], points[rows, 2], shapes[rows, 2], topology
                )
                yield Meeting(
                    "foot", rows, room, partial(_shorten, points, rows, 1, np.tile(own, (len(rows), 1)))
                )


def _above_final(low: Points, finals: Points, shapes: Shapes, topology: Topology) -> Points:
    """[count]: the least paper between points [count, k, 3] and the final's strokes under them."""
    start, step, low = finals[:, None, :-1], np.diff(finals, axis=1)[:, None], low[:, :, None]
    shares = ((low[..., X] - start[..., X]) / (step[..., X] + np.float32(1e-3))).clip(0, 1)
    reach = low[..., RADIUS] + start[..., RADIUS]
    faces = np.abs(start[..., X] + shares * step[..., X] - low[..., X]) < 0.7 * reach
    room = start[..., Y] + shares * step[..., Y] - low[..., Y] - reach
    return room.min((1, 2), where=faces & (topology.leg_of[shapes, None, :-1] >= 0), initial=np.inf)


def _push(
    points: Points, rows: Rows, role: int, used: NDArray[np.bool_], axis: int, side: int, push: Points
) -> None:
    """Move a consonant to the lower (-1) or higher (1) side along `axis`."""
    places = side * points[rows, role, :, axis]
    near, far = np.split(used_range(places, used), 2, 1)
    squeeze = ((1 - MOVED) * push[:, None]).clip(0, MOST_SQUEEZE * (far - near))
    points[rows, role, :, axis] += side * (push[:, None] - squeeze * (places - near) / (far - near))


def _shorten(points: Points, rows: Rows, role: int, own: NDArray[np.bool_], amount: Points) -> None:
    """Draw up the foot of some points, and leave their top."""
    heights = points[rows, role, :, Y]
    top, foot = np.split(used_range(heights, own), 2, 1)
    points[rows, role, :, Y] -= (
        own * (heights - top) * np.minimum(amount[:, None] / (foot - top + 1e-3), MOST_SQUEEZE)
    )
