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
    """Pictures [views, height, width] of one piece, or a frozen trunk's features [views, features] of them."""
    score: float
    texture: NDArray[np.float32] | None = None
    """Goes with features: the perceptual target, which is otherwise taken from the picture."""
    causes: tuple[float, ...] = ()
    """What the score follows from, where that is known. Asking for it too makes a label teach more."""


def as_ink(pictures: NDArray[np.uint8], device: torch.device) -> Tensor:
    return torch.from_numpy(pictures).to(device) / 255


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
def applied(network: nn.Module, pictures: Sequence[NDArray[np.uint8]], device: torch.device) -> Tensor:
    """The network's row for each picture, whatever their shapes."""
    rows: dict[int, Tensor] = {}
    for batch in _batches(pictures, 64 if device.type == "cuda" else 2):
        rows.update(zip(batch, network(as_ink(np.stack([pictures[n] for n in batch]), device)), strict=True))
    return torch.stack([rows[number] for number in range(len(pictures))])


def _batches(pictures: Sequence[NDArray[np.uint8]], size: int) -> Iterator[list[int]]:
    for shape in dict.fromkeys(picture.shape for picture in pictures):
        numbers = [number for number, picture in enumerate(pictures) if picture.shape == shape]
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))
