"""One side of a critique: its figures, its verdict, and the places that it points at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hanbeol.appraisal.critique.letters import Floats
from hanbeol.appraisal.writing import Writing
from hanbeol.glyphs.glyph import Box

VERDICTS = ("good", "fair", "weak")
UNMEASURED = "unmeasured"
# A learner can work on a few things at a time.
MOST_NOTES = 5
CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 33)).view(float).reshape(-1, 2)


class Gauge(NamedTuple):
    """A measure, of which less is better."""

    key: str
    fair: float
    """From this value on."""
    weak: float
    phrase: str
    """With a place for the value."""
    advice: str


class Figure(NamedTuple):
    gauge: Gauge
    value: float

    @property
    def grade(self) -> int:
        """Its place in VERDICTS."""
        return int(self.value >= self.gauge.fair) + int(self.value >= self.gauge.weak)

    @property
    def excess(self) -> float:
        """0 where it stops being good, and 1 where it becomes weak."""
        return (self.value - self.gauge.fair) / (self.gauge.weak - self.gauge.fair)

    @property
    def says(self) -> str:
        return self.gauge.phrase.format(self.value)


@dataclass(frozen=True, eq=False)
class Note:
    box: Box
    """On the writing, like all that is drawn."""
    char: str
    says: str
    weight: float
    """How far out it is, in multiples of what would pass."""
    marks: Sequence[Floats]
    """Lines [points, 2] that show it."""


@dataclass(frozen=True, eq=False)
class Aspect:
    key: str
    title: str
    figures: Sequence[Figure]
    notes: Sequence[Note] = ()
    guides: Sequence[Floats] = ()
    """Lines that show what was measured."""
    legend: str = ""
    """What the lines mean, or why nothing was measured."""

    @property
    def worst(self) -> Figure | None:
        return max(self.figures, key=lambda figure: figure.excess, default=None)

    @property
    def verdict(self) -> str:
        return VERDICTS[self.worst.grade] if self.worst else UNMEASURED

    @property
    def says(self) -> str:
        return " ".join(figure.says for figure in self.figures) or self.legend

    @property
    def advice(self) -> str | None:
        return self.worst.gauge.advice if self.worst and self.worst.grade else None

    def as_dict(self, writing: Writing) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "figures": {figure.gauge.key: round(figure.value, 3) for figure in self.figures},
            "says": self.says,
            "advice": self.advice,
            "notes": [
                {
                    "box": [round(at) for at in writing.on_page(note.box)],
                    "char": note.char or None,
                    "says": note.says,
                }
                for note in self.notes
            ],
        }


def weightiest(notes: Iterable[Note]) -> list[Note]:
    """Of those that would not pass."""
    return sorted((note for note in notes if note.weight >= 1), key=lambda note: -note.weight)[:MOST_NOTES]


def root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.square(values).mean()))


def frame(box: Box) -> Floats:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


def ring(centre: Sequence[float], radius: float) -> Floats:
    return np.asarray(centre, float) + radius * CIRCLE
