"""Move a true glyph part of the way to the painted one, before the two are compared.

A writer does not put a stroke in the same place twice. Compared pixel by pixel, a stroke that misses
by its own width costs twice as much as no stroke, so a network learns to leave it out, and a critic
needs days to overrule that. Against a truth that has come to meet it, drawing the stroke pays. The
part of the way that is left still draws the stroke to its mean place.
"""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hanbeol.engines.pixels.episodes import warped

# The flow is found on pictures of this side, blurred by this many of their pixels, in windows of this side.
SIDE, BLUR, WINDOW, ROUNDS = 32, 0.7, 9, 3
# Farnebäck's method fits a polynomial to this many pixels around each, with this deviation.
NEIGHBOURS, DEVIATION = 5, 1.1


def met(truth: Tensor, painted: Tensor, share: float) -> Tensor:
    """Both are [..., side, side]."""
    if not share:
        return truth
    pairs = zip(
        *(each.detach().float().flatten(0, -3).cpu().numpy() for each in (truth, painted)), strict=True
    )
    return (
        torch.from_numpy(np.stack([_moved(true, own, share) for true, own in pairs])).to(truth).view_as(truth)
    )


def _moved(truth: NDArray[np.float32], painted: NDArray[np.float32], share: float) -> NDArray[np.float32]:
    side = len(truth)
    # A faint painting is still a guide to where its strokes are.
    painted = painted * min(truth.sum() / (painted.sum() + 1), 3)
    to, start = (
        255 * cv2.GaussianBlur(cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_AREA), (0, 0), BLUR)
        for each in (painted, truth)
    )
    flow = np.zeros((SIDE, SIDE, 2), np.float32)
    cv2.calcOpticalFlowFarneback(to, start, flow, 0.5, 0, WINDOW, ROUNDS, NEIGHBOURS, DEVIATION, 0)
    moves = cv2.resize(cv2.GaussianBlur(flow, (0, 0), 1), (side, side)) * (share * side / SIDE)
    return warped(truth, np.indices((side, side), np.float32)[::-1] + moves.transpose(2, 0, 1))
