"""Teach the neck and the head. A program spoiled these pieces, so it can say what is wrong at each place."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hanbeol.appraisal.control.faults import Faults
from hanbeol.appraisal.control.pieces import CAUSES
from hanbeol.appraisal.examples import Example, as_input
from hanbeol.appraisal.lesson import AppraiserLesson, Recipe, Scorer, cached_textures, sample_of, standard
from hanbeol.appraisal.neck import OUTPUTS, Neck
from hanbeol.appraisal.network import EMBEDDING, Head, pooled
from hanbeol.training.muon import Muon

RECIPE = Recipe(rate=0.01, batch=16, dropout=0.0, reviews=6, patience=4)
# The weights of the squared errors of a piece's four amounts and of each place's causes, and that of the
# squared difference between the scores of one piece's two photos.
AMOUNTS, PLACES, AGREEMENT = 20.0, 120.0, 1.5


class ControlLesson(AppraiserLesson):
    def __init__(
        self, examples: Sequence[Example], valid: Sequence[Example], recipe: Recipe, steps: int
    ) -> None:
        neck = Neck()
        places = np.concatenate(
            [each.views[0].reshape(-1, each.views.shape[-1]) for each in sample_of(examples)]
        )
        neck.centre, neck.spread = standard(torch.from_numpy(places[:, :-1]).float(), 0.05)
        super().__init__(Scorer(neck, Head(sum(neck.widths), recipe.dropout)), examples, valid, recipe, steps)
        self.amounts, self.causes = nn.Linear(EMBEDDING, len(Faults._fields)), nn.Conv2d(OUTPUTS, CAUSES, 1)
        self.standardise_textures(cached_textures(examples))

    def optimiser(self) -> torch.optim.Optimizer:
        """Muon learns much more than Adam from so few pieces. Its decay takes the place of the L2 term."""
        assert self.scorer.encoder
        matrices = dict.fromkeys(each for each in self.scorer.encoder.parameters() if each.ndim > 1)
        others = [each for each in self.parameters() if each.requires_grad and each not in matrices]
        return Muon(list(matrices), others, self.recipe.rate)

    def seen(self, batch: list[Example], progress: float) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        assert self.scorer.encoder
        device = self.waited.device
        stages = self.scorer.encoder.stages(as_input(np.concatenate([each.views for each in batch]), device))
        ((maps, weights),) = stages
        causes = as_input(np.concatenate([each.local_causes for each in batch]), device).permute(0, 3, 1, 2)
        error = ((self.causes(maps).float() - causes).square() * weights).sum((2, 3)).mean()
        features = pooled(stages).unflatten(0, (len(batch), -1))
        return features, cached_textures(batch).to(device), {"places": PLACES * error}

    def score_losses(self, batch: list[Example], embeddings: Tensor) -> dict[str, Tensor]:
        scores, amounts = (
            self.scorer.head.score(embeddings),
            embeddings.new_tensor([[e.causes] for e in batch]),
        )
        return super().score_losses(batch, embeddings) | {
            "amounts": AMOUNTS * (self.amounts(embeddings) - amounts).square().mean(),
            "agreement": AGREEMENT * (scores[:, 0] - scores[:, -1]).square().mean(),
        }
