"""Skeletons that lie along the ink of many syllables: the source of programmatic labels."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.fitting import fit
from hanbeol.engines.strokes.following import BATCH
from hanbeol.engines.strokes.geometry import Points
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.registering import register
from hanbeol.glyphs.glyph import Glyph


def fitted_skeletons(glyphs: Sequence[Glyph], prior: Network, seed: int) -> Points:
    """[count, 3, n, 3] for aligned syllables of one style."""
    axes = torch.from_numpy(np.stack([medial_axis(glyph) for glyph in glyphs]))
    shapes = prior.shapes([glyph.char for glyph in glyphs])
    start = fit(prior, shapes, axes, torch.tensor([glyph.frame is None for glyph in glyphs]), seed).points
    batches = torch.arange(len(glyphs)).tensor_split(math.ceil(len(glyphs) / BATCH))
    return torch.cat(
        [register(prior, shapes[rows], start[rows], axes[rows]).points for rows in batches]
    ).numpy()
