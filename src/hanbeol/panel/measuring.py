"""The measures of the rated glyphs, as `evaluate --only` takes them for the same syllables."""

import numpy as np

from hanbeol.evaluation import scoring
from hanbeol.evaluation.measures import PAIRED
from hanbeol.evaluation.results import GLYPH_MEASURES
from hanbeol.evaluation.score import Score
from hanbeol.evaluation.sources import Source, must_centre
from hanbeol.hangul import KS_X_1001


def measured(font: Source, truth: Source | None, chars: str, neural: bool, tesseract: bool) -> Score:
    centre_each = must_centre([font], truth)
    score = Score(font.name, chars, font.cells(chars, centre_each))
    scoring.add_consistency(score)
    scoring.add_reading(score)
    if tesseract:
        scoring.add_tesseract([score], None, "".join(char for char in chars if char in KS_X_1001))
    else:
        scoring.rule_out([score], ["tesseract"], "it was switched off")
    if truth is None:
        scoring.rule_out([score], [each.key for each in PAIRED], "it needs `panel make --truth`")
        return score
    true = Score(truth.name, chars, truth.cells(chars, centre_each))
    scoring.add_paired(score, true.cells)
    if neural:
        scoring.add_lpips([score], true, chars)
    else:
        scoring.rule_out([score], ["lpips"], "it was switched off")
    return score


def measures_of(score: Score, row: int) -> dict[str, float]:
    """Rounded, since the last digits depend on the processor."""
    values = {key: score.glyphs[key][row] for key in GLYPH_MEASURES if key in score.glyphs}
    return {key: round(float(value), 6) for key, value in values.items() if np.isfinite(value)}


def unmeasured(scores: list[Score]) -> dict[str, str]:
    """Why each measure of single glyphs is missing from some font."""
    return {key: score.why_not(key) for key in GLYPH_MEASURES for score in scores if key not in score.glyphs}
