"""Read glyphs with the trained network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import indices, is_syllable, syllable
from hanbeol.intake.reader.network import ANSWERS, SHIPPED, load_network
from hanbeol.intake.reader.picture import picture

# Small enough for the activations to stay in the processor's cache.
BATCH = 64

LogProbabilities = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Readings:
    """Natural logarithms of probabilities, a row a glyph. The jamo's assume a whole syllable."""

    initial: LogProbabilities
    """[n, 19], in the order of INITIALS."""
    vowel: LogProbabilities
    """[n, 21]"""
    final: LogProbabilities
    """[n, 28]"""
    whole: LogProbabilities
    """[n]: the glyph is one whole syllable."""
    junk: LogProbabilities
    """[n]: it is not. It is a fragment, two syllables, another script or a stray mark."""
    dirty: LogProbabilities
    """[n]: it is whole, but scribbled over, struck through, blotted or spattered."""

    @property
    def best(self) -> str:
        """The likeliest syllable of each glyph."""
        places = (jamo.argmax(1).tolist() for jamo in (self.initial, self.vowel, self.final))
        return "".join(map(syllable, *places))

    def log_likelihood(self, chars: Sequence[str]) -> LogProbabilities:
        """[n, len(chars)]: that each glyph is whole and shows each character.

        The reader knows only modern syllables. Any other character gets the probability of junk.
        """
        known = np.array([is_syllable(char) for char in chars], bool)
        places = np.array([indices(char) if is_syllable(char) else (0, 0, 0) for char in chars], np.intp)
        initial, vowel, final = places.reshape(-1, 3).T
        jamo = self.initial[:, initial] + self.vowel[:, vowel] + self.final[:, final]
        return np.where(known, jamo + self.whole[:, None], self.junk[:, None])


_network = cache(load_network)


def read(glyphs: Sequence[Glyph], weights: Path = SHIPPED) -> Readings:
    """Read each glyph from its ink alone: its label, its size and its frame play no part."""
    network = _network(weights)
    answers = [np.empty((len(glyphs), len(choices)), np.float32) for choices in ANSWERS]
    with torch.inference_mode():
        for start in range(0, len(glyphs), BATCH):
            pictures = np.stack([picture(glyph.pixels) for glyph in glyphs[start : start + BATCH]])
            for answer, logits in zip(answers, network(torch.from_numpy(pictures)), strict=True):
                answer[start : start + BATCH] = logits.log_softmax(1).numpy()
    initial, vowel, final, conditions = answers
    clean, junk, dirty = conditions.T
    return Readings(initial, vowel, final, np.logaddexp(clean, dirty), junk, dirty)
