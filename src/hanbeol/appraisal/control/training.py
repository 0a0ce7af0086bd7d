"""Train the control model from folders of brush and pen fonts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from hanbeol.appraisal.control.camera import photographed
from hanbeol.appraisal.control.faults import SIDE
from hanbeol.appraisal.control.pieces import Piece, Repertoire, repertoire, write_piece
from hanbeol.appraisal.examples import Example
from hanbeol.appraisal.framing import close
from hanbeol.appraisal.lesson import Recipe, fit
from hanbeol.appraisal.model import Model
from hanbeol.appraisal.network import Architecture, Trunk
from hanbeol.appraisal.writing import NoWriting, Writing, lifted
from hanbeol.glyphs.ink import pen_width
from hanbeol.threads import workers
from hanbeol.training.corpus import find_fonts, read_fonts
from hanbeol.training.loop import Run
from hanbeol.training.progress import progress

STEPS = 8000
# The last stage has four fifths of the weights, which would not ship, and adds little to what a fault shows.
ARCHITECTURE = Architecture(stages=4)
RECIPE = Recipe(rate=1.5e-3, dropout=0.0, reviews=16, patience=8, agreement=1.0, causes=30.0)
# A piece is seen about this often in a run. One more is written to validate on for every so many.
SHOWINGS, PIECES_TO_VALID, FEWEST_VALID = 4, 60, 12


def train_control(fonts: Path, valid: Path, run: Run, mirror: bool = False) -> None:
    """Train on pieces in `fonts`, stop and set the interval by pieces in `valid`, and write `run.output`."""
    trunk, recipe = Trunk(ARCHITECTURE), replace(RECIPE, mirror=mirror)
    own, others = (
        read_fonts(find_fonts(each), partial(repertoire, seed=run.seed)) for each in (fonts, valid)
    )
    count = -(-run.steps * recipe.batch // SHOWINGS)
    examples = _examples(own, count, (run.seed, 0))
    checks = _examples(others, max(FEWEST_VALID, count // PIECES_TO_VALID), (run.seed, 1))
    scorer = fit(trunk, examples, checks, recipe, run)
    Model.calibrated(scorer, scorer.trunk or trunk, checks, True, len(examples)).save(run.output)
    run.checkpoint.unlink(missing_ok=True)


def _examples(fonts: Sequence[Repertoire], count: int, seed: tuple[int, int]) -> list[Example]:
    examples = []
    with workers() as pool, progress("writing pieces", count) as advance:
        for example in pool.map(partial(spoiled_example, fonts, seed), range(count)):
            examples.append(example)
            advance()
    return examples


def spoiled_example(fonts: Sequence[Repertoire], seed: tuple[int, int], number: int) -> Example:
    """One piece in two photos, which must get the same score."""
    rng = np.random.default_rng([*seed, number])
    while True:
        piece = write_piece(fonts[rng.integers(len(fonts))], rng)
        stroke = pen_width(piece.ink > 0.5)
        try:
            first, second = (_seen(piece, stroke, rng) for _ in range(2))
        except NoWriting:
            continue
        picture = close(first).picture
        views = np.stack([picture, close(second, picture.shape).picture])
        return Example(views, piece.faults.score, causes=piece.faults)


def _seen(piece: Piece, stroke: float, rng: Generator) -> Writing:
    """Without the search for the writing, which would take most of the time, but with its error in the size."""
    photo = photographed(piece, rng)
    zoom = max(photo.shape) / max(piece.ink.shape)
    return lifted("a piece", photo, SIDE * zoom * np.exp(rng.normal(0, 0.15)), max(2.0, 1.3 * stroke * zoom))
