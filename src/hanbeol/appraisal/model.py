"""A trained appraiser: its file, its score with an interval, and the map of what moved the score."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, TypeAdapter
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate

from hanbeol.appraisal.examples import Example, as_input
from hanbeol.appraisal.framing import View, glances, whole
from hanbeol.appraisal.neck import PLACE, UNDER_NECK, Neck, packed
from hanbeol.appraisal.network import HIGHEST, LOWEST, Architecture, Head, Stages, Trunk, pooled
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
    """A control model has a neck and looks closely. One of ratings has none, and sees the whole piece."""
    is_tuned: bool
    """Whether the file holds the trunk. A frozen one is the published backbone."""
    pieces: int
    """How many it learned from."""
    margin: Annotated[float, Field(ge=0, le=HIGHEST - LOWEST)]
    """Half the width of the interval."""

    @property
    def is_control(self) -> bool:
        return self.labels == "programmatic"


class Score(NamedTuple):
    value: float
    interval: tuple[float, float]
    moved: Ink
    """Over the writing: each pixel's part in the score, against the best pieces that the model knows."""


def save_model(path: Path, scorer: "Scorer", valid: Sequence[Example], pieces: int) -> Card:
    """The interval holds its share of the validation errors. They chose the weights too, so it is narrow."""
    features, scores = scorer.eval().features(valid), np.array([example.score for example in valid])
    errors = np.sort(np.abs(scorer.predict(valid) - scores))
    margin = round(float(errors[min(len(errors), math.ceil(COVERAGE * (len(errors) + 1))) - 1]), 3)
    labels: Literal["programmatic", "ratings"] = (
        "programmatic" if isinstance(scorer.encoder, Neck) else "ratings"
    )
    card = Card(labels, isinstance(scorer.encoder, Trunk), pieces, margin)
    # Half precision would move a feature that hardly varies by much of its spread.
    tensors = halved(scorer) | {"head.centre": scorer.head.centre, "head.spread": scorer.head.spread}
    tensors["best"] = features[np.flatnonzero(scores >= np.quantile(scores, 1 - BEST_SHARE))].mean(0)
    save_weights(path, KIND, VERSION, tensors, asdict(card))
    return card


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    trunk: Trunk
    neck: Neck | None
    head: Head
    best: Tensor
    """The mean features of the best pieces."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """A frozen backbone is downloaded the first time."""
        tensors, config = load_weights(path, KIND, VERSION)
        try:
            card = TypeAdapter(Card).validate_python(config)
            trunk = Trunk(UNDER_NECK if card.is_control else Architecture(), is_pretrained=not card.is_tuned)
            neck = Neck().requires_grad_(False) if card.is_control else None
            head = Head(sum((neck or trunk).widths)).eval().requires_grad_(False)
            head.load_state_dict(_part(tensors, "head."))
            if neck or card.is_tuned:
                (neck or trunk).load_state_dict(_part(tensors, "encoder."))
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise ValueError("a weight is not a number")
            return cls(card, trunk.folded(), neck, head, tensors["best"].float().view_as(head.centre))
        except (KeyError, RuntimeError, ValueError) as error:
            raise HanbeolError(f"{path} is damaged: train it again") from error

    def score(self, writing: Writing) -> Score:
        views, margin = glances(writing) if self.card.is_control else [whole(writing)], self.card.margin
        with torch.no_grad():
            pictures = as_input(np.stack([view.picture for view in views]), self.best.device)
            stages = self._stages(pictures, views)
            features = pooled(stages).mean(0)
            value = float(self.head(features))
        parts = self._parts(stages, features, pictures.shape[1:]).numpy() / len(views)
        moved = np.sum([view.on_writing(own, writing) for view, own in zip(views, parts, strict=True)], 0)
        return Score(value, (max(LOWEST, value - margin), min(HIGHEST, value + margin)), moved)

    def _stages(self, pictures: Tensor, views: list[View]) -> Stages:
        if not self.neck:
            return self.trunk.stages(pictures)
        if not (of_tiles := [view.weights for view in views if view.weights is not None]):
            return self.neck.stages(packed(self.trunk, pictures))
        # One at a time, since the trunk's maps of a whole page would take a gigabyte.
        ((maps, weights),) = self.neck.stages(
            torch.cat([packed(self.trunk, each[None]) for each in pictures])
        )
        weights = weights * avg_pool2d(pictures.new_tensor(np.stack(of_tiles))[:, None], PLACE)
        return [(maps, weights * (len(views) / weights.sum()))]

    def _parts(self, stages: Stages, features: Tensor, shape: torch.Size) -> Tensor:
        """Integrated gradients (Sundararajan et al., 2017) of the head, shared out among each view's pixels.

        The features are a weighted mean over places, so the parts add up to the score less the best's.
        """
        with torch.enable_grad():
            path = torch.lerp(self.best, features, (torch.arange(PATH_STEPS)[:, None] + 0.5) / PATH_STEPS)
            slopes = torch.autograd.grad(self.head(path.requires_grad_()).mean(), path)[0].sum(0)
        widths, layers = (self.neck or self.trunk).widths, []
        for (maps, weights), slope, best in zip(
            stages, slopes.split(widths), self.best.split(widths), strict=True
        ):
            places, (of_mean, of_magnitude) = maps.permute(0, 2, 3, 1), slope.chunk(2)
            parts = (places @ of_mean + places.abs() @ of_magnitude - slope @ best)[:, None] * weights
            layers.append(
                interpolate(parts, shape, mode="bilinear")[:, 0] * (parts[0].numel() / shape.numel())
            )
        return torch.stack(layers).sum(0)


def _part(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
