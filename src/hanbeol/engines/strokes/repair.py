"""Keep predicted skeletons legible, whatever the style.

The network draws the average of what a style allows, and in a bold or cramped style that average
can swallow the very stroke that tells two jamo apart. Distances are in units of the cell.
"""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.legs import Topology
from hanbeol.engines.strokes.network import EMPTY, FIRST_VOWEL
from hanbeol.hangul import FLAT_VOWELS, UPRIGHT_VOWELS, VOWELS, WRAPPING_VOWELS

Points = NDArray[np.float32]
X, Y, RADIUS = range(3)

# The paper between a vowel's long stroke and a consonant, and that where a branch must show in it.
GAP, BRANCH_GAP = 1.0, 2.8
# The share of a push that moves the consonant. The rest squeezes it, by this share of its size at most.
MOVED, MOST_SQUEEZE = 0.45, 0.15
# The stroke that is the tick of each jamo that has one. The next stroke is its bar.
TICKS = {"ㅊ": (0,), "ㅎ": (0,), "ㄶ": (1,), "ㅀ": (1,)}
# The first upright of each ㅂ, before its other upright and its bar; and how far they rise over that bar.
HORNS, HORN_HEIGHT = {"ㅂ": (0,), "ㅃ": (0, 4), "ㅄ": (0,), "ㄼ": (1,)}, 3.6
# The paper between a flat tick and its bar, and how far an upright one stands out.
TICK_GAP, TICK_HEIGHT = 0.7, 4.0
# A tick whose middle is nearer to its bar than this share of their two radii cannot be seen.
HIDDEN = 0.5


def distinct(points: Points, shapes: NDArray[np.int64], topology: Topology) -> Points:
    """Parts [..., n, 3], with the ticks of ㅊ and ㅎ and the horns of ㅂ in clear view."""
    points = points.copy()
    for shape, letter in enumerate(topology.letters):
        for mend, strokes in (_tick_raised, TICKS), (_horns_raised, HORNS):
            for stroke in strokes.get(letter, ()) if shape in shapes else ():
                points[shapes == shape] = mend(points[shapes == shape], topology.stroke_of[shape], stroke)
    return points


def open_up(points: Points, shapes: NDArray[np.int64], topology: Topology) -> Points:
    """Syllables [count, 3, n, 3], with distinct jamo, and their vowels' strokes clear of the consonants."""
    points = distinct(points, shapes, topology)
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
        for role, stroke, axis, side, gap in rules:
            rows = np.flatnonzero((shapes[:, 1] == shape) & (shapes[:, role] != EMPTY))
            line, used = (
                points[rows, 1][:, topology.stroke_of[shape] == stroke],
                topology.stroke_of[shapes[rows, role]] >= 0,
            )
            points[rows, role] = _pushed(points[rows, role], used, line, axis, side, gap)
    return points


def _tick_raised(parts: Points, stroke_of: NDArray[np.int16], stroke: int) -> Points:
    """One jamo's forms: a flat tick is lifted clear of its bar, and any other is drawn out of it."""
    in_tick = stroke_of == stroke
    tick, bar = parts[:, in_tick], parts[:, stroke_of == stroke + 1]
    bar_level, _ = _beside(parts, bar, Y)
    touching = tick[..., RADIUS].mean(1, keepdims=True) + bar[..., RADIUS].mean(1, keepdims=True)
    heights, reach = bar_level[:, in_tick] - tick[..., Y], np.median(np.abs(tick[:, -1] - tick[:, 0]), axis=0)
    wanted = np.maximum(TICK_HEIGHT, touching)
    if np.median(heights.mean(1, keepdims=True) / touching) < HIDDEN:
        # The skeleton has sunk into the bar, which is how the network draws a short upright tick.
        tick[..., X] = tick[..., X].mean(1, keepdims=True)
        tick[..., Y] = bar_level[:, in_tick].mean(1, keepdims=True) - wanted * np.linspace(
            1, 0, tick.shape[1]
        )
        parts[..., Y] = np.where(stroke_of > stroke + 1, np.maximum(parts[..., Y], bar_level), parts[..., Y])
    elif reach[X] > 1.5 * reach[Y]:
        tick[..., Y] -= (touching + TICK_GAP - heights.mean(1, keepdims=True)).clip(0)
    else:
        above_foot = heights - heights.min(1, keepdims=True)
        shortfall = (wanted - heights.max(1, keepdims=True)).clip(0)
        tick[..., Y] -= shortfall * above_foot / (above_foot.max(1, keepdims=True) + 1e-3)
    parts[:, in_tick] = tick
    return parts


def _horns_raised(parts: Points, stroke_of: NDArray[np.int16], stroke: int) -> Points:
    """Without its horns, ㅂ is ㅁ."""
    bar = parts[:, stroke_of == stroke + 2]
    for in_upright in stroke_of == stroke, stroke_of == stroke + 1:
        heights = _beside(parts[:, in_upright], bar, Y)[0] - parts[:, in_upright, Y]
        parts[:, in_upright, Y] -= (HORN_HEIGHT - heights[:, :1]).clip(0) * np.linspace(
            1, 0, in_upright.sum()
        )
    return parts


def _pushed(parts: Points, used: NDArray[np.bool_], line: Points, axis: int, side: int, gap: float) -> Points:
    """Parts that keep `gap` from a long stroke, on its lower (-1) or higher (1) side along `axis`."""
    at, faces = _beside(parts, line, axis)
    room = side * (parts[..., axis] - at) - parts[..., RADIUS] - line[..., RADIUS].mean(1, keepdims=True)
    push = gap - room.min(1, where=used & faces, initial=gap, keepdims=True)
    near, far = np.split(used_range(side * parts[..., axis], used), 2, 1)
    squeeze = np.minimum((1 - MOVED) * push, MOST_SQUEEZE * (far - near))
    parts[..., axis] += side * (push - squeeze * (side * parts[..., axis] - near) / (far - near))
    return parts


def _beside(points: Points, line: Points, axis: int) -> tuple[Points, NDArray[np.bool_]]:
    """Where along `axis` a stroke's best straight line passes each point, and whether it reaches that far."""
    middle = line.mean(1, keepdims=True)
    along, across = (line - middle)[..., 1 - axis], (line - middle)[..., axis]
    slope = (along * across).sum(1, keepdims=True) / (np.square(along).sum(1, keepdims=True) + 1e-3)
    offset = (points - middle)[..., 1 - axis]
    faces = (offset > along.min(1, keepdims=True)) & (offset < along.max(1, keepdims=True))
    return middle[..., axis] + slope * offset, faces


def used_range(values: Points, used: NDArray[np.bool_]) -> Points:
    """[count, 2]: the least and the greatest of each row's used values."""
    return np.stack(
        [values.min(1, where=used, initial=np.inf), values.max(1, where=used, initial=-np.inf)], 1
    )
