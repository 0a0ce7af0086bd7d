"""Which way strokes run, from the slopes of their edges."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from hanbeol.appraisal.critique.letters import Floats
from hanbeol.intake.ink import Grey

# In degrees: how far a stroke may lean and still be an upright, and the blur of each direction.
WIDEST_LEAN, BLUR = 30, 5.0
# With a peak under this many times the mean, as in ㅇ, the edges have no direction of their own.
CLEAR_PEAK = 1.5
LEANS = np.arange(-WIDEST_LEAN, WIDEST_LEAN + 1)


def directions(ink: Grey, part: tuple[slice, slice] = np.s_[:, :]) -> Floats:
    """[180]: how much edge runs at each degree clockwise from upright, with a mean of 1."""
    soft = cv2.GaussianBlur(np.pad(ink, 4).astype(np.float32), (0, 0), max(1.0, max(ink.shape) / 50))
    across, down = (cv2.Scharr(soft, cv2.CV_32F, dx, 1 - dx)[part] for dx in (1, 0))
    slopes, angles = cv2.cartToPolar(across, down, angleInDegrees=True)
    amounts = np.bincount(np.rint(angles).astype(int).ravel() % 180, np.square(slopes).ravel(), 180)
    return gaussian_filter1d(amounts, BLUR, mode="wrap") / max(amounts.mean(), 1e-9)


def lean(ink: Grey) -> float | None:
    """Of an upright vowel's stem, in degrees to the right. None where it is not clear."""
    height, width = ink.shape
    # The stem is at the right, above any final.
    near = directions(ink, np.s_[: 4 + round(0.7 * height), 4 + width // 2 :])[LEANS]
    peak = int(near.argmax())
    return float(LEANS[peak]) if near[peak] > CLEAR_PEAK and 0 < peak < len(near) - 1 else None


def turn_between(ink: Grey, model: Grey) -> float | None:
    """How many degrees clockwise of the model's the strokes run. None where either has no direction."""
    own, wanted = directions(ink), directions(model)
    if min(own.max(), wanted.max()) < CLEAR_PEAK * 1.2:
        return None
    return float(LEANS[np.argmax([own @ np.roll(wanted, turn) for turn in LEANS])])
