"""VQ-Font (Yao and others, 2024, "Few-Shot Font Generation with Structure-Aware Enhancement and
Quantization").

The first phase trains a VQGAN, whose codebook turns a glyph into 16 × 16 codes. In the second, the
content attends to the three references most like it, and a transformer predicts the target's codes.
The attention is structure-aware: each pair of cells also gets the mean score of their two regions.

Departures:
- The regions are the initial, vowel and final of the six layouts, in place of Chinese structures.
- A target's references are chosen from those at hand. The original has a fixed table of them.
- Codes are matched by angle, which keeps them all in use (Yu and others, 2022).
- There is no LPIPS loss and no self-reconstruction branch, and one PatchGAN serves both phases.
- Those of all painters, which docs/engines.md lists.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, normalize, one_hot, scaled_dot_product_attention

from hanbeol.engines.pixels.batches import Syllables, by_style, images
from hanbeol.engines.pixels.content import strokes
from hanbeol.engines.pixels.critics import PatchCritic
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.engines.pixels.episodes import Episodes
from hanbeol.engines.pixels.layers import (
    FOLD,
    Dimensions,
    Placed,
    Residual,
    SelfAttention,
    Tone,
    cells,
    doubling,
    head,
    inked,
    maps,
    residuals,
    stem,
    unit,
)
from hanbeol.engines.pixels.lesson import Course, PainterLesson
from hanbeol.engines.pixels.model import Model, Preset
from hanbeol.engines.pixels.painter import StudyingPainter
from hanbeol.engines.pixels.recipe import ORIGINAL, Recipe
from hanbeol.glyphs.glyph import CELL

GRID = 16
# A syllable of each layout whose jamo fill their regions.
FULL = "매모뫠맴몸뫰"
COMMITMENT = 0.25


@dataclass(frozen=True)
class VqDimensions(Dimensions):
    codes: int = 128
    code_width: int = 8
    codec_width: int = 32
    codec_blocks: int = 1
    """In each half of the VQGAN."""
    layers: int = 4
    heads: int = 2


class References(NamedTuple):
    syllables: Syllables
    features: Tensor
    """[styles, count, rows, columns, channels]"""
    tone: Tensor | None


class Codec(nn.Module):
    """The VQGAN."""

    def __init__(self, size: VqDimensions) -> None:
        super().__init__()
        fine = replace(size, width=size.codec_width)
        width, down, up = fine.width, list[nn.Module](), list[nn.Module]()
        if size.side // FOLD > GRID:
            width, down, up = 2 * width, [unit(width, 2 * width, 2)], [doubling(2 * width, width)]
        self.encoder = nn.Sequential(
            stem(fine), *down, residuals(width, size.codec_blocks), unit(width, size.code_width, kernel=1)
        )
        self.codebook = nn.Parameter(0.2 * torch.randn(size.codes, size.code_width))
        first = nn.Conv2d(size.code_width, width, 3, padding=1)
        self.decoder = nn.Sequential(first, residuals(width, size.codec_blocks), *up, head(fine, fine.width))

    @property
    def vectors(self) -> Tensor:
        return normalize(self.codebook, dim=1)

    def encode(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """For each place of the grid: its vector, and the nearest code."""
        found = normalize(cells(self.encoder(images(ink))), dim=-1)
        return found, (found @ self.vectors.T).argmax(-1)

    def decode(self, vectors: Tensor) -> Tensor:
        return inked(self.decoder(maps(vectors) * vectors.shape[-1] ** 0.5))


class StructureAttention(nn.Module):
    regions: Tensor
    """[layouts, cells, cells]: takes each cell to the mean of its region."""

    def __init__(self, size: VqDimensions) -> None:
        super().__init__()
        width, self.heads = 2 * size.width, size.heads
        self.queries, self.keys, self.values, self.mixing = (nn.Linear(width, width, False) for _ in range(4))
        self.norm = nn.LayerNorm(width)
        self.register_buffer("regions", torch.stack([_region_means(char, size.cells) for char in FULL]))

    def forward(self, content: Tensor, layouts: Tensor, shown: Tensor, shown_layouts: Tensor) -> Tensor:
        """The cells of the content [batch, cells, channels] attend to those of `shown` [batch, 3, cells, …].

        The mean score of two regions is the score of their means, so those join each query and key.
        """
        content, shown = self.norm(content), self.norm(shown)
        queries, keys = self.queries(content), self.keys(shown)
        queries = torch.cat([self._split(queries), self._split(self.regions[layouts] @ queries)], -1)
        keys = torch.cat([self._split(keys), self._split(self.regions[shown_layouts] @ keys)], -1)
        attended = scaled_dot_product_attention(queries, keys, self._split(self.values(shown)))
        return self.mixing(attended.transpose(1, 2).flatten(2))

    def _split(self, tokens: Tensor) -> Tensor:
        return tokens.flatten(1, -2).unflatten(-1, (self.heads, -1)).transpose(1, 2)


class VqFont(StudyingPainter[VqDimensions, References]):
    def __init__(self, size: VqDimensions) -> None:
        super().__init__(size)
        fine, coarse = size.width, 2 * size.width
        self.codec = Codec(size)
        self.style, self.content = (
            nn.Sequential(
                stem(size, pictures), unit(fine, coarse, 2), unit(coarse, coarse), Placed(coarse, size.cells)
            )
            for pictures in (1 + size.is_guided, 1)
        )
        self.tone = Tone(size) if size.is_guided else None
        self.attention = StructureAttention(size)
        self.joining = Residual(coarse, coarse * size.is_guided)
        self.transformer = nn.Sequential(*(SelfAttention(coarse, size.heads) for _ in range(size.layers)))
        self.finishing = Residual(coarse, coarse * size.is_guided)
        # A small transformer has a quarter of the cells, and each names four codes.
        self.across = GRID // size.cells
        self.naming = nn.Sequential(
            unit(coarse, self.across**2 * size.codes, kernel=1), nn.PixelShuffle(self.across)
        )

    def study(self, references: Syllables) -> References:
        features = by_style(cells(self.style(self.seen(references))), references)
        return References(references, features, self.tone and self.tone(features))

    def logits(self, references: References, wanted: Syllables) -> Tensor:
        """[styles × count, GRID, GRID, codes]"""
        shown, count = references.syllables, wanted.layouts.shape[1]
        shares = wanted.components[:, :, None] == shown.components[:, None]
        is_alike = (wanted.layouts[:, :, None] == shown.layouts[:, None])[..., None]
        # For each role: a reference with that jamo, then with the same layout, then with other jamo in common.
        chosen = (8 * shares + 4 * is_alike + shares.sum(-1, keepdim=True)).argmax(2)
        rows = (
            chosen + shown.layouts.shape[1] * torch.arange(len(chosen), device=self.device)[:, None, None]
        ).flatten()
        features = references.features.flatten(0, 1).index_select(0, rows).flatten(1, 2).unflatten(0, (-1, 3))
        content = cells(self.content(images(wanted.content)))
        layouts = wanted.layouts.flatten(), shown.layouts.flatten()[rows].view(-1, 3)
        style = self.attention(content.flatten(1, 2), layouts[0], features, layouts[1]).view_as(content)
        tone = None if references.tone is None else references.tone.repeat_interleave(count, 0)
        hidden = self.transformer(self.joining(maps(content + style), tone))
        return cells(self.naming(self.finishing(hidden, tone))).float()

    def decoded(self, logits: Tensor) -> Tensor:
        """The picture of the likeliest codes. Gradients flow as if it were of the expected ones."""
        odds = logits.softmax(-1)
        chosen = odds + (one_hot(odds.argmax(-1), self.size.codes) - odds).detach()
        return self.codec.decode(chosen @ self.codec.vectors.detach())

    def paint(self, impression: References, wanted: Syllables) -> Tensor:
        return by_style(self.decoded(self.logits(impression, wanted)), wanted)


def _region_means(char: str, count: int) -> Tensor:
    """Each cell is in the region of the nearest jamo."""
    centres = (np.indices((count, count))[::-1].reshape(2, -1).T + 0.5) * CELL / count
    parts = [np.concatenate(part) for part in strokes(char) if part]
    roles = np.argmin([np.linalg.norm(centres[:, None] - part, axis=2).min(1) for part in parts], 0)
    return normalize(torch.from_numpy(roles[:, None] == roles).float(), p=1)


class VqLesson(PainterLesson[VqFont]):
    def __init__(self, painter: VqFont, course: Course) -> None:
        super().__init__(painter, course)
        self.critic = PatchCritic(course.recipe, len(course.styles))

    def terms(self, batch: Episodes, progress: float) -> dict[str, Tensor]:
        painter, truth = self.painter, batch.targets
        if progress <= self.recipe.first_phase:
            found, codes = painter.codec.encode(truth.ink)
            nearest = painter.codec.vectors.index_select(0, codes.flatten()).view_as(found)
            painted = by_style(painter.codec.decode(found + (nearest - found).detach()), truth)
            losses = {
                "codebook": mse_loss(nearest, found.detach()) + COMMITMENT * mse_loss(found, nearest.detach())
            }
        else:
            logits = painter.logits(painter.study(batch.references), truth)
            painted = by_style(painter.decoded(logits), truth)
            truth = self.truth_for(
                painted, truth, (progress - self.recipe.first_phase) / (1 - self.recipe.first_phase)
            )
            with torch.no_grad():
                _, codes = painter.codec.encode(truth.ink)
            losses = {"codes": cross_entropy(logits.flatten(0, 2), codes.flatten())}
        return {
            **self.differences(painted, truth.ink),
            **self.critic.losses(painted, truth, batch.styles),
            **losses,
        }


MODEL = Model(
    "vq",
    VqFont,
    VqLesson,
    {
        "small": Preset(
            VqDimensions(), Recipe(steps=6000, judged=1, first_phase=0.15, pixels=20, masses=40, classes=0)
        ),
        "paper": Preset(
            VqDimensions(
                128, 128, False, False, 1024, 256, codec_width=128, codec_blocks=3, layers=15, heads=8
            ),
            replace(
                ORIGINAL,
                steps=1_500_000,
                styles=32,
                references=3,
                targets=1,
                first_phase=0.1,
                critic_widths=(64, 128, 256, 512),
                pixels=2,
                adversarial=0.002,
                classes=0,
            ),
        ),
    },
)


def load(weights: Path | None) -> PixelEngine:
    return PixelEngine([MODEL.load(weights)])
