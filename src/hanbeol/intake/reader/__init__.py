"""The reader: which syllable a glyph shows, by its initial, vowel and final."""

from hanbeol.intake.reader.reading import Readings, read

__all__ = ["Readings", "read"]
