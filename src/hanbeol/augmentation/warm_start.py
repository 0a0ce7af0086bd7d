"""The weights that the quick preset starts from, and their file."""

from dataclasses import asdict
from pathlib import Path

from hanbeol.augmentation.network import CharGan
from hanbeol.errors import HanbeolError
from hanbeol.training.layers import halved
from hanbeol.training.weights import load_weights, save_weights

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
