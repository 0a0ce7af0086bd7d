"""Bend square pictures, on whichever device they are. Places run from -1 to 1 across a picture."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample


def places(side: int, device: torch.device) -> Tensor:
    """[side, side, 2]: the x and the y of each pixel's centre."""
    along = (2 * torch.arange(side, device=device) + 1) / side - 1
    return torch.stack(torch.meshgrid(along, along, indexing="xy"), -1)


def warped(ink: Tensor, moves: Tensor) -> Tensor:
    """Each pixel of [batch, channels, side, side] is taken from this far away [batch, side, side, 2]."""
    return grid_sample(ink, places(ink.shape[-1], ink.device) + moves, "bicubic", align_corners=False).clamp(
        0, 1
    )
