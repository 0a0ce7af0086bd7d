"""The last step of training: measure how the skeleton's vector varies within a family, and discount that.

This is within-class covariance normalisation. Text faces differ from each other less than their weights do,
so without it a font's nearest neighbours are other families at the same weight.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from hanbeol.anatomy.examples import Examples
from hanbeol.similarity.network import Embedder
from hanbeol.training.scanning import scanned

# A font is measured on this many syllables, and then in this many pictures, each of this many.
SYLLABLES, PICTURES, PICTURED = 40, 4, 10
# Beside the variation between weights: that between pictures, and an even one, which bounds the gain.
OF_PICTURES, EVEN = 0.05, 0.05


@torch.no_grad()
def fit_whitening(embedder: Embedder, fonts: Sequence[tuple[str, Examples]]) -> None:
    """Each font comes with the name of its family."""

    def skeleton(ink: Tensor) -> Tensor:
        return normalize(embedder.eval().glyphs(ink)[:, 1].mean(0), dim=0)

    families, of_pictures = defaultdict(list), []
    for family, examples in fonts:
        ink = torch.from_numpy(examples.pictures) / 255
        own = skeleton(ink[torch.randperm(len(ink))[:SYLLABLES]])
        families[family].append(own)
        of_pictures += [
            skeleton(each) - own for each in scanned(ink[torch.randint(len(ink), (PICTURES, PICTURED))])
        ]
    members = [torch.stack(each) for each in families.values()]
    of_weights = [each - each.mean(0) for each in members if len(each) > 1]
    within = OF_PICTURES * _scatter(torch.stack(of_pictures)) + (
        _scatter(torch.cat(of_weights)) if of_weights else 0
    )
    variances, axes = torch.linalg.eigh(within)
    embedder.centre = torch.cat(members).mean(0)
    embedder.whitening = axes / (variances / variances.mean() + EVEN).sqrt()


def _scatter(differences: Tensor) -> Tensor:
    return differences.T @ differences / len(differences)
