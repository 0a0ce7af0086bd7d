"""A painter is a network that paints syllables in the style of some references."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from hanbeol.engines.pixels.batches import Syllables, images
from hanbeol.engines.pixels.layers import Dimensions
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.design import Design

Size = TypeVar("Size", bound=Dimensions)
Impression = TypeVar("Impression")

# From syllables of one style to their ink [1, count, side, side].
Brush = Callable[[Syllables], Tensor]


class Painter(nn.Module, ABC, Generic[Size]):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self.size = size

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def brush(self, references: Sequence[Glyph], plain: Callable[[], Design], seed: int) -> Brush:
        """`plain` gives what the default engine makes of the same references."""

    def seen(self, references: Syllables) -> Tensor:
        """What an encoder gets of references."""
        return images(references.ink, references.content) if self.size.is_guided else images(references.ink)


class StudyingPainter(Painter[Size], Generic[Size, Impression]):
    """One that encodes the references once, and paints from what it kept of them."""

    @abstractmethod
    def study(self, references: Syllables) -> Impression: ...

    @abstractmethod
    def paint(self, impression: Impression, wanted: Syllables) -> Tensor:
        """[styles, count, side, side]"""

    def brush(self, references: Sequence[Glyph], plain: Callable[[], Design], seed: int) -> Brush:
        impression = self.study(Syllables.drawn(references, self.size.side).to(self.device))
        return lambda wanted: self.paint(impression, wanted)
