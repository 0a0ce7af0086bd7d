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
from torch.nn.functional import interpolate

from hanbeol.training.warping import warped

# The flow is found on pictures of this side, blurred by this many of their pixels, in windows of this side.
SIDE, BLUR, WINDOW, ROUNDS = 32, 0.65, 9, 3
# Farnebäck's method fits a polynomial to this many pixels around each, with this deviation.
NEIGHBOURS, DEVIATION = 5, 1.1


def met(truth: Tensor, painted: Tensor, share: float) -> Tensor:
    """Both are [..., side, side]."""
    if not share:
        return truth
    true, own = (each.detach().float().flatten(0, -3)[:, None] for each in (truth, painted))
    # A faint painting is still a guide to where its strokes are.
    own = own * (true.sum((2, 3), keepdim=True) / (own.sum((2, 3), keepdim=True) + 1)).clamp(max=3)
    small = 255 * interpolate(torch.cat([own, true], 1), SIDE, mode="bilinear", antialias=True)
    flows = true.new_tensor(np.array([_flow(*pair) for pair in small.contiguous().cpu().numpy()]))
    moves = interpolate(flows.permute(0, 3, 1, 2), truth.shape[-1], mode="bilinear").permute(0, 2, 3, 1)
    return warped(true, moves * (2 * share / SIDE)).view_as(truth)


def _flow(painted: NDArray[np.float32], truth: NDArray[np.float32]) -> NDArray[np.float32]:
    to, start = (cv2.GaussianBlur(each, (0, 0), BLUR) for each in (painted, truth))
    flow = np.zeros((SIDE, SIDE, 2), np.float32)
    cv2.calcOpticalFlowFarneback(to, start, flow, 0.5, 0, WINDOW, ROUNDS, NEIGHBOURS, DEVIATION, 0)
    return np.asarray(cv2.GaussianBlur(flow, (0, 0), 1), np.float32)
