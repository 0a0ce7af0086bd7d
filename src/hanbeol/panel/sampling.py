"""Which syllables are rated."""

import logging
import random
from collections.abc import Container

from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.hangul.categories import by_category

log = logging.getLogger(__name__)


def stratified_sample(available: Container[str], per_category: int, rare: bool, seed: int) -> str:
    """As many of each category. Unless `rare`, one outside KS X 1001 comes only when those run out.

    All syllables are shuffled first, so that leaving one out changes at most one of the sample.
    """
    order = random.Random(seed).sample(SYLLABLES, len(SYLLABLES))
    if not rare:
        common = set(KS_X_1001)
        order.sort(key=lambda char: char not in common)
    groups = by_category(char for char in order if char in available)
    short = [f"{each.name} ({len(chars)})" for each, chars in groups.items() if len(chars) < per_category]
    if short and any(groups.values()):
        log.warning("fewer than %d syllables to choose from in: %s", per_category, "; ".join(short))
    return "".join(chars[:per_category] for chars in groups.values())
