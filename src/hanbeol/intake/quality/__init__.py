"""Quality control: which glyphs are fit to be references."""

from hanbeol.intake.quality.verdicts import Verdict, verify

__all__ = ["Verdict", "verify"]
