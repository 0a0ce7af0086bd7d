"""Syllable arithmetic and the characters of a Korean font. Imports nothing else of hanbeol."""

from hanbeol.hangul.syllables import (
    EXTRAS,
    FINALS,
    FLAT_VOWELS,
    INITIALS,
    KS_X_1001,
    LONE_JAMO,
    SYLLABLES,
    UPRIGHT_VOWELS,
    VOWELS,
    WRAPPING_VOWELS,
    indices,
    is_korean_text,
    is_syllable,
    jamo,
    layout,
    syllable,
)

__all__ = [
    "EXTRAS",
    "FINALS",
    "FLAT_VOWELS",
    "INITIALS",
    "KS_X_1001",
    "LONE_JAMO",
    "SYLLABLES",
    "UPRIGHT_VOWELS",
    "VOWELS",
    "WRAPPING_VOWELS",
    "indices",
    "is_korean_text",
    "is_syllable",
    "jamo",
    "layout",
    "syllable",
]
