"""How a painter is trained. The defaults are those of the small models."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    steps: int
    styles: int = 6
    """In a batch. Each has this many references and targets."""
    references: int = 6
    targets: int = 6
    judged: int = 2
    """Of each style's targets, those that the critic and the classifier see."""
    first_phase: float = 0.0
    """The share of the steps, for a model that has two phases."""
    variation: float = 1.0
    """How strongly each style is slanted, tapered and bowed."""
    meeting: float = 0.8
    """How far the truth moves to meet the painted glyph."""

    betas: tuple[float, float] | None = None
    """Those of Adam. Without them the optimiser is Muon."""
    rate: float = 0.012
    critic_rate: float = 0.006
    critic_widths: tuple[int, ...] = (16, 32, 64, 64)

    pixels: float = 100.0
    """This and the rest are the weights of the losses."""
    masses: float = 200.0
    adversarial: float = 0.05
    features: float = 1.0
    classes: float = 0.1


# The settings that the code of DM-Font, LF-Font and VQ-Font has in common.
ORIGINAL = Recipe(
    steps=0,
    variation=0,
    meeting=0,
    betas=(0.0, 0.9),
    rate=2e-4,
    critic_rate=8e-4,
    critic_widths=(32, 64, 128, 256, 512, 1024),
    pixels=0.1,
    masses=0,
    adversarial=1,
)
