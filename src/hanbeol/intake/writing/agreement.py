"""Judge an alignment: which labels are certain, and where the text and the page disagree."""

import logging
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hanbeol.intake.transcription import Kind, Token
from hanbeol.intake.writing.alignment import Step
from hanbeol.intake.writing.evidence import Evidence
from hanbeol.intake.writing.runs import Indices

log = logging.getLogger(__name__)

# The reader confirms a label at this cost or less, which one plainly wrong jamo exceeds.
CONFIRMED = 4.0
# Unrelated Korean text lines up with about a tenth of a page's syllables by chance.
LEAST_AGREEMENT = 0.27
# So many unconfirmed syllables in a row are other words, not bad handwriting.
LONGEST_DOUBT = 5
# Ink that the text does not account for is a stray mark from this cost of being a whole syllable.
STRAY_MARK = 1.5
# The cost of a shape that is far from a syllable's size, or was cut out through its neighbours.
ILL_CUT = 3.0
# From this cost, a run that was cut out through ink is no clean syllable, even if it reads well.
MISSHAPEN = 6.0
# A character that was not found may be inside a neighbour that is this much longer than usual.
SWOLLEN = 1.25
PASSAGE, QUOTED = 4, 12


class Label(NamedTuple):
    run: int
    token: int | None
    confirmed: bool = False
    fault: str | None = None


def labels_of(steps: Sequence[Step], evidence: Evidence, tokens: Sequence[Token]) -> list[Label]:
    """The steps less punctuation and stray marks. Near a disagreement, only confirmed labels stand."""
    labels = [
        Label(run, token, token is not None and evidence.cost_as(run, tokens[token]) <= CONFIRMED)
        for run, token in steps
        if (
            evidence.not_whole[run] < STRAY_MARK
            if token is None
            else tokens[token].kind is not Kind.PUNCTUATION
        )
    ]
    needed = np.cumsum([token.kind is not Kind.PUNCTUATION for token in tokens])
    _doubt_the_unplaced(labels, needed, evidence, tokens)
    _doubt_the_swollen(labels, needed, evidence)
    groups = [list(group) for _, group in groupby(labels, key=lambda label: label.token is None)]
    # A passage that the text lacks gets one warning, and not one for each of its characters.
    groups = [group for group in groups if group[0].token is not None or len(group) < PASSAGE]
    return [_unless_ill_cut(label, evidence, tokens) for group in groups for label in group]


def agrees(labels: Sequence[Label], evidence: Evidence, tokens: Sequence[Token]) -> bool:
    """Whether the text is this page's at all. Either may hold more than the other."""
    letters = [token for token in tokens if token.kind is not Kind.PUNCTUATION]
    readable = sum(token.kind is Kind.SYLLABLE for token in letters)
    possible = readable * min(1, len(evidence.path) / len(letters))
    if not readable:
        return sum(label.fault is None for label in labels) > len(labels) / 2
    return sum(label.confirmed for label in labels) >= LEAST_AGREEMENT * possible


def warn_of_missing(tokens: Sequence[Token], found: set[int]) -> None:
    letters = [
        (index in found, token) for index, token in enumerate(tokens) if token.kind is not Kind.PUNCTUATION
    ]
    for is_found, group in groupby(letters, key=lambda pair: pair[0]):
        if not is_found:
            missing = [token for _, token in group]
            first, last = missing[0], missing[-1]
            end = last.place if last.line > first.line else last.number
            place = f"{first.place} to {end}" if len(missing) > 1 else first.place
            quoted = _quoted([token.char for token in missing])
            log.warning("%s: %s is in the text, but was not found in the writing", place, quoted)


def warn_of_untranscribed(
    steps: Sequence[Step], labels: Sequence[Label], evidence: Evidence, tokens: Sequence[Token]
) -> None:
    """Name the legible writing that the alignment passed over, such as a line that the text lacks."""
    runs, used = evidence.runs, np.zeros(len(evidence.runs.stray), bool)
    for run in [label.run for label in labels] + [run for run, token in steps if token is not None]:
        used[runs.start[run] : runs.stop[run]] = True
    legible = evidence.path[evidence.any_syllable[evidence.path] < STRAY_MARK]
    passed = [run for run in legible if not used[runs.start[run] : runs.stop[run]].any()]
    starts = [runs.start[label.run] for label in labels]
    for count, group in groupby(passed, key=lambda run: bisect(starts, runs.start[run])):
        seen, name = _quoted(list(map(evidence.likeliest, group))), evidence.layout.leaf.name
        log.warning("%s: writing like %s is not in the text, %s", name, seen, _after(labels[:count], tokens))


def _quoted(chars: Sequence[str]) -> str:
    return "".join(chars[:QUOTED]) + "…" * (len(chars) > QUOTED)


def _after(labels: Sequence[Label], tokens: Sequence[Token]) -> str:
    last = next((tokens[label.token] for label in reversed(labels) if label.token is not None), None)
    return f"after {last.place} ({last.char})" if last else "at the start of the page"


def _doubt_the_unplaced(
    labels: list[Label], needed: Indices, evidence: Evidence, tokens: Sequence[Token]
) -> None:
    """Fault, in place, the unconfirmed labels at a disagreement. `needed` counts letters so far."""
    for start, stop in _unconfirmed_stretches(labels):
        around = [label.token for label in labels[max(0, start - 1) : stop + 1]]
        placed = [token for token in around if token is not None]
        unbroken = len(placed) == len(around) and needed[placed[-1]] - needed[placed[0]] == len(placed) - 1
        misread = sum(tokens[token].kind is Kind.SYLLABLE for token in placed) - 2
        if not unbroken or misread >= LONGEST_DOUBT:
            for index in range(start, stop):
                fault = _fault(labels[index], _after(labels[:index], tokens), evidence)
                labels[index] = labels[index]._replace(fault=fault)


def _doubt_the_swollen(labels: list[Label], needed: Indices, evidence: Evidence) -> None:
    for index, (first, second) in enumerate(pairwise(labels)):
        if (
            first.token is not None
            and second.token is not None
            and needed[second.token] - needed[first.token] == 2
        ):
            # The one character that was not found may lie in its neighbours.
            for at in index, index + 1:
                if evidence.bulk[labels[at].run] > SWOLLEN or evidence.runs.cuts_ink(labels[at].run):
                    labels[at] = labels[at]._replace(
                        fault="it may hold ink of a character that was not found"
                    )


def _unless_ill_cut(label: Label, evidence: Evidence, tokens: Sequence[Token]) -> Label:
    """Unusual writing reads badly, and touching syllables may be cut well. Both at once are a bad cut."""
    if label.fault or label.token is None or tokens[label.token].kind is not Kind.SYLLABLE:
        return label
    if evidence.shape[label.run] > MISSHAPEN and evidence.runs.cuts_ink(label.run):
        return label._replace(
            fault="it is not the shape of one syllable: other ink touches it, or some is lost"
        )
    if label.confirmed:
        return label
    # The reader cannot vouch for the other side of a cut beside a Hanja.
    by_hanja = any(token.kind is Kind.HANJA for token in tokens[max(0, label.token - 1) : label.token + 2])
    if evidence.shape[label.run] < ILL_CUT and not by_hanja:
        return label
    return label._replace(fault="it does not read as its label, and may have run into a neighbour")


def _unconfirmed_stretches(labels: Sequence[Label]) -> list[list[int]]:
    flags = np.array([False, *(not label.confirmed for label in labels), False])
    return np.flatnonzero(np.diff(flags)).reshape(-1, 2).tolist()


def _fault(label: Label, where: str, evidence: Evidence) -> str:
    if label.token is not None:
        return "the text and the page disagree around here, so its label is uncertain"
    return f"it looks like {evidence.likeliest(label.run)}, and is on the page but not in the text, {where}"
