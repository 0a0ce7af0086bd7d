"""The Muon optimiser (Keller Jordan and others, 2024), which learns more than Adam from each sample.

PyTorch's own refuses convolutions and computes in bfloat16, which most processors only emulate.
"""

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

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in (each for each in group["params"] if each.grad is not None):
                momentum = self.state[parameter].setdefault("momentum", torch.zeros_like(parameter))
                momentum.lerp_(parameter.grad, 1 - MOMENTUM)
                direction = group["direction"](parameter.grad.lerp(momentum, MOMENTUM))
                parameter.mul_(1 - group["lr"] * DECAY).sub_(direction, alpha=group["lr"])


def _orthogonalised(update: torch.Tensor) -> torch.Tensor:
    matrix = update.flatten(1)
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return (matrix.T if tall else matrix).reshape(update.shape)
