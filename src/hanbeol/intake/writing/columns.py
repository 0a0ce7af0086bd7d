"""The columns of a printed book, in which a stretch may hold a note in two rows of small letters.

The leaf has been turned so that its columns run from left to right.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from hanbeol.intake.ink import Grey
from hanbeol.intake.writing.blots import without_blots_in
from hanbeol.intake.writing.leaf import Leaf
from hanbeol.intake.writing.lines import Line
from hanbeol.intake.writing.pieces import cheapest_paths
from hanbeol.intake.writing.tracks import Floats, Track

# The widths of a column that are tried, in letters, and how far one column may differ from the next.
PITCHES = np.geomspace(1.3, 4.6, 20)
LOOSE, TIGHT = 0.1, 0.05
# A border between columns crosses less than this share of the writing that a column's middle does.
CLEAR = 0.25
# The most that a column of another width costs.
ODD_COLUMN = 0.45
# The share of a border's length that shows a rule, on a ruled page.
RULED = 0.3
# In a note, each side of the column has over this share of the ink that its middle has.
HOLLOW = 0.9
# In columns' widths: the evidence that it takes to begin or end a note.
CHANGE = 0.1
# The share of a column's width that a large letter fills, in a book with notes.
LARGE_LETTER = 0.68
# A page has notes if one is this many columns' widths long, and fills this share of each half.
SHORTEST_NOTE, FILLED = 1.6, 0.6


def find_columns(leaf: Leaf, with_notes: bool) -> list[Line] | None:
    """The lines in reading order, or None unless the leaf has regular columns with rules or notes."""
    writing, thin = _writing_and_thin_lines(leaf)
    density = gaussian_filter1d(cv2.dilate(writing, _box(1, 0.6 * leaf.size)).mean(1), 0.05 * leaf.size)
    ruled = cv2.dilate(thin | (leaf.level_rules > 0), _box(0.15 * leaf.size, 1)).mean(1)
    if not density.any():
        return None
    merit = CLEAR - density / np.percentile(density[density > 0], 90) + 0.6 * np.minimum(ruled, RULED)
    trials = (_borders(merit, pitch * leaf.size, LOOSE) for pitch in PITCHES)
    _, borders = max(trials, key=lambda found: found[0])
    if len(borders) < 3:
        return None
    pitch = float(np.median(np.diff(borders)))
    _, borders = _borders(merit, pitch, TIGHT)
    ink = _without_rule_scraps(leaf, borders, thin, pitch)
    strips = [(ink[top:bottom], top) for top, bottom in pairwise(borders)]
    notes = [_noted(strip) & (len(strip) > max(0.8 * pitch, 1.75 * leaf.size)) for strip, _ in strips]
    if not with_notes or not any(
        _has_plain_note(strip, noted) for (strip, _), noted in zip(strips, notes, strict=True)
    ):
        if np.median(ruled[borders]) < RULED:
            return None
        notes = [np.zeros_like(noted) for noted in notes]
    lines = (line for strip, noted in zip(strips, notes, strict=True) for line in _column(*strip, noted))
    # Glosses and tone dots make a column of large letters seem broader than its letters are.
    largest = (LARGE_LETTER if np.any(notes) else 1) * pitch
    return [
        replace(line, height=min(line.height, largest))
        for line in lines
        if line and line.height > 0.15 * pitch
    ]


def _box(height: float, width: float) -> Grey:
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def _writing_and_thin_lines(leaf: Leaf) -> tuple[Grey, Grey]:
    """Masks of the strokes that run across the columns, and of the thin ones that only run along."""
    marks = (leaf.ink > 60).view(np.uint8)
    across = np.asarray(cv2.morphologyEx(marks, cv2.MORPH_OPEN, _box(0.22 * leaf.size, 1)), np.uint8)
    rest = cv2.subtract(marks, cv2.dilate(across, _box(1, 0.15 * leaf.size)))
    return across, np.asarray(cv2.morphologyEx(rest, cv2.MORPH_OPEN, _box(1, 0.2 * leaf.size)), np.uint8)


def _borders(merit: Floats, pitch: float, play: float) -> tuple[float, list[int]]:
    """The rows about `pitch` apart with the most merit in all. A book's fold makes one odd column."""
    step = max(1, round(pitch / 40))
    merit, pitch = merit[::step], pitch / step
    gaps = np.arange(round(0.45 * pitch), round(1.6 * pitch))
    odd = np.minimum(0.1 * ((gaps / pitch - 1) / play) ** 2, ODD_COLUMN)
    totals, previous = merit.copy(), np.full(len(merit), -1)
    for row in range(gaps[0], len(merit)):
        options = totals[row - gaps[gaps <= row]] - odd[gaps <= row]
        if row > pitch or options.max() > 0:
            totals[row], previous[row] = merit[row] + options.max(), row - gaps[options.argmax()]
    last = max(0, len(merit) - round(pitch))
    rows = [last + int(totals[last:].argmax())]
    while previous[rows[-1]] >= 0:
        rows.append(int(previous[rows[-1]]))
    return float(totals[rows[0]]), [row * step for row in reversed(rows)]


def _without_rule_scraps(leaf: Leaf, borders: list[int], thin: Grey, pitch: float) -> Grey:
    """A worn rule prints as dashes, and a frame leaves a ragged edge."""
    corridor, worn = np.zeros(leaf.ink.shape, bool), np.zeros_like(leaf.ink)
    for row in borders:
        rows = slice(max(0, row - round(0.07 * pitch)), row + round(0.07 * pitch) + 1)
        corridor[rows], worn[rows] = True, ~leaf.level_rules[rows].any(0)
    corridor |= cv2.dilate(leaf.upright_rules, _box(1, 0.25 * pitch)) > 0
    # Whole dashes go first, so that none leaves its thicker parts behind.
    ink = without_blots_in(leaf.ink, corridor) * (cv2.dilate(thin * worn, _box(3, 3)) == 0)
    return without_blots_in(ink, corridor)


def _column(strip: Grey, top: int, noted: NDArray[np.bool_]) -> Iterator[Line | None]:
    for left, right in _stretches(noted):
        stretch = strip[:, left:right]
        parts = zip(_rows(stretch), (0.27, 0.73), strict=True) if noted[left] else [(stretch, 0.5)]
        for part, middle in parts:
            track = Track(np.zeros(1), np.array([top + middle * len(strip)]))
            yield Line.cropped(part, left, top, track, bool(noted[left]))


def _stretches(noted: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    return pairwise([0, *(np.flatnonzero(np.diff(noted)) + 1).tolist(), len(noted)])


def _has_plain_note(strip: Grey, noted: NDArray[np.bool_]) -> bool:
    """Whether some stretch is a note beyond doubt. A run such as 이 미 니 has a hollow middle too."""
    for left, right in _stretches(noted):
        if noted[left] and (strip[:, left:right] > 127).any(0).sum() > SHORTEST_NOTE * len(strip):
            # The strokes that run across a row of letters fill its width; a lone ㅣ has none.
            profile = (strip[:, left:right] > 127).mean(1)
            filled = profile > 0.3 * np.percentile(profile, 80)
            if min(half.mean() for half in np.array_split(filled, 2)) > FILLED:
                return True
    return False


def _noted(strip: Grey) -> NDArray[np.bool_]:
    """For each place along a column, whether it is in a note: the two-state path with the best evidence."""
    width = len(strip)

    def band(centre: float, breadth: float) -> Floats:
        rows = strip[round((centre - breadth / 2) * width) : round((centre + breadth / 2) * width) + 1]
        return uniform_filter1d(rows.mean(0) / 255, max(1, width // 5))

    # Large letters keep clear of the column's edges, and the readings under Hanja leave one side empty.
    sides = np.minimum(band(0.17, 0.22), band(0.83, 0.22))
    middle = np.min([band(centre, 0.07) for centre in (0.46, 0.5, 0.54)], 0)
    inked = band(0.5, 0.98)
    usual = max(float(np.percentile(inked, 80)), 0.1)
    evidence = np.cumsum(sides - HOLLOW * middle - 0.15 * inked) / (usual * width)
    change = CHANGE * (1 + 3 * strip.mean(0) / 255 / usual)
    # How far the best path that is in a note here leads the best that is not.
    lead, leads = 0.0, []
    for gain, cost in zip(np.diff(evidence, prepend=0).tolist(), change.tolist(), strict=True):
        leads.append(lead)
        lead = min(max(lead, -cost), cost) + gain
    noted, state = np.empty(len(leads), bool), lead > 0
    for place in reversed(range(len(leads))):
        noted[place] = state
        state = leads[place] > 0 if abs(leads[place]) > change[place] else state
    for left, right in _stretches(noted):
        # One letter with a hollow middle, such as 訓, is no note.
        noted[left:right] &= (strip[:, left:right] > 127).any(0).sum() > 0.65 * width
    return noted


def _rows(note: Grey) -> tuple[Grey, Grey]:
    """The two rows of a note, parted along the path near the middle that crosses the least ink."""
    rows = np.arange(len(note))
    cost = cv2.GaussianBlur(note.T / np.float32(255), (0, 0), 1.5) + 8 * (rows / len(note) - 0.5) ** 2
    totals, came_from = cheapest_paths(cost)
    seam = [int(totals[-1].argmin())]
    for steps in came_from[:0:-1]:
        seam.append(steps[seam[-1]])
    first = rows[:, None] < np.array(seam[::-1])
    return note * first, note * ~first
