"""Blots: the connected patches of a mask."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.intake.ink import Grey

Mask = NDArray[np.bool_]
# A blot may stick out of a region by this share of its ink, and still count as in it.
TIP = 0.15


class Blots(NamedTuple):
    """The arrays have a row for each label. Label 0 is the background."""

    labels: NDArray[np.int32]
    corners: NDArray[np.int32]
    """Left and top."""
    sides: NDArray[np.int32]
    """Width and height."""
    areas: NDArray[np.int32]
    centres: NDArray[np.float64]


def blots_of(mask: Mask, connectivity: int = 8) -> Blots:
    _, labels, stats, centres = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    table = np.asarray(stats, np.int32)
    return Blots(
        np.asarray(labels, np.int32),
        table[:, :2],
        table[:, 2:4],
        table[:, 4],
        np.asarray(centres, np.float64),
    )


def grown(mask: Mask, side: int) -> Mask:
    """The mask dilated by a square."""
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8))).view(np.bool_)


def without_blots_in(ink: Grey, region: Mask) -> Grey:
    inked = ink > 0
    if not (inked & region).any():
        return ink
    blots = blots_of(inked)
    labels = blots.labels[inked]
    outside = np.bincount(labels, ~region[inked], len(blots.areas))
    ink = ink.copy()
    ink[inked] *= (outside > TIP * blots.areas)[labels]
    return ink
