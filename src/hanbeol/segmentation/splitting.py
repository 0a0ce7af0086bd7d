"""Divide syllables' ink among their jamo, with the trained network."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import indices, is_syllable
from hanbeol.segmentation.network import SHIPPED, load_network
from hanbeol.segmentation.picture import Window, squared, window
from hanbeol.segmentation.roles import Pixels, Slip, Split, divided, likeliest, snapped

# Small enough for the activations to stay in the processor's cache.
BATCH = 32
# Smaller than the labels' own: a larger piece that the network gives to another jamo usually is one.
SLIP = Slip(of_blob=0.05, of_role=0.1)

_network = cache(load_network)


def split_jamo(glyphs: Sequence[Glyph], weights: Path = SHIPPED) -> list[Split]:
    """For each labelled syllable, its initial, vowel and final. Their pixels add up to its own.

    Each has the syllable's character, origin, pitch and shape. A missing final is blank. Only the ink
    and the label count, so the glyphs may be in any frame.
    """
    for glyph in glyphs:
        if not is_syllable(glyph.char):
            raise HanbeolError(f"{glyph.char!r} is not a modern Hangul syllable, so it has no jamo to split")
    batches = (glyphs[start : start + BATCH] for start in range(0, len(glyphs), BATCH))
    return [split for batch in batches for split in _split_batch(batch, weights)]


def _split_batch(glyphs: Sequence[Glyph], weights: Path) -> list[Split]:
    windows = [window(glyph.pixels) for glyph in glyphs]
    squares = np.stack([squared(glyph.pixels[own]) for glyph, own in zip(glyphs, windows, strict=True)])
    pictures = torch.from_numpy(squares)
    with torch.inference_mode():
        logits = _network(weights)(pictures, torch.tensor([indices(glyph.char) for glyph in glyphs]))
        # The network was taught only where there is ink, so its say on the paper must not seep in.
        votes = logits.softmax(1) * (pictures[:, None] + 1.0)
    return [
        divided(glyph, snapped(_roles(own_votes, own, glyph.pixels.shape), glyph.pixels, SLIP))
        for glyph, own, own_votes in zip(glyphs, windows, votes.numpy(), strict=True)
    ]


def _roles(votes: NDArray[np.float32], where: Window, shape: tuple[int, ...]) -> Pixels:
    """The role of each of a glyph's own pixels, from the votes [3, SIDE, SIDE] on its window."""
    rows, columns = where
    size = columns.stop - columns.start, rows.stop - rows.start
    roles = likeliest(*(cv2.resize(own, size, interpolation=cv2.INTER_LINEAR) for own in votes))
    margins = rows.start, shape[0] - rows.stop, columns.start, shape[1] - columns.stop
    return np.asarray(cv2.copyMakeBorder(roles, *margins, cv2.BORDER_REPLICATE), np.uint8)
