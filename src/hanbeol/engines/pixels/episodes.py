"""Training batches. In each of a few styles: some references, and other syllables to paint from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.engines.pixels.batches import Syllables, components
from hanbeol.engines.pixels.recipe import Recipe
from hanbeol.glyphs.glyph import Glyph

# A target is this many times likelier for each of its components that a reference shows.
FAMILIARITY = 6.0
# A style is varied by moving each point (x, y) of the cell, from -1 to 1. These are the standard deviations
# of the factors of x, y, xy, x² and y² in its move across, and then down: a slant, a tilt, a taper, a bow.
VARIATION = np.array([[0.06, 0.07, 0.05, 0.05, 0.02], [0.06, 0.05, 0.05, 0.02, 0.06]])
# Those terms have this mean over the ink. Less that, they leave a glyph in the middle of the cell.
MEANS = np.array([0, 0, 0, 0.3, 0.3])

Warp = NDArray[np.float32]


class Style:
    """Aligned glyphs of one font or hand."""

    def __init__(self, glyphs: Sequence[Glyph]) -> None:
        self.glyphs = glyphs

    @cached_property
    def components(self) -> NDArray[np.intp]:
        return np.array([components(glyph.char) for glyph in self.glyphs])

    def pick(
        self, references: int, targets: int, rng: np.random.Generator
    ) -> tuple[list[Glyph], list[Glyph]]:
        """Only where there are too few glyphs is a target among the references."""
        count = len(self.glyphs)
        shown = np.resize(rng.choice(count, min(references, max(count - 1, 1)), replace=False), references)
        odds = FAMILIARITY ** np.isin(self.components, self.components[shown]).sum(1)
        odds[shown] = 1e-6
        wanted = rng.choice(count, targets, p=odds / odds.sum())
        return [self.glyphs[row] for row in shown.tolist()], [self.glyphs[row] for row in wanted.tolist()]


class Episodes(NamedTuple):
    styles: torch.Tensor
    """[styles]: the number of each."""
    references: Syllables
    targets: Syllables
    warps: list[Warp]
    """How each style was varied."""

    def to(self, device: torch.device) -> "Episodes":
        return Episodes(
            self.styles.to(device), self.references.to(device), self.targets.to(device), self.warps
        )


def episodes(styles: Sequence[Style], recipe: Recipe, side: int) -> Episodes:
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    chosen = rng.integers(len(styles), size=recipe.styles)
    warps = [_warp(recipe.variation * VARIATION * rng.standard_normal(VARIATION.shape), side) for _ in chosen]
    shown, wanted = zip(
        *(styles[number].pick(recipe.references, recipe.targets, rng) for number in chosen), strict=True
    )

    def drawn(rows: Sequence[list[Glyph]]) -> Syllables:
        ink = [
            [warped(glyph.cell(side), warp) for glyph in row] for row, warp in zip(rows, warps, strict=True)
        ]
        chars = ["".join(glyph.char for glyph in row) for row in rows]
        return Syllables.of(chars, side)._replace(ink=torch.from_numpy(np.array(ink)))

    return Episodes(torch.from_numpy(chosen), drawn(shown), drawn(wanted), warps)


def warped(picture: NDArray[np.float32], warp: Warp) -> NDArray[np.float32]:
    """`warp` [2, side, side] has the x and the y from which each pixel is taken."""
    return np.asarray(cv2.remap(picture, warp[0], warp[1], cv2.INTER_CUBIC), np.float32).clip(0, 1)


def _warp(factors: NDArray[np.float64], side: int) -> Warp:
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    terms = np.stack([x, y, x * y, x * x, y * y]) - MEANS[:, None, None]
    return ((np.stack([x, y]) + np.tensordot(factors, terms, 1) + 1) * (side - 1) / 2).astype(np.float32)
