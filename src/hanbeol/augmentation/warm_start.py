"""The weights that the quick preset starts from, and their file."""

from dataclasses import asdict
from pathlib import Path

import torch

from hanbeol.augmentation.network import CharGan
from hanbeol.augmentation.presets import Settings
from hanbeol.errors import HanbeolError
from hanbeol.training.layers import halved
from hanbeol.training.weights import digest, load_weights, save_weights

KIND, VERSION = "warm start for augment", 1
SHIPPED = Path(__file__).with_name("augmenter.safetensors")


def save_warm_start(gan: CharGan, path: Path) -> None:
    save_weights(path, KIND, VERSION, halved(gan), asdict(gan.dimensions))


def load_warm_start(gan: CharGan, path: Path | None = None) -> None:
    tensors, _ = load_weights(path or SHIPPED, KIND, VERSION)
    try:
        gan.load_state_dict(tensors)
    except RuntimeError as error:
        raise HanbeolError(f"{path} is damaged: its tensors are not those of the quick preset") from error


def name_of_warm_start(settings: Settings) -> str:
    """Names the weights that training starts from. Raises HanbeolError if they cannot be used."""
    if not settings.recipe.is_warm:
        return "random"
    gan = CharGan(settings.recipe.dimensions, torch.Generator())
    load_warm_start(gan, settings.warm_start)
    return digest(gan)
