"""Pass on what the style missed in the references to the syllables that are akin to them.

This is a Gaussian process. How alike two syllables' parts are is a product of one learned likeness
for each of their three jamo, so all 11,172 are predicted by a few matrix products.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hanbeol.hangul import FINALS, INITIALS, VOWELS

COUNTS = (len(INITIALS), len(VOWELS), len(FINALS))
# What is passed on: a part's affine move across, that downwards with its weight, and its other bends.
CHANNELS = ACROSS, DOWN, BENDS = range(3)
TERMS, RANK = 4, 8
# The logs of factors on each jamo's traits, on its own variance, and on the terms' shares.
TUNING = (7, 3, len(CHANNELS), TERMS)
# The noise of a final that is not there.
ABSENT = 1e4
# In the cell: affine terms are measured at this distance from a part's middle, and held back by this.
ARM, RIDGE = 12.0, 0.03
# A change of 1 in the log of the radius counts as a move of this length.
WEIGHT = 4.0


class Kinship(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        size = (3, len(CHANNELS), TERMS)
        self.traits = nn.Parameter(0.15 * torch.randn(*size, sum(COUNTS), RANK))
        self.own = nn.Parameter(torch.linspace(-2.5, 0, TERMS)[:, None].expand(*size, sum(COUNTS)).clone())
        self.shares = nn.Parameter(torch.zeros(size))

    def forward(self, tuning: Tensor | None = None) -> "Likeness":
        """The corpus's likeness, or with `tuning` that of a style in which other jamo matter more."""
        tuning = self.shares.new_zeros(TUNING) if tuning is None else tuning
        factors, learned = [], zip(self.traits.split(COUNTS, 3), self.own.split(COUNTS, 3), strict=True)
        for place, (traits, own) in enumerate(learned):
            traits, own = traits * tuning[place, ..., None, None].exp(), own + tuning[3 + place, ..., None]
            likeness = (traits @ traits.mT).add(1) + torch.diag_embed((2 * own).exp())
            lengths = likeness.diagonal(dim1=-2, dim2=-1).sqrt()
            # The bends of one jamo mean nothing to another, whose points are not the same.
            mask = torch.ones_like(likeness)
            mask[place, BENDS] = torch.eye(COUNTS[place], device=own.device)
            factors.append(likeness * mask / lengths[..., None] / lengths[..., None, :])
        factors[0] = factors[0] * (self.shares + tuning[-1]).softmax(-1)[..., None, None]
        return Likeness(factors)


class Likeness(NamedTuple):
    factors: list[Tensor]
    """For each jamo of a syllable, [role, channel, term, count, count]: the likeness of two."""

    def precisions(self, jamo: Tensor, noise: Tensor | float) -> Tensor:
        """[role, channel, count, count]: the inverse covariance of syllables, by their jamo [count, 3]."""
        initial, vowel, final = (
            factor.index_select(-1, own).index_select(-2, own)
            for factor, own in zip(self.factors, jamo.T, strict=True)
        )
        noises = noise + ABSENT * ~_present(jamo)[:, None]
        return torch.linalg.inv((initial * vowel * final).sum(2) + torch.diag_embed(noises))

    def unexplained(self, jamo: Tensor, channels: Sequence[Tensor], noise: float) -> Tensor:
        """Summed over the channels: the share of a syllable's departures that the others do not predict."""

        def size(values: Tensor) -> Tensor:
            return ((values.square().sum(-1) + 0.02).sqrt() * _present(jamo)).mean()

        shares = []
        for precision, seen in zip(self.precisions(jamo, noise).unbind(1), channels, strict=True):
            seen = seen.transpose(0, 1)
            shares.append(size(precision @ seen / precision.diagonal(dim1=1, dim2=2)[..., None]) / size(seen))
        return torch.stack(shares).sum()

    def spread(self, jamo: Tensor, weights: Tensor, role: int, channel: int) -> Tensor:
        """[11172, d]: each syllable's sum of the weights [count, d], by its likeness to these syllables."""
        initial, vowel, final = (
            factor[role, channel][..., at] for factor, at in zip(self.factors, jamo.T, strict=True)
        )
        opening = (initial[:, :, None] * vowel[:, None]).flatten(1, 2).permute(1, 0, 2).flatten(1)
        closing = (final.mT[..., None] * weights[:, None]).flatten(0, 1).flatten(1)
        return (opening @ closing).view(-1, weights.shape[1])


def _present(jamo: Tensor) -> Tensor:
    """[role, count]: false for the final of a syllable that has none."""
    return (jamo.T > 0) | (torch.arange(3, device=jamo.device) < 2)[:, None]


def affine_terms(points: Tensor, used: Tensor) -> Tensor:
    """[..., n, 3]: 1, and where each used point lies from the middle of its part."""
    shares = used / used.sum(-1, keepdim=True).clamp(min=1)
    around = (points[..., :2] - shares[..., None, :] @ points[..., :2]) / ARM
    return torch.cat([torch.ones_like(around[..., :1]), around], -1) * used[..., None]


def departures(predicted: Tensor, found: Tensor, used: Tensor, is_loose: Tensor) -> list[Tensor]:
    """For each channel, [count, 3, d]: how the parts that were found differ from the predicted ones."""
    moves = torch.cat(
        [found[..., :2] - predicted[..., :2], WEIGHT * (found[..., 2:] / predicted[..., 2:]).log()], -1
    )
    # Where a glyph lies from left to right is unknown, and so is the height of a tight crop.
    unknown = torch.stack([torch.ones_like(is_loose), is_loose, torch.zeros_like(is_loose)], 1)
    moves = (
        moves - (unknown * (moves * used[..., None]).sum((1, 2)) / used.sum((1, 2))[:, None])[:, None, None]
    )
    terms = affine_terms(predicted, used)
    ridge = used.sum(-1).clamp(min=1)[..., None] * torch.tensor([1e-4, RIDGE, RIDGE], device=moves.device)
    amounts = torch.linalg.solve(terms.mT @ terms + torch.diag_embed(ridge), terms.mT @ moves)
    bends = (moves - terms @ amounts) * used[..., None] / used.sum(-1).clamp(min=1).sqrt()[..., None, None]
    return [amounts[..., 0], amounts[..., 1:].mT.flatten(2), bends.flatten(2)]


def moved(points: Tensor, used: Tensor, across: Tensor, down: Tensor, bends: Tensor) -> Tensor:
    """The inverse of `departures`, for parts [count, n, 3]."""
    amounts = torch.cat([across[:, None], down.unflatten(1, (2, 3))], 1).mT
    moves = affine_terms(points, used) @ amounts + bends.view_as(points) * used.sum(-1).sqrt()[:, None, None]
    return torch.cat(
        [points[..., :2] + moves[..., :2], points[..., 2:] * (moves[..., 2:] / WEIGHT).exp()], -1
    )
