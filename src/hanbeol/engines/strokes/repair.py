"""Keep predicted skeletons legible, whatever the style.

The network draws the average of what a style allows, and in a bold or cramped style that average
can swallow the very stroke that tells two jamo apart. Distances are in units of the cell.
"""

import numpy as np
from numpy.typing import NDArray

from hanbeol.engines.strokes.legs import Topology
from hanbeol.engines.strokes.network import EMPTY, FIRST_VOWEL
from hanbeol.hangul import FINALS, FLAT_VOWELS, INITIALS, LONE_JAMO, UPRIGHT_VOWELS, VOWELS, WRAPPING_VOWELS

Points = NDArray[np.float32]
X, Y, RADIUS = range(3)

# The paper between a vowel's long stroke and a consonant, and that where a branch must show in it.
GAP, BRANCH_GAP = 1.0, 2.8
# The share of a push that moves the consonant. The rest squeezes it, by this share of its size at most.
MOVED, MOST_SQUEEZE = 0.45, 0.15
# The stroke that is the tick of each jamo that has one. The next stroke is its bar.
TICKS = {"ㅊ": 0, "ㅎ": 0, "ㄶ": 1, "ㅀ": 1}
# The paper between a flat tick and its bar, and how far an upright one stands out.
TICK_GAP, TICK_HEIGHT = 0.7, 4.0
# A tick whose middle is nearer to its bar than this share of their two radii cannot be seen.
HIDDEN = 0.5
# Letters whose plain tops or bottoms are this close share a line.
SAME_LINE = 1.2


def open_up(points: Points, shapes: NDArray[np.int64], topology: Topology) -> Points:
    """Syllables [count, 3, n, 3], with their ticks and their vowels' branches in clear view."""
    points = points.copy()
    for jamo, tick in TICKS.items():
        for role, letters, first in (0, INITIALS, 0), (2, FINALS, EMPTY):
            if jamo in letters:
                shape = first + letters.index(jamo)
                rows = shapes[:, role] == shape
                points[rows, role] = _tick_raised(points[rows, role], topology.stroke_of[shape], tick)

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


def usual_radius(shapes: NDArray[np.int64], points: Points, topology: Topology) -> float:
    """The pen's radius in syllables with no final, which are about as roomy as letters."""
    roomy = shapes[:, 2] == EMPTY
    return float(np.median(points[roomy, ..., RADIUS][topology.stroke_of[shapes[roomy]] >= 0]))


def evened(
    chars: str, points: Points, shapes: NDArray[np.int64], topology: Topology, radius: float
) -> Points:
    """Extras [chars, n, 3] in a pen of this radius, with letters and digits on shared lines.

    The network places each by itself, and in many fonts that it learned from they have a pen of their own.
    """
    points, used = points.copy(), topology.stroke_of[shapes] >= 0
    rows = np.flatnonzero([char.isascii() and char.isalnum() for char in chars])
    is_jamo = np.array([char in LONE_JAMO for char in chars])
    for group in is_jamo, ~is_jamo:
        points[group, :, RADIUS] *= radius / np.median(points[group, :, RADIUS][used[group]])
    used = used[rows]
    plain, made = _range(topology.plain[shapes[rows], :, Y], used), _range(points[rows, :, Y], used)
    is_alike = np.abs(plain.reshape(-1, 1) - plain.ravel()) < SAME_LINE
    wanted = plain + np.reshape([np.median((made - plain).ravel()[alike]) for alike in is_alike], plain.shape)
    points[rows, :, Y] = wanted[:, :1] + (points[rows, :, Y] - made[:, :1]) * np.diff(wanted) / np.diff(made)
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


def _pushed(parts: Points, used: NDArray[np.bool_], line: Points, axis: int, side: int, gap: float) -> Points:
    """Parts that keep `gap` from a long stroke, on its lower (-1) or higher (1) side along `axis`."""
    at, faces = _beside(parts, line, axis)
    room = side * (parts[..., axis] - at) - parts[..., RADIUS] - line[..., RADIUS].mean(1, keepdims=True)
    push = gap - room.min(1, where=used & faces, initial=gap, keepdims=True)
    near, far = np.split(_range(side * parts[..., axis], used), 2, 1)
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


def _range(values: Points, used: NDArray[np.bool_]) -> Points:
    """[count, 2]: the least and the greatest of each row's used values."""
    return np.stack(
        [values.min(1, where=used, initial=np.inf), values.max(1, where=used, initial=-np.inf)], 1
    )
