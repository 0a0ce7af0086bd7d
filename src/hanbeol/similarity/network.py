"""The embedder: vectors that tell one style from another, whatever the syllable. And its weights file."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample, normalize

from hanbeol.anatomy.kinds import KINDS
from hanbeol.glyphs.glyph import CELL
from hanbeol.training.layers import halved, layer
from hanbeol.training.warping import places
from hanbeol.training.weights import restored, save_weights

KIND, VERSION = "font embedder", 1

# An element is seen in a square about its centre: of this side in the cell, and of this many pixels.
WINDOW, CROP = 25.0, 24


@dataclass(frozen=True)
class Dimensions:
    width: int = 32
    hidden: int = 320
    vector: int = 96


class Stages(nn.Module):
    """Each halves the picture, and then refines it."""

    def __init__(self, widths: list[int], blocks: list[int]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.ModuleList([layer(inputs, width, 2), *(layer(width, width) for _ in range(count))])
            for inputs, width, count in zip(widths, widths[1:], blocks, strict=False)
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        found = []
        for stage in self.stages:
            halving, *blocks = stage.children()
            features = halving(features)
            for block in blocks:
                features = features + block(features)
            found.append(features)
        return found


class Embedder(nn.Module):
    """Every vector has the length 1."""

    centre: Tensor
    """[vector]: the mean skeleton of the corpus."""
    whitening: Tensor
    """[vector, vector]: shrinks the ways in which the skeletons of one family differ."""

    def __init__(self, size: Dimensions) -> None:
        super().__init__()
        self.size, width = size, size.width
        self.glyph = nn.Sequential(
            layer(1, width // 2, 2, 5), Stages([width // 2, width, 2 * width, 4 * width], [1, 2, 2])
        )
        self.glyph_head = _head(7 * width, size.hidden, 2 * size.vector)
        self.element = nn.Sequential(layer(1, width // 2), Stages([width // 2, width, 2 * width], [1, 1]))
        self.element_head = nn.Sequential(
            layer(2 * width, 2 * width, 2),
            nn.Flatten(),
            _head(18 * width, size.hidden, len(KINDS) * size.vector),
        )
        self.register_buffer("centre", torch.zeros(size.vector))
        self.register_buffer("whitening", torch.eye(size.vector))
        self.to(memory_format=torch.channels_last)

    def glyphs(self, ink: Tensor) -> Tensor:
        """Cells [count, side, side] to [count, 2, vector]: the look of the ink, and the skeleton under it."""
        levels = self.glyph(ink[..., None].permute(0, 3, 1, 2))
        vectors = self.glyph_head(torch.cat([level.mean((2, 3)) for level in levels], 1))
        return normalize(vectors.unflatten(1, (2, -1)).float(), dim=-1)

    def overall(self, vectors: Tensor) -> Tensor:
        """[2, vector]: the look and the skeleton of a style, from those of its glyphs."""
        look, skeleton = normalize(vectors.mean(0), dim=-1)
        return normalize(torch.stack([look, (skeleton - self.centre) @ self.whitening]), dim=-1)

    def elements(self, crops: Tensor, kinds: Tensor) -> Tensor:
        """[count, vector]"""
        features = self.element(crops[..., None].permute(0, 3, 1, 2))[-1]
        vectors = self.element_head(features).unflatten(1, (len(KINDS), -1))
        return normalize(vectors[torch.arange(len(kinds), device=kinds.device), kinds].float(), dim=-1)

    def save(self, path: Path) -> None:
        save_weights(path, KIND, VERSION, halved(self), asdict(self.size))


def _head(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(inputs), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs)
    )


def cropped(ink: Tensor, corners: Tensor) -> Tensor:
    """[count, CROP, CROP]: from each cell, what lies about the centre of its box."""
    centres = (corners[:, :2] + corners[:, 2:]) / CELL - 1
    grid = centres[:, None, None] + places(CROP, ink.device) * (WINDOW / CELL)
    return grid_sample(ink[:, None], grid, align_corners=False)[:, 0]


def load_embedder(path: Path) -> Embedder:
    return restored(path, KIND, VERSION, lambda config, _: Embedder(Dimensions(**config)))
