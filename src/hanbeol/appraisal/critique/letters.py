"""Where the syllables of a piece are, line by line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanbeol.appraisal.writing import Writing
from hanbeol.glyphs.glyph import Box
from hanbeol.hangul import FLAT_VOWELS, is_syllable, jamo
from hanbeol.intake.cuts import Cut
from hanbeol.intake.ink import Grey, letter_size, resized
from hanbeol.intake.writing.evidence import PLAIN, read_pictures
from hanbeol.intake.writing.layout import Layout, lay_out
from hanbeol.intake.writing.leaf import Leaf
from hanbeol.intake.writing.orientation import likely_directions

Floats = NDArray[np.float64]

# In pixels: a syllable on the copy that is cut. A crowded page is enlarged by no more than the factor.
SYLLABLE, MOST_ZOOM = 40, 2.0
# In syllables: a smaller mark is punctuation or dirt, and so is a narrower one that reads as no syllable.
SMALLEST, NARROWEST = 0.45, 0.55
# In syllables: ink that fits in the first length is one syllable, and in the second if it reads as one.
ALONE = 1.4, 2.5
# The lengths of a syllable that are tried, in heights of a line and in widths of a column.
PROPORTIONS = (0.7, 1.0), (0.9, 1.2, 1.55)
# Minus the logarithm of a reading's probability: the most that counts, and a mean that needs no rival.
UNREAD, CONVINCING = 4.0, 0.7


@dataclass(frozen=True, eq=False)
class Letter:
    box: Box
    """On the writing."""
    ink: Grey
    """What lies in the box."""
    char: str
    """Empty where there is no text."""
    guess: str = ""
    """The reader's, which is too unsure to be shown."""
    misfit: float = 0.0
    """How little it looks like any syllable, from 0 to UNREAD."""

    @property
    def has_stem(self) -> bool:
        """Whether its vowel has a long upright stroke."""
        char = self.char or self.guess
        return is_syllable(char) and jamo(char)[1] not in FLAT_VOWELS

    @classmethod
    def at(cls, box: Box, writing: Writing, char: str = "") -> Self:
        left, top, right, bottom = (max(0, round(at)) for at in box)
        return cls(box, writing.ink[top:bottom, left:right], char)


@dataclass(frozen=True, eq=False)
class Letters:
    lines: list[list[Letter]]
    is_vertical: bool

    @cached_property
    def every(self) -> list[Letter]:
        return [letter for line in self.lines for letter in line]

    @cached_property
    def size(self) -> float:
        """The median syllable's longer side."""
        return float(np.median([letter.box.side for letter in self.every]))

    @property
    def misfit(self) -> float:
        misfits, masses = zip(
            *((letter.misfit, float(letter.ink.sum())) for letter in self.every), strict=True
        )
        return float(np.average(misfits, weights=masses))

    def spans(self, line: Sequence[Letter]) -> tuple[Floats, Floats]:
        """[n, 2] twice: where each syllable starts and ends along its line, and across it."""
        boxes = np.array([letter.box for letter in line])
        return (boxes[:, 1::2], boxes[:, ::2]) if self.is_vertical else (boxes[:, ::2], boxes[:, 1::2])

    def points(self, along: Floats, across: Floats) -> Floats:
        return np.c_[across, along] if self.is_vertical else np.c_[along, across]


def letters_without_text(writing: Writing) -> Letters:
    """By intake's lines and pieces. The reader is asked about few ways to cut them, to save time."""
    whole = Letter.at(writing.bounds, writing)
    alone, (shorter, longer) = Letters([[whole]], False), sorted(whole.ink.shape)
    if longer < ALONE[1] * writing.size:
        (cost,), guess = _read([whole.ink])
        if cost < PLAIN or longer < ALONE[0] * max(writing.size, min(shorter, 1.25 * writing.size)):
            return Letters([[replace(whole, guess=guess, misfit=cost)]], False)
    ink = resized(writing.ink, zoom := min(SYLLABLE / writing.size, MOST_ZOOM))
    if not (marks := ink > 127).any():
        return alone
    blank, to_writing = np.zeros_like(ink), np.diag([1 / zoom, 1 / zoom, 1])
    leaf = Leaf(writing.name, ink, blank, blank, letter_size(marks), writing.stroke * zoom, to_writing)
    ways: list[Letters] = []
    for is_vertical in likely_directions(leaf, "auto"):
        layout = lay_out(leaf, is_vertical, with_notes=False)
        if layout and (found := _without_specks(_cut(layout, writing), is_vertical)):
            ways.append(found)
        if ways and ways[-1].misfit < CONVINCING:
            break
    return min(ways, key=lambda letters: letters.misfit, default=alone)


def _read(inks: Sequence[Grey]) -> tuple[Floats, str]:
    """What each costs as the syllable that it is most like, and those syllables."""
    found = read_pictures(inks)
    certainty = found.whole + found.initial.max(1) + found.vowel.max(1) + found.final.max(1)
    return np.minimum(-certainty, UNREAD).astype(float), found.best


def _cut(layout: Layout, writing: Writing) -> list[tuple[int, Letter]]:
    """Each letter with the number of its line."""
    runs = layout.runs
    shapes = [runs.shape_cost(usual, layout.vertical) for usual in PROPORTIONS[layout.vertical]]
    paths = [runs.best_path(shape) for shape in shapes]
    tried, misfits = np.unique(np.concatenate(paths)), np.full(len(runs.start), np.inf)
    misfits[tried], guesses = _read([layout.picture(run) for run in tried])
    # By length, or a long run would be a cheap way to be rid of two unreadable syllables.
    costs = misfits * np.maximum(runs.length, 0.5)
    # What a path leaves out is charged to it, here as a saving on what it takes in.
    strays = np.r_[0, runs.stray.cumsum()]
    savings = strays[runs.stop] - strays[runs.start]
    _, shape = min(zip(paths, shapes, strict=True), key=lambda way: (costs + way[1] - savings)[way[0]].sum())
    found = []
    for run in runs.best_path(shape + 1.5 * costs):
        pieces, start, stop = runs.within_line(run)
        boxes = pieces.boxes[start:stop] * pieces.height + np.tile([pieces.line.left, pieces.line.top], 2)
        letter = Letter.at(layout.leaf.on_page(Box(*boxes[:, :2].min(0), *boxes[:, 2:].max(0))), writing)
        guess = guesses[np.searchsorted(tried, run)]
        found.append((int(runs.line[run]), replace(letter, guess=guess, misfit=misfits[run])))
    return found


def letters_of_cuts(cuts: Sequence[Cut], writing: Writing) -> Letters | None:
    """From a page that was cut with its text. A new line starts wherever the reading goes back."""
    cuts = [cut for cut in cuts if not cut.glyph.char or cut.glyph.char.isalnum()]
    if not (letters := [Letter.at(writing.from_page(cut.box), writing, cut.glyph.char) for cut in cuts]):
        return None
    steps = np.diff([letter.box.centre for letter in letters], axis=0)
    is_vertical = len(steps) > 0 and bool(np.median(np.abs(steps[:, 1]) - np.abs(steps[:, 0])) > 0)
    along, across = steps.T[:: -1 if is_vertical else 1]
    is_new = (along < 0) | (np.abs(across) > 1.5 * writing.size)
    return _without_specks(list(zip(np.cumsum([0, *is_new]).tolist(), letters, strict=True)), is_vertical)


def _without_specks(found: list[tuple[int, Letter]], is_vertical: bool) -> Letters | None:
    if not (found := [(line, letter) for line, letter in found if (letter.ink > 127).any()]):
        return None
    sides, masses = zip(*((letter.box.side, float(letter.ink.sum())) for _, letter in found), strict=True)
    usual = np.quantile(sides, 0.5, weights=masses, method="inverted_cdf")
    kept = [
        (line, letter)
        for line, letter in found
        if letter.box.side >= usual
        or (
            letter.box.side > SMALLEST * usual
            and (letter.misfit < UNREAD or min(letter.ink.shape) > NARROWEST * usual)
        )
    ]
    return Letters(
        [[letter for _, letter in line] for _, line in groupby(kept, lambda pair: pair[0])], is_vertical
    )
