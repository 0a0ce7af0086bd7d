"""LPIPS and FID's features, of stacks of pictures: [n, height, width] or [n, height, width, 3].

Values run from 0 to 1, or from 0 to 255 in an array of uint8. Each raises HanbeolError where its
network is not to be had.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from hanbeol.evaluation.backbones import backbone
from hanbeol.evaluation.images import Picture, unit
from hanbeol.training.weights import load_weights

VGG, INCEPTION = "vgg16.tv_in1k", "inception_v3.tv_in1k"
# Zhang et al. (2018) published these for the last ReLU of each of VGG-16's five stages.
HEADS, TAPS = Path(__file__).with_name("lpips.safetensors"), (3, 8, 15, 22, 29)
BATCH = 4


def lpips(a: Picture, b: Picture) -> NDArray[np.float64]:
    """The perceptual distance of each pair. A picture is at least 16 pixels a side."""
    return lpips_from(a, [b])[0]


@torch.inference_mode()
def lpips_from(standard: Picture, others: Sequence[Picture]) -> NDArray[np.float64]:
    """[others, n]: of several stacks from one, which then goes through the network only once.

    A stack of one picture stands for n copies of it.
    """
    distances = np.zeros((len(others), len(standard)))
    singles = [_directions(stack) if len(stack) == 1 else None for stack in others]
    for start in range(0, len(standard), BATCH):
        batch = slice(start, start + BATCH)
        wanted = _directions(standard[batch])
        for row, stack, single in zip(distances, others, singles, strict=True):
            for head, a, b in zip(_heads(), wanted, single or _directions(stack[batch]), strict=True):
                row[batch] += ((a - b).square().mean((2, 3)) @ head).numpy()
    return distances


@torch.inference_mode()
def inception_features(pictures: Picture) -> NDArray[np.float32]:
    """[n, 2048], for `frechet.frechet_distance`. Each picture is first resized to 299 pixels square."""
    network, features = backbone(INCEPTION), []
    for start in range(0, len(pictures), BATCH):
        batch = _normalised(pictures[start : start + BATCH], network.pretrained_cfg)
        batch = functional.interpolate(batch, network.pretrained_cfg["input_size"][1:], mode="bilinear")
        features.append(network.forward_head(network.forward_features(batch), pre_logits=True).numpy())
    return np.concatenate(features)


@torch.inference_mode()
def inception_patches(pictures: Picture) -> NDArray[np.float32]:
    """[n, patches, 64]: the features before the first pooling, whose Fréchet distance is SinGAN's SIFID."""
    network = backbone(INCEPTION)
    features = network.Conv2d_1a_3x3(_normalised(pictures, network.pretrained_cfg))
    return np.asarray(network.Conv2d_2b_3x3(network.Conv2d_2a_3x3(features)).flatten(2).mT.numpy())


def _normalised(pictures: Picture, config: dict) -> torch.Tensor:
    values = unit(pictures)
    colours = (values[..., None] if values.ndim == 3 else values) - np.float32(config["mean"])
    return torch.from_numpy(colours / np.float32(config["std"])).permute(0, 3, 1, 2)


def _directions(pictures: Picture) -> list[torch.Tensor]:
    """VGG's features at each tap, scaled to unit length at each place."""
    network, tapped = backbone(VGG), []
    features = _normalised(pictures, network.pretrained_cfg)
    for number, layer in enumerate(network.features[: TAPS[-1] + 1]):
        features = layer(features)
        if number in TAPS:
            tapped.append(features / (features.square().sum(1, keepdim=True).sqrt() + 1e-10))
    return tapped


@cache
def _heads() -> list[torch.Tensor]:
    tensors, _ = load_weights(HEADS, "lpips", 1)
    return [tensors[str(stage)] for stage in range(len(TAPS))]
