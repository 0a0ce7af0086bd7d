"""Put a piece on paper and photograph it. Nothing here is the writer's fault, so the label stays."""

import cv2
import numpy as np
from numpy.random import Generator

from hanbeol.appraisal.control.faults import SIDE, noise
from hanbeol.appraisal.control.pieces import Piece
from hanbeol.glyphs.glyph import Ink
from hanbeol.intake.ink import Grey, resized

# In pixels: a syllable in the coarsest photo.
COARSEST = 28
# The shares of pictures that are clean scans, and of those on ruled paper.
SCANNED, RULED = 0.25, 0.1


def photographed(piece: Piece, rng: Generator) -> Grey:
    ink = np.maximum(piece.ink, _rules(piece, rng)) if rng.random() < RULED else piece.ink
    grey = np.asarray(cv2.convertScaleAbs(1 - ink, alpha=255), np.uint8)
    return grey if rng.random() < SCANNED else _in_a_room(grey, rng)


def _rules(piece: Piece, rng: Generator) -> Ink:
    rules = np.zeros_like(piece.ink)
    lines = rules.T if piece.is_vertical else rules
    # A shorter rule would pass for a stroke.
    if lines.shape[1] > 5 * SIDE:
        offset, width, shade = SIDE * rng.uniform(0.45, 0.65), rng.integers(1, 4), rng.uniform(0.2, 1)
        for row in (piece.lines + offset).astype(int):
            lines[row : row + width] = shade
    return rules


def _in_a_room(grey: np.ndarray, rng: Generator) -> np.ndarray:
    """Pale ink and uneven light, through a lens and a sensor, into a JPEG."""
    zoom = min(1.0, np.exp(rng.uniform(np.log(COARSEST / SIDE), 0.25)))
    ink = 1 - resized(grey, zoom) * np.float32(1 / 255)
    ink *= np.clip(rng.uniform(0.55, 1.05) + rng.uniform(0, 0.08) * noise(ink.shape, 12 * zoom, rng), 0, 1)
    light = rng.uniform(130, 255) * (1 + rng.uniform(0, 0.08) * noise(ink.shape, 3 * SIDE * zoom, rng))
    seen = cv2.GaussianBlur(light * (1 - ink), (0, 0), rng.uniform(0.2, 0.4 + 0.9 * zoom))
    seen = seen + rng.uniform(0, 2.5) ** 2 * noise(ink.shape, rng.uniform(1.2, 3), rng)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(12, 96))]
    _, file = cv2.imencode(".jpg", np.clip(seen, 0, 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))
