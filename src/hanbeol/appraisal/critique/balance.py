"""Balance and axis: whether the syllables keep to their line, and stand at one angle."""

import cv2
import numpy as np

from hanbeol.appraisal.critique.aspect import Aspect, Figure, Gauge, Note, ring, root_mean_square, weightiest
from hanbeol.appraisal.critique.directions import lean
from hanbeol.appraisal.critique.letters import Floats, Letter, Letters

STRAY = Gauge(
    "stray",
    0.06,
    0.12,
    "The syllables stray from their axis by {:.0%} of their size.",
    "Fold or rule a faint middle line, and look at the last syllable before you start the next.",
)
SWAY = Gauge(
    "sway",
    4.5,
    7.5,
    "Their uprights sway by {:.1f}° about the hand's usual slant.",
    "Keep the paper square to you, and pull every upright the same way.",
)
LEAN = Gauge("lean", 12.0, 20.0, "The uprights lean by {:.0f}°.", SWAY.advice)
FEWEST = 3
# A syllable is pointed out at this many times the limit of good.
NOTED = 2.0
TITLE = "Balance and axis"


def balance(letters: Letters) -> Aspect:
    parts = [part for part in (_axes(letters), _leans(letters)) if part]
    if not parts:
        return Aspect(
            "balance", TITLE, [], legend=f"It takes an upright vowel, or {FEWEST} syllables in a line."
        )
    return Aspect(
        "balance",
        TITLE,
        [figure for figure, _, _ in parts],
        weightiest(note for _, notes, _ in parts for note in notes),
        [guide for _, _, guides in parts for guide in guides],
        "Blue is the axis and each centre. Red is the way back to the axis, or a leaning upright.",
    )


def _axes(letters: Letters) -> tuple[Figure, list[Note], list[Floats]] | None:
    if not (lines := [line for line in letters.lines if len(line) >= FEWEST]):
        return None
    spans = [letters.spans(line) for line in lines]
    places = [along.mean(1) for along, _ in spans]
    # A hand may line up its middles, its centres of gravity or either edge, as a column does its vowels.
    anchorings = [[across @ (1 - share, share) for _, across in spans] for share in (0.5, 0, 1)]
    anchorings.append(
        [np.array([_gravity(each)[1 - letters.is_vertical] for each in line]) for line in lines]
    )
    strays = min(
        (_strays(places, each) for each in anchorings), key=lambda own: root_mean_square(np.concatenate(own))
    )
    notes, guides = [], []
    ways = ("to the left of", "to the right of") if letters.is_vertical else ("above", "below")
    for line, along, middles, own in zip(lines, places, anchorings[0], strays, strict=True):
        axis = np.poly1d(np.linalg.lstsq(np.vander(along, 2), middles - own)[0])
        ends = along[[0, -1]] + np.array([-0.7, 0.7]) * letters.size
        guides += [letters.points(ends, axis(ends))]
        for letter, at, stray in zip(line, along, own, strict=True):
            way_back = letters.points(np.full(2, at), axis(at) + np.array([stray, 0]))
            guides += [centre := ring(way_back[0], 0.035 * letters.size)]
            says = f"it sits {abs(stray) / letters.size:.0%} of a syllable {ways[int(stray > 0)]} the axis"
            weight = abs(stray) / letters.size / (NOTED * STRAY.fair)
            notes.append(Note(letter.box, letter.char, says, weight, [way_back, centre]))
    return Figure(STRAY, root_mean_square(np.concatenate(strays)) / letters.size), notes, guides


def _gravity(letter: Letter) -> tuple[float, float]:
    moments = cv2.moments(letter.ink)
    return letter.box.left + moments["m10"] / moments["m00"], letter.box.top + moments["m01"] / moments["m00"]


def _strays(places: list[Floats], anchors: list[Floats]) -> list[Floats]:
    """From parallel axes, whose slope is the page's tilt. Medians, so that one stray does not move them."""
    runs, rises = (
        np.concatenate([np.subtract.outer(v, v).ravel() for v in each]) for each in (places, anchors)
    )
    slope = np.median(rises[runs > 0] / runs[runs > 0]) if runs.any() else 0
    levels = [y - slope * x for x, y in zip(places, anchors, strict=True)]
    return [level - np.median(level) for level in levels]


def _leans(letters: Letters) -> tuple[Figure, list[Note], list[Floats]] | None:
    """Several syllables are held to their own usual slant, and one or two to the upright."""
    leans = {
        letter: own for letter in letters.every if letter.has_stem and (own := lean(letter.ink)) is not None
    }
    if not leans:
        return None
    angles = np.array(list(leans.values()))
    gauge, usual, limit = (
        (SWAY, float(np.median(angles)), NOTED * SWAY.fair)
        if len(leans) >= FEWEST
        else (LEAN, 0.0, LEAN.fair)
    )
    notes = []
    for letter, angle in leans.items():
        says = f"it leans {abs(angle - usual):.0f}° to the {'right' if angle > usual else 'left'}"
        notes.append(
            Note(letter.box, letter.char, says, abs(angle - usual) / limit, [_upright(letter, angle)])
        )
    guides = [_upright(letter, 0) for letter in leans] if gauge is LEAN else []
    return Figure(gauge, root_mean_square(angles - usual)), notes, guides


def _upright(letter: Letter, degrees: float) -> Floats:
    reach = 0.6 * letter.box.side * np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
    return np.array([letter.box.centre + reach, letter.box.centre - reach])
