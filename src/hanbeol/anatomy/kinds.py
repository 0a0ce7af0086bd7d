"""What each element is, and where it lies on the skeleton of a jamo."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hanbeol.hangul import UPRIGHT_VOWELS, jamo
from hanbeol.hangul.coverage import HALVES

Place = Literal["start", "turn", "end", "top", "whole"]


class Kind(NamedTuple):
    name: str
    korean: str
    meaning: str
    colour: str
    sites: tuple[tuple[str, int, Place], ...]
    """Simple jamo, the number of one of their plain strokes, and the place on it."""


# The colours are Okabe and Ito's, with a purple for their black and a darker yellow.
KINDS = (
    Kind("buri", "부리", "the head of a vowel's upright stem", "#d55e00",
         (("ㅏㅑㅓㅕㅣㅐㅒㅔㅖ", 0, "start"), ("ㅐㅒㅔㅖ", 1, "start"))),
    Kind("sangtu", "상투", "the top of ㅇ, where a knot may sit", "#0072b2", (("ㅇ", 0, "top"),)),
    Kind("kkokjijum", "꼭지점", "the top tick of ㅎ and ㅊ", "#009e73", (("ㅎㅊ", 0, "whole"),)),
    Kind("kkeokim", "꺾임", "the turn of ㄱ and ㅋ", "#cc79a7", (("ㄱㅋ", 0, "turn"),)),
    Kind("bbichim", "삐침", "the tip of a diagonal that falls to the left", "#e69f00",
         (("ㄱㅋㅅ", 0, "end"), ("ㅈ", 1, "end"), ("ㅊ", 2, "end"))),
    Kind("gaji", "가지", "the branch of ㅏ and ㅑ", "#56b4e9", (("ㅏㅑ", 1, "whole"), ("ㅑ", 2, "whole"))),
    Kind("dolchul", "돌출", "the left foot of ㅁ and ㅂ, where the stem may pass the bar", "#7b3294",
         (("ㅁㅂ", 0, "end"),)),
    Kind("dadhim", "닫힘", "the lower right corner, which closes ㅁ", "#8a8000", (("ㅁ", 2, "end"),)),
)  # fmt: skip
NAMES = tuple(kind.name for kind in KINDS)
SPELLINGS = {name: number for number, kind in enumerate(KINDS) for name in (kind.name, kind.korean)}


class Site(NamedTuple):
    kind: int
    role: int
    half: int
    """Which simple jamo of the role's letter."""
    stroke: int
    place: Place


def sites(char: str) -> Iterator[Site]:
    """The elements that a syllable has."""
    letters = jamo(char)
    for role, letter in enumerate(letters):
        # Only beside an upright vowel does the leg of ㄱ fall aslant.
        has_diagonal = role == 0 and letters[1] in UPRIGHT_VOWELS
        for half, simple in enumerate(HALVES.get(letter, letter)):
            for number, kind in enumerate(KINDS):
                if kind.name != "bbichim" or simple not in "ㄱㅋ" or has_diagonal:
                    yield from (
                        Site(number, role, half, stroke, place)
                        for owners, stroke, place in kind.sites
                        if simple in owners
                    )
