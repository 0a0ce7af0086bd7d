"""VQ-Font (Yao and others, 2024, "Few-Shot Font Generation with Structure-Aware Enhancement and
Quantization").

The first phase trains a VQGAN, whose codebook turns a glyph into a grid of codes. In the second, the
content attends to the three references most like it, and a transformer predicts the target's codes.
The attention is structure-aware: each pair of cells also gets the mean score of their two regions.

Departures:
- The regions are the initial, vowel and final of the six layouts, in place of Chinese structures.
- A target's references are chosen from those at hand. The original has a fixed table of them.
- Codes are matched by angle, which keeps them all in use (Yu and others, 2022). The transformer's last
  layer is tied to the codebook, so its second choice is a code like its first.
- There is no LPIPS loss and no self-reconstruction branch. One PatchGAN serves both phases.
- In the second phase the decoder is frozen, and the pixel losses reach the transformer through it.
- Those of all painters, which docs/engines.md lists.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, normalize, scaled_dot_product_attention

from hanbeol.engines.pixels.batches import Syllables, by_style, for_each, images
from hanbeol.engines.pixels.content import strokes
from hanbeol.engines.pixels.critics import PatchCritic
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.engines.pixels.episodes import Episodes
from hanbeol.engines.pixels.layers import (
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

# A syllable of each layout whose jamo fill their regions.
FULL = "매모뫠맴몸뫰"
COMMITMENT = 0.25


@dataclass(frozen=True)
class VqDimensions(Dimensions):
    codes: int = 1024
    code_width: int = 4
    codec_width: int = 32
    codec_blocks: int = 1
    """In each half of the VQGAN."""
    layers: int = 3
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
        if not size.is_folded:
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

    def encode(self, ink: Tensor) -> Tensor:
        """A vector for each place of the grid."""
        return normalize(cells(self.encoder(images(ink))).float(), dim=-1)

    @torch.no_grad()
    def codes(self, vectors: Tensor) -> Tensor:
        with torch.autocast(vectors.device.type, enabled=False):
            return (vectors @ self.vectors.T).argmax(-1)

    def decode(self, vectors: Tensor) -> Tensor:
        """The picture of their nearest codes. Gradients pass straight through to the vectors."""
        vectors = normalize(vectors, dim=-1)
        quantised = vectors + (self.vectors[self.codes(vectors)] - vectors).detach()
        return inked(self.decoder(maps(quantised) * vectors.shape[-1] ** 0.5))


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
        self.style_stem, self.content_stem = stem(size, 1 + size.is_guided), stem(size)
        self.style, self.content = (
            nn.Sequential(unit(fine, coarse, 2), unit(coarse, coarse), Placed(coarse, size.cells))
            for _ in range(2)
        )
        self.tone = Tone(size) if size.is_guided else None
        self.attention = StructureAttention(size)
        self.joining = Residual(coarse, coarse * size.is_guided)
        self.transformer = nn.Sequential(*(SelfAttention(coarse, size.heads) for _ in range(size.layers)))
        # A folded transformer has only a quarter as many cells as there are codes.
        self.doubling = doubling(coarse, fine) if size.is_folded else None
        self.finishing = Residual(fine, coarse * size.is_guided) if self.doubling else None
        self.naming = unit(fine if self.doubling else coarse, size.code_width, kernel=1)

    def study(self, references: Syllables) -> References:
        features = by_style(cells(self.style(self.style_stem(self.seen(references)))), references)
        return References(references, features, self.tone(features) if self.tone else None)

    def predict(self, references: References, wanted: Syllables) -> Tensor:
        """[styles × count, rows, columns, code width]. A code's logit is its vector's product with these."""
        shown, rows = references.syllables, _likest(references.syllables, wanted)
        features = references.features.flatten(0, 1).index_select(0, rows).flatten(1, 2).unflatten(0, (-1, 3))
        fine = self.content_stem(images(wanted.content))
        content, shown_layouts = cells(self.content(fine)), shown.layouts.flatten()[rows].view(-1, 3)
        style = self.attention(content.flatten(1, 2), wanted.layouts.flatten(), features, shown_layouts)
        tone = for_each(references.tone, wanted)
        hidden = self.transformer(self.joining(maps(content + style.view_as(content)), tone))
        if self.doubling and self.finishing:
            hidden = self.finishing(self.doubling(hidden) + fine, tone)
        return cells(self.naming(hidden)).float()

    def paint(self, impression: References, wanted: Syllables) -> Tensor:
        return by_style(self.codec.decode(self.predict(impression, wanted)), wanted)


def _likest(shown: Syllables, wanted: Syllables) -> Tensor:
    """For each role of each wanted syllable, a row among all styles' references.

    It has that jamo if any has, then the same layout, and then other jamo in common.
    """
    shares = wanted.components[:, :, None] == shown.components[:, None]
    is_alike = (wanted.layouts[:, :, None] == shown.layouts[:, None])[..., None]
    chosen = (8 * shares + 4 * is_alike + shares.sum(-1, keepdim=True)).argmax(2)
    firsts = shown.layouts.shape[1] * torch.arange(len(chosen), device=chosen.device)
    return (chosen + firsts[:, None, None]).flatten()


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
        codec, truth, first = self.painter.codec, batch.targets, self.recipe.first_phase
        # A decoder that went on learning would adapt to the first, shapeless predictions, and paint specks.
        codec.decoder.requires_grad_(progress <= first)
        if progress <= first:
            found = codec.encode(truth.ink)
            painted = by_style(codec.decode(found), truth)
            nearest = codec.vectors.index_select(0, codec.codes(found).flatten()).view_as(found)
            codes = mse_loss(nearest, found.detach()) + COMMITMENT * mse_loss(found, nearest.detach())
        else:
            predicted = self.painter.predict(self.painter.study(batch.references), truth)
            painted = by_style(codec.decode(predicted), truth)
            truth = self.truth_for(painted, truth, (progress - first) / (1 - first))
            logits = by_style(predicted, truth)[:, : self.recipe.judged] @ codec.vectors.detach().T
            with torch.no_grad():
                right = codec.codes(codec.encode(truth.first(self.recipe.judged).ink)).flatten()
            codes = self.recipe.codes * cross_entropy(logits.flatten(0, 3), right)
        return {
            **self.differences(painted, truth.ink),
            **self.critic.losses(painted, truth, batch.styles),
            "codes": codes,
        }


MODEL = Model(
    "vq",
    VqFont,
    VqLesson,
    {
        "small": Preset(
            VqDimensions(),
            Recipe(steps=2500, judged=1, first_phase=0.2, adversarial=0.03, classes=0, codes=0.1),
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
