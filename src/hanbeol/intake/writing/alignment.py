"""Align a page's runs of ink with the text: one edit distance, in which the cutting is chosen too."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.transcription import Kind, Token
from hanbeol.intake.writing.evidence import PLAIN, Evidence
from hanbeol.intake.writing.runs import Indices

# A character of the text that is not on the page, and one on the page that is not in the text.
# Together they cost more than most misreadings, so a changed syllable stays in its place.
MISSING, EXTRA = 10.0, 7.0
# A whole passage that is not on the page: to begin it, and for each character.
PASSAGE, IN_PASSAGE = 16.0, 1.5
# A line that is not in the text costs this share of leaving out its pieces one by one.
UNTRANSCRIBED = 0.4
# The text's line breaks need not be the page's, but they are a hint.
SAME_BREAK = 1.5
# The most that it costs for a page to begin or end elsewhere in the text than it should.
ELSEWHERE = 25.0
# Characters of the text that are considered on either side of a page, beyond its own length.
SLACK = 100

Costs = NDArray[np.float32]


class Step(NamedTuple):
    run: int
    token: int | None
    """None for writing that is not in the text."""


def align(evidence: Evidence, tokens: Sequence[Token], expected_start: int) -> list[Step]:
    """The cheapest account of all the page's ink, by some stretch of the tokens."""
    first, last = _window(evidence, tokens, expected_start)
    tokens, start = tokens[first:last], min(max(expected_start, first), last) - first
    evidence.read_rivals(_settled(evidence, tokens))
    return [Step(run, None if at is None else first + at) for run, at in _cheapest(evidence, tokens, start)]


def _settled(evidence: Evidence, tokens: Sequence[Token]) -> Indices:
    """The runs of the path that read plainly, and with a neighbour make a pair that is in the text."""
    pairs = set(pairwise(token.char for token in tokens if token.kind is not Kind.PUNCTUATION))
    fits = np.array(
        [False, *(pair in pairs for pair in pairwise(map(evidence.likeliest, evidence.path))), False]
    )
    return evidence.path[(evidence.any_syllable[evidence.path] < PLAIN) & (fits[:-1] | fits[1:])]


def _window(evidence: Evidence, tokens: Sequence[Token], expected_start: int) -> tuple[int, int]:
    """The part of a long text in which the page lies: where most of its pairs of neighbours occur."""
    length = len(evidence.path)
    seen = set(pairwise(map(evidence.likeliest, evidence.path)))
    letters = np.array([at for at, token in enumerate(tokens) if token.kind is not Kind.PUNCTUATION])
    hits = np.cumsum([0, *((tokens[a].char, tokens[b].char) in seen for a, b in pairwise(letters))])
    starts = np.arange(len(letters))
    within = hits[np.minimum(starts + length, len(letters) - 1)] - hits
    likely = starts[within >= 0.8 * within.max()]
    start = int(likely[np.abs(letters[likely] - expected_start).argmin()])
    first, last = start - length - SLACK, start + 2 * length + SLACK
    return int(letters[first]) if first > 0 else 0, int(letters[last]) if last < len(letters) else len(tokens)


def _cheapest(evidence: Evidence, tokens: Sequence[Token], expected_start: int) -> list[Step]:
    table = _Table(evidence, tokens)
    skipped = table.skipped
    table.totals[0] = np.minimum(np.abs(skipped - skipped[expected_start]), ELSEWHERE)
    for place in range(1, len(table.totals)):
        table.fill(place)
    ends = table.totals[-1] + np.minimum(0.7 * (skipped[-1] - skipped), ELSEWHERE)
    return table.steps_to(int(ends.argmin()))


class _Table:
    """`totals[place, t]` is the least cost of the ink before a place and the first t tokens."""

    def __init__(self, evidence: Evidence, tokens: Sequence[Token]) -> None:
        runs = evidence.runs
        # Punctuation and letters go by shape alone, so a short run need not have been read.
        self.runs = np.flatnonzero(np.isfinite(evidence.not_whole) | (runs.length < 0.7))
        self.start = runs.start[self.runs]
        self.arriving = np.searchsorted(runs.stop[self.runs], np.arange(len(runs.stray) + 2))
        distinct = {token.char: token for token in tokens}
        columns = {char: column for column, char in enumerate(distinct)}
        self.column = np.array([columns[token.char] for token in tokens])
        self.match = evidence.costs(self.runs, list(distinct.values()))
        self.extra = (evidence.shape + evidence.bulk * (np.minimum(evidence.any_syllable, 3) + EXTRA))[
            self.runs
        ].astype(np.float32)
        self.stray = runs.stray.astype(np.float32)
        self.opens_line = np.isin(self.start, runs.line_starts)
        self.break_bonus = np.float32(SAME_BREAK) * np.array(
            [token.number == 1 and token.kind is not Kind.PUNCTUATION for token in tokens]
        )
        self.whole_lines = {
            int(stop): (int(start), np.float32(2 + UNTRANSCRIBED * runs.stray[start:stop].sum()))
            for start, stop in pairwise(runs.line_starts)
        }
        needed = np.cumsum([0, *(token.kind is not Kind.PUNCTUATION for token in tokens)])
        self.skipped, self.passed = MISSING * needed, IN_PASSAGE * needed
        self.totals = np.empty((len(runs.stray) + 1, len(tokens) + 1), np.float32)

    def fill(self, place: int) -> None:
        arrived = self._ways(place)[0].min(0)
        singly = np.minimum.accumulate(arrived - self.skipped) + self.skipped
        at_once = np.minimum.accumulate(arrived - self.passed) + self.passed + PASSAGE
        self.totals[place] = np.minimum(singly, at_once)

    def steps_to(self, token: int) -> list[Step]:
        steps, place = [], len(self.totals) - 1
        while place:
            totals, moves = self._ways(place)
            skipping = np.minimum(
                self.skipped[token] - self.skipped, self.passed[token] - self.passed + PASSAGE
            )
            token = int((totals.min(0) + skipping)[: token + 1].argmin())
            place, run, matched = moves[int(totals[:, token].argmin())]
            token -= matched
            if run is not None:
                steps.append(Step(run, token if matched else None))
        return steps[::-1]

    def _ways(self, place: int) -> tuple[Costs, list[tuple[int, int | None, bool]]]:
        """The totals [ways, tokens + 1] on arrival, and each way's origin, run and use of a token."""
        some = slice(self.arriving[place], self.arriving[place + 1])
        before = self.totals[self.start[some]]
        matched = np.full_like(before, np.inf)
        matched[:, 1:] = before[:, :-1] + self.match[some][:, self.column]
        matched[self.opens_line[some], 1:] -= self.break_bonus
        leaps = [(place - 1, self.stray[place - 1]), *filter(None, [self.whole_lines.get(place)])]
        totals = np.vstack(
            [matched, before + self.extra[some, None], *(self.totals[at] + c for at, c in leaps)]
        )
        origins = list(zip(self.start[some].tolist(), self.runs[some].tolist(), strict=True))
        moves: list[tuple[int, int | None, bool]]
        moves = [(at, run, took) for took in (True, False) for at, run in origins]
        return totals, moves + [(at, None, False) for at, _ in leaps]
