"""Syllables with their boxes, as data to learn from, and the ways in which training varies them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import affine_grid, grid_sample
from torch.nn.utils.rnn import pad_sequence

from hanbeol.anatomy.boxes import Boxes, pictures
from hanbeol.anatomy.labels import label
from hanbeol.engines.strokes.network import Network as Prior
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import CELL
from hanbeol.hangul import jamo
from hanbeol.training.corpus import sample_syllables

SYLLABLES_A_FONT = 360
# Syllables with no final are a tenth of a font and half of running text. They get this share.
OPEN_SHARE = 0.35
# The kind of a box that only pads a row.
NONE = -1


class Examples(NamedTuple):
    pictures: NDArray[np.uint8]
    boxes: list[Boxes]

    @classmethod
    def of(cls, font: FontFile, prior: Prior, seed: int, count: int = SYLLABLES_A_FONT) -> Self:
        """With programmatic boxes, over all six layouts."""
        chars = sample_syllables(font, 4 * SYLLABLES_A_FONT, seed)
        chars = [chars[row] for row in np.random.default_rng(seed).permutation(len(chars))]
        open_ = [char for char in chars if not jamo(char)[2]][: round(OPEN_SHARE * count)]
        glyphs = align(font.draw([*dict.fromkeys(open_ + chars)][:count]))
        return cls(pictures(glyphs), label(glyphs, prior, seed))


class Store(nn.Module):
    """All examples, on the device that trains."""

    pictures: Tensor
    corners: Tensor
    """[count, most, 4]"""
    kinds: Tensor
    """[count, most]"""

    def __init__(self, sets: Sequence[Examples]) -> None:
        super().__init__()
        boxes = [each for examples in sets for each in examples.boxes]
        tables = {
            "pictures": torch.from_numpy(np.concatenate([examples.pictures for examples in sets])),
            "corners": pad_sequence([torch.from_numpy(each.corners) for each in boxes], True),
            "kinds": pad_sequence([torch.from_numpy(each.kinds) for each in boxes], True, NONE),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def posed(self, rows: Tensor, linear: Tensor, shift: Tensor) -> tuple[Tensor, Tensor]:
        """The ink and the boxes of these rows, mapped about the cell's centre by [n, 2, 2] and [n, 2]."""
        ink, corners, back = self.pictures[rows, None] / 255, self.corners[rows], linear.inverse()
        low, high = corners.chunk(2, -1)
        with torch.autocast(rows.device.type, enabled=False):
            grid = affine_grid(
                torch.cat([back, -back @ shift[..., None] / (CELL / 2)], 2), [*ink.shape], False
            )
            centres = ((low + high - CELL) / 2) @ linear.mT + CELL / 2 + shift[:, None]
        moved = grid_sample(ink, grid, "bicubic", align_corners=False)
        reach = (high - low) / 2 * linear.diagonal(0, 1, 2)[:, None]
        return moved[:, 0].clamp(0, 1), torch.cat([centres - reach, centres + reach], -1)
