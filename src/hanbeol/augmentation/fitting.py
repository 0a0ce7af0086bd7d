"""Train a CharGAN on one picture. Unlike the shared loop, it writes no file and sets no global seed."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from hanbeol.augmentation.losses import Batch, anchored_losses, guided_losses
from hanbeol.augmentation.network import LATENT_CHANNELS, CharGan, Generator, shapes_of
from hanbeol.augmentation.presets import Settings
from hanbeol.augmentation.shaping import Shaper
from hanbeol.augmentation.source import Values
from hanbeol.augmentation.warm_start import load_warm_start
from hanbeol.errors import HanbeolError

BETAS = 0.3, 0.99
# The rate falls to this share of itself halfway through each stage: after 1,500 steps of the paper's 3,000.
DECAY = 0.1
# The source in so many shapes is the inducer's set of pictures.
GUIDES = 24
# In pixels: the side of the piece that one step of the quick preset trains on.
CROP = 32

Losses = Callable[[range], dict[str, Tensor]]


def fit(shaper: Shaper, settings: Settings, seed: int, device: str, advance: Callable[[], None]) -> Generator:
    """`advance` is called after each of the settings' `total_steps`."""
    recipe, random = settings.recipe, torch.Generator().manual_seed(seed)
    gan = CharGan(recipe.dimensions, random)
    if recipe.is_warm:
        load_warm_start(gan, settings.warm_start)
    gan.to(device)
    losses = (_held if recipe.is_held else _anchored)(gan, shaper, settings, random)
    for scales in settings.stages:
        trained = [part for at in scales for part in (gan.generator.stages[at], gan.critics[at])]
        if scales.start:
            trained[0].load_state_dict(gan.generator.stages[scales.start - 1].state_dict())
            trained[1].load_state_dict(gan.critics[scales.start - 1].state_dict())
        gan.requires_grad_(False)
        parameters = [each for part in trained for each in part.requires_grad_().parameters()]
        optimiser = torch.optim.Adam(parameters, recipe.rate, BETAS, fused=True)
        schedule = torch.optim.lr_scheduler.StepLR(optimiser, -(-settings.steps_per_stage // 2), DECAY)
        for _ in range(settings.steps_per_stage):
            optimiser.zero_grad()
            torch.stack(list(losses(scales).values())).sum().backward()
            optimiser.step()
            schedule.step()
            advance()
    if not all(each.isfinite().all() for each in gan.generator.parameters()):
        raise HanbeolError("training diverged: try another seed")
    return gan.generator.cpu().requires_grad_(False)


def _anchored(gan: CharGan, shaper: Shaper, settings: Settings, random: torch.Generator) -> Losses:
    real = _tensor(shaper.source.shade, gan)
    coarsest = shapes_of(real.shape[2:], gan.dimensions)[0]
    anchor = torch.randn(1, LATENT_CHANNELS, *coarsest, generator=random).to(real.device)
    rng = np.random.default_rng(random.initial_seed())
    guides = [_tensor(shaper.shape(1, rng).guide, gan) for _ in range(GUIDES if settings.inducer else 0)]

    def losses(scales: range) -> dict[str, Tensor]:
        guide = guides[rng.integers(GUIDES)] if guides else None
        return anchored_losses(gan, real, guide, anchor, scales, settings.mixture, random)

    return losses


def _held(gan: CharGan, shaper: Shaper, settings: Settings, random: torch.Generator) -> Losses:
    rng, recipe = np.random.default_rng(random.initial_seed()), settings.recipe
    source = _tensor(shaper.source.shade, gan)
    shapes = [shaper.shape(1, rng) for _ in range(GUIDES)]
    guides = [_tensor(shape.guide, gan) for shape in shapes]

    def losses(scales: range) -> dict[str, Tensor]:
        chosen, joint = rng.integers((GUIDES, len(shaper.skeleton.joints)))
        # The critics judge patches and do not normalise, so a piece teaches them as well as the whole.
        real = _around(source, shaper.skeleton.joints[joint])
        guide = _around(guides[chosen], shapes[chosen].pose.joints[joint])
        return guided_losses(gan, Batch(real, guide, guide), scales, recipe.spread, settings.mixture, random)

    return losses


def _around(picture: Tensor, place: complex) -> Tensor:
    top, left = (
        max(min(round(at) - CROP // 2, side - CROP), 0)
        for at, side in zip((place.imag, place.real), picture.shape[2:], strict=True)
    )
    return picture[..., top : top + CROP, left : left + CROP]


def _tensor(shade: Values, gan: CharGan) -> Tensor:
    return torch.from_numpy(shade)[None, None].to(next(gan.parameters()).device)
