"""Fewer of many things, with no random choice."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def evenly(items: Sequence[T], most: int) -> Sequence[T]:
    """Every nth, from the first."""
    return items[:: max(-(-len(items) // most), 1)]
