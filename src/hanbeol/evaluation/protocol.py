"""`evaluate`: open the sources, choose the syllables, and score each font and each baseline."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hanbeol.errors import HanbeolError
from hanbeol.evaluation import scoring
from hanbeol.evaluation.measures import PAIRED
from hanbeol.evaluation.results import Baselines, Evaluation
from hanbeol.evaluation.score import Score
from hanbeol.evaluation.selection import Selection, named_syllables, select
from hanbeol.evaluation.sources import FolderSource, FontSource, Source, open_source
from hanbeol.files import StrPath
from hanbeol.lettering import LABEL_FONT
from hanbeol.timing import stage

log = logging.getLogger(__name__)

# The cells of each whole font take 110 MB.
MOST_FONTS = 16
# FID fits a covariance to this many features, so with fewer glyphs it is singular.
FID_FEATURES = 2048
# Of the images that were left out of a folder, so many are named.
MOST_NAMED = 5


def evaluate(
    *made: StrPath,
    truth: StrPath | None = None,
    exclude: StrPath = "",
    only: StrPath = "",
    keep_references: bool = False,
    sample: int | None = 200,
    neural: bool = True,
    tesseract: bool = True,
    seed: int = 0,
) -> Evaluation:
    """Score fonts or glyph folders, on the syllables that they and the truth all have.

    `exclude` and `only` are syllables, a text file or a glyph folder. LPIPS, FID and Tesseract take
    `sample` syllables, or all of them for None. docs/evaluate.md has the rest.
    """
    if not 1 <= len(made) <= MOST_FONTS:
        raise HanbeolError(f"give from 1 to {MOST_FONTS} fonts or glyph folders, not {len(made)}")
    if sample is not None and sample < 1:
        raise HanbeolError(f"a sample has at least 1 syllable, not {sample}")
    left_out, wanted = named_syllables("--exclude", exclude), named_syllables("--only", only)
    with stage("open the sources"):
        sources, true = [open_source(path) for path in made], None if truth is None else open_source(truth)
    every = [*sources, true] if true else sources
    references = "" if keep_references else "".join(source.references for source in sources)
    selection = select(every, references, left_out, wanted, sample, seed)
    centre_each = isinstance(true, FolderSource) or not all(source.has_baseline for source in every)
    with stage("draw the glyphs"):
        chars = selection.syllables
        scores = [
            Score(name, chars, source.cells(chars, centre_each), selection.top_up)
            for name, source in zip(_names(sources), sources, strict=True)
        ]
        whole_truth = true and Score(true.name, chars, true.cells(chars, centre_each))
        baselines = whole_truth and _baselines(whole_truth, selection, centre_each)
    with stage("measure"):
        _measure(scores, whole_truth, baselines, selection.common if tesseract else None)
    if baselines and neural:
        with stage("run the networks"):
            for add in scoring.add_lpips, scoring.add_fid:
                add(
                    [*scores, baselines.gothic, baselines.blank],
                    baselines.truth,
                    selection.sample + selection.top_up,
                )
    elif baselines:
        scoring.rule_out(scores, ("lpips", "fid"), "the neural measures were switched off")
    else:
        scoring.rule_out(scores, [measure.key for measure in PAIRED], "it needs a truth")
    warnings = [*_gaps(sources, true, wanted), *_cautions(scores[0], sources, true, selection)]
    for warning in warnings:
        log.warning("%s", warning)
    return Evaluation(scores, whole_truth, baselines, selection, every, centre_each, warnings)


def _names(sources: Sequence[Source]) -> list[str]:
    """The files' names, or their paths if that takes telling apart, or else numbered too."""
    names = [source.name for source in sources]
    if len(set(names)) < len(names):
        names = [str(source.path) for source in sources]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]


def _baselines(truth: Score, selection: Selection, centre_each: bool) -> Baselines:
    chars, top_up = selection.baseline, selection.top_up
    true = truth.cells[truth.rows(chars)]
    return Baselines(
        blank=Score("blank page", chars, np.zeros_like(true), top_up),
        gothic=Score("plain Gothic", chars, FontSource(LABEL_FONT).cells(chars, centre_each), top_up),
        truth=Score("the truth", chars, true, top_up),
    )


def _measure(
    scores: list[Score], truth: Score | None, baselines: Baselines | None, common: str | None
) -> None:
    """Tesseract and the reader hardly need the interpreter, so they run beside the rest."""
    inked = [*scores, baselines.gothic, baselines.truth] if baselines else scores
    with ThreadPoolExecutor(1) as beside:
        tasks = [beside.submit(scoring.add_reading, score) for score in inked]
        if common is None:
            scoring.rule_out(scores, ("tesseract", "tesseract_ratio"), "Tesseract was switched off")
        else:
            tasks.append(beside.submit(scoring.add_tesseract, scores, baselines and baselines.truth, common))
        try:
            for score in inked:
                scoring.add_consistency(score)
            if truth and baselines:
                for score in scores:
                    scoring.add_paired(score, truth.cells)
                for score in baselines.gothic, baselines.blank:
                    scoring.add_paired(score, baselines.truth.cells)
            for task in tasks:
                task.result()
        finally:
            beside.shutdown(cancel_futures=True)


def _gaps(sources: Sequence[Source], truth: Source | None, only: str) -> Iterator[str]:
    """A syllable that a font lacks is not scored, which would flatter that font if it went unsaid."""
    for source in [*sources, truth] if truth else sources:
        for item in source.dropped[:MOST_NAMED]:
            yield f"left out {item.file}: {item.reason}"
        if len(source.dropped) > MOST_NAMED:
            yield f"left out {len(source.dropped) - MOST_NAMED:,} more files of {source.path}"
        expected = only or (truth.syllables if truth else "".join(other.syllables for other in sources))
        if lacking := sorted(set(expected) - set(source.syllables)):
            yield (
                f"{source.path} lacks {len(lacking):,} of {len(set(expected)):,} syllables "
                f"({' '.join(lacking[:MOST_NAMED])}{' …' * (len(lacking) > MOST_NAMED)}), which are not scored"
            )


def _cautions(
    score: Score, sources: Sequence[Source], truth: Source | None, selection: Selection
) -> Iterator[str]:
    if "fid" in score.sets and len(selection.sample) < FID_FEATURES:
        yield (
            f"{len(selection.sample):,} glyphs are too few for FID, which wants at least {FID_FEATURES:,}: "
            "it comes out too high, so compare it only with FIDs of as many glyphs"
        )
    kept = set(selection.syllables) & {char for source in sources for char in source.references}
    if truth and kept:
        yield f"{len(kept):,} references are scored too: they were copied from the truth, and flatter the figures"
