"""Make a font's clean glyphs look written by hand and scanned, or wrongly cut from a page."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hanbeol.hangul import layout

# Ink from 0 to 255. OpenCV's stubs do not keep the element type.
Pixels = NDArray[Any]

# Glyphs are drawn with the median syllable this large. All lengths below are in these pixels.
DRAWN_SIDE = 56
ROOM = 12


def damaged(pixels: Pixels, rng: Generator, strength: float = 1.0) -> Pixels:
    """The same character in another hand, on another scanner. `strength` scales each fault's odds."""
    pixels = cv2.copyMakeBorder(pixels, ROOM, ROOM, ROOM, ROOM, cv2.BORDER_CONSTANT)
    for odds, fault in FAULTS:
        if rng.random() < odds * strength:
            faulty = fault(pixels, rng)
            # A hairline can vanish altogether.
            pixels = faulty if cv2.sumElems(faulty)[0] > 0.35 * cv2.sumElems(pixels)[0] else pixels
    return pixels


def _field(pixels: Pixels, rng: Generator, knots: int, channels: int = 1) -> Pixels:
    """Smooth noise of about unit size over the picture."""
    noise = rng.standard_normal((knots, knots, channels), np.float32)
    return cv2.resize(noise, pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)


def _scatter(pixels: Pixels, rng: Generator) -> Pixels:
    """Move each connected stroke on its own, so that some come to touch or cross."""
    grown = cv2.dilate((pixels > 110).view(np.uint8), np.ones((2, 2), np.uint8))
    count, labels, _, centres = cv2.connectedComponentsWithStats(grown)
    scattered = np.zeros_like(pixels)
    for label in range(1, count):
        linear = np.eye(2) + rng.normal(0, 0.075, (2, 2))
        shift = centres[label] - linear @ centres[label] + rng.normal(0, 1.5, 2)
        moved = cv2.warpAffine(pixels * (labels == label), np.c_[linear, shift], pixels.shape[::-1])
        np.maximum(scattered, moved, out=scattered)
    return scattered


def _bend(pixels: Pixels, rng: Generator) -> Pixels:
    """Slant, turn and stretch the whole, shift its proportions, and make its strokes waver."""
    height, width = pixels.shape
    corners = np.array([[[-1, -1], [1, -1]], [[-1, 1], [1, 1]]]) * (width / 2, height / 2)
    linear = rng.normal(0, ((0.09, 0.09), (0.11, 0.09)))
    coarse = cv2.resize(corners @ linear, (7, 7), interpolation=cv2.INTER_LINEAR)
    coarse += cv2.resize(rng.normal(0, 2.6, (4, 4, 2)), (7, 7), interpolation=cv2.INTER_CUBIC)
    coarse += rng.normal(0, 1.0, (7, 7, 2))
    flow = (coarse * rng.uniform(0.4, 1.2)).astype(np.float32)
    flow = cv2.resize(flow, (width, height), interpolation=cv2.INTER_CUBIC)
    xs = flow[..., 0] + np.arange(width, dtype=np.float32)
    ys = flow[..., 1] + np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(pixels, xs, ys, cv2.INTER_LINEAR)


def _reweigh(pixels: Pixels, rng: Generator) -> Pixels:
    """Another pen: thinner or thicker, unevenly, with round corners and ink that runs together."""
    blurred = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.7, 1.5)).astype(np.float32)
    level = rng.uniform(0.17, 0.58) * blurred.max() * (1 + 0.13 * _field(pixels, rng, rng.integers(4, 30)))
    return np.clip((blurred - level) * rng.uniform(2.5, 6) + 128, 0, 255).astype(np.uint8) * (blurred > 8)


def _wear(pixels: Pixels, rng: Generator) -> Pixels:
    """A dry pen or worn type: ink that fades in patches."""
    fading = _field(pixels, rng, rng.integers(8, 45)) * rng.uniform(0.1, 0.35)
    return (pixels * np.clip(0.95 + fading, 0, 1)).astype(np.uint8)


def _soil(pixels: Pixels, rng: Generator) -> Pixels:
    """Specks, and now and then the faint remains of a ruled line."""
    dirt = np.zeros_like(pixels)
    height, width = pixels.shape
    for x, y in rng.integers(ROOM // 2, (width - ROOM // 2, height - ROOM // 2), (rng.integers(1, 5), 2)):
        cv2.circle(dirt, (int(x), int(y)), int(rng.integers(2)), int(rng.integers(90, 256)), -1, cv2.LINE_AA)
    if rng.random() < 0.25:
        (dirt[rng.integers(height)] if rng.random() < 0.5 else dirt[:, rng.integers(width)]).fill(70)
    return np.maximum(pixels, dirt)


def _coarsen(pixels: Pixels, rng: Generator) -> Pixels:
    """A scan of 14 to 40 pixels a syllable, enlarged or not, with its contrast raised or not."""
    zoom = np.exp(rng.uniform(np.log(14), np.log(40))) / DRAWN_SIDE
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.7:
        small = cv2.resize(small, pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    paper, ink = rng.uniform(0, 0.3) * small.max(), rng.uniform(0.5, 1) * small.max()
    return np.clip((small - np.float32(paper)) * np.float32(255 / (ink - paper + 1)), 0, 255).astype(np.uint8)


FAULTS: list[tuple[float, Callable[[Pixels, Generator], Pixels]]] = [
    (0.5, _scatter),
    (0.9, _bend),
    (0.5, _reweigh),
    (0.12, _wear),
    (0.12, _soil),
    (0.25, _coarsen),
]


def fragment(pixels: Pixels, char: str, rng: Generator) -> Pixels:
    """A part of a syllable, avoiding the cuts that leave another: the top of 각, the left of 과."""
    height, width = pixels.shape
    share = rng.uniform(0.25, 0.58)
    columns, rows = round(width * share), round(height * share)
    parts = [pixels[:, -columns:], pixels[-rows:]]
    if layout(char) % 3 != 2:
        parts.append(pixels[:, :columns])
    if layout(char) < 3:
        parts.append(pixels[: round(0.8 * rows)])
    return parts[rng.integers(len(parts))]


def run_together(first: Pixels, second: Pixels, rng: Generator) -> Pixels:
    """Two neighbours in a row or in a column: both whole, or one or both cut short."""
    in_column = rng.random() < 0.35
    if not in_column:
        first, second = first.T, second.T
    keep_first, keep_second = (1.0 if rng.random() < 0.55 else rng.uniform(0.35, 0.65) for _ in range(2))
    first, second = first[-round(len(first) * keep_first) :], second[: round(len(second) * keep_second)]
    start = max(0, len(first) + rng.integers(-8, 6))
    breadth = max(first.shape[1], second.shape[1])
    both = np.zeros((max(len(first), start + len(second)), breadth), np.uint8)
    for part, top in (first, 0), (second, start):
        window = both[top : top + len(part), (breadth - part.shape[1]) // 2 :][:, : part.shape[1]]
        np.maximum(window, part, out=window)
    return both if in_column else np.ascontiguousarray(both.T)


def scribble(rng: Generator) -> Pixels:
    """Stray marks: a few lines, loops and blots."""
    pixels = np.zeros((DRAWN_SIDE, DRAWN_SIDE), np.uint8)
    for _ in range(rng.integers(1, 5)):
        knots = rng.uniform(4, DRAWN_SIDE - 4, (rng.integers(1, 7), 2))
        curve = cv2.resize(knots, (2, 40), interpolation=cv2.INTER_CUBIC).astype(np.int32)
        cv2.polylines(
            pixels, [curve], False, 255, int(rng.integers(1, 12 if len(knots) < 3 else 5)), cv2.LINE_AA
        )
    return pixels
