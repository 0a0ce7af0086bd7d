"""The reader's network, and its weights file."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import nn

from hanbeol.hangul import FINALS, INITIALS, VOWELS
from hanbeol.intake.reader.picture import SIDE
from hanbeol.training.layers import fold_normalisations, halved, layer
from hanbeol.training.weights import restored, save_weights

KIND, VERSION = "reader", 1
SHIPPED = Path(__file__).with_name("reader.safetensors")

# The four questions and their answers. The last asks whether it is one whole, clean syllable.
ANSWERS = (INITIALS, VOWELS, FINALS, ("whole", "junk", "dirty"))
# A consonant has one row of the classifier, whether it is an initial or a final.
LETTERS = sorted({answer for answers in ANSWERS for answer in answers})
GRID = SIDE // 8


@dataclass(frozen=True)
class Dimensions:
    stem: int = 24
    fine: int = 64
    coarse: int = 112
    blocks: int = 3


class Network(nn.Module):
    """A small residual network. Each question looks for its own place on a 6 × 6 grid, and reads there.

    So what is learned of a jamo in one place serves in all, and in pairings that no font showed.
    """

    def __init__(self, dimensions: Dimensions) -> None:
        super().__init__()
        self.dimensions = dimensions
        stem, fine, coarse = dimensions.stem, dimensions.fine, dimensions.coarse
        self.stem = nn.Sequential(layer(1, stem, 2, 5), layer(stem, fine, 2))
        self.fine = layer(fine, fine)
        self.reduce = layer(fine, coarse, 2)
        self.places = nn.Parameter(0.2 * torch.randn(1, coarse, GRID, GRID))
        self.blocks = nn.ModuleList(layer(coarse, coarse) for _ in range(dimensions.blocks))
        self.attention = nn.Linear(coarse, len(ANSWERS))
        self.hidden = nn.Sequential(nn.LayerNorm(coarse), nn.Linear(coarse, 4 * coarse), nn.GELU())
        self.letters = nn.Linear(4 * coarse, len(LETTERS))
        self.rows = [[LETTERS.index(answer) for answer in answers] for answers in ANSWERS]
        self.to(memory_format=torch.channels_last)

    def forward(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        """Pictures [n, SIDE, SIDE] from 0 to 255, to the logits [n, answers] of each question."""
        features = self.stem(pictures[..., None].permute(0, 3, 1, 2) / 255)
        features = self.reduce(features + self.fine(features)) + self.places
        for block in self.blocks:
            features = features + block(features)
        cells = features.flatten(2).mT
        seen = self.attention(cells).softmax(1).mT @ cells
        logits = self.letters(self.hidden(seen))
        return [logits[:, question, rows] for question, rows in enumerate(self.rows)]


def save_network(network: Network, path: Path) -> None:
    save_weights(path, KIND, VERSION, halved(network), asdict(network.dimensions))


def load_network(path: Path) -> Network:
    """For reading only, not for further training."""
    network = restored(path, KIND, VERSION, lambda config, _: Network(Dimensions(**config)))
    fold_normalisations(network)
    return network
