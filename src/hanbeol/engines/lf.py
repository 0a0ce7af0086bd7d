"""LF-Font (Park and others, 2021, "Few-shot Font Generation with Localized Style Representations and
Factorization").

The encoder is told a component, and gives the style of just that part of a reference. The first phase
paints from the references that share the target's components. The second splits each such feature
into a style factor and a component factor, so that the style factor of any references and the
component factor of the content font give the features of a component that was never shown.

Departures:
- The critic is WGAN-GP, as in the comparison that this follows. The original has a hinge loss.
- Global context blocks stand in for CBAM.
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
from hanbeol.engines.pixels.layers import Context, Dimensions, Residual, Tone, cells, residuals, stem, unit
from hanbeol.engines.pixels.lesson import Course, PainterLesson
from hanbeol.engines.pixels.model import Model, Preset
from hanbeol.engines.pixels.painter import StudyingPainter
from hanbeol.engines.pixels.recipe import ORIGINAL, Recipe
from hanbeol.hangul import FINALS, INITIALS, VOWELS, syllable

# Between them, these syllables of the content font show every component.
SOURCES = "".join(syllable(n % len(INITIALS), n % len(VOWELS), n) for n in range(len(FINALS)))


@dataclass(frozen=True)
class LfDimensions(Dimensions):
    fine_blocks: int = 0
    """In the encoder, after it is told the component, as are the coarse ones."""
    coarse_blocks: int = 0
    factors: int = 8


class Factors(NamedTuple):
    """The mean features that the factors are made from. Factors are linear, so they may be averaged first."""

    styles: Features
    """[styles, …]"""
    components: Features
    """[COMPONENTS, …], in the content font."""
    tone: Tensor | None


class Factorisation(nn.Module):
    """Features are the sum, over a few factors, of a style factor times a component factor."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        # At first the product is close to the style's own features, which the first phase painted from.
        self.style = nn.Parameter(torch.eye(2)[0, :, None, None] + 0.1 * torch.randn(2, count, width))
        self.component = nn.Parameter(
            (torch.eye(2)[1, :, None, None] + 0.1 * torch.randn(2, count, width)) / count
        )

    def forward(self, style: Tensor, component: Tensor) -> Tensor:
        """A factor is a scale and a shift of each channel. Multiplied out, their sum has four terms."""
        (both, styles), (components, neither) = (self.style[:, None] * self.component).sum(2)
        return torch.addcmul(style * styles + neither, component, style * both + components)

    def inconsistency(self, features: Tensor, source: Tensor) -> Tensor:
        """How style factors differ within a style, and component factors from those of `source`."""
        apart = (features - features.mean((1, 2), keepdim=True), features - source)
        scales = (self.style[0], self.component[0])
        terms = [
            own.square().flatten(0, -2).mean(0) * scale.square()
            for own, scale in zip(apart, scales, strict=True)
        ]
        return torch.stack(terms).mean()


class LfFont(StudyingPainter[LfDimensions, Factors]):
    def __init__(self, size: LfDimensions) -> None:
        super().__init__(size)
        fine, coarse = size.width, 2 * size.width
        self.body = nn.Sequential(stem(size, 1 + size.is_guided), Context(fine), Residual(fine))
        self.condition = nn.Parameter(0.3 * torch.randn(COMPONENTS, fine))
        self.fine = nn.Sequential(residuals(fine, size.fine_blocks), nn.ReLU())
        self.coarse = nn.Sequential(
            unit(fine, coarse, 2),
            Context(coarse),
            unit(coarse, coarse),
            residuals(coarse, size.coarse_blocks),
        )
        self.tone = Tone(size) if size.is_guided else None
        self.fine_product, self.coarse_product = (
            Factorisation(width, size.factors) for width in (fine, coarse)
        )
        self.decoder = Decoder(size, 1, 3, True, nn.Identity())

    def encode(self, glyphs: Syllables) -> Features:
        """The localised styles [styles, count, 3, …]."""
        body = (
            cells(self.body(self.seen(glyphs)))[:, None]
            + self.condition[glyphs.components.flatten(0, 1), None, None]
        )
        fine = self.fine(body.flatten(0, 1).permute(0, 3, 1, 2))
        return Features(
            *(by_style(cells(own).unflatten(0, (-1, 3)), glyphs) for own in (fine, self.coarse(fine)))
        )

    def tone_of(self, features: Features) -> Tensor | None:
        return self.tone(features.coarse.mean(2)) if self.tone else None

    def factorised(self, features: Features) -> Factors:
        sources = Syllables.of([SOURCES], self.size.side).to(self.device)
        shows = sources.components.flatten() == torch.arange(COMPONENTS, device=self.device)[:, None]
        components = (
            own.flatten(0, 2).index_select(0, shows.int().argmax(1)) for own in self.encode(sources)
        )
        styles = Features(*(own.mean((1, 2)) for own in features))
        return Factors(styles, Features(*components), self.tone_of(features))

    def study(self, references: Syllables) -> Factors:
        return self.factorised(self.encode(references))

    def paint(self, impression: Factors, wanted: Syllables) -> Tensor:
        shares = nn.functional.one_hot(wanted.components, COMPONENTS).float().mean(2)
        products = self.fine_product, self.coarse_product
        features = (
            product(style[:, None], (shares @ components.flatten(1)).unflatten(-1, components.shape[1:]))
            for product, style, components in zip(
                products, impression.styles, impression.components, strict=True
            )
        )
        return self.decoder(Features(*features), impression.tone, wanted)


class LfLesson(PainterLesson[LfFont]):
    def __init__(self, painter: LfFont, course: Course) -> None:
        super().__init__(painter, course)
        self.critic = WassersteinCritic(course.recipe, len(course.styles))
        self.classifier = Classifier(painter.size)

    def terms(self, batch: Episodes, progress: float) -> dict[str, Tensor]:
        painter, shown, losses = self.painter, batch.references.components, {}
        features = painter.encode(batch.references)
        if progress <= self.recipe.first_phase:
            localised = Features(
                *(own.mean(2) for own in recalled(features, shown, batch.targets.components))
            )
            painted = painter.decoder(localised, painter.tone_of(features), batch.targets)
        else:
            factors = painter.factorised(features)
            painted = painter.paint(factors, batch.targets)
            source = factors.components.coarse.index_select(0, shown.flatten()).view_as(features.coarse)
            losses["consistency"] = painter.coarse_product.inconsistency(features.coarse, source)
        truth = self.truth_for(painted, batch.targets, progress)
        judged = truth._replace(ink=painted).first(self.recipe.judged)
        classes = self.classifier(features.coarse, shown)
        classes = classes + self.classifier(painter.encode(judged).coarse, judged.components)
        return {
            **self.differences(painted, truth.ink),
            **self.critic.losses(painted, truth, batch.styles),
            "classes": self.recipe.classes * classes,
            **losses,
        }


MODEL = Model(
    "lf",
    LfFont,
    LfLesson,
    {
        "small": Preset(LfDimensions(), Recipe(steps=1150, first_phase=0.4)),
        "paper": Preset(
            LfDimensions(128, 128, False, False, fine_blocks=2, coarse_blocks=1),
            replace(
                ORIGINAL, steps=850_000, styles=8, references=3, targets=4, judged=4, first_phase=16 / 17
            ),
        ),
    },
)


def load(weights: Path | None) -> PixelEngine:
    return PixelEngine([MODEL.load(weights)])
