"""What the reader makes of a page's runs. It is asked only about those that could matter."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import FINALS, INITIALS, VOWELS, indices, is_syllable, syllable
from hanbeol.intake.ink import Grey
from hanbeol.intake.reader import Readings, read
from hanbeol.intake.transcription import BLANK_MARK, Kind, Token
from hanbeol.intake.writing.layout import Layout
from hanbeol.intake.writing.runs import Indices
from hanbeol.intake.writing.tracks import Floats

# The most that one jamo, or the verdict that it is no syllable, counts against a run. The reader errs.
WRONG_JAMO, NOT_WHOLE = 6.5, 4.0
# Bad handwriting and worn type get several jamo wrong at once, so their sum levels off here.
WORST_READING = 12.0
# A run is read plainly at this cost or less.
PLAIN = 1.0
# Runs that shape alone makes dearer than the best path by this much are not worth reading.
BEAM = 11.0
MOST_READINGS = 1600
# For characters that the reader does not know, which have only their shape to go by.
UNREADABLE = 3.0
# For punctuation that is on the page but not in the text.
UNTYPED = 1.0
USUAL_PROPORTION = 0.85
SAMPLE = 40
# The share of plainly read syllables that other scripts do not reach.
HANGUL_PAGE = 0.3
# Archaic jamo, and the modern ones that the reader takes them for.
LOOK_ALIKES = str.maketrans("ᅀᅌᅙᅘᄫᆞᆡᇰᇫᇹᇢᇮᇙ", "ᄉᄋᄒᄒ브ᅴᆼᆺᇂᆷᆸᆶ")


def read_pictures(pictures: Sequence[Grey]) -> Readings:
    return read([Glyph("", np.ascontiguousarray(pixels), (0, 0), 1, None, "") for pixels in pictures])


class Evidence:
    """Costs for each run. Those of the reader are infinite until the run is read."""

    def __init__(self, layout: Layout, proportion: float = USUAL_PROPORTION) -> None:
        """Read the path that shape favours, and learn from it how long this hand's syllables are."""
        self.layout, self.runs = layout, layout.runs
        self.jamo = [
            np.full((len(self.runs.start), len(each)), np.inf) for each in (INITIALS, VOWELS, FINALS)
        ]
        self.not_whole = np.full(len(self.runs.start), np.inf)
        proportions = self.runs.proportions(layout.vertical)
        self.shape = self.runs.shape_cost(proportion, layout.vertical)
        for _ in range(2):
            self.path = self.runs.best_path(self.shape)
            self._read(self.path)
            usual = np.median([*proportions[self.any_syllable < PLAIN], *[proportion] * 2])
            self.shape = self.runs.shape_cost(float(usual), layout.vertical)
        # Otherwise a long run would be a cheap way to be rid of two unreadable characters at once.
        self.bulk = np.maximum(1, proportions / usual)

    @property
    def any_syllable(self) -> Floats:
        """The cost of each run as the syllable that it is most like."""
        return self.not_whole + sum(costs.min(1) for costs in self.jamo)

    def likeliest(self, run: int) -> str:
        return syllable(*(int(costs[run].argmin()) for costs in self.jamo))

    def sample(self) -> Indices:
        """A few runs from all along the path."""
        return self.path[:: len(self.path) // SAMPLE + 1]

    def plain_share(self) -> float:
        """How much of the path reads plainly as syllables. A path of one or two may do so by chance."""
        return float((self.any_syllable[self.path] < PLAIN).sum() / (len(self.path) + 1))

    def likeliest_cutting(self) -> Indices:
        """The runs to cut where there is no text. Only on a page of Hangul has the reader a say."""
        if self.plain_share() > HANGUL_PAGE:
            self.read_rivals(self.path[self.any_syllable[self.path] < PLAIN])
            return self.runs.best_path(self.shape + np.minimum(self.any_syllable, NOT_WHOLE + 1))
        return self.runs.separate_letters(self.layout.vertical)

    def read_rivals(self, settled: Indices) -> None:
        """Read the other ways to cut the ink. Where the settled runs account for it, only the likeliest."""
        runs = self.runs
        owner = np.full(len(runs.stray), -1)
        for run in settled:
            owner[runs.start[run] : runs.stop[run]] = run
        doubts = np.cumsum([0, *(owner < 0)])
        # A settled syllable may yet have a full stop or a neighbour's stroke at one end.
        inside_one = owner[runs.start] == owner[runs.stop - 1]
        reluctance = np.where(doubts[runs.stop] > doubts[runs.start], 1, np.where(inside_one, 2, 8))
        wanted = runs.excess(self.shape) * reluctance
        order = np.argsort(wanted, kind="stable")[:MOST_READINGS]
        self._read(order[wanted[order] < BEAM])

    def misreading(self, runs: Indices, chars: Sequence[str]) -> Floats:
        """[runs, chars]: the reader's cost for each run as each modern syllable."""
        places = np.array([indices(char) for char in chars], np.intp).reshape(-1, 3).T
        jamo = (costs[runs][:, place] for costs, place in zip(self.jamo, places, strict=True))
        return self.not_whole[runs, None] + sum(jamo)

    def cost_as(self, run: int, token: Token) -> float:
        """The reader's cost for one run as one token, which is infinite unless that is a modern syllable."""
        return (
            self.misreading(np.array([run]), [token.char]).item() if token.kind is Kind.SYLLABLE else np.inf
        )

    def costs(self, runs: Indices, tokens: Sequence[Token]) -> NDArray[np.float32]:
        """[runs, tokens]: the whole cost of each run as each character."""
        alike = [unicodedata.normalize("NFC", token.char.translate(LOOK_ALIKES)) for token in tokens]
        readable = np.array([is_syllable(char) for char in alike])
        reading = np.full((len(runs), len(tokens)), np.inf)
        reading[:, readable] = self.misreading(runs, [char for char in alike if is_syllable(char)])
        reading[:, readable] = WORST_READING * -np.expm1(-reading[:, readable] / WORST_READING)
        shape, plainness = self.shape[runs], np.maximum(0, 2 - self.any_syllable[runs])
        length, breadth, parting = (
            each[runs] for each in (self.runs.length, self.runs.breadth, self.runs.parting)
        )
        narrow = parting + 8 * np.maximum(0, np.log(length / 0.6)) ** 2
        unreadable = UNREADABLE * self.bulk[runs]
        blind = {
            Kind.SYLLABLE: np.full(len(runs), np.inf),
            Kind.ARCHAIC: shape + unreadable,
            Kind.HANJA: shape + unreadable + plainness - 1,
            Kind.LETTER: np.minimum(narrow + 6 * np.maximum(0, 0.4 - breadth), shape)
            + UNREADABLE
            + plainness,
            Kind.PUNCTUATION: narrow + 8 * length * breadth + 2 * plainness - 2,
        }
        # A mark that the text only leaves room for must stand free, or it would be the tip of a stroke.
        blank = (
            blind[Kind.PUNCTUATION]
            + UNTYPED
            + UNREADABLE * np.array([self.runs.cuts_ink(run) for run in runs])
        )
        unread = np.stack([blank if token.char == BLANK_MARK else blind[token.kind] for token in tokens], 1)
        return np.minimum(shape[:, None] + self.bulk[runs, None] * reading, unread).astype(np.float32)

    def _read(self, runs: Indices) -> None:
        runs = runs[np.isinf(self.not_whole[runs])]
        readings = read_pictures([self.layout.picture(run) for run in runs])
        for costs, found in zip(self.jamo, (readings.initial, readings.vowel, readings.final), strict=True):
            costs[runs] = np.minimum(-found, WRONG_JAMO)
        self.not_whole[runs] = np.minimum(-readings.whole, NOT_WHOLE)
