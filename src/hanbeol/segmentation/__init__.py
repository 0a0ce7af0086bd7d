"""The segmenter: which of a syllable's ink is its initial, its vowel and its final."""

from hanbeol.segmentation.splitting import split_jamo

__all__ = ["split_jamo"]
