"""Pass on what the style missed in the references to the syllables that are akin to them.

This is a Gaussian process. How alike two syllables' parts are is a product of one learned likeness
for each of their three jamo, so all 11,172 are predicted by a few matrix products.
"""

import torch
from torch import Tensor, nn

from hanbeol.hangul import FINALS, INITIALS, VOWELS

COUNTS = (len(INITIALS), len(VOWELS), len(FINALS))
# What is passed on: a part's affine move across, that downwards with its weight, and its other bends.
CHANNELS = ACROSS, DOWN, BENDS = range(3)
TERMS, RANK = 4, 8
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

    def factors(self) -> list[Tensor]:
        """For each jamo of a syllable, [role, channel, term, count, count]: the likeness of two."""
        factors = []
        for place, (traits, own) in enumerate(
            zip(self.traits.split(COUNTS, 3), self.own.split(COUNTS, 3), strict=True)
        ):
            likeness = (traits @ traits.mT).add(1) + torch.diag_embed((2 * own).exp())
            lengths = likeness.diagonal(dim1=-2, dim2=-1).sqrt()
            likeness = likeness / lengths[..., None] / lengths[..., None, :]
            # The bends of one jamo mean nothing to another, whose points are not the same.
            mask = torch.ones(3, len(CHANNELS), 1, COUNTS[place], COUNTS[place], device=own.device)
            mask[place, BENDS] = torch.eye(COUNTS[place], device=own.device)
            factors.append(likeness * mask)
        factors[0] = factors[0] * self.shares.softmax(-1)[..., None, None]
        return factors

    def precisions(self, jamo: Tensor, noise: Tensor | float) -> Tensor:
        """[role, channel, count, count]: the inverse covariance of syllables, by their jamo [count, 3]."""
        initial, vowel, final = (
            factor.index_select(-1, own).index_select(-2, own)
            for factor, own in zip(self.factors(), jamo.T, strict=True)
        )
        noises = noise + ABSENT * ~present(jamo)[:, None]
        return torch.linalg.inv((initial * vowel * final).sum(2) + torch.diag_embed(noises))

    def spread(self, jamo: Tensor, weights: list[Tensor], role: int) -> list[Tensor]:
        """For each channel, [11172, d]: each syllable's sum of weights [count, d], by its likeness."""
        factors, sums = self.factors(), []
        for channel, own in enumerate(weights):
            initial, vowel, final = (
                factor[role, channel][..., at] for factor, at in zip(factors, jamo.T, strict=True)
            )
            opening = (initial[:, :, None] * vowel[:, None]).flatten(1, 2).permute(1, 0, 2).flatten(1)
            closing = (final.mT[..., None] * own[:, None]).flatten(0, 1).flatten(1)
            sums.append((opening @ closing).view(-1, own.shape[1]))
        return sums


def present(jamo: Tensor) -> Tensor:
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
