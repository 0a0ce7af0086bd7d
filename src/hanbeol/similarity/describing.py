"""From the glyphs of a style to its description."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from hanbeol.anatomy.boxes import SIDE, Boxes, pictures
from hanbeol.anatomy.detecting import detect, ready_detector
from hanbeol.anatomy.kinds import KINDS
from hanbeol.anatomy.network import Detector
from hanbeol.glyphs.glyph import CELL, Glyph
from hanbeol.similarity.description import Description, Floats
from hanbeol.similarity.network import Embedder, cropped, load_embedder
from hanbeol.training.layers import fold_normalisations

# Small enough for the activations to stay in the processor's cache.
GLYPHS_AT_ONCE, CROPS_AT_ONCE = 12, 64


@dataclass(frozen=True)
class Describer:
    detector: Detector
    embedder: Embedder

    @classmethod
    def load(cls, detector: Path, embedder: Path) -> Self:
        network = load_embedder(embedder)
        fold_normalisations(network)
        return cls(ready_detector(detector), network)

    def elements(self, glyphs: Sequence[Glyph]) -> list[Boxes]:
        return detect(pictures(glyphs), [glyph.char for glyph in glyphs], self.detector)

    @torch.inference_mode()
    def __call__(self, glyphs: Sequence[Glyph]) -> Description:
        """From aligned syllables."""
        cells = pictures(glyphs)
        ink, boxes = torch.from_numpy(cells) / 255, detect(cells, [g.char for g in glyphs], self.detector)
        whole = self.embedder.overall(
            torch.cat([self.embedder.glyphs(batch) for batch in ink.split(GLYPHS_AT_ONCE)])
        )
        corners, kinds, _ = (torch.from_numpy(np.concatenate(each)) for each in zip(*boxes, strict=True))
        owners = torch.arange(len(ink)).repeat_interleave(torch.tensor([len(own.kinds) for own in boxes]))
        sums = torch.zeros(len(KINDS), whole.shape[1])
        for rows in torch.arange(len(kinds)).split(CROPS_AT_ONCE) if len(kinds) else ():
            crops = cropped(ink[owners[rows]], corners[rows])
            sums.index_add_(0, kinds[rows], self.embedder.elements(crops, kinds[rows]))
        # Without its usual guard, this makes NaN of an element that was never found.
        return Description(normalize(torch.cat([sums, whole]), eps=0).numpy(), _measures(glyphs, cells))


def _measures(glyphs: Sequence[Glyph], cells: NDArray[np.uint8]) -> Floats:
    """The mean width of the ink is twice its area over its edge, and so is that of the paper within it."""
    ink = cells / np.float32(255)
    area, edge = ink.sum((1, 2)), np.hypot(*np.gradient(ink, axis=(1, 2))).sum((1, 2)) + 1
    left, top, right, bottom = np.array([glyph.box for glyph in glyphs]).T * (SIDE / CELL)
    width, height = right - left, bottom - top
    measures = 2 * area / edge, width / height, 2 * (width * height - area) / edge
    return np.log(np.maximum(measures, 0.01)).mean(1).astype(np.float32)
