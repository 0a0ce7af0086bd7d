"""A glyph's medial axis, as evenly spread samples: all that the strokes engine sees of ink."""

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from hanbeol.glyphs.glyph import Glyph

SAMPLES = 96
# In cell units: the pixel that the axis is found on, and the distance between samples.
PITCH, SPACING = 0.6, 3.0
# Below a half, so that a hairline of about one pixel does not break.
SOLID = 0.4
# Pixels on either side of a stroke's expected edge over which its coverage is summed.
EDGE = np.arange(-1.5, 2)


def medial_axis(glyph: Glyph) -> NDArray[np.float32]:
    """[SAMPLES, 6] of an aligned glyph: x, y, radius, cos and sin of twice the direction, and trust.

    The doubled angle makes a direction equal to its opposite. Trust is 0 where strokes meet, as the
    radius there is not the pen's.
    """
    zoom = glyph.pitch / PITCH
    ink = glyph.ink if zoom > 1 else cv2.GaussianBlur(glyph.ink, (0, 0), 0.3 / zoom)
    ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC).clip(0, 1)
    solid = ink > SOLID * ink.max()
    rows, columns = np.nonzero(skeletonize(solid))
    depth = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[rows, columns]

    block = round(SPACING / PITCH)
    _, bins = np.unique(rows // block * ink.shape[1] + columns // block, return_inverse=True)
    x, y, depth = (np.bincount(bins, values) / np.bincount(bins) for values in (columns, rows, depth))
    centres = (x + 1j * y).astype(np.complex64)
    apart = centres[:, None] - centres
    squared = apart.real**2 + apart.imag**2
    nearness = np.exp(np.maximum(-squared / block**2, -20)) * (squared > 0)
    doubled = (nearness / (squared + 1e-3) * apart * apart).sum(1) / (nearness.sum(1) + 1e-2)

    across = 1j * np.exp(0.5j * np.angle(doubled))
    reach = np.maximum(depth - 0.5, 2)
    probes = centres[:, None] + across[:, None] * np.hstack([reach[:, None] + EDGE, -reach[:, None] - EDGE])
    cover = cv2.remap(ink, probes.real.astype(np.float32), probes.imag.astype(np.float32), cv2.INTER_LINEAR)
    cover = cover.reshape(-1, 2, len(EDGE))
    ahead, behind = (reach[:, None] - 2 + cover.sum(2)).T
    trust = cover[..., -1].max(1) < 0.5
    centres = (centres + across * trust * (ahead - behind) / 2 + 0.5 + 0.5j) * PITCH + complex(*glyph.origin)
    radius = (ahead + behind) / 2 * PITCH
    samples = np.stack([centres.real, centres.imag, radius, doubled.real, doubled.imag, trust], 1)
    return samples[np.linspace(0, len(samples) - 1, SAMPLES).round().astype(int)].astype(np.float32)
