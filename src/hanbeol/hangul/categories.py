"""Ten categories of syllable, for stratified samples and for figures by kind of block.

"Few-Shot Learning for Irregular Hangeul Typeface Expansion" names them in its Table 12 and defines
none. The rules here are ours, and put each syllable in exactly one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from hanbeol.hangul.coverage import DOUBLE_CONSONANTS
from hanbeol.hangul.syllables import FLAT_VOWELS, WRAPPING_VOWELS, jamo

# The consonants that a mirror leaves as they are, in a plain Gothic.
SYMMETRIC = frozenset("ㅁㅂㅃㅅㅆㅇㅈㅉㅊㅍㅎ")


@dataclass(frozen=True, order=True)
class Category:
    number: int
    """From 1, as in the paper."""
    name: str
    examples: str


CATEGORIES = (
    Category(1, "symmetric, simple", "모소우"),
    Category(2, "symmetric, complex", "몸숲웅"),
    Category(3, "high regularity", "마서이"),
    Category(4, "asymmetric initial", "가너리"),
    Category(5, "compound vowel", "과원희"),
    Category(6, "horizontal vowel", "고글문"),
    Category(7, "single final", "각날한"),
    Category(8, "compound final", "닭없흙"),
    Category(9, "balanced composition", "밤정십"),
    Category(10, "mixed features", "꽉뚫됐"),
)


def category(char: str) -> Category:
    return CATEGORIES[_number(*jamo(char)) - 1]


def by_category(chars: Iterable[str]) -> dict[Category, str]:
    """The syllables of each of the ten, in the order given. Some may have none."""
    groups: dict[Category, list[str]] = {each: [] for each in CATEGORIES}
    for char in chars:
        groups[category(char)].append(char)
    return {each: "".join(members) for each, members in groups.items()}


def _number(initial: str, vowel: str, final: str) -> int:
    wraps, has_two_finals = vowel in WRAPPING_VOWELS, final in DOUBLE_CONSONANTS
    if (initial in DOUBLE_CONSONANTS) + wraps + has_two_finals >= 2:
        return 10
    if has_two_finals:
        return 8
    if wraps:
        return 5
    is_symmetric = initial in SYMMETRIC and (not final or final in SYMMETRIC)
    if vowel in FLAT_VOWELS:
        return (2 if final else 1) if is_symmetric else 6
    if final:
        return 9 if is_symmetric else 7
    return 3 if is_symmetric else 4
