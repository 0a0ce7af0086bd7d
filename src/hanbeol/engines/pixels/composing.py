"""What DM-Font and LF-Font share: features of components, a memory of them, and the decoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from hanbeol.engines.pixels.batches import COMPONENTS, Syllables, by_style, images
from hanbeol.engines.pixels.layers import (
    Dimensions,
    Placed,
    Residual,
    doubling,
    head,
    inked,
    maps,
    stem,
    unit,
)

# A reference counts this much for a component that it lacks, so an unseen one gets the mean of its role.
UNSEEN = 1e-3


class Features(NamedTuple):
    """Cells at both scales, after any leading dimensions."""

    fine: Tensor
    coarse: Tensor


def recalled(features: Features, shown: Tensor, wanted: Tensor) -> Features:
    """For each wanted component [styles, count, 3], the mean over those of the references that show it."""
    weights = (wanted[:, :, None] == shown[:, None]) + UNSEEN / shown.shape[1]
    weights = (weights / weights.sum(2, keepdim=True)).permute(0, 3, 1, 2)
    means = (
        (weights @ each.transpose(1, 2).flatten(3)).transpose(1, 2).unflatten(3, each.shape[3:])
        for each in features
    )
    return Features(*means)


class Decoder(nn.Module):
    """From the style's features of each syllable, and its content picture if `has_content`, to ink."""

    def __init__(
        self, size: Dimensions, parts: int, blocks: int, has_content: bool, first: nn.Module
    ) -> None:
        """The features have `parts` times the usual channels. `first` comes before the residual blocks."""
        super().__init__()
        width, tones = size.width, 2 * size.width * size.is_guided
        self.is_guided = size.is_guided
        self.content = None
        if has_content:
            self.content = nn.ModuleList([stem(size), unit(width, 2 * width, 2), unit(2 * width, 2 * width)])
        self.coarse = nn.Sequential(nn.Conv2d(parts * 2 * width, 2 * width, 1), Placed(2 * width, size.cells))
        self.fine, self.first = nn.Conv2d(parts * width, width, 1), first
        self.blocks = nn.ModuleList(Residual(2 * width, tones) for _ in range(blocks))
        self.doubling = doubling(2 * width, width)
        self.joining = nn.Conv2d(3 * width, width, 1) if size.is_guided else None
        self.finishing = Residual(width, tones) if size.is_guided else None
        self.head = head(size, width if size.is_guided else 2 * width)

    def forward(self, style: Features, tone: Tensor | None, wanted: Syllables) -> Tensor:
        fine, hidden = [self.fine(maps(style.fine))], self.coarse(maps(style.coarse))
        if self.content:
            to_fine, reduce, refine = self.content
            content = to_fine(images(wanted.content))
            hidden = hidden + refine(reduce(content))
            fine += [content] * self.is_guided
        if tone is not None:
            tone = tone.repeat_interleave(wanted.layouts.shape[1], 0)
        hidden = self.first(hidden)
        for block in self.blocks:
            hidden = block(hidden, tone)
        hidden = torch.cat([self.doubling(hidden), *fine], 1)
        if self.joining and self.finishing:
            hidden = self.finishing(self.joining(hidden), tone)
        return by_style(inked(self.head(hidden)), wanted)


class Classifier(nn.Module):
    """Names the component that coarse features are of, which makes them keep its identity."""

    def __init__(self, size: Dimensions) -> None:
        super().__init__()
        self.reduce = nn.Sequential(unit(2 * size.width, size.width, 2), nn.ReLU(), nn.Dropout2d(0.3))
        self.naming = nn.Linear(size.width, COMPONENTS)

    def forward(self, coarse: Tensor, components: Tensor) -> Tensor:
        """The loss."""
        return cross_entropy(self.naming(self.reduce(maps(coarse)).mean((2, 3))), components.flatten())
