"""Correct the style's skeletons by what it missed in the references."""

import torch
from torch import Tensor

from hanbeol.engines.strokes.following import Followed
from hanbeol.engines.strokes.kinship import CHANNELS, COUNTS, departures, moved
from hanbeol.engines.strokes.network import Network

# The noise of a reference in a style that repeats itself, and in the shakiest.
NOISE, MOST_NOISE = 0.04, 1.5
# A reference's noise grows once its misfit is this many times the median, at this rate.
POOR, DISTRUST = 1.05, 3.0


class Correction:
    def __init__(
        self,
        network: Network,
        shapes: Tensor,
        predicted: Tensor,
        found: Followed,
        is_loose: Tensor,
        shakiness: float,
    ) -> None:
        """From the references' shapes, and the skeletons that the style predicts for them."""
        jamo, self.network = network.jamo(shapes), network
        distrust = (DISTRUST * (found.misfits / found.misfits.median() - POOR).relu()).square()
        precisions = network.kinship.precisions(jamo, NOISE + MOST_NOISE * shakiness**2 + distrust)
        missed = departures(predicted, found.points, network.stroke_of[shapes] >= 0, is_loose)
        self.tables = [
            network.kinship.spread(jamo, [precisions[role, c] @ missed[c][:, role] for c in CHANNELS], role)
            for role in range(3)
        ]

    def __call__(self, points: Tensor, shapes: Tensor) -> Tensor:
        """Of syllables [count, 3, n, 3]."""
        initial, vowel, final = self.network.jamo(shapes).T
        rows, used = (initial * COUNTS[1] + vowel) * COUNTS[2] + final, self.network.stroke_of[shapes] >= 0
        parts = [
            moved(points[:, role], used[:, role], *(table[rows] for table in tables))
            for role, tables in enumerate(self.tables)
        ]
        return torch.stack(parts, 1)
