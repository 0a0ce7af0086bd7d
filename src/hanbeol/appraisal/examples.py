"""Scored pictures to learn from, and the changes that are made to them on the way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

# The paper's changes: degrees, and shares of the size and of the brightness.
TURN, SCALING, BRIGHTENING = 5.0, 0.1, 0.1
# The share of pictures that are left exactly as `appraise` would see them.
UNCHANGED = 0.3


@dataclass(frozen=True, eq=False)
class Example:
    views: NDArray[Any]
    """Of one piece, one after another: pictures, or what a frozen trunk makes of them."""
    score: float
    texture: NDArray[np.float32] | None = None
    """The perceptual target, where there is no picture to take it from."""
    causes: tuple[float, ...] = ()
    """What the score follows from, where that is known."""
    local_causes: NDArray[np.float16] | None = None
    """[views, h, w, causes]: the same for each place."""


def as_input(views: NDArray[Any], device: torch.device) -> Tensor:
    """Pictures become ink from 0 to 1."""
    values = torch.from_numpy(views).to(device)
    return values / 255 if views.dtype == np.uint8 else values


def changed(pictures: Tensor, mirror: bool, unchanged: float = UNCHANGED) -> Tensor:
    """Turned, scaled, a little shifted and brightened, by PyTorch's global generator."""
    count, height, width = pictures.shape
    draws = (2 * torch.rand(6, count) - 1) * (torch.rand(count) >= unchanged)
    angle, zoom = torch.deg2rad(TURN * draws[0]), 1 + SCALING * draws[1]
    # A long line would swing off its canvas.
    angle = angle * min(1.0, 2 * min(height, width) / max(height, width))
    cos, sin, flip = angle.cos() / zoom, angle.sin() / zoom, torch.where((draws[2] < 0) & mirror, -1.0, 1.0)
    rows = [cos * flip, -sin * height / width, 8 * draws[3] / width, sin * flip * width / height, cos]
    warps = torch.stack([*rows, 8 * draws[4] / height], 1).view(count, 2, 3).to(pictures.device)
    with torch.autocast(pictures.device.type, enabled=False):
        grid = functional.affine_grid(warps, [count, 1, height, width], align_corners=False)
        turned = functional.grid_sample(pictures[:, None], grid, "bicubic", align_corners=False)[:, 0]
    return (turned * (1 + BRIGHTENING * draws[5, :, None, None].to(pictures.device))).clamp(0, 1)


def by_shape(examples: Iterable[Example]) -> dict[tuple[int, ...], list[Example]]:
    groups: dict[tuple[int, ...], list[Example]] = {}
    for example in examples:
        groups.setdefault(example.views.shape, []).append(example)
    return groups


@torch.no_grad()
def applied(network: nn.Module, views: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    """The network's row for each view, whatever their shapes."""
    rows: dict[int, Tensor] = {}
    for batch in _batches(views, 64 if device.type == "cuda" else 4):
        rows.update(zip(batch, network(as_input(np.stack([views[n] for n in batch]), device)), strict=True))
    return torch.stack([rows[number] for number in range(len(views))])


def _batches(views: Sequence[NDArray[Any]], size: int) -> Iterator[list[int]]:
    for shape in dict.fromkeys(view.shape for view in views):
        numbers = [number for number, view in enumerate(views) if view.shape == shape]
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))
