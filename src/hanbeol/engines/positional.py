"""The positional GAN ("Positional Component-Guided Hangul Font Image Generation via Deep Semantic
Segmentation and Adversarial Style Transfer").

A U-Net with two encoders paints a syllable from its content picture and three masks: its initial,
vowel and final, each cut from another syllable that has the same one of the 183 shapes. A PatchGAN
judges the result, and names its style. The L1 loss has a weight of 100, and the style loss of 1.

Departures:
- The masks come from hanbeol's segmenter, and are grey. The paper's are binary, from YOLOv8-Seg.
- The paper needs references for all 183 shapes. Here the default engine supplies the missing ones.
  Training on fonts does not show such masks. Fine-tuning does, and they are fitted to all the references.
- The paper's ablation sees the whole target. Here it sees the masks' ink as one picture, so that
  neither side is shown the answer.
- Those of all painters, which docs/engines.md lists.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from hanbeol.engines.pixels.batches import Syllables, by_style, images
from hanbeol.engines.pixels.critics import PatchCritic
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.engines.pixels.episodes import Episodes, Style
from hanbeol.engines.pixels.layers import FOLD, GROUPS, Dimensions, inked, residuals
from hanbeol.engines.pixels.lesson import Course, PainterLesson, plain_design
from hanbeol.engines.pixels.masks import ShapeBank
from hanbeol.engines.pixels.model import Model, Preset
from hanbeol.engines.pixels.painter import Brush, Painter
from hanbeol.engines.pixels.recipe import Recipe
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul.shapes import covering
from hanbeol.training.warping import warped
from hanbeol.typeface.design import Design


@dataclass(frozen=True)
class PositionalDimensions(Dimensions):
    multiples: Sequence[int] = (1, 2, 2)
    """Of the width, at each level of the U-Net."""
    kernel: int = 3
    """That of the first layer."""
    blocks: int = 1
    """Residual ones, at each level of the decoder."""
    is_segmented: bool = True


def _activated(width: int, layer: nn.Module) -> nn.Sequential:
    return nn.Sequential(nn.GroupNorm(GROUPS, width), nn.LeakyReLU(0.2), layer)


class PositionalGan(Painter[PositionalDimensions]):
    def __init__(self, size: PositionalDimensions) -> None:
        super().__init__(size)
        fold, widths = FOLD if size.is_folded else 1, [size.width * multiple for multiple in size.multiples]

        def encoder(pictures: int) -> nn.ModuleList:
            first = nn.Conv2d(pictures * fold**2, widths[0], size.kernel, padding=size.kernel // 2)
            later = (_activated(a, nn.Conv2d(a, b, 4, 2, 1)) for a, b in pairwise(widths))
            return nn.ModuleList([nn.Sequential(nn.PixelUnshuffle(fold), first), *later])

        self.content, self.style = encoder(1), encoder(3)
        # A level takes both encoders' features, and what comes up from below.
        inputs = [3 * width for width in widths[:-1]] + [2 * widths[-1]]
        self.joinings = nn.ModuleList(
            nn.Sequential(nn.Conv2d(count, width, 1), residuals(width, size.blocks))
            for count, width in zip(inputs, widths, strict=True)
        )
        last = nn.Sequential(nn.Conv2d(widths[0], fold**2, 3, padding=1), nn.PixelShuffle(fold))
        rising = (_activated(b, nn.ConvTranspose2d(b, a, 4, 2, 1)) for a, b in pairwise(widths))
        self.decoder = nn.ModuleList([_activated(widths[0], last), *rising])

    def paint(self, masks: Tensor, wanted: Syllables) -> Tensor:
        """From masks [styles, count, 3, side, side]."""
        if not self.size.is_segmented:
            masks = masks.sum(2, keepdim=True).clamp(max=1).expand_as(masks)
        content, style, skips = images(wanted.content), images(*masks.unbind(2)), []
        for content_layer, style_layer in zip(self.content, self.style, strict=True):
            content, style = content_layer(content), style_layer(style)
            skips.append([content, style])
        below: list[Tensor] = []
        for skip, joining, layer in reversed(list(zip(skips, self.joinings, self.decoder, strict=True))):
            below = [layer(joining(torch.cat(skip + below, 1)))]
        return by_style(inked(below[0]), wanted)

    def brush(self, references: Sequence[Glyph], plain: Callable[[], Design], seed: int) -> Brush:
        bank = ShapeBank(references, plain)

        def paint(wanted: Syllables) -> Tensor:
            masks = np.array([[bank.masks(char, self.size.side) for char in wanted.chars[0]]])
            return self.paint(torch.from_numpy(masks).to(self.device), wanted)

        return paint


class PositionalLesson(PainterLesson[PositionalGan]):
    """As in the paper, a font's shapes come from about 114 of its syllables, and the others are targets."""

    def __init__(self, painter: PositionalGan, course: Course) -> None:
        super().__init__(painter, course)
        self.critic = PatchCritic(course.recipe, len(course.styles))
        self.banks = [_bank(style.glyphs) for style in course.styles]

    @cached_property
    def styles(self) -> Sequence[Style]:
        """The default engine is asked for a shape only in a style that is too small to do without."""
        styles = []
        for style, bank in zip(self.course.styles, self.banks, strict=True):
            covered = [glyph for glyph in style.glyphs if bank.covers(glyph.char)]
            styles.append(Style(covered) if 2 * len(covered) > len(style.glyphs) else style)
        return styles

    def terms(self, batch: Episodes, progress: float) -> dict[str, Tensor]:
        side = self.painter.size.side
        rows = zip(batch.styles.tolist(), batch.targets.chars, strict=True)
        plain = np.array([[self.banks[style].masks(char, side) for char in chars] for style, chars in rows])
        masks = torch.from_numpy(plain).to(self.painter.device)
        painted = self.painter.paint(warped(masks.flatten(1, 2), batch.warps).view_as(masks), batch.targets)
        truth = self.truth_for(painted, batch.targets, progress)
        return self.differences(painted, truth.ink) | self.critic.losses(painted, truth, batch.styles)


def _bank(glyphs: Sequence[Glyph]) -> ShapeBank:
    chosen = covering(glyph.char for glyph in glyphs)
    references = [glyph for glyph in glyphs if glyph.char in chosen]
    return ShapeBank(references, plain_design(references))


# The paper's L1 weight of 100 is on pictures from -1 to 1, which is twice our range.
_SMALL = Recipe(
    steps=850, styles=12, references=1, targets=3, judged=3, pixels=200, adversarial=0.3, classes=1
)
MODEL = Model(
    "positional",
    PositionalGan,
    PositionalLesson,
    {
        "small": Preset(PositionalDimensions(), _SMALL),
        "paper": Preset(
            PositionalDimensions(256, 64, False, False, (1, 2, 4, 8, 8, 8), kernel=7, blocks=0),
            # 200 epochs of 161 fonts with 2,350 syllables each. The paper gives no size of a batch.
            replace(
                _SMALL,
                steps=4_700_000,
                styles=16,
                targets=1,
                variation=0,
                meeting=0,
                betas=(0.5, 0.999),
                rate=2e-4,
                critic_rate=2e-4,
                critic_widths=(64, 128, 256, 512),
                masses=0,
                adversarial=1,
            ),
        ),
    },
)


def load(weights: Path | None) -> PixelEngine:
    return PixelEngine([MODEL.load(weights)])
