"""What the lessons of all painters share: their batches, optimiser, pixel losses and picture."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, l1_loss, mse_loss

from hanbeol.engines import Job, load_engine
from hanbeol.engines.pixels.batches import Syllables
from hanbeol.engines.pixels.critics import Critic
from hanbeol.engines.pixels.episodes import Episodes, Style, episodes
from hanbeol.engines.pixels.meeting import met
from hanbeol.engines.pixels.painter import Painter
from hanbeol.engines.pixels.recipe import Recipe
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul.shapes import covering
from hanbeol.sampling import evenly
from hanbeol.training.loop import Lesson
from hanbeol.training.muon import Muon
from hanbeol.typeface.design import Design

AnyPainter = TypeVar("AnyPainter", bound=Painter[Any])

# For this share of a new model's steps, the truth meets the content more than the still shapeless painting.
SHAPELESS = 0.15
# At first the truth comes only this share as far, which teaches where strokes go. Later they get sharp.
EARLY_MEETING = 0.75
# A model that has been trained before goes on as if this share of its steps were done, if not more.
TRAINED = 0.5
# Ink is weighed in this many windows along a side.
WINDOWS = 16
# The picture has this many syllables of each of this many styles.
SHOWN_SYLLABLES, SHOWN_STYLES = 8, 12


@dataclass(frozen=True)
class Course:
    recipe: Recipe
    styles: Sequence[Style]
    fingerprint: str
    is_new: bool = True
    """Otherwise the painter has been trained before, and goes on in its last phase."""
    shown: Sequence[Style] = ()
    """The styles of the validation picture."""


def plain_design(references: Sequence[Glyph]) -> Callable[[], Design]:
    """What the default engine makes of these, drawn when it is first asked for."""

    # That may be in the middle of a step or a picture, and its fit needs gradients and full precision.
    @cache
    @torch.enable_grad()
    @torch.autocast("cpu", enabled=False)
    def draw() -> Design:
        return load_engine().draw(references, Job())

    return draw


class PainterLesson(Lesson, Generic[AnyPainter]):
    def __init__(self, painter: AnyPainter, course: Course) -> None:
        super().__init__()
        self.painter, self.course, self.recipe = painter, course, course.recipe
        self.fingerprint = f"{course.fingerprint} {painter.size} {course.recipe} {course.is_new}"

    @cached_property
    def styles(self) -> Sequence[Style]:
        """Those that batches are drawn from."""
        return self.course.styles

    @abstractmethod
    def terms(self, batch: Episodes, progress: float) -> dict[str, Tensor]:
        """The weighted losses."""

    def losses(self, progress: float) -> dict[str, Tensor]:
        batch = episodes(self.styles, self.recipe, self.painter.size.side, self.painter.device)
        start = 0 if self.course.is_new else max(self.recipe.first_phase, TRAINED)
        return self.terms(batch, start + (1 - start) * progress)

    def optimiser(self) -> torch.optim.Optimizer:
        self.to(memory_format=torch.channels_last)
        adversaries = [
            p for critic in self.modules() if isinstance(critic, Critic) for p in critic.parameters()
        ]
        taken = set(adversaries)
        others = [p for p in self.parameters() if p not in taken]
        sides = (others, self.recipe.rate), (adversaries, self.recipe.critic_rate)
        if self.recipe.betas:
            groups = [{"params": parameters, "lr": rate} for parameters, rate in sides]
            return torch.optim.Adam(groups, betas=self.recipe.betas)
        layers = (
            layer for layer in self.modules() if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear)
        )
        matrices = {layer.weight for layer in layers} | {
            layer.in_proj_weight for layer in self.modules() if isinstance(layer, nn.MultiheadAttention)
        }
        optimiser, critics = (
            Muon([p for p in own if p in matrices], [p for p in own if p not in matrices], rate)
            for own, rate in sides
        )
        for group in critics.param_groups:
            optimiser.add_param_group(group)
        return optimiser

    def truth_for(self, painted: Tensor, targets: Syllables, progress: float) -> Syllables:
        """The targets, moved to meet what was painted."""
        guide = targets.content.lerp(painted.detach(), min(progress / SHAPELESS, 1))
        share = self.recipe.meeting * (EARLY_MEETING + (1 - EARLY_MEETING) * progress)
        return targets._replace(ink=met(targets.ink, guide, share))

    def differences(self, painted: Tensor, truth: Tensor) -> dict[str, Tensor]:
        """L1 alone leaves out a stroke that is in doubt. The masses of ink in small windows keep it."""
        window = painted.shape[-1] // WINDOWS
        own, true = (avg_pool2d(each, window, window // 2) for each in (painted, truth))
        return {
            "pixels": self.recipe.pixels * l1_loss(painted, truth),
            "masses": self.recipe.masses * mse_loss(own, true),
        }

    def picture(self) -> Image.Image | None:
        """A row for each style: true glyphs, and then the same syllables as painted."""
        rows = []
        for references, plain, probes in self._trials:
            truth = Syllables.drawn(probes, self.painter.size.side).to(self.painter.device)
            painted = self.painter.brush(references, plain, 0)(truth._replace(ink=truth.content))
            rows.append(torch.cat([*truth.ink[0], *painted[0]], 1).cpu().numpy())
        return Image.fromarray(np.uint8(255.5 - 255 * np.vstack(rows))) if rows else None

    @cached_property
    def _trials(self) -> list[tuple[list[Glyph], Callable[[], Design], list[Glyph]]]:
        """References that cover the shapes of Hangul, and other glyphs to paint from them."""
        trials = []
        for style in evenly(self.course.shown, SHOWN_STYLES):
            probes, rest = style.glyphs[-SHOWN_SYLLABLES:], style.glyphs[:-SHOWN_SYLLABLES] or style.glyphs
            chosen = covering(glyph.char for glyph in rest)
            probes = [probes[number % len(probes)] for number in range(SHOWN_SYLLABLES)]
            references = [glyph for glyph in rest if glyph.char in chosen]
            trials.append((references, plain_design(references), probes))
        return trials
