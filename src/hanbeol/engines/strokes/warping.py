"""Styles that the corpus lacks, made by warping those that it has.

The style code is told how much, through a learned map. So the network learns slant, taper and weight
as directions of its own, and longer training does not just learn each font by heart.
"""

import torch
from torch import Tensor

from hanbeol.glyphs.glyph import CELL

# One standard deviation of a warp, as a share of the distance from the middle of a syllable to its side.
STRENGTH, HALF_SIDE = 0.08, 30.0
# For the whole style: a 2 x 2 map, three quadratic and two wavy terms for each axis, and the weight.
# Then for each layout: its width, its height and its rise.
LINEAR = ((0.5, 0.8), (1.4, 0.5))
QUADRATIC, WAVY, WEIGHT, BY_LAYOUT = 0.5, 0.3, 1.5, 0.6
LAYOUTS = 7
SIZES = (4, 6, 2, 1, 3 * LAYOUTS)
AMOUNTS = sum(SIZES)


def warped(axis: Tensor, layouts: Tensor, amounts: Tensor) -> Tensor:
    """Medial axes [batch, samples, 7] after warps by standard normal amounts [batch, AMOUNTS]."""
    linear, quadratic, wavy, weight, by_layout = (STRENGTH * amounts).split(SIZES, 1)
    own = BY_LAYOUT * by_layout.view(-1, LAYOUTS, 3)[torch.arange(len(axis)), layouts]
    linear = linear.view(-1, 2, 2) * linear.new_tensor(LINEAR) + torch.diag_embed(own[:, :2])
    xy = (axis[..., :2] - CELL / 2) / HALF_SIDE
    products = torch.cat([xy.square() - 0.3, xy.prod(-1, keepdim=True)], -1)
    xy = (
        xy
        + xy @ linear
        + QUADRATIC * products @ quadratic.view(-1, 3, 2)
        + WAVY * wavy[:, None] * (3 * xy).sin()
    )
    xy[..., 1] += own[:, 2:]
    way = torch.view_as_real((0.5j * torch.atan2(axis[..., 4], axis[..., 3])).exp())
    doubled = torch.view_as_real(torch.view_as_complex(way + way @ linear).sgn().square()) * axis[..., 5:6]
    radius = axis[..., 2:3] * (WEIGHT * weight).exp()[..., None]
    return torch.cat([HALF_SIDE * xy + CELL / 2, radius, doubled, axis[..., 5:]], -1)
