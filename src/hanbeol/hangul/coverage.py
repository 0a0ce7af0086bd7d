"""How much of Hangul a set of syllables shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from hanbeol.hangul.shapes import SHAPES, shapes_in
from hanbeol.hangul.syllables import (
    FINALS,
    FLAT_VOWELS,
    INITIALS,
    VOWELS,
    WRAPPING_VOWELS,
    is_syllable,
    jamo,
    layout,
)

# Each layout, by its simplest syllable.
LAYOUTS = tuple("가고과각곡곽")
_DOUBLES = (
    "ㄲㄱㄱ ㄸㄷㄷ ㅃㅂㅂ ㅆㅅㅅ ㅉㅈㅈ ㄳㄱㅅ ㄵㄴㅈ ㄶㄴㅎ "
    "ㄺㄹㄱ ㄻㄹㅁ ㄼㄹㅂ ㄽㄹㅅ ㄾㄹㅌ ㄿㄹㅍ ㅀㄹㅎ ㅄㅂㅅ"
)
DOUBLE_CONSONANTS = {entry[0]: entry[1:] for entry in _DOUBLES.split()}
# The two jamo that each compound one is made of.
HALVES = DOUBLE_CONSONANTS | WRAPPING_VOWELS

# The inventories of the Jamo Coverage Index. docs/plan.md says how they follow from the paper.
INITIAL_TYPES = tuple(map(tuple, ("ㄱㅋ", "ㄴㄷㅌ", "ㄹ", "ㅁㅂㅍ", "ㅅ", "ㅈㅊ", "ㅇㅎ", "ㄲㄸㅃㅆㅉ")))
VOWEL_TYPES = (tuple("ㅏㅑㅓㅕㅣ"), tuple("ㅐㅒㅔㅖ"), FLAT_VOWELS, tuple(WRAPPING_VOWELS))
FINAL_TYPES = (
    FINALS[:1],
    tuple(final for final in FINALS[1:] if final not in DOUBLE_CONSONANTS),
    tuple(final for final in FINALS if final in DOUBLE_CONSONANTS),
)
TYPES = (INITIAL_TYPES, VOWEL_TYPES, FINAL_TYPES)
TYPE_OF = [{letter: kind for kind, letters in enumerate(types) for letter in letters} for types in TYPES]

# An initial occurs in all six layouts, a vowel in two, and a final in three.
FORMS = 6 * len(INITIALS) + 2 * len(VOWELS) + 3 * len(FINALS[1:])


def types_of(char: str) -> list[tuple[int, int]]:
    """The role (0 initial, 1 vowel, 2 final) and the type of each of a syllable's three places."""
    return [(role, TYPE_OF[role][letter]) for role, letter in enumerate(jamo(char))]


def forms_of(char: str) -> list[tuple[int, str, int]]:
    """The role, the letter and the layout of each jamo: ㄱ has another shape in 가 than in 고."""
    shape = layout(char)
    return [(role, letter, shape) for role, letter in enumerate(jamo(char)) if letter]


@dataclass(frozen=True)
class Share:
    covered: int
    total: int
    missing: str = ""
    """One character for each that is not covered, where there is one."""


@dataclass(frozen=True)
class Coverage:
    jci: float
    """The Jamo Coverage Index: the mean share of initial, vowel and final types."""
    initials: Share
    vowels: Share
    finals: Share
    layouts: Share
    forms: Share
    """Each jamo in each layout that it occurs in."""
    shapes: Share
    """The coarser 183 that the positional engine paints from."""


def coverage(chars: Iterable[str]) -> Coverage:
    """The coverage of the modern syllables among `chars`."""
    syllables = set(filter(is_syllable, chars))
    types = {kind for char in syllables for kind in types_of(char)}
    forms = {form for char in syllables for form in forms_of(char)}
    jci = fmean(sum(kind[0] == role for kind in types) / len(TYPES[role]) for role in range(3))
    initials, vowels, finals = (
        _share({letter for its_role, letter, _ in forms if its_role == role}, inventory)
        for role, inventory in enumerate((INITIALS, VOWELS, FINALS[1:]))
    )
    layouts = _share({LAYOUTS[shape] for *_, shape in forms}, LAYOUTS)
    return Coverage(
        jci,
        initials,
        vowels,
        finals,
        layouts,
        Share(len(forms), FORMS),
        Share(len(shapes_in(syllables)), SHAPES),
    )


def _share(shown: set[str], inventory: tuple[str, ...]) -> Share:
    return Share(len(shown), len(inventory), "".join(item for item in inventory if item not in shown))
