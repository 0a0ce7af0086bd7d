"""Make a font's clean glyphs look written by hand and scanned."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hanbeol.glyphs.ink import pen_width
from hanbeol.hangul import FLAT_VOWELS, jamo

# Ink from 0 to 255. OpenCV's stubs do not keep the element type.
Pixels = NDArray[Any]

# Glyphs are drawn with the median syllable this large. All lengths below are in these pixels.
DRAWN_SIDE = 56
ROOM = 12
# The quarter turns, anticlockwise, after which a vowel's short strokes point right.
BRANCH_TURNS = {
    vowel: turns for turns, vowels in enumerate(("ㅏㅑ", "ㅜㅠ", "ㅓㅕㅔㅖ", "ㅗㅛ")) for vowel in vowels
}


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
    crowding = rng.uniform(0.95, 1.22)
    for label in range(1, count):
        linear = crowding * np.eye(2) + rng.normal(0, 0.075, (2, 2))
        shift = centres[label] - linear @ centres[label] + rng.normal(0, 1.5, 2)
        moved = cv2.warpAffine(pixels * (labels == label), np.c_[linear, shift], pixels.shape[::-1])
        np.maximum(scattered, moved, out=scattered)
    return scattered


def _join(pixels: Pixels, rng: Generator) -> Pixels:
    """A quick hand: the pen drags from where one stroke ends, low and right, to where another starts."""
    solid = pixels > 110
    count, labels = cv2.connectedComponents(solid.view(np.uint8))
    points, owners = np.argwhere(solid)[:, ::-1], labels[solid]
    times = points @ (rng.uniform(0.3, 1), 1)
    pieces = [np.flatnonzero(owners == label) for label in range(1, count)]
    starts = points[[piece[times[piece].argmin()] for piece in pieces]]
    joined, width = pixels.copy(), int(np.clip(pen_width(solid) * rng.uniform(0.3, 0.8), 1, 3))
    for index, piece in enumerate(pieces):
        end = points[piece[times[piece].argmax()]]
        gaps = np.hypot(*(starts - end).T)
        gaps[index] = np.inf
        if gaps.min() < 0.55 * DRAWN_SIDE and rng.random() < 0.5:
            cv2.line(joined, end.tolist(), starts[gaps.argmin()].tolist(), 255, width, cv2.LINE_AA)
    return joined


def _broaden(pixels: Pixels, rng: Generator) -> Pixels:
    """A felt pen. Faces that are already as bold stay as they are."""
    growth = round(rng.uniform(4.5, 7) - pen_width(pixels > 110))
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(growth, 0) + 1,) * 2)
    return cv2.dilate(pixels, nib)


def bend(pixels: Pixels, rng: Generator) -> Pixels:
    """Slant, turn and stretch the whole, shift its proportions, and make its strokes waver."""
    height, width = pixels.shape[:2]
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
    level = (
        rng.uniform(0.17, 0.58) * blurred.max() * (1 + 0.13 * _field(pixels, rng, int(rng.integers(4, 30))))
    )
    return np.clip((blurred - level) * rng.uniform(2.5, 6) + 128, 0, 255).astype(np.uint8) * (blurred > 8)


def _hollow(pixels: Pixels, rng: Generator) -> Pixels:
    """An outlined face."""
    return cv2.subtract(cv2.dilate(pixels, np.ones((rng.integers(3, 6),) * 2, np.uint8)), pixels)


def _wear(pixels: Pixels, rng: Generator) -> Pixels:
    """A dry pen or worn type: ink that fades in patches."""
    fading = _field(pixels, rng, int(rng.integers(8, 45))) * rng.uniform(0.1, 0.35)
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
    (0.15, _join),
    (0.85, bend),
    (0.22, _broaden),
    (0.4, _reweigh),
    (0.01, _hollow),
    (0.12, _wear),
    (0.12, _soil),
    (0.22, _coarsen),
]


def dotted(pixels: Pixels, char: str, rng: Generator) -> Pixels:
    """The vowel's short strokes as dots, as in the oldest print and some hands, if its stem is straight."""
    vowel = jamo(char)[1]
    if vowel not in BRANCH_TURNS:
        return pixels
    turned = np.pad(np.rot90(pixels, BRANCH_TURNS[vowel]), ((0, 0), (0, ROOM)))
    solid = (turned > 100).view(np.uint8)
    # Length tells a flat vowel from the consonants' strokes. An upright one is also told by its place.
    length = round((0.8 if vowel in FLAT_VOWELS else 0.42) * len(solid)) | 1
    stems = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
    if vowel not in FLAT_VOWELS:
        np.rot90(stems, -BRANCH_TURNS[vowel])[:, : round(0.58 * pixels.shape[1])] = 0
    pen = 2 * float(cv2.distanceTransform(stems, cv2.DIST_L2, 3).max()) - 1
    near = cv2.dilate(stems, np.ones((3, 3), np.uint8))
    radius, gap = round(rng.uniform(0.55, 0.9) * max(pen, 4)), rng.integers(-3, 3)
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(cv2.subtract(solid, near))[2][1:].tolist():
        middle = y + height // 2
        is_branch = near[middle, x - 1] and not near[middle, x + width] and 3 <= width < DRAWN_SIDE / 2
        if is_branch and 0.6 * pen <= height <= 1.5 * pen + 1:
            turned[y - 1 : y + height + 1, x - 1 : x + width + 1] = 0
            cv2.circle(turned, (int(x + gap + radius), middle), radius, 255, -1, cv2.LINE_AA)
    return np.ascontiguousarray(np.rot90(turned, -BRANCH_TURNS[vowel]))
