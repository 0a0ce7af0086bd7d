"""Make clean glyphs look as intake finds them in a picture, on whichever device they are.

Ink is [groups, count, side, side], from 0 to 1. The glyphs of a group share a camera, or a pen.
"""

import torch
from torch import Tensor
from torch.nn.functional import conv2d

# In pixels. At 65 pixels a syllable, the most blur is like a picture with 20.
MOST_BLUR, MOST_NOISE, REACH = 1.7, 0.1, 4
# A stroke's edge is put at about half of its darkness, and rises over this share of it.
LEVELS, RAMPS = (0.42, 0.58), (0.25, 0.9)
# Intake clears the noise from paper that has less than this share of it.
BARE = 0.05
# Another pen: after this much blur, the edge goes to one of these levels.
PEN_BLUR, BOLDER, LIGHTER = 1.6, (0.1, 0.3), (0.64, 0.78)


def uniform(bounds: tuple[float, float], like: Tensor) -> Tensor:
    """[groups, 1, 1, 1]"""
    return like.new_empty(len(like), 1, 1, 1).uniform_(*bounds)


def sometimes(odds: float, changed: Tensor, ink: Tensor) -> Tensor:
    return torch.where(uniform((0, 1), ink) < odds, changed, ink)


def scanned(ink: Tensor) -> Tensor:
    """Blurred and noisy, and then told from the paper again."""
    blur = uniform((0.2, MOST_BLUR), ink)
    noise = _blurred(torch.randn_like(ink), 0.7 * blur) * (1 + 2 * blur) * uniform((0, 1), ink) ** 2
    return _edged(_blurred(ink, blur), uniform(LEVELS, ink), uniform(RAMPS, ink), MOST_NOISE * noise)


def reweighed(ink: Tensor) -> Tensor:
    """Plainly bolder or lighter."""
    level = sometimes(0.6, uniform(BOLDER, ink), uniform(LIGHTER, ink))
    return _edged(_blurred(ink, torch.full_like(level, PEN_BLUR)), level, level.clamp(max=0.25), 0)


def _edged(soft: Tensor, level: Tensor, ramp: Tensor, noise: Tensor | float) -> Tensor:
    # The mean of a high power is the darkness of a typical stroke's middle, not that of the joints.
    weights = (soft**3).square()
    pen = (soft * weights).sum((1, 2, 3), keepdim=True) / (weights.sum((1, 2, 3), keepdim=True) + 1e-6) + 1e-3
    return ((soft / pen + noise - level) / ramp + 0.5).clamp(0, 1) * (soft > BARE * pen)


def _blurred(ink: Tensor, deviations: Tensor) -> Tensor:
    across = (-0.5 * (torch.arange(-REACH, REACH + 1, device=ink.device) / deviations) ** 2).softmax(-1)
    ink = ink.transpose(0, 1).contiguous()
    for kernel in across, across.mT:
        ink = conv2d(ink, kernel, padding="same", groups=len(kernel))
    return ink.transpose(0, 1).float()
