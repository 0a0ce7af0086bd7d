"""Wrong labels and lost strokes: the glyph does not read as what it is said to be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from statistics import fmean

import numpy as np

from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import indices, is_syllable, jamo
from hanbeol.intake.quality.damage import strokes
from hanbeol.intake.quality.finding import Finding
from hanbeol.intake.reader import Readings

# A label's surprise is minus its log-likelihood. This much is too much in a hand that reads clearly.
LIMIT = 9.5
# The limit rises by so much for each unit of the reader's mean hesitation over the hand, up to a point.
LENIENCE, HIGHEST_LIMIT = 15.0, 22.0
# A misreading that recurs is the writer's way with that jamo, and counts for this share.
HABIT = 0.5
# Reading as the label of another misread glyph is the mark of swapped or shifted labels.
SWAP = 1.6
# Sound writing is far more often misread than taken for junk, so that surprise counts more.
JUNK = 2.5
# It seldom overlooks a whole final, or imagines one.
WHOLE_FINAL = 1.5
# A Latin letter may look somewhat like a syllable (g and 웅): under this, its surprise is played down.
LOOK_ALIKE = 4.0

Confusion = tuple[int, str, str]


@dataclass(frozen=True)
class Reading:
    """One glyph's label beside what the reader saw. The numbers are minus log-probabilities."""

    label: str
    best: str
    hesitation: float
    """Of the best reading."""
    jamo_surprises: tuple[float, ...]
    """Of the label's initial, vowel and final."""
    kind_surprise: float
    """That it is one whole syllable if the label is one, or else that it is not."""

    @property
    def confusions(self) -> list[Confusion]:
        """The role, the labelled jamo and the jamo seen, wherever they differ."""
        pairs = enumerate(zip(jamo(self.label), jamo(self.best), strict=True))
        return [(role, labelled, seen) for role, (labelled, seen) in pairs if labelled != seen]


def beside_labels(glyphs: Sequence[Glyph], found: Readings) -> list[Reading]:
    answers = found.initial, found.vowel, found.final
    hesitations = -np.sum([answer.max(1) for answer in answers], 0)
    readings = []
    for row, (glyph, best) in enumerate(zip(glyphs, found.best, strict=True)):
        places = indices(glyph.char) if is_syllable(glyph.char) else ()
        surprises = tuple(-float(answers[role][row, place]) for role, place in enumerate(places))
        kind = found.whole if places else found.junk
        readings.append(Reading(glyph.char, best, float(hesitations[row]), surprises, -float(kind[row])))
    return readings


def label_findings(readings: Sequence[Reading]) -> list[Finding]:
    """How far each label is from credible, given how well the reader copes with the hand as a whole."""
    syllables = [reading for reading in readings if is_syllable(reading.label)]
    limit = min(LIMIT + LENIENCE * fmean([r.hesitation for r in syllables] or [0]), HIGHEST_LIMIT)
    habits = _habits(syllables)
    misread = {reading.label for reading in syllables if reading.best != reading.label}
    return [Finding(_surprise(reading, habits, misread) / limit, _reason(reading)) for reading in readings]


def _surprise(reading: Reading, habits: set[Confusion], misread: set[str]) -> float:
    if not is_syllable(reading.label):
        return reading.kind_surprise**2 / LOOK_ALIKE
    surprises = list(reading.jamo_surprises)
    for role, _, _ in habits.intersection(reading.confusions):
        surprises[role] *= HABIT
    if bool(jamo(reading.label)[2]) != bool(jamo(reading.best)[2]):
        surprises[2] *= WHOLE_FINAL
    swap = SWAP if reading.confusions and reading.best in misread else 1
    # Not their sum: a scrawl is a little surprising in every jamo, and a wrong label greatly in some.
    return swap * hypot(*surprises) + JUNK * reading.kind_surprise


def _habits(readings: Sequence[Reading]) -> set[Confusion]:
    """The confusions that occur in several syllables, and in at least half of those with that jamo."""
    labels = {reading.label for reading in readings}
    uses = Counter(use for label in labels for use in enumerate(jamo(label)))
    cases = {(reading.label, confusion) for reading in readings for confusion in reading.confusions}
    counts = Counter(confusion for _, confusion in cases)
    return {confusion for confusion, count in counts.items() if count >= max(2, uses[confusion[:2]] / 2)}


def _reason(reading: Reading) -> str:
    label, best = reading.label, reading.best
    if is_syllable(label):
        if reading.kind_surprise > np.log(2):
            return f"lost strokes or a wrong label: it does not read as one whole syllable, let alone {label}"
        if best == label:
            return f"it hardly reads as {label}"
        if len(reading.confusions) == 1 and strokes(best) < strokes(label):
            return f"lost strokes or a wrong label: it reads as {best}, not {label}"
    return f"wrong label: it reads as {best}, not {label}"
