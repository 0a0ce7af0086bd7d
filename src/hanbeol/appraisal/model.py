"""A trained appraiser: its file, its score with an interval, and the map of what moved the score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

import cv2
import numpy as np
import torch
from pydantic import Field, TypeAdapter
from torch import Tensor

from hanbeol.appraisal.examples import Example, as_ink
from hanbeol.appraisal.framing import FRAMINGS
from hanbeol.appraisal.network import EFFICIENTNET, HIGHEST, LOWEST, STAGES, Architecture, Head, Trunk, pooled
from hanbeol.appraisal.writing import Writing
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Ink
from hanbeol.training.layers import halved
from hanbeol.training.weights import load_weights, save_weights

if TYPE_CHECKING:
    from hanbeol.appraisal.lesson import Scorer

KIND, VERSION = "appraiser", 1
SHIPPED = Path(__file__).with_name("control.safetensors")
COVERAGE = 0.9
# The map is measured from the mean of this share of the validation pieces, the best ones.
BEST_SHARE = 0.1
PATH_STEPS = 16


@dataclass(frozen=True)
class Card:
    labels: Literal["programmatic", "ratings"]
    framing: Literal["close", "whole"]
    stages: Annotated[int, Field(ge=1, le=STAGES)]
    is_tuned: bool
    """Whether the file holds the trunk. A frozen one is the published backbone."""
    pieces: int
    """How many it learned from."""
    margin: Annotated[float, Field(ge=0, le=HIGHEST - LOWEST)]
    """Half the width of the interval."""


class Score(NamedTuple):
    value: float
    interval: tuple[float, float]
    moved: Ink
    """Over the writing: each place's part in the score, against the best pieces that the model knows."""


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    trunk: Trunk
    head: Head
    best: Tensor
    """The mean features of the best pieces."""

    @classmethod
    def calibrated(
        cls, scorer: "Scorer", trunk: Trunk, valid: Sequence[Example], is_control: bool, pieces: int
    ) -> Self:
        """The interval is split-conformal: it holds that share of the validation errors, and a little more."""
        features, scores = scorer.eval().features(valid), np.array([example.score for example in valid])
        with torch.no_grad():
            errors = np.sort(np.abs(scorer.head(features).cpu().numpy() - scores))
        margin = errors[min(len(errors), math.ceil(COVERAGE * (len(errors) + 1))) - 1]
        best = features[np.flatnonzero(scores >= np.quantile(scores, 1 - BEST_SHARE))].mean(0)
        card = Card(
            "programmatic" if is_control else "ratings",
            "close" if is_control else "whole",
            len(trunk.taps),
            scorer.trunk is not None,
            pieces,
            round(float(margin), 3),
        )
        return cls(card, trunk, scorer.head, best)

    def save(self, path: Path) -> None:
        tensors = {f"head/{name}": tensor for name, tensor in halved(self.head).items()}
        # Half precision would move a feature that hardly varies by much of its spread.
        tensors |= {"head/centre": self.head.centre, "head/spread": self.head.spread, "best": self.best}
        if self.card.is_tuned:
            tensors |= {f"trunk/{name}": tensor for name, tensor in halved(self.trunk).items()}
        save_weights(path, KIND, VERSION, tensors, TypeAdapter(Card).dump_python(self.card))

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, config = load_weights(path, KIND, VERSION)
        try:
            card = TypeAdapter(Card).validate_python(config)
            trunk = Trunk(Architecture(EFFICIENTNET, card.stages), is_pretrained=not card.is_tuned)
            head = Head(sum(trunk.widths)).eval().requires_grad_(False)
            head.load_state_dict(_part(tensors, "head/"))
            if card.is_tuned:
                trunk.load_state_dict(_part(tensors, "trunk/"))
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise ValueError("a weight is not a number")
            return cls(card, trunk, head, tensors["best"].float().view_as(head.centre))
        except (KeyError, RuntimeError, ValueError) as error:
            raise HanbeolError(f"{path} is damaged: train it again") from error

    def score(self, writing: Writing) -> Score:
        view = FRAMINGS[self.card.framing](writing)
        with torch.no_grad():
            stages = self.trunk.stages(as_ink(view.picture[None], self.best.device))
            features = pooled(stages)[0]
            value, margin = float(self.head(features)), self.card.margin
        interval = max(LOWEST, value - margin), min(HIGHEST, value + margin)
        return Score(
            value, interval, view.on_writing(self._moved(stages, features, view.picture.shape), writing)
        )

    def _moved(self, stages: list[tuple[Tensor, Tensor]], features: Tensor, shape: tuple[int, ...]) -> Ink:
        """Integrated gradients (Sundararajan et al., 2017) of the head, shared out among the places.

        The features are a weighted mean over places, so the parts add up to the score less the best's.
        """
        with torch.enable_grad():
            path = torch.lerp(self.best, features, (torch.arange(PATH_STEPS)[:, None] + 0.5) / PATH_STEPS)
            slopes = torch.autograd.grad(self.head(path.requires_grad_()).mean(), path)[0].sum(0)
        moved, widths = np.zeros(shape, np.float32), self.trunk.widths
        for (maps, weights), slope, best in zip(
            stages, slopes.split(widths), self.best.split(widths), strict=True
        ):
            places, (of_mean, of_magnitude) = maps[0].permute(1, 2, 0), slope.chunk(2)
            parts = (places @ of_mean + places.abs() @ of_magnitude - slope @ best) * weights[0, 0]
            moved += cv2.resize(parts.numpy(), shape[::-1]) * (parts.numel() / moved.size)
        return moved


def _part(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
