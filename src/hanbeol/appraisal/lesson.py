"""Teach an appraiser, with the paper's loss: MSE, the perceptual term and L2, until it stops improving.

With a trunk, the examples are pictures and the trunk learns too. Without, they are a frozen one's features.
"""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from hanbeol.appraisal.examples import Example, applied, as_ink, by_shape, changed
from hanbeol.appraisal.network import EMBEDDING, Head, Trunk
from hanbeol.appraisal.texture import TEXTURE, Texture
from hanbeol.training.loop import Lesson, Run, train

# So many examples give the features' centre and spread, where the trunk has to be run for them.
SAMPLE = 48
# From this share of the run on, a trunk normalises as it will in use, not by each batch.
SETTLED = 0.7


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's, but that it mirrors."""

    rate: float = 1e-4
    batch: int = 32
    perceptual: float = 0.05
    l2: float = 1e-4
    dropout: float = 0.3
    mirror: bool = False
    reviews: int = 90
    """How often in a run the validation loss is taken: once an epoch."""
    patience: int = 10
    """The run stops after so many reviews with no improvement."""
    agreement: float = 0.0
    """The weight of the squared difference between the scores of one piece's two views."""
    causes: float = 0.0
    """The weight of the squared error of the examples' causes."""


class Scorer(nn.Module):
    def __init__(self, trunk: Trunk | None, head: Head) -> None:
        super().__init__()
        self.trunk, self.head = trunk, head

    def features(self, examples: Sequence[Example]) -> Tensor:
        """Of each one's first view."""
        firsts, device = [example.views[0] for example in examples], self.head.centre.device
        return (
            applied(self.trunk, firsts, device)
            if self.trunk
            else torch.from_numpy(np.stack(firsts)).to(device)
        )

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> np.ndarray:
        return np.asarray(self.eval().head(self.features(examples)).cpu(), np.float64)


class AppraiserLesson(Lesson):
    texture_centre: Tensor
    texture_spread: Tensor
    least_loss: Tensor
    waited: Tensor

    def __init__(
        self,
        trunk: Trunk | None,
        examples: Sequence[Example],
        valid: Sequence[Example],
        recipe: Recipe,
        steps: int,
    ) -> None:
        super().__init__()
        self.groups, self.valid, self.recipe = by_shape(examples), valid, recipe
        self.period = max(1, steps // recipe.reviews)
        self.scorer = Scorer(
            trunk, Head(sum(trunk.widths) if trunk else examples[0].views.shape[1], recipe.dropout)
        )
        self.texture = Texture() if trunk else None
        self.projection = nn.Linear(EMBEDDING, TEXTURE)
        self.explanation = nn.Linear(EMBEDDING, len(examples[0].causes)) if recipe.causes else nn.Identity()
        self._standardise(examples[:: len(examples) // SAMPLE + 1] if trunk else examples)
        self.best = copy.deepcopy(self.scorer).requires_grad_(False)
        self.scorer.requires_grad_(True)
        self.register_buffer("least_loss", torch.tensor(torch.inf))
        self.register_buffer("waited", torch.tensor(0))
        scores = np.array([(each.score, each.views.sum()) for each in (*examples, *valid)])
        self.fingerprint = f"appraiser {recipe} {hashlib.sha256(scores.tobytes()).hexdigest()[:16]}"

    def _standardise(self, sample: Sequence[Example]) -> None:
        features, head = self.scorer.features(sample), self.scorer.head
        head.centre, spread = features.mean(0), features.std(0, correction=0)
        # A trunk that learns will come to vary in the channels that are still now.
        head.spread = spread + (1 if self.texture else 0.01) * spread.mean() + 1e-4
        if self.texture:
            textures = applied(self.texture, [example.views[0] for example in sample], features.device)
        else:
            textures = _cached_textures(sample)
        spread = textures.std(0, correction=0)
        self.register_buffer("texture_centre", textures.mean(0))
        self.register_buffer("texture_spread", spread + 0.1 * spread.mean() + 1e-4)

    def optimiser(self) -> torch.optim.Optimizer:
        learned = [*self.scorer.parameters(), *self.projection.parameters(), *self.explanation.parameters()]
        # Adam adds its decay to the gradient, so this is the gradient of the L2 term.
        matrices = {"params": [each for each in learned if each.ndim > 1], "weight_decay": 2 * self.recipe.l2}
        others = {"params": [each for each in learned if each.ndim == 1]}
        return torch.optim.Adam([matrices, others], self.recipe.rate, fused=learned[0].is_cpu or None)

    def losses(self, progress: float) -> dict[str, Tensor]:
        batch, head, recipe = self._batch(), self.scorer.head, self.recipe
        features, textures = self._seen(batch, progress)
        with torch.autocast(features.device.type, enabled=False):
            embeddings = head.embed(features)
            scores = head.score(embeddings).view(len(batch), -1)
            wanted = scores.new_tensor([example.score for example in batch])[:, None].expand_as(scores)
            losses = {"mse": mse_loss(scores, wanted)}
            standard = (textures - self.texture_centre) / self.texture_spread
            losses["perceptual"] = recipe.perceptual * mse_loss(self.projection(embeddings), standard)
            if recipe.causes:
                causes = scores.new_tensor(
                    [example.causes for example in batch for _ in range(scores.shape[1])]
                )
                losses["causes"] = recipe.causes * mse_loss(self.explanation(embeddings), causes)
        if recipe.agreement:
            losses["agreement"] = recipe.agreement * mse_loss(scores[:, 0], scores[:, 1])
        return losses

    def _batch(self) -> list[Example]:
        groups = list(self.groups.values())
        group = groups[int(torch.multinomial(torch.tensor([float(len(each)) for each in groups]), 1))]
        return [group[index] for index in torch.randint(len(group), (self.recipe.batch,)).tolist()]

    def _seen(self, batch: list[Example], progress: float) -> tuple[Tensor, Tensor]:
        """The features and the perceptual target of every view, or of one of each example's cached views."""
        views, device = np.stack([example.views for example in batch]), self.texture_centre.device
        if not (self.scorer.trunk and self.texture):
            features = torch.from_numpy(views)[
                torch.arange(len(views)), torch.randint(views.shape[1], (len(views),))
            ]
            return features.to(device), _cached_textures(batch).to(device)
        pictures = changed(as_ink(views, device).flatten(0, 1), self.recipe.mirror)
        return self.scorer.trunk.train(progress < SETTLED)(pictures), self.texture(pictures)

    def stops_early(self, done: int) -> bool:
        if done and done % self.period == 0:
            self.review()
        return int(self.waited) >= self.recipe.patience

    def review(self) -> None:
        """Keep the weights if they are the best so far on the validation examples."""
        loss = float(np.square(self.scorer.predict(self.valid) - [each.score for each in self.valid]).mean())
        self.scorer.train()
        self.waited += 1
        if loss < self.least_loss:
            self.best.load_state_dict(self.scorer.state_dict())
            self.least_loss.fill_(loss)
            self.waited.zero_()


def _cached_textures(examples: Sequence[Example]) -> Tensor:
    return torch.from_numpy(np.array([example.texture for example in examples]))


def fit(
    trunk: Trunk | None, examples: Sequence[Example], valid: Sequence[Example], recipe: Recipe, run: Run
) -> Scorer:
    """The weights that did best on `valid`. The caller removes the run's checkpoint."""
    torch.manual_seed(run.seed)
    lesson = AppraiserLesson(trunk, examples, valid, recipe, run.steps)
    train(lesson, run)
    lesson.review()
    return lesson.best.eval()
