"""A glyph's medial axis, as evenly spread samples: what skeletons are fitted to.

Each sample is the centre of a disc that touches the ink's edge from inside. Thinning the ink would
be simpler, but it loses the horns and ticks of a bold style, and dents every junction.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph

SAMPLES, CANDIDATES = 96, 320
# In cell units: the pixel that the axis is found on, the usual distance between samples, and the
# widest stroke.
PITCH, SPACING, WIDEST = 0.6, 2.4, 22.0
# Below a half, so that a hairline of about one pixel does not break.
SOLID = 0.4
# A disc fits if the ink is this share of its radius deep at its centre, less this many pixels.
FITS, SLACK = 0.86, 0.25
# The pen's radius at an end is read from this many of the nearest discs that span their stroke.
NEIGHBOURS = 5

Complex = NDArray[np.complex64]


def medial_axis(glyph: Glyph) -> NDArray[np.float32]:
    """[SAMPLES, 7] of an aligned glyph: x, y, radius, cos and sin of twice the direction, trust and weight.

    The doubled angle makes a direction equal to its opposite. Trust is 0 at ends and where strokes
    meet, which have no radius or direction of their own. Weight is the share of the edge that a
    sample stands for, with a mean of 1, so the end of a stroke counts for more than its middle.
    """
    zoom = glyph.pitch / PITCH
    ink = glyph.ink if zoom > 1 else cv2.GaussianBlur(glyph.ink, (0, 0), 0.3 / zoom)
    ink = np.pad(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC).clip(0, 1), 2)
    ink /= ink.max()
    solid = (ink > SOLID).view(np.uint8)
    depth = cv2.distanceTransform(solid, cv2.DIST_L2, cv2.DIST_MASK_5) - 0.5
    edge, inwards, radius = _chords(ink, solid)

    def fits(radius: NDArray[np.float32]) -> NDArray[np.bool_]:
        ahead = radius[:, None] + np.array([-0.5, 0, 0.5], np.float32)
        return _at(depth, edge[:, None] + inwards[:, None] * ahead).max(1) > FITS * radius - SLACK

    spans = fits(radius)
    spans |= not spans.any()
    beside = np.abs(edge[~spans, None] - (edge + inwards * radius)[spans]).argsort(1)[:, :NEIGHBOURS]
    radius[~spans] = np.median(radius[spans][beside], axis=1)
    keep = spans | fits(radius)
    radius, inwards, spans = radius[keep], inwards[keep], spans[keep]
    centres = edge[keep] + inwards * radius

    chosen, weight = _spread(centres)
    centres = (centres - 1.5 - 1.5j) * PITCH + complex(*glyph.origin)
    doubled = -(inwards**2) * spans
    samples = np.stack([centres.real, centres.imag, radius * PITCH, doubled.real, doubled.imag, spans], 1)
    return np.column_stack([samples[chosen], weight]).astype(np.float32)


def _chords(
    ink: NDArray[np.float32], solid: NDArray[np.uint8]
) -> tuple[Complex, Complex, NDArray[np.float32]]:
    """Points of the edge, the way into the ink from each, and half the distance to the far edge."""
    pixels = np.concatenate(cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    x, y = pixels[np.linspace(0, len(pixels) - 1, min(len(pixels), CANDIDATES)).astype(int)].T
    soft = cv2.GaussianBlur(ink, (0, 0), 0.7)
    slope = soft[y, x + 1] - soft[y, x - 1] + 1j * (soft[y + 1, x] - soft[y - 1, x]) + 1e-6
    inwards, start = slope / np.abs(slope), (x + 1j * y).astype(np.complex64)
    cover = _at(ink, start[:, None] + inwards[:, None] * np.arange(-2, WIDEST / PITCH, dtype=np.float32))
    # Summed coverage places both edges to within a small share of a pixel.
    behind = cover[:, :2].sum(1) + cover[:, 2] - 0.5
    ahead = cover[:, 3:]
    inside = np.logical_and.accumulate(ahead > SOLID, axis=1)
    ahead = (ahead * np.c_[np.ones(len(x), bool), inside[:, :-1]]).sum(1) + 0.5
    return start - inwards * behind, inwards, np.maximum((behind + ahead) / 2, 0.3).astype(np.float32)


def _at(image: NDArray[np.floating], points: Complex) -> NDArray[np.float32]:
    x, y = (np.ascontiguousarray(part, np.float32) for part in (points.real, points.imag))
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR), np.float32)


def _spread(points: Complex) -> tuple[list[int], NDArray[np.float64]]:
    """The points that are farthest apart, which include every tip, and how many each stands for."""
    apart = np.abs(points[:, None] - points)
    chosen, nearest = [0], apart[0]
    for _ in range(SAMPLES - 1):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, apart[chosen[-1]])
    shares = np.exp(-np.square(apart[chosen] * np.float32(2 * PITCH / SPACING)).clip(max=20))
    weight = (shares / shares.sum(0)).sum(1)
    return chosen, weight / weight.mean()
