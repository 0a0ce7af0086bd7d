"""Whether a sample is still the same character: no stroke lost, added, broken or joined."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.augmentation.posing import Pose, Skin
from hanbeol.augmentation.skeleton import Skeleton, places_of, spans
from hanbeol.glyphs.ink import SPECK
from hanbeol.glyphs.picture import Mask

Fault = Literal["lost", "added", "broken", "joined", "loop"]
"""The last is a loop that has opened or filled, or strokes that have met to close a new one."""

# An eye of less than this share of a dot of the pen is a flaw in the ink.
PINHOLE = 0.1
# A piece or an eye of the source within this factor of the least size may or may not count in a sample.
DOUBT = 2.0
# Ink may lie this share of the pen from where the pose puts it, and in any case this many pixels.
LEEWAY_PENS, LEAST_LEEWAY = 0.6, 1.5
# A piece is broken if more than this share of it lies in other pieces.
SPLINTER = 0.03
# Joints that are farther apart than so many pens, along the strokes, have ink of their own.
STRANGERS = 4


class Checker:
    def __init__(self, solid: Mask, skeleton: Skeleton) -> None:
        self.speck, self.pinhole = (max(share * skeleton.pen**2, 1.0) for share in (SPECK, PINHOLE))
        self.leeway = max(LEEWAY_PENS * skeleton.pen, LEAST_LEEWAY)
        labels, areas = _pieces(solid)
        self.speck = min(self.speck, areas.max() / DOUBT)
        if not (_eyes(solid) < DOUBT * self.pinhole).any():
            # Ink that has no flaws must get none.
            self.pinhole = 1.0
        self.pieces, self.eyes = _counts(areas, self.speck), _counts(_eyes(solid), self.pinhole)
        is_stroke = (areas >= DOUBT * self.speck)[labels]
        self.owners = np.unique(labels[is_stroke], return_inverse=True)[1]
        self.ink = Skin(skeleton, places_of(is_stroke))
        self.strangers = np.argwhere(np.triu(skeleton.along > STRANGERS * skeleton.pen))
        self.least_apart = np.minimum(np.abs(spans(skeleton.joints, self.strangers)) / 2, skeleton.pen)
        self.doubtful_area = areas[areas < DOUBT * self.speck].sum()

    def fault(self, solid: Mask, pose: Pose, folded: Mask) -> Fault | None:
        """The first one found in a sample's ink, which should lie as the pose puts the source's."""
        from_ink = _distances(solid)
        # Strokes that were posed on top of each other come out of the warp tangled, with paper between.
        has_collided = (np.abs(spans(pose.joints, self.strangers)) < self.least_apart).any()
        if has_collided or (from_ink[folded] < LEAST_LEEWAY).sum() > self.speck:
            return "joined"
        places = self.ink.at(pose)
        rows = np.rint(places.imag).astype(int).clip(0, solid.shape[0] - 1)
        columns = np.rint(places.real).astype(int).clip(0, solid.shape[1] - 1)
        labels, areas = _pieces(solid)
        hits = np.zeros((self.owners.max() + 1, len(areas)), int)
        np.add.at(hits, (self.owners, labels[rows, columns]), 1)
        hits[:, areas < self.speck] = 0
        if not hits.any(1).all() or (from_ink[rows, columns] > self.leeway).sum() > self.speck:
            return "lost"
        expected = np.zeros_like(solid)
        expected[rows, columns] = True
        strays = (_distances(expected) > self.leeway) & (areas >= self.speck)[labels]
        if strays.sum() > self.speck + self.doubtful_area:
            return "added"
        pieces, eyes = (areas >= self.speck).sum(), (_eyes(solid) >= self.pinhole).sum()
        if len(set(hits.argmax(1))) < len(hits) or pieces < self.pieces[0]:
            return "joined"
        if (hits.max(1) < (1 - SPLINTER) * hits.sum(1)).any() or pieces > self.pieces[1]:
            return "broken"
        return "loop" if not self.eyes[0] <= eyes <= self.eyes[1] else None


def _pieces(mask: Mask, connectivity: int = 8) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's piece, and each piece's area. Piece 0 is what is not in the mask, and has none."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=connectivity)
    return labels, np.r_[0, stats[1:, cv2.CC_STAT_AREA]]


def _eyes(solid: Mask) -> NDArray[Any]:
    """The areas of the paper that ink encloses."""
    labels, areas = _pieces(np.pad(~solid, 1, constant_values=True), 4)
    return np.delete(areas, [0, labels[0, 0]])


def _counts(areas: NDArray[Any], least: float) -> tuple[int, int]:
    return int((areas >= least * DOUBT).sum()), int((areas >= least / DOUBT).sum())


def _distances(mask: Mask) -> NDArray[Any]:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
