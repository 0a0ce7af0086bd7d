"""Glyphs that the reader must know for unfit: wrongly cut from a page, or dirty."""

import cv2
import numpy as np
from numpy.random import Generator

from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import layout
from hanbeol.intake.reader.damage import DRAWN_SIDE, Pixels


def fragment(pixels: Pixels, char: str, rng: Generator) -> Pixels:
    """A part of a syllable, avoiding the cuts that leave another: the top of 각, the left of 과."""
    height, width = pixels.shape
    share = rng.uniform(0.25, 0.68)
    columns, rows = round(width * share), round(height * share)
    parts = [pixels[:, -columns:], pixels[-rows:]]
    if layout(char) % 3 != 2:
        parts.append(pixels[:, : min(columns, round(0.6 * width))])
    if layout(char) < 3:
        parts.append(pixels[: round(0.8 * rows)])
    return parts[rng.integers(len(parts))]


def without_a_piece(pixels: Pixels, char: str, rng: Generator) -> Pixels:
    """A syllable that has lost a jamo or much of one. Not the final: that would leave a syllable."""
    count, labels, stats, centres = cv2.connectedComponentsWithStats((pixels > 40).view(np.uint8))
    shares = stats[:, cv2.CC_STAT_AREA] / stats[1:, cv2.CC_STAT_AREA].sum()
    lowest = 0.55 * len(pixels) if layout(char) >= 3 else len(pixels)
    pieces = [n for n in range(1, count) if 0.15 < shares[n] < 0.7 and centres[n, 1] < lowest]
    return pixels * (labels != rng.choice(pieces)) if pieces else fragment(pixels, char, rng)


def run_together(first: Pixels, second: Pixels, rng: Generator) -> Pixels:
    """Two neighbours in a row or in a column: both whole, or one or both cut short."""
    in_column = rng.random() < 0.35
    if not in_column:
        first, second = first.T, second.T
    keep_first, keep_second = (1.0 if rng.random() < 0.55 else rng.uniform(0.35, 0.65) for _ in range(2))
    first, second = first[-round(len(first) * keep_first) :], second[: round(len(second) * keep_second)]
    start = max(0, len(first) + int(rng.integers(-8, 6)))
    breadth = max(first.shape[1], second.shape[1])
    both = np.zeros((max(len(first), start + len(second)), breadth), np.uint8)
    for part, top in (first, 0), (second, start):
        window = both[top : top + len(part), (breadth - part.shape[1]) // 2 :][:, : part.shape[1]]
        np.maximum(window, part, out=window)
    return both if in_column else np.ascontiguousarray(both.T)


def scribble(rng: Generator) -> Pixels:
    """Stray marks alone: a few lines, loops and blots."""
    pixels = np.zeros((DRAWN_SIDE, DRAWN_SIDE), np.uint8)
    for _ in range(rng.integers(1, 5)):
        knots = int(rng.integers(1, 7))
        _draw_curve(pixels, knots, rng.uniform(1, 12 if knots < 3 else 5), rng)
    return pixels


def dirtied(pixels: Pixels, rng: Generator) -> Pixels:
    """A syllable that is scribbled over, struck through, blotted or spattered."""
    pen, kind = pen_width(pixels > 110), rng.random()
    pixels = np.pad(pixels, rng.integers(10))
    size, width = np.array(pixels.shape[::-1]), np.clip(pen * rng.uniform(0.6, 1.4), 1.5, 7)
    if kind < 0.35:
        _draw_curve(pixels, int(rng.integers(4, 11)), width, rng)
    elif kind < 0.65:
        for _ in range(rng.geometric(0.5)):
            angle = rng.integers(4) * np.pi / 4 + rng.normal(0, 0.15)
            middle, reach = size * rng.uniform(0.25, 0.75, 2), size * (np.cos(angle), np.sin(angle))
            ends = np.rint([middle - reach, middle + reach]).astype(int).tolist()
            cv2.line(pixels, ends[0], ends[1], 255, round(width), cv2.LINE_AA)
    elif kind < 0.82:
        centre, axes = size * rng.uniform(0.2, 0.8, 2), size.max() * rng.uniform(0.3, 0.65, 2)
        cv2.ellipse(pixels, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), 255, -1)
    else:
        noise = cv2.GaussianBlur(rng.random(pixels.shape, np.float32), (0, 0), rng.uniform(0.8, 3))
        pixels[noise > np.quantile(noise, rng.uniform(0.7, 0.88))] = 255
    return pixels


def _draw_curve(pixels: Pixels, knots: int, width: float, rng: Generator) -> None:
    points = rng.uniform(0.08, 0.92, (knots, 2)) * pixels.shape[::-1]
    curve = cv2.resize(points, (2, 40), interpolation=rng.choice([cv2.INTER_CUBIC, cv2.INTER_LINEAR]))
    cv2.polylines(pixels, [curve.astype(np.int32)], False, 255, round(width), cv2.LINE_AA)
