"""Gradient descent to the most probable values of unknowns whose prior is a standard normal."""

import math

import torch
from torch import Tensor


def easing(share: float) -> float:
    """The share of the full rate to use when this share of the steps is done."""
    return 0.52 + 0.48 * math.cos(math.pi * share)


class Adam:
    """PyTorch's optimisers import its compiler when first used, which takes longer than the fit."""

    def __init__(self, unknowns: list[Tensor]) -> None:
        self.unknowns, self.steps = unknowns, 0
        self.means = [torch.zeros_like(tensor) for tensor in unknowns]
        self.squares = [torch.zeros_like(tensor) for tensor in unknowns]

    def step(self, loss: Tensor, rates: list[float]) -> None:
        """`loss` leaves out the prior, whose gradient is the unknown itself."""
        self.steps += 1
        gradients = torch.autograd.grad(loss, self.unknowns)
        with torch.no_grad():
            state = zip(self.unknowns, self.means, self.squares, gradients, rates, strict=True)
            for unknown, mean, square, gradient, rate in state:
                gradient = gradient + unknown
                mean.lerp_(gradient, 0.15)
                square.lerp_(gradient.square(), 0.05)
                # Plus the prior's own curvature, so that what the references say nothing of does not wander.
                scale = (square / (1 - 0.95**self.steps)).sqrt_().add_(1)
                unknown.addcdiv_(mean, scale, value=-rate / (1 - 0.85**self.steps))
