"""What each rule says of each glyph."""

from typing import NamedTuple


class Finding(NamedTuple):
    severity: float
    """0 is flawless, and 1 is the rule's limit."""
    reason: str
