"""DM-Font (Cha and others, 2020, "Few-shot Compositional Font Generation with Dual Memory").

An encoder with a head for each role writes every reference's three components into a dynamic memory.
A persistent memory holds what each component is in any style. A syllable is decoded from the sum of
both, and a classifier makes the features keep their component's identity.

Departures:
- The critic is WGAN-GP, as in the comparison that this follows. The original has a hinge loss.
- A component that no reference shows reads the mean of its role. The original stops with an error.
- Self-attention is on the coarse features only, with learned absolute positions.
- At the small size the heads share their fine features, and differ only in the coarse ones.
- Those of all painters, which docs/engines.md lists.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hanbeol.engines.pixels.batches import COMPONENTS, Syllables, by_style
from hanbeol.engines.pixels.composing import Classifier, Decoder, Features, recalled
from hanbeol.engines.pixels.critics import WassersteinCritic
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.engines.pixels.episodes import Episodes
from hanbeol.engines.pixels.layers import (
    Context,
    Dimensions,
    Placed,
    Residual,
    SelfAttention,
    Tone,
    cells,
    doubling,
    maps,
    residuals,
    stem,
    unit,
)
from hanbeol.engines.pixels.lesson import Course, PainterLesson
from hanbeol.engines.pixels.model import Model, Preset
from hanbeol.engines.pixels.painter import StudyingPainter
from hanbeol.engines.pixels.recipe import ORIGINAL, Recipe


@dataclass(frozen=True)
class DmDimensions(Dimensions):
    fine_blocks: int = 0
    """In each head of the encoder, as are the coarse ones."""
    coarse_blocks: int = 0
    memory_layers: int = 0
    """Those that the persistent memory is read through."""
    hourglass: int = 1
    """How often the decoder halves the coarse features, to see the whole syllable."""


class Memory(NamedTuple):
    """The dynamic one."""

    addresses: Tensor
    """[styles, references, 3]"""
    features: Features
    """Of each address."""
    tone: Tensor | None


class Hourglass(nn.Module):
    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        inner = Hourglass(width, levels - 1) if levels > 1 else nn.Identity()
        self.detour = nn.Sequential(unit(width, width, 2), inner, doubling(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.detour(features)


class DmFont(StudyingPainter[DmDimensions, Memory]):
    def __init__(self, size: DmDimensions) -> None:
        super().__init__(size)
        fine, coarse = size.width, 2 * size.width
        self.shared = nn.Sequential(stem(size, 1 + size.is_guided), Context(fine), Residual(fine))
        self.fine_heads = nn.ModuleList(residuals(fine, size.fine_blocks) for _ in range(3))
        self.coarse_heads = nn.ModuleList(
            nn.Sequential(
                unit(fine, coarse, 2),
                Placed(coarse, size.cells),
                SelfAttention(coarse),
                residuals(coarse, size.coarse_blocks),
            )
            for _ in range(3)
        )
        self.tone = Tone(size) if size.is_guided else None
        self.persistent = nn.Parameter(0.1 * torch.randn(COMPONENTS, size.cells**2, coarse))
        self.reading = nn.Sequential(*(unit(coarse, coarse) for _ in range(size.memory_layers)))
        self.decoder = Decoder(size, 3, 2, size.is_guided, Hourglass(coarse, size.hourglass))

    def encode(self, glyphs: Syllables) -> Features:
        """[styles, count, 3, …]"""
        shared = self.shared(self.seen(glyphs))
        fine = [head(shared) for head in self.fine_heads]
        coarse = [head(own) for head, own in zip(self.coarse_heads, fine, strict=True)]
        return Features(*(by_style(torch.stack([*map(cells, own)], 1), glyphs) for own in (fine, coarse)))

    def study(self, references: Syllables) -> Memory:
        features = self.encode(references)
        tone = self.tone(features.coarse.mean(2)) if self.tone else None
        return Memory(references.components, features, tone)

    def paint(self, impression: Memory, wanted: Syllables) -> Tensor:
        fine, coarse = recalled(impression.features, impression.addresses, wanted.components)
        present, which = wanted.components.unique(return_inverse=True)
        persistent = cells(self.reading(maps(self.persistent[present].unflatten(1, coarse.shape[3:5]))))
        persistent = persistent.index_select(0, which.flatten()).view_as(coarse)
        side_by_side = (torch.cat(each.unbind(2), -1) for each in (fine, coarse + persistent))
        return self.decoder(Features(*side_by_side), impression.tone, wanted)


class DmLesson(PainterLesson[DmFont]):
    def __init__(self, painter: DmFont, course: Course) -> None:
        super().__init__(painter, course)
        self.critic = WassersteinCritic(course.recipe, len(course.styles))
        self.classifier = Classifier(painter.size)

    def terms(self, batch: Episodes, progress: float) -> dict[str, Tensor]:
        memory = self.painter.study(batch.references)
        painted = self.painter.paint(memory, batch.targets)
        truth = self.truth_for(painted, batch.targets, progress)
        judged = truth._replace(ink=painted).first(self.recipe.judged)
        classes = self.classifier(memory.features.coarse, memory.addresses)
        classes = classes + self.classifier(self.painter.encode(judged).coarse, judged.components)
        return {
            **self.differences(painted, truth.ink),
            **self.critic.losses(painted, truth, batch.styles),
            "classes": self.recipe.classes * classes,
        }


MODEL = Model(
    "dm",
    DmFont,
    DmLesson,
    {
        "small": Preset(DmDimensions(), Recipe(steps=2400)),
        "paper": Preset(
            DmDimensions(
                128, 128, False, False, fine_blocks=2, coarse_blocks=2, memory_layers=3, hourglass=4
            ),
            replace(ORIGINAL, steps=200_000, styles=12, references=3, targets=3, judged=3),
        ),
    },
)


def load(weights: Path | None) -> PixelEngine:
    return PixelEngine([MODEL.load(weights)])
