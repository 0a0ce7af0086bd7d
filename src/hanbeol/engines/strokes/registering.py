"""Bend skeletons freely, until each lies along the ink of its own reference."""

from typing import NamedTuple

import torch
from torch import Tensor

from hanbeol.engines.strokes.descent import Adam, easing
from hanbeol.engines.strokes.misfit import mean, misfit
from hanbeol.engines.strokes.network import Network

STEPS, RATE = 28, 0.28
# How much the misfit counts against the prior of the bending.
EVIDENCE = 150.0
# Standard deviations in the cell, with the distances over which points move together: of a jamo's
# points broadly and closely, and of a stroke's. Then that of a point alone.
BROAD, CLOSE, STROKE, POINT = (1.5, 20.0), (1.2, 6.3), (1.0, 10.0), 0.4
# The log of the radius varies by this share of those.
RADIUS = 0.12
# A segment may shrink to this share of its length, so that no stroke vanishes.
SHORTEST = 0.5


class Registered(NamedTuple):
    points: Tensor
    """[count, 3, n, 3]"""
    misfits: Tensor
    costs: Tensor
    """The misfit, and the price of the bending that it took."""


def register(
    network: Network, shapes: Tensor, start: Tensor, axes: Tensor, steps: int = STEPS, has_joints: bool = True
) -> Registered:
    """Without joints, no end is drawn to the stroke that it usually meets."""
    links = network.links(shapes)
    links = links._replace(joints=has_joints * links.joints)
    basis = network.rounding[shapes] @ _basis(start[..., :2], network.stroke_of[shapes])
    amounts = torch.zeros(*shapes.shape, basis.shape[-1], 3, requires_grad=True)
    adam, lengths = Adam([amounts]), _lengths(start)
    for step in range(steps):
        moves = basis @ amounts
        points = torch.cat(
            [start[..., :2] + moves[..., :2], start[..., 2:] * (RADIUS * moves[..., 2:]).exp()], -1
        )
        errors = misfit(points, links, axes)
        shrunk = mean((SHORTEST - _lengths(points) / lengths).relu().square(), links.joined)
        rate = RATE * easing(step / steps)
        adam.step(EVIDENCE * (errors + 10 * shrunk).sum(), [rate])
    bending = amounts.detach().square().sum((1, 2, 3)) / 2
    return Registered(points.detach(), errors.detach(), errors.detach() + bending / EVIDENCE)


def _basis(xy: Tensor, stroke_of: Tensor) -> Tensor:
    """[..., n, 2 n]: standard normal amounts to moves of the points."""
    squared, used = torch.cdist(xy, xy).square(), stroke_of >= 0

    def together(deviation: float, reach: float, mask: Tensor) -> Tensor:
        weights = (-squared / reach**2).clamp(min=-20).exp() * mask
        return deviation * torch.nn.functional.normalize(weights, dim=-1)

    in_jamo, in_stroke = used[..., None] & used[..., None, :], stroke_of[..., None] == stroke_of[..., None, :]
    of_jamo = together(*BROAD, in_jamo) + together(*CLOSE, in_jamo)
    return torch.cat([of_jamo, together(*STROKE, in_stroke) + POINT * torch.eye(xy.shape[-2])], -1)


def _lengths(points: Tensor) -> Tensor:
    steps = points.diff(dim=2)
    return (steps[..., 0].square() + steps[..., 1].square() + 0.1).sqrt()
