"""Find the elements of glyphs with the trained detector."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.anatomy import SHIPPED
from hanbeol.anatomy.boxes import Boxes
from hanbeol.anatomy.kinds import sites
from hanbeol.anatomy.network import AT_ONCE, Detector, load_detector

# A box of a lower score is likelier wrong than right.
CONFIDENT = 0.5


@cache
def ready_detector(weights: Path = SHIPPED) -> Detector:
    return load_detector(weights).finished()


@torch.inference_mode()
def candidates(pictures: NDArray[np.uint8], detector: Detector) -> list[Boxes]:
    """For each cell, every box with its score, the best first. The detector is not told the syllables."""
    found = []
    for ink in torch.from_numpy(pictures).split(AT_ONCE):
        owners, *boxes = (each.numpy() for each in detector(ink / 255))
        found += [Boxes(*boxes).rows(owners == number) for number in range(len(ink))]
    return found


def detect(pictures: NDArray[np.uint8], chars: Sequence[str], detector: Detector) -> list[Boxes]:
    """The confident boxes. A syllable that is named keeps no more of a kind than it can have."""
    return [_likely(boxes, char) for boxes, char in zip(candidates(pictures, detector), chars, strict=True)]


def _likely(boxes: Boxes, char: str) -> Boxes:
    boxes = boxes.rows(boxes.scores >= CONFIDENT)
    if not char:
        return boxes
    room = Counter(site.kind for site in sites(char))
    kinds = boxes.kinds.tolist()
    return boxes.rows(
        np.array([kinds[:row].count(kind) < room[kind] for row, kind in enumerate(kinds)], bool)
    )
