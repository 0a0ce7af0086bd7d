"""Correct the style's skeletons by what it missed in the references."""

import torch
from torch import Tensor

from hanbeol.engines.strokes.descent import Adam
from hanbeol.engines.strokes.following import Followed
from hanbeol.engines.strokes.forms import in_forms
from hanbeol.engines.strokes.kinship import CHANNELS, COUNTS, TUNING, Likeness, departures, moved
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.topology import Topology

# The noise of a reference in a style that repeats itself, and in the shakiest.
NOISE, MOST_NOISE = 0.04, 1.5
# A reference's noise grows once its misfit is this many times the median, at this rate.
POOR, DISTRUST = 1.05, 3.0
# From this many references on, at most this many of them show which jamo matter to which in this style.
FEWEST_TO_TUNE, MOST_TO_TUNE = 80, 200
TUNING_EVIDENCE, TUNING_RATE = 1500.0, 0.2


def tuned(network: Network, shapes: Tensor, found: Followed, is_loose: Tensor, steps: int) -> Likeness:
    """The likeness of syllables that best predicts each reference from the others."""
    tuning = torch.zeros(TUNING, requires_grad=True)
    if len(shapes) >= FEWEST_TO_TUNE:
        shapes, adam = shapes[:MOST_TO_TUNE], Adam([tuning])
        typical = network.in_style(shapes)
        plain = in_forms(typical.points.numpy(), shapes.numpy(), found.forms, Topology.of(network))
        seen = departures(
            torch.from_numpy(plain), found.points[:MOST_TO_TUNE], typical.used, is_loose[:MOST_TO_TUNE]
        )
        for _ in range(steps):
            adam.step(
                TUNING_EVIDENCE * network.kinship(tuning).unexplained(network.jamo(shapes), seen, NOISE / 10),
                [TUNING_RATE],
            )
    likeness: Likeness = network.kinship(tuning.detach())
    return likeness


class Correction:
    def __init__(
        self,
        network: Network,
        likeness: Likeness,
        shapes: Tensor,
        predicted: Tensor,
        found: Followed,
        is_loose: Tensor,
        shakiness: float,
    ) -> None:
        """From the references' shapes, and the skeletons that the style predicts for them."""
        jamo, self.network = network.jamo(shapes), network
        distrust = (DISTRUST * (found.misfits / found.misfits.median() - POOR).relu()).square()
        precisions = likeness.precisions(jamo, NOISE + MOST_NOISE * shakiness**2 + distrust)
        missed = departures(predicted, found.points, network.stroke_of[shapes] >= 0, is_loose)
        self.tables = [
            [likeness.spread(jamo, precisions[role, c] @ missed[c][:, role], role, c) for c in CHANNELS]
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
