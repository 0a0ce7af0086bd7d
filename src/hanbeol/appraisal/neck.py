"""A small network between a frozen trunk and the head, which judges each place in view of its neighbours.

Whether a syllable is out of line or too large cannot be told from a mean of ImageNet's features. The paper
has its backbone learn such things, which takes a GPU. This learns them from maps that are taken once.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hanbeol.appraisal.network import Architecture, Encoder, Stages, Trunk

# The last stage is coarser than a syllable's parts, and is left out.
UNDER_NECK = Architecture(stages=4)
# In pixels: the side of a place. The trunk's fourth stage has this stride.
PLACE = 16
# The channels of EfficientNet-B3 that are packed at half that stride, with 16 of the ink, and at that stride.
FINE, COARSE = 4 * 32 + 48 + 16, 136
WIDTH, OUTPUTS = 64, 128
DILATIONS = (1, 2, 4, 1)


def packed(trunk: Trunk, pictures: Tensor) -> Tensor:
    """[n, h, w, 4 * FINE + COARSE + 1]: all that is known of each place, and last its weight."""
    _, (second, _), (third, _), (fourth, weights) = trunk.stages(pictures)
    ink = functional.pixel_unshuffle(functional.avg_pool2d(pictures[:, None], 2), 4)
    fine = torch.cat([functional.pixel_unshuffle(second, 2), third, ink], 1).permute(0, 2, 3, 1)
    quarters = [fine[:, row::2, column::2] for row in range(2) for column in range(2)]
    return torch.cat([*quarters, fourth.permute(0, 2, 3, 1), weights.permute(0, 2, 3, 1)], 3)


class Neck(Encoder):
    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.widths = [2 * OUTPUTS]
        self.register_buffer("centre", torch.zeros(4 * FINE + COARSE))
        self.register_buffer("spread", torch.ones(4 * FINE + COARSE))
        self.fine = nn.Linear(FINE, WIDTH)
        self.merge = nn.Linear(4 * WIDTH + COARSE, WIDTH)
        self.blocks = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=n, dilation=n) for n in DILATIONS)
        self.context = nn.Linear(WIDTH, WIDTH)
        self.out = nn.Sequential(nn.Conv2d(WIDTH, OUTPUTS, 1), nn.ReLU(), nn.Conv2d(OUTPUTS, OUTPUTS, 1))
        self.to(memory_format=torch.channels_last)

    def stages(self, places: Tensor) -> Stages:
        """Of what `packed` gives, in the form of a trunk's."""
        weights = places[..., -1:].float().permute(0, 3, 1, 2)
        fine, coarse = torch.addcmul(-self.centre / self.spread, places[..., :-1], 1 / self.spread).split(
            [4 * FINE, COARSE], 3
        )
        fine = self.fine(fine.unflatten(3, (4, FINE))).relu().flatten(3)
        maps = self.merge(torch.cat([fine, coarse.to(fine.dtype)], 3)).permute(0, 3, 1, 2)
        for number, block in enumerate(self.blocks):
            maps = maps + block(maps.relu())
            if number == 1:
                # Size and slant are faults only against the rest of the piece.
                maps = maps + self.context((maps * weights).sum((2, 3)))[..., None, None]
        return [(self.out(maps), weights)]
