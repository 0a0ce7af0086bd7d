"""How large a CharGAN is, and how it is trained."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanbeol.errors import HanbeolError

MOST_COUNT, MOST_VARIETY = 10_000, 3.0


@dataclass(frozen=True)
class Dimensions:
    scales: int
    width: int
    is_normalised: bool
    """With batch normalisation, over SinGAN's batches of one picture."""
    largest: int
    """The networks see a picture with at most this many pixels on its longer side,"""
    smallest: int
    """and at least this many on its shorter one, where both can hold."""
    coarsest: int | None = None
    """The shorter side at the first scale. None halves at each scale instead, which suits any crop."""


@dataclass(frozen=True)
class Recipe:
    dimensions: Dimensions
    is_staged: bool
    """One scale after another. Otherwise all at once."""
    steps: int
    """For each stage."""
    rate: float
    is_warm: bool = False
    """From the warm start. Otherwise from random weights."""
    spread: float = 0.0
    """In pixels: how far apart two latents must put an edge. The paper asks nothing of the kind."""
    is_held: bool = False
    """A sample is trained to match its guide, and kept within a pixel of it. The paper does neither."""


QUICK = Recipe(Dimensions(3, 16, False, 128, 16), False, 60, 4e-4, is_warm=True, spread=0.4, is_held=True)
# With no guide to draw from, the generator must learn the character itself, which no warm start knows.
QUICK_WITHOUT_INDUCER = Recipe(Dimensions(4, 16, True, 48, 16, 11), True, 500, 1e-3)
PAPER = Recipe(Dimensions(8, 32, True, 250, 25, 25), True, 3000, 2e-4)
PRESETS = {"quick": (QUICK, QUICK_WITHOUT_INDUCER), "paper": (PAPER, PAPER)}


@dataclass(frozen=True)
class Settings:
    """All that a model depends on, besides its picture and its seed."""

    preset: str = "quick"
    inducer: bool = True
    mixture: bool = True
    steps: int | None = None
    """For each stage, in place of the preset's."""
    warm_start: Path | None = None
    """From `hanbeol train augmenter`, in place of the shipped one."""

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise HanbeolError(f"unknown preset {self.preset!r}: choose {' or '.join(PRESETS)}")
        if self.steps is not None and self.steps < 1:
            raise HanbeolError("training needs at least one step")
        if self.warm_start and not self.recipe.is_warm:
            raise HanbeolError(
                "only the quick preset with its inducer has a warm start: leave out the weights"
            )

    def as_dict(self) -> dict[str, Any]:
        switches = {"inducer": self.inducer, "mixture": self.mixture}
        return {"preset": self.preset, "steps": self.steps_per_stage} | switches

    @property
    def recipe(self) -> Recipe:
        return PRESETS[self.preset][not self.inducer]

    @property
    def stages(self) -> list[range]:
        """The scales that each trains."""
        scales = range(self.recipe.dimensions.scales)
        return [range(at, at + 1) for at in scales] if self.recipe.is_staged else [scales]

    @property
    def steps_per_stage(self) -> int:
        return self.steps or self.recipe.steps

    @property
    def total_steps(self) -> int:
        return len(self.stages) * self.steps_per_stage
