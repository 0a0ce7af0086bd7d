"""Evenness of size and spacing."""

from itertools import pairwise

import numpy as np

from hanbeol.appraisal.critique.aspect import Aspect, Figure, Gauge, Note, frame, root_mean_square, weightiest
from hanbeol.appraisal.critique.letters import Letters
from hanbeol.glyphs.glyph import Box

SIZE = Gauge(
    "size_spread",
    0.15,
    0.23,
    "The syllables' size varies by {:.0%}.",
    "Practise on squared paper, and fill each square about as far as the last.",
)
SPACING = Gauge(
    "spacing_spread",
    0.11,
    0.19,
    "The spacing within words varies by {:.0%} of a syllable.",
    "Leave the same gap after every syllable of a word, and judge it from the last stroke.",
)
FEWEST = 3
# In syllables: a gap that is so much wider than most is a space between words.
WORD_SPACE = 0.3
# A syllable is pointed out at this many times the limit of good.
NOTED = 1.7
TITLE = "Evenness of size and spacing"


def evenness(letters: Letters) -> Aspect:
    if len(letters.every) < FEWEST:
        return Aspect("evenness", TITLE, [], legend=f"It takes {FEWEST} syllables or more.")
    boxes = np.array([letter.box for letter in letters.every])
    # Half way round, since 이 is narrow and 으 is flat without being small.
    ratios = np.log((boxes[:, 2:] - boxes[:, :2]).sum(1))
    ratios -= np.median(ratios)
    figures, notes = [Figure(SIZE, root_mean_square(ratios))], []
    for letter, ratio in zip(letters.every, ratios, strict=True):
        says = f"it is {abs(np.expm1(ratio)):.0%} {'larger' if ratio > 0 else 'smaller'} than the others"
        notes.append(
            Note(letter.box, letter.char, says, abs(ratio) / (NOTED * SIZE.fair), [frame(letter.box)])
        )
    if spacing := _spacing(letters):
        figures.append(spacing[0])
        notes += spacing[1]
    guides = [frame(letter.box) for letter in letters.every]
    legend = "Each box is one syllable, as it was found. Red is an odd size, or a bar across an odd gap."
    return Aspect("evenness", TITLE, figures, weightiest(notes), guides, legend)


def _spacing(letters: Letters) -> tuple[Figure, list[Note]] | None:
    pairs = [pair for line in letters.lines for pair in pairwise(line)]
    if len(pairs) < FEWEST:
        return None
    spans = [letters.spans(pair) for pair in pairs]
    gaps = np.array([along[1, 0] - along[0, 1] for along, _ in spans])
    strides = np.array([np.diff(along.mean(1))[0] for along, _ in spans])
    in_word = gaps < np.median(gaps) + WORD_SPACE * letters.size
    # A hand keeps either its gaps even or, as on squared paper, its strides.
    misses = min(
        ((each[in_word] - np.median(each[in_word])) / letters.size for each in (gaps, strides)),
        key=root_mean_square,
    )
    notes = []
    for index, miss in zip(np.flatnonzero(in_word), misses, strict=True):
        (along, across), (first, _) = spans[index], pairs[index]
        start, stop = sorted((along[0, 1], along[1, 0]))
        bar = Box(
            *letters.points(
                np.array([start, stop]), across.mean() + np.array([-0.3, 0.3]) * letters.size
            ).ravel()
        )
        says = (
            f"the next syllable stands {abs(miss):.0%} of its size too {'far off' if miss > 0 else 'close'}"
        )
        notes.append(Note(bar, first.char, says, abs(miss) / (NOTED * SPACING.fair), [frame(bar)]))
    return Figure(SPACING, root_mean_square(misses)), notes
