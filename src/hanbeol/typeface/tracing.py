"""Trace glyph images into outlines: contours of the grey ink, their corners, then curves."""

from collections.abc import Sequence
from functools import lru_cache

import contourpy
import cv2
import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph
from hanbeol.glyphs.ink import pen_width
from hanbeol.typeface.curves import Indices, Points, Polygons, fit_outlines, neighbours, unit
from hanbeol.typeface.design import EM_PER_CELL, Outline, cell_to_em

# In font units: the coarsest step along a contour, and the least tolerance.
STEP, TOLERANCE = 8.0, 2.0
# In the image's pixels: the tolerance, and the thinnest pen whose corners can be told from its ends.
PIXEL_TOLERANCE, CORNERED_PEN = 0.25, 3.5
# A corner turns by this many radians within NEAR pixels, and has then done this share of its turn
# within WIDE pixels. A round end goes on turning.
CORNER, ABRUPT, NEAR, WIDE = 0.8, 0.62, 2, 5
HAIRLINE, HAIRLINE_LEVEL = 2.0, 0.38
GLYPHS_AT_ONCE = 64


def trace(glyphs: Sequence[Glyph]) -> list[Outline]:
    """The outlines of glyphs that are aligned in the cell."""
    outlines = []
    for start in range(0, len(glyphs), GLYPHS_AT_ONCE):
        batch = glyphs[start : start + GLYPHS_AT_ONCE]
        points, corners, sizes = zip(*map(polygons, batch), strict=True)
        shapes = np.repeat(np.arange(len(batch)), [len(own) for own in sizes])
        traced = Polygons(np.concatenate(points), np.concatenate(corners), np.concatenate(sizes), shapes)
        pixel = np.array([glyph.pitch * EM_PER_CELL for glyph in batch])
        outlines += fit_outlines(traced, np.clip(PIXEL_TOLERANCE * pixel, TOLERANCE, 3 * TOLERANCE))
    return outlines


def angularity(glyphs: Sequence[Glyph]) -> float:
    """The share of the glyphs' outward turning that is done in sharp corners: near 1 for square ends."""
    in_corners = total = 1e-6
    for points, corners, sizes in map(polygons, glyphs):
        ahead, behind = points[neighbours(sizes, 1)] - points, points - points[neighbours(sizes, -1)]
        outwards = -np.angle(ahead * behind.conj())
        # Summed over a few points first, so that the grain of an edge cancels out.
        smoothed = np.mean([outwards[neighbours(sizes, offset)] for offset in range(-3, 4)], 0)
        in_corners += outwards[corners].clip(0).sum()
        total += smoothed.clip(0).sum()
    return in_corners / total


# An engine and the compiler both trace the references.
@lru_cache(maxsize=256)
def polygons(glyph: Glyph) -> tuple[Points, NDArray[np.bool_], Indices]:
    """The points of a glyph's contours, clockwise around ink; which are corners; and each contour's count."""
    pixel, pen = glyph.pitch * EM_PER_CELL, pen_width(glyph.pixels > 127)
    step = min(max(pixel, 3.0), STEP)
    contours = [_evenly(contour, step) for contour in _contours(glyph, pen, int(np.ceil(pixel / step)))]
    points, sizes = np.concatenate(contours), np.array([len(contour) for contour in contours])
    if pen < CORNERED_PEN:
        return points, np.zeros(len(points), bool), sizes
    return _sharpened(points, sizes, max(pixel / step, 1))


def _contours(glyph: Glyph, pen: float, zoom: int) -> list[Points]:
    """Where the ink is half covered, in font units, clockwise around ink, the first point repeated."""
    # Blur takes out grain and the stairs of a 1-bit image, but would erase a hairline.
    is_stepped = not ((glyph.pixels > 0) & (glyph.pixels < 255)).any()
    ink = cv2.GaussianBlur(
        glyph.ink, (0, 0), np.clip(0.25 * pen, 0.3 if is_stepped else 0.1, 0.9 if is_stepped else 0.55)
    )
    # A stroke of about one pixel may be shared by two, and fill neither by half.
    level = HAIRLINE_LEVEL if pen < HAIRLINE and not is_stepped else 0.5
    ink = np.pad(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), 1)
    lines = contourpy.contour_generator(z=ink, line_type="Separate").lines(level * min(1, float(ink.max())))
    contours = [
        cell_to_em((np.asarray(line) - 0.5) * glyph.pitch / zoom + glyph.origin) @ (1, 1j) for line in lines
    ]
    areas = np.array([(c[:-1].conj() * c[1:]).imag.sum() / 2 for c in contours])
    # A pinhole or a crumb of less than this area is grain.
    least = min(0.04 * (pen * glyph.pitch * EM_PER_CELL) ** 2, 150, np.abs(areas).max())
    way = -1 if areas.sum() > 0 else 1
    return [c[::way] for c, area in zip(contours, areas, strict=True) if abs(area) >= least]


def _evenly(closed: Points, step: float) -> Points:
    run = np.r_[0, np.abs(np.diff(closed)).cumsum()]
    return np.interp(np.linspace(0, run[-1], max(round(run[-1] / step), 8), endpoint=False), run, closed)


def _sharpened(points: Points, sizes: Indices, pixel: float) -> tuple[Points, NDArray[np.bool_], Indices]:
    """Find the corners that sampling has rounded, and put each back where its two sides meet.

    `pixel` is the number of points to a pixel of the image.
    """
    near, wide = round(NEAR * pixel), round(WIDE * pixel)
    around = {
        offset: neighbours(sizes, offset)
        for offset in (*range(-near, near + 1), -wide, wide, -2 * near, 2 * near)
    }

    def turn(reach: int) -> NDArray[np.float64]:
        return np.abs(np.angle((points[around[reach]] - points) * (points - points[around[-reach]]).conj()))

    sharpness = turn(near)
    corners = (sharpness > CORNER) & (sharpness > ABRUPT * turn(wide)) & np.repeat(sizes > 4 * near, sizes)
    for offset in range(1, near + 1):
        corners &= (sharpness > sharpness[around[offset]]) & (sharpness >= sharpness[around[-offset]])

    before, after = points[around[-near]], points[around[near]]
    arriving, leaving = unit(before - points[around[-2 * near]]), unit(points[around[2 * near]] - after)
    reach = ((after - before) * leaving.conj()).imag / ((arriving * leaving.conj()).imag + 1e-9)
    meeting = before + reach * arriving
    moves = corners & (np.abs(meeting - points) < 0.4 * np.abs(after - before))
    keep = np.ones(len(points), bool)
    for offset in range(1 - near, near):
        keep[around[offset][moves]] = offset == 0
    keep |= corners
    kept = np.add.reduceat(keep.astype(np.intp), sizes.cumsum() - sizes)
    return np.where(moves, meeting, points)[keep], corners[keep], kept
