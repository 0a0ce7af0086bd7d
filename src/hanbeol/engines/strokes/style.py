"""A writer's style: a code for the whole hand, and departures from it, each under a Gaussian prior.

Departures are nested: one layout, one role in it, a family of jamo, one jamo, one jamo in one
layout. With few references the broad ones explain everything, and with many the narrow ones take
over. Most depart in the network's code, so a jamo moves towards forms that the corpus has for it.
"""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from hanbeol.engines.strokes.network import Network, Skeletons, middles
from hanbeol.glyphs.glyph import CELL

# Jamo that a hand forms alike. A cluster goes with its first consonant.
FAMILIES = (
    "ㄱㄲㅋㄳ", "ㄴㄵㄶ", "ㄷㄸㅌ", "ㄹㄺㄻㄼㄽㄾㄿㅀ", "ㅁ", "ㅂㅃㅄ", "ㅅㅆ", "ㅇ", "ㅈㅉㅊ", "ㅍ", "ㅎ",
    "ㅏㅑㅣ", "ㅓㅕ", "ㅐㅒㅔㅖ", "ㅗㅛㅡ", "ㅜㅠ", "ㅘㅙㅚㅢ", "ㅝㅞㅟ",
)  # fmt: skip

# Standard deviations of the priors, chosen on fonts that the network was not trained on, for these
# groups of parts: all, a layout, a role in a layout, a family, a shape, and a shape in a layout.
CODE = (1.0, 0.15, 0.15, 0.3, 0.25, 0.15)
PLACING = (0.0, 0.0, 0.7, 0.4, 0.5, 0.3)
POSE = (1.5, 0.3, 0.0, 0.0, 0.0, 0.0)
BROAD_GROUPS = 3
# That of the single points of a shape.
POINTS = 0.5
# One standard deviation of an affine departure: a 2 x 2 map, a shift, and the log of the radius.
AFFINE = (0.05, 0.05, 0.05, 0.05, 1.0, 1.0, 0.08)


class Style:
    """Holds departures only for the groups that the references fall in. The rest are zero."""

    def __init__(self, network: Network, references: Tensor) -> None:
        self.network = network
        family = {jamo: number for number, members in enumerate(FAMILIES) for jamo in members}
        self.family_of = torch.tensor(
            [family.get(jamo, len(FAMILIES) + i) for i, jamo in enumerate(network.letters)]
        )
        self.seen, self.shown = self._groups(references).unique(), references.unique()
        self.departures = [
            torch.zeros(len(self.seen), width) for width in (network.size.code, len(AFFINE), len(AFFINE))
        ]
        self.departures.append(torch.zeros(len(self.shown), network.plain.shape[1], 3))
        """Of the code, a part's placing, the whole character's pose, and each shown shape's points."""

    def __call__(self, shapes: Tensor, is_broad: bool = False) -> Skeletons:
        """A broad style leaves out the departures of families and single jamo."""
        groups = self._groups(shapes).flatten(0, 1)
        rows = torch.searchsorted(self.seen, groups).clamp(max=len(self.seen) - 1)
        known = self.seen[rows] == groups
        known[:, BROAD_GROUPS:] &= not is_broad
        code, placing, pose = (
            embedding_bag(
                rows, table, mode="sum", per_sample_weights=known * torch.tensor(spreads)
            ).unflatten(0, (-1, 3))
            for table, spreads in zip(self.departures, (CODE, PLACING, POSE), strict=False)
        )
        own = self.network.rounding[self.shown] @ self.departures[-1]
        offsets = own.new_zeros(len(self.family_of), *own.shape[1:]).index_copy(
            0, self.shown, (not is_broad) * POINTS * own
        )[shapes]
        drawn = self.network(self.network.typical + code @ self.network.spread, shapes)
        points = torch.cat(
            [
                drawn.points[..., :2] + offsets[..., :2],
                drawn.points[..., 2:] * (0.15 * offsets[..., 2:]).exp(),
            ],
            -1,
        )
        points = posed(placed(points, drawn.used, placing), pose)
        return drawn._replace(points=points, bend=drawn.bend + offsets)

    def _groups(self, shapes: Tensor) -> Tensor:
        """[batch, 3, 6]: a number for each group that each part is in."""
        layouts = self.network.layouts(shapes)[:, None]
        keys = (
            0 * shapes,
            layouts,
            3 * layouts + torch.arange(3),
            self.family_of[shapes],
            shapes,
            7 * shapes + layouts,
        )
        return torch.stack(torch.broadcast_tensors(*keys), -1) * len(keys) + torch.arange(len(keys))


def placed(points: Tensor, used: Tensor, departure: Tensor) -> Tensor:
    """Parts [batch, 3, n, 3], each after an affine departure [batch, 3, 7] about its own middle."""
    return _affine(points, departure, middles(points[..., :2], used))


def posed(points: Tensor, departure: Tensor) -> Tensor:
    """Parts after an affine departure about the middle of the cell."""
    return _affine(points, departure, CELL / 2)


def _affine(points: Tensor, departure: Tensor, middle: Tensor | float) -> Tensor:
    warp, shift, weight = (departure * torch.tensor(AFFINE)).split([4, 2, 1], -1)
    xy = points[..., :2] + (points[..., :2] - middle) @ warp.unflatten(-1, (2, 2)) + shift[..., None, :]
    return torch.cat([xy, points[..., 2:] * weight.exp()[..., None]], -1)
