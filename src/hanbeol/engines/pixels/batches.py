"""Syllables as the networks take them. Pictures show the cell, with ink at 1 and paper at 0."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hanbeol.engines.pixels.content import content
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import FINALS, INITIALS, VOWELS, indices, layout, syllable

# A component is a jamo in its role. The lack of a final is one too.
COMPONENTS = len(INITIALS) + len(VOWELS) + len(FINALS)
FIRSTS = (0, len(INITIALS), len(INITIALS) + len(VOWELS))


@cache
def components(char: str) -> tuple[int, int, int]:
    initial, vowel, final = indices(char)
    return initial, FIRSTS[1] + vowel, FIRSTS[2] + final


class Syllables(NamedTuple):
    """The same number of syllables in each of several styles."""

    components: Tensor
    """[styles, count, 3]"""
    layouts: Tensor
    """[styles, count]"""
    content: Tensor
    """[styles, count, side, side]"""
    ink: Tensor
    """Like `content`. It is the content itself where the ink is yet to be painted."""

    @classmethod
    def of(cls, rows: Sequence[str], side: int) -> Self:
        """From the characters of each style."""
        plain = torch.from_numpy(np.array([[content(char, side) for char in row] for row in rows]))
        layouts = torch.tensor([[layout(char) for char in row] for row in rows])
        return cls(torch.tensor([[components(char) for char in row] for row in rows]), layouts, plain, plain)

    @classmethod
    def drawn(cls, glyphs: Sequence[Glyph], side: int) -> Self:
        """Aligned glyphs, as one style."""
        ink = torch.from_numpy(np.array([[glyph.cell(side) for glyph in glyphs]]))
        return cls.of(["".join(glyph.char for glyph in glyphs)], side)._replace(ink=ink)

    @property
    def chars(self) -> list[str]:
        """Those of each style."""
        rows = (self.components - self.components.new_tensor(FIRSTS)).tolist()
        return ["".join(syllable(*jamo) for jamo in row) for row in rows]

    def first(self, count: int) -> Self:
        return type(self)(*(each[:, :count] for each in self))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(each.to(device) for each in self))


def images(*pictures: Tensor) -> Tensor:
    """Pictures [styles, count, side, side] as the channels of one batch [styles × count, channels, …]."""
    return torch.stack(pictures, -1).flatten(0, 1).permute(0, 3, 1, 2)


def by_style(batch: Tensor, syllables: Syllables) -> Tensor:
    """[styles × count, …] to [styles, count, …]."""
    return batch.unflatten(0, syllables.layouts.shape)


def for_each(tone: Tensor | None, syllables: Syllables) -> Tensor | None:
    """[styles, …] to [styles × count, …]."""
    return None if tone is None else tone.repeat_interleave(syllables.layouts.shape[1], 0)
