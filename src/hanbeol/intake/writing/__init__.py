"""Cut free writing and historical pages into glyphs, by aligning the ink with its text.

page ─ leaf ─▶ flat ink ─ layout ─▶ lines, in pieces ─ evidence ─▶ costs ─ alignment ─▶ labels
"""

from hanbeol.intake.writing.cutter import DIRECTIONS, cut_writing

__all__ = ["DIRECTIONS", "cut_writing"]
