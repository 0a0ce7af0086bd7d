"""Styles that the corpus lacks, made by warping those that it has.

The style code is told how much, through a learned map. So the network learns slant, taper and weight
as directions of its own, which carry over to hands that it has not seen.
"""

import torch
from torch import Tensor

from hanbeol.glyphs.glyph import CELL

# One standard deviation of a warp, as a share of the distance from the middle of a syllable to its side.
STRENGTH, HALF_SIDE = 0.07, 30.0
# A warp is a 2 x 2 map, three quadratic terms for each axis, and a change of weight.
LINEAR, QUADRATIC, WEIGHT = ((0.5, 0.8), (1.2, 0.5)), 0.5, 1.5
SIZES = (4, 6, 1)
AMOUNTS = sum(SIZES)


def warped(axis: Tensor, amounts: Tensor) -> Tensor:
    """Medial axes [batch, samples, 7] after warps by standard normal amounts [batch, AMOUNTS]."""
    linear, quadratic, weight = (STRENGTH * amounts).split(SIZES, 1)
    linear = linear.view(-1, 2, 2) * linear.new_tensor(LINEAR)
    xy = (axis[..., :2] - CELL / 2) / HALF_SIDE
    products = torch.cat([xy.square() - 0.3, xy.prod(-1, keepdim=True)], -1)
    xy = xy + xy @ linear + QUADRATIC * products @ quadratic.view(-1, 3, 2)
    way = torch.view_as_real((0.5j * torch.atan2(axis[..., 4], axis[..., 3])).exp())
    doubled = torch.view_as_real(torch.view_as_complex(way + way @ linear).sgn().square()) * axis[..., 5:6]
    radius = axis[..., 2:3] * (WEIGHT * weight).exp()[..., None]
    return torch.cat([HALF_SIDE * xy + CELL / 2, radius, doubled, axis[..., 5:]], -1)
