"""Which syllables to write."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from itertools import islice
from typing import Any

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.hangul import KS_X_1001, is_syllable, layout
from hanbeol.hangul.coverage import HALVES, Coverage, coverage, forms_of, types_of
from hanbeol.hangul.everyday import COMMONEST, EVERYDAY
from hanbeol.text import read_text

DEFAULT_COUNT = 40
SUGGESTIONS = 5

# What it is worth to show a trait for the first time. A shape is a jamo or half of a double one,
# in any role. A form is a jamo in one role and one layout.
WORTH = {"layout": 12.0, "type": 3.0, "shape": 3.0, "jamo": 8.0, "form": 1.0}
# Each further showing is worth this share of the one before.
REPEAT = 0.02
# A trait's worth grows with its use, but slowly: the font needs the rare ones too.
USE_EXPONENT, COMMONEST_USE = 0.2, 10

Trait = tuple[str, Hashable]


@dataclass(frozen=True)
class Plan:
    syllables: str
    """Each once: those of the text in its order, then the chosen ones, the most useful first."""
    coverage: Coverage
    suggestions: str
    """The few that would add most, the best first."""

    def as_dict(self) -> dict[str, Any]:
        lists = {"syllables": list(self.syllables), "suggestions": list(self.suggestions)}
        return lists | asdict(self.coverage)


def plan(text: StrPath | None = None, count: int | None = None) -> Plan:
    """Rate the syllables of a text, choose `count` syllables, or add to a text's until there are `count`."""
    syllables = "" if text is None else "".join(dict.fromkeys(filter(is_syllable, read_text(text))))
    if text is None:
        count = DEFAULT_COUNT if count is None else count
    elif not syllables:
        raise HanbeolError("the text has no Hangul syllables: give Korean text, or the path of a text file")
    if count is not None:
        if not 1 <= count <= len(KS_X_1001):
            raise HanbeolError(f"cannot choose {count} syllables: ask for 1 to {len(KS_X_1001):,}")
        if count < len(syllables):
            raise HanbeolError(
                f"the text already has {len(syllables)} different syllables, more than the count of "
                f"{count}: raise the count, or leave it out"
            )
        syllables += "".join(islice(_most_useful(syllables, EVERYDAY, KS_X_1001), count - len(syllables)))
    return Plan(syllables, coverage(syllables), suggest(syllables))


def suggest(written: Iterable[str], count: int = SUGGESTIONS) -> str:
    """Up to `count` everyday syllables that would add most. Each shows something that is still missing."""
    syllables = "".join(filter(is_syllable, written))
    shown = {trait for char in syllables for trait in _traits(char)}

    def is_news(char: str) -> bool:
        news = not shown.issuperset(_traits(char))
        shown.update(_traits(char))
        return news

    return "".join(islice(filter(is_news, _most_useful(syllables, EVERYDAY)), count))


def _most_useful(written: str, *pools: str) -> Iterator[str]:
    """The other syllables of each pool in turn, each the best addition to all before it."""
    taken = set(written)
    showings = Counter(trait for char in taken for trait in _traits(char))
    worth = {trait: first * REPEAT ** showings[trait] for trait, first in _first_worth().items()}

    def entry(rank: int, char: str) -> tuple[float, int, str]:
        return -sum(worth.get(trait, 0.0) for trait in _traits(char)), rank, char

    for pool in pools:
        queue = sorted(entry(rank, char) for rank, char in enumerate(pool) if char not in taken)
        while queue:
            # Gains only fall, so one that still leads after it is brought up to date is the best.
            _, rank, char = queue[0]
            if (current := entry(rank, char)) != queue[0]:
                heapq.heapreplace(queue, current)
                continue
            heapq.heappop(queue)
            taken.add(char)
            worth.update({trait: worth[trait] * REPEAT for trait in _traits(char) if trait in worth})
            yield char


@cache
def _traits(char: str) -> tuple[Trait, ...]:
    traits: list[Trait] = [("layout", layout(char)), *(("type", kind) for kind in types_of(char))]
    for role, letter, shape in forms_of(char):
        traits += [("jamo", (role, letter)), ("form", (role, letter, shape))]
        traits += [("shape", half) for half in HALVES.get(letter, letter)]
    return tuple(dict.fromkeys(traits))


@cache
def _first_worth() -> dict[Trait, float]:
    uses = Counter(trait for char in EVERYDAY + COMMONEST * COMMONEST_USE for trait in _traits(char))
    return {trait: WORTH[trait[0]] * use**USE_EXPONENT for trait, use in uses.items()}
