"""The layers that the painters are built of.

Features come at two scales: fine ones at a quarter of the picture's side, and coarse ones, with
twice the channels, at an eighth. Maps are [batch, channels, rows, columns], with the channels last
in memory, and cells are the same values as [..., rows, columns, channels].
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

# A folded network takes squares of this many pixels a side as the channels of one cell.
FOLD = 4
GROUPS = 4


@dataclass(frozen=True)
class Dimensions:
    side: int = 64
    width: int = 48
    """The channels of the fine features."""
    is_folded: bool = True
    """Then nothing is computed at the picture's own resolution, where most of the time would go."""
    is_guided: bool = True
    """Three short cuts, which save most of the training. The encoder sees a reference beside its content
    picture. The decoder gets the content at both scales. The references' mean tone scales its layers."""

    @property
    def cells(self) -> int:
        """Along one side of the coarse features."""
        return self.side // (2 * FOLD)


def cells(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1)


def maps(cells: Tensor) -> Tensor:
    """All leading dimensions become the batch."""
    return cells.flatten(0, -4).permute(0, 3, 1, 2)


def unit(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    return nn.Sequential(nn.GroupNorm(GROUPS, inputs), nn.ReLU(), convolution)


def doubling(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Upsample(scale_factor=2), unit(inputs, outputs))


def stem(size: Dimensions, pictures: int = 1) -> nn.Sequential:
    """From pictures to fine features."""
    width = size.width
    if size.is_folded:
        return nn.Sequential(nn.PixelUnshuffle(FOLD), nn.Conv2d(pictures * FOLD**2, width, 3, padding=1))
    first = nn.Conv2d(pictures, width // 4, 3, padding=1)
    return nn.Sequential(first, unit(width // 4, width // 2, 2), unit(width // 2, width, 2))


def head(size: Dimensions, inputs: int) -> nn.Sequential:
    """From fine features to a picture, which `inked` then limits."""
    width = size.width
    if size.is_folded:
        return nn.Sequential(unit(inputs, FOLD**2), nn.PixelShuffle(FOLD))
    return nn.Sequential(doubling(inputs, width // 2), doubling(width // 2, width // 4), unit(width // 4, 1))


def inked(output: Tensor) -> Tensor:
    """[batch, 1, side, side] to ink [batch, side, side] from 0 to 1.

    The gradient ignores the limits. Behind a sigmoid, a network that once paints blank pages stays there.
    """
    output = output[:, 0].float()
    return output + (output.clamp(0, 1) - output).detach()


class Residual(nn.Module):
    def __init__(self, width: int, tones: int = 0) -> None:
        super().__init__()
        self.first, self.second = unit(width, width), unit(width, width)
        self.toning = nn.Linear(tones, 2 * width) if tones else None

    def forward(self, features: Tensor, tone: Tensor | None = None) -> Tensor:
        norm, activation, convolution = self.second
        hidden = norm(self.first(features))
        if self.toning:
            scale, shift = self.toning(tone)[..., None, None].chunk(2, 1)
            hidden = torch.addcmul(shift, hidden, 1 + scale)
        return features + convolution(activation(hidden))


def residuals(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Residual(width) for _ in range(count)))


class Placed(nn.Module):
    """Tells each cell where it is."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.places = nn.Parameter(0.1 * torch.randn(count, count, width))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.places.permute(2, 0, 1)


class Context(nn.Module):
    """A global context block (Cao and others, 2019): every cell learns of one weighted mean of all."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Linear(width, 1)
        self.mixing = nn.Sequential(
            nn.Linear(width, width // 2), nn.LayerNorm(width // 2), nn.ReLU(), nn.Linear(width // 2, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        tokens = cells(features).flatten(1, 2)
        return features + self.mixing(self.weight(tokens).softmax(1).mT @ tokens).mT[..., None]


class SelfAttention(nn.Module):
    """A transformer layer over the cells."""

    def __init__(self, width: int, heads: int = 2) -> None:
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(width, heads, 2 * width, 0, batch_first=True, norm_first=True)

    def forward(self, features: Tensor) -> Tensor:
        grid = cells(features)
        return maps(self.layer(grid.flatten(1, 2)).view_as(grid))


class Tone(nn.Module):
    """One vector for a whole style, from the coarse cells of its references."""

    def __init__(self, size: Dimensions) -> None:
        super().__init__()
        width = 2 * size.width
        self.each = nn.Sequential(Placed(width, size.cells), unit(width, 2 * width, kernel=1), nn.ReLU())
        self.all = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, width), nn.SiLU())

    def forward(self, references: Tensor) -> Tensor:
        """[styles, count, rows, columns, channels] to [styles, channels]."""
        return self.all(self.each(maps(references)).mean((2, 3)).unflatten(0, references.shape[:2]).mean(1))
