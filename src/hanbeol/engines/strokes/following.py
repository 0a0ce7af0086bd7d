"""Follow each reference's own strokes: find the writer's letterforms, and a skeleton along the ink."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hanbeol.engines.strokes.forms import FORMS, Form, in_forms, places
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.registering import register
from hanbeol.engines.strokes.style import AFFINE, placed
from hanbeol.engines.strokes.topology import Topology

# A form is tried on this many references, and must lower their mean cost by this much, and a little more if few.
TRIAL, GAIN, DOUBT = 6, 0.004, 0.012
# A reference whose cost is this many times the median is tried again from other starts.
POOR = 1.06
# In standard deviations of an affine departure: how far each part of a new start is thrown.
THROW = 2.2


class Followed(NamedTuple):
    forms: list[Form]
    points: Tensor
    """[references, 3, n, 3]"""
    misfits: Tensor


def follow(
    network: Network, shapes: Tensor, start: Tensor, axes: Tensor, retries: int, seed: int
) -> Followed:
    """From the style's skeleton of each reference. `retries` is the number of further starts in all."""
    topology = Topology.of(network)

    def formed(points: Tensor, rows: Tensor, forms: list[Form]) -> Tensor:
        return torch.from_numpy(in_forms(points[rows].numpy(), shapes[rows].numpy(), forms, topology))

    showing = {form: _showing(form, shapes, topology) for form in FORMS}
    trials = [
        (forms, showing[family[0]][:TRIAL])
        for family in _families()
        for forms in ([], *([f] for f in family))
    ]
    rows = torch.cat([own for _, own in trials])
    starts = torch.cat([formed(start, own, forms) for forms, own in trials])
    costs = iter(
        register(network, shapes[rows], starts, axes[rows]).costs.split([len(own) for _, own in trials])
    )
    chosen = []
    for family in _families():
        plain, *others = (next(costs) for _ in range(len(family) + 1))
        gains = [float((plain - other).mean()) for other in others]
        if len(plain) and max(gains) > GAIN + DOUBT / len(plain):
            chosen.append(family[int(np.argmax(gains))])

    start = formed(start, torch.arange(len(start)), chosen)
    points, misfits, costs = register(network, shapes, start, axes)
    poor = costs.argsort(descending=True)[: int((costs > POOR * costs.median()).sum())][: retries // 4]
    if len(poor):
        others = [
            (form, showing[form][torch.isin(showing[form], poor)]) for form in FORMS if form not in chosen
        ]
        thrown = poor.repeat(min(retries // len(poor), 24) // 2)
        throws = THROW * torch.randn(
            len(thrown), 3, len(AFFINE), generator=torch.Generator().manual_seed(seed)
        )
        throws[..., -1] = 0
        rows = torch.cat([thrown, *(own for _, own in others)])[:retries]
        starts = [
            placed(start[thrown], network.stroke_of[shapes[thrown]] >= 0, throws),
            *(formed(start, own, [form]) for form, own in others),
        ]
        again = register(network, shapes[rows], torch.cat(starts)[:retries], axes[rows])
        for trial, row in enumerate(rows.tolist()):
            if again.costs[trial] < costs[row] - DOUBT:
                points[row], misfits[row], costs[row] = (values[trial] for values in again)
    return Followed(chosen, points, misfits)


def _families() -> list[list[Form]]:
    return [list(forms) for _, forms in groupby(FORMS, lambda form: form.family)]


def _showing(form: Form, shapes: Tensor, topology: Topology) -> Tensor:
    """The references that have a jamo which this form changes."""
    changes = torch.tensor([bool(places(form, letter)) for letter in topology.letters])
    return changes[shapes].any(1).nonzero()[:, 0]
