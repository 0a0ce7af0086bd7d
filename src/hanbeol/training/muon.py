"""The Muon optimiser (Keller Jordan and others, 2024), which learns more than Adam from each sample.

PyTorch's own refuses convolutions and computes in bfloat16, which most processors only emulate.
"""

from collections import defaultdict
from typing import Self

import torch
from torch import nn

RATE, OTHERS_SHARE = 0.02, 0.1
MOMENTUM, DECAY = 0.92, 0.03
# The polynomial that drives every singular value towards 1 in five rounds.
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    """Matrices follow their orthogonalised momentum. The other parameters follow its sign."""

    def __init__(self, matrices: list[nn.Parameter], others: list[nn.Parameter], rate: float = RATE) -> None:
        groups = [
            {"params": matrices, "lr": rate, "direction": _orthogonalised},
            {"params": others, "lr": OTHERS_SHARE * rate, "direction": torch.sign},
        ]
        super().__init__(groups, {})

    @classmethod
    def of(cls, network: nn.Module, rate: float = RATE) -> Self:
        """With the weights of its convolutions and linear layers as the matrices."""
        layers = (each for each in network.modules() if isinstance(each, nn.Conv2d | nn.Linear))
        matrices = dict.fromkeys(p for each in layers for p in each.parameters() if p.ndim > 1)
        return cls(list(matrices), [p for p in network.parameters() if p not in matrices], rate)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            # Those of one shape go together, since a GPU takes longer to start small work than to do it.
            by_shape = defaultdict(list)
            for parameter in (each for each in group["params"] if each.grad is not None):
                by_shape[parameter.shape].append(parameter)
                if parameter not in self.state:
                    self.state[parameter]["momentum"] = torch.zeros_like(parameter)
            for parameters in by_shape.values():
                slopes = [each.grad for each in parameters]
                momenta = [self.state[each]["momentum"] for each in parameters]
                torch._foreach_lerp_(momenta, slopes, 1 - MOMENTUM)
                directions = group["direction"](torch.stack(torch._foreach_lerp(slopes, momenta, MOMENTUM)))
                torch._foreach_mul_(parameters, 1 - group["lr"] * DECAY)
                torch._foreach_sub_(parameters, directions.unbind(), alpha=group["lr"])


def _orthogonalised(updates: torch.Tensor) -> torch.Tensor:
    """Each of a stack."""
    matrices = updates.flatten(2)
    tall = matrices.shape[1] > matrices.shape[2]
    matrices = (matrices.mT if tall else matrices) / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return (matrices.mT if tall else matrices).reshape(updates.shape)
