"""Find the most probable style, given the references' medial axes."""

import math

import torch
from torch import Tensor

from hanbeol.engines.strokes.misfit import bounds, misfit, strain
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.style import AFFINE, Style, placed, posed

STEPS, RATE, BATCH = 100, 0.15, 64
# How much one reference's misfit counts against the priors.
EVIDENCE = 40.0
STRAIN = 1.0
# No one writes a syllable the same way twice. These are the standard deviations of what a single
# reference may differ by, as a whole and in each part, without that being taken for style.
SCATTER, PART_SCATTER = 0.4, 0.4
# A tight crop says nothing of its height in the line.
LOOSE_SCATTER = 8.0
# A reference counts for less once its misfit is this many times the median.
OUTLIER = 1.25
WARM = 0.25
DAMPING = 1.0


def fit(network: Network, shapes: Tensor, axes: Tensor, is_loose: Tensor, seed: int) -> tuple[Style, Tensor]:
    """The style, and how badly it fits each reference."""
    count, generator = len(shapes), torch.Generator().manual_seed(seed)
    style = Style(network, shapes)
    scatter = torch.zeros(count, 4, len(AFFINE))
    spread = torch.tensor([SCATTER, *[PART_SCATTER] * 3])[:, None].repeat(count, 1, len(AFFINE))
    spread[is_loose, 0, 5] = LOOSE_SCATTER
    ink_centres = (axes[..., 0].amin(1) + axes[..., 0].amax(1)) / 2
    misfits = torch.ones(count)
    unknowns = [tensor.requires_grad_() for tensor in (*style.departures, scatter)]
    adam = _Adam(unknowns)

    steps = round(STEPS * max(1, count / BATCH) ** 0.45)
    rounds = (
        rows
        for _ in range(steps)
        for rows in torch.randperm(count, generator=generator).tensor_split(-(-count // BATCH))
    )
    for step, rows in zip(range(steps), rounds, strict=False):
        drawn, own = style(shapes[rows]), (scatter * spread)[rows]
        points = posed(placed(drawn.points, drawn.used, own[:, 1:]), own[:, :1])
        low, high = bounds(points[..., :1], drawn.used)
        points = points + (ink_centres[rows, None] - (low + high) / 2)[..., None, None] * torch.tensor(
            [1, 0, 0]
        )
        points = points + own[:, 0, 4, None, None, None] * torch.tensor([1, 0, 0])
        errors = misfit(points, drawn.used, drawn.joined, axes[rows])
        misfits[rows] = errors.detach()
        trust = (OUTLIER * misfits[rows].median() / misfits[rows]).clamp(max=1).square()
        loss = EVIDENCE * count * (trust * errors + STRAIN * strain(drawn)).mean()
        # The prior of each unknown is a standard normal, whose gradient is the unknown itself.
        gradients = [
            g + u.detach() for g, u in zip(torch.autograd.grad(loss, unknowns), unknowns, strict=True)
        ]
        share = step / steps
        rate = RATE * (0.52 + 0.48 * math.cos(math.pi * share))
        adam.step(gradients, [rate, *[rate * min(1, (share / WARM) ** 2)] * 3, rate])
    for tensor in unknowns:
        tensor.requires_grad_(False)
    return style, misfits


class _Adam:
    """PyTorch's optimisers import its compiler when first used, which takes longer than the fit."""

    def __init__(self, unknowns: list[Tensor]) -> None:
        self.unknowns, self.steps = unknowns, 0
        self.means = [torch.zeros_like(tensor) for tensor in unknowns]
        self.squares = [torch.zeros_like(tensor) for tensor in unknowns]

    @torch.no_grad()
    def step(self, gradients: list[Tensor], rates: list[float]) -> None:
        self.steps += 1
        for unknown, mean, square, gradient, rate in zip(
            self.unknowns, self.means, self.squares, gradients, rates, strict=True
        ):
            mean.lerp_(gradient, 0.15)
            square.lerp_(gradient.square(), 0.05)
            scale = (square / (1 - 0.95**self.steps)).sqrt_().add_(DAMPING)
            unknown.addcdiv_(mean, scale, value=-rate / (1 - 0.85**self.steps))
