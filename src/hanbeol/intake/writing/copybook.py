"""Find the printed lines that the writer copied, which read better than the writing does."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from hanbeol.intake.writing.blots import without_blots_in
from hanbeol.intake.writing.evidence import Evidence
from hanbeol.intake.writing.layout import lay_out
from hanbeol.intake.writing.leaf import Leaf
from hanbeol.intake.writing.lines import Line
from hanbeol.intake.writing.tracks import Floats

log = logging.getLogger(__name__)

# Two lines are the same words where their readings agree this far.
ALIKE = 0.45
# Beside the handwriting, print is at most this uneven, or else at most this large.
EVENER, SMALLER = 0.65, 0.72


class _ReadLine(NamedTuple):
    reading: str
    height: float
    breadths: Floats
    """The height of each syllable, as a share of the line's."""


def without_printed_lines(evidence: Evidence, syllables: str) -> Evidence:
    """Where the page has the text twice, in print and by hand, the evidence for the handwriting alone."""
    runs, layout, lines = evidence.runs, evidence.layout, []
    for index, pieces in enumerate(runs.lines):
        path = evidence.path[runs.line[evidence.path] == index]
        lines.append(
            _ReadLine("".join(map(evidence.likeliest, path)), pieces.line.height, runs.breadth[path])
        )
    printed = _prompt_lines(lines, syllables) or _model_passage(lines, syllables)
    if not printed:
        return evidence
    log.warning(
        "%s has the text twice: passed over %d of its lines as print, from %s on",
        layout.leaf.name,
        len(printed),
        lines[printed[0]].reading[:12],
    )
    leaf = _without_bands(layout.leaf, [runs.lines[index].line for index in printed])
    cleared = lay_out(leaf.turned(-layout.vertical), layout.vertical)
    return Evidence(cleared) if cleared else evidence


def _prompt_lines(lines: list[_ReadLine], text: str) -> list[int]:
    """The printed one of each two neighbours that say the same, though the text says it once."""
    pairs = Counter(pairwise(text))
    firsts: list[int] = []
    for index, (first, second) in enumerate(pairwise(lines)):
        shared = set(pairwise(first.reading)) & set(pairwise(second.reading))
        twins = SequenceMatcher(None, first.reading, second.reading, autojunk=False).ratio() > ALIKE
        if twins and index - 1 not in firsts and sum(pairs[pair] == 1 for pair in shared) > 0.6 * len(shared):
            firsts.append(index)
    if not firsts:
        return []
    # One form puts all its prompts on the same side.
    seconds = [index + 1 for index in firsts]
    prompts = _printed_one(lines, firsts, seconds)
    if len(prompts) < 2:
        return prompts
    # A row that was left empty, or is hard to read, has a prompt like the others.
    writing = seconds if prompts == firsts else firsts
    printed, written = _height(lines, prompts), _height(lines, writing)
    alike = [abs(np.log(line.height / printed)) < 0.35 * abs(np.log(written / printed)) for line in lines]
    return [at for at in range(len(lines)) if at in prompts or (alike[at] and at not in writing)]


def _model_passage(lines: list[_ReadLine], text: str) -> list[int]:
    """The printed one of two passages, where the page goes through the text and then begins it again."""
    counts = Counter(pairwise(text))
    places = {pair: at for at, pair in enumerate(pairwise(text)) if counts[pair] == 1}
    found = {at: [places[p] for p in pairwise(line.reading) if p in places] for at, line in enumerate(lines)}
    found = {at: hits for at, hits in found.items() if len(hits) >= 2}
    order = list(found)
    for count, (before, after) in enumerate(pairwise(order), 1):
        if np.median(found[after]) < max(found[before]):
            first, second = order[:count], order[count:]
            covered = [{hit for at in part for hit in found[at]} for part in (first, second)]
            repeats = len(covered[0] & covered[1]) > ALIKE * min(map(len, covered))
            return _printed_one(lines, first, second) if repeats else []
    return []


def _printed_one(lines: list[_ReadLine], first: list[int], second: list[int]) -> list[int]:
    """Whichever set of lines is plainly the more even or the smaller, if either is."""
    evenness = _unevenness(lines, first) / _unevenness(lines, second)
    size = _height(lines, first) / _height(lines, second)
    for ratio, limit in (evenness, EVENER), (size, SMALLER):
        if not limit < ratio < 1 / limit:
            return first if ratio < 1 else second
    return []


def _unevenness(lines: list[_ReadLine], some: Sequence[int]) -> float:
    """How much syllables differ in height. Those of type hardly do."""
    breadths = np.concatenate([lines[at].breadths for at in some])
    return float(np.abs(breadths / np.median(breadths) - 1).mean()) + 0.02


def _height(lines: list[_ReadLine], some: Sequence[int]) -> float:
    return float(np.median([lines[at].height for at in some]))


def _without_bands(leaf: Leaf, lines: list[Line]) -> Leaf:
    """Less the blots that lie wholly along these lines, some of which had gone to the writing beside them."""
    bands = np.zeros_like(leaf.ink)
    for line in lines:
        columns = np.arange(leaf.ink.shape[1])
        middle = np.interp(columns - line.left, np.arange(len(line.middle)), line.middle) + line.top
        cv2.polylines(
            bands, [np.c_[columns, middle][::8].astype(np.int32)], False, 1, round(1.5 * line.height)
        )
    return replace(leaf, ink=without_blots_in(leaf.ink, bands > 0))
