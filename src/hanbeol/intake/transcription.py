"""A page's text, as the characters that one can point at on the page."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto

from hanbeol.errors import HanbeolError
from hanbeol.hangul import is_syllable

# Alignment takes time and memory in proportion to the text, for every page.
MOST_CHARACTERS = 20_000
BLANK_MARK = "␣"

_INITIAL, _VOWEL, _FINAL = (
    "\u1100-\u115f\ua960-\ua97c",
    "\u1160-\u11a7\ud7b0-\ud7c6",
    "\u11a8-\u11ff\ud7cb-\ud7fb",
)
# A syllable block in conjoining jamo (Unicode Standard, section 3.12), or any other character.
_CHARACTER = re.compile(f"(?:[{_INITIAL}]+[{_VOWEL}]+|[가-힣][{_VOWEL}]*)[{_FINAL}]*|.")


class Kind(Enum):
    SYLLABLE = auto()
    ARCHAIC = auto()
    HANJA = auto()
    LETTER = auto()
    """Latin, a digit, a lone jamo, or a letter of any other script."""
    PUNCTUATION = auto()


@dataclass(frozen=True)
class Token:
    char: str
    """One code point, but for an archaic syllable, which is all in conjoining jamo."""
    kind: Kind
    line: int
    number: int
    """Its place in the line, from 1. Spaces and punctuation do not count."""

    @property
    def place(self) -> str:
        return f"line {self.line}, syllable {max(1, self.number)}"


def tokens_of(text: str) -> list[Token]:
    """The text's characters in order, without spaces, tone marks and invisible characters."""
    tokens, letters = [], 0
    for line, written in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        number = 0
        for char in _CHARACTER.findall(written):
            if kind := _kind(char):
                number += kind is not Kind.PUNCTUATION
                spelled = unicodedata.normalize("NFD", char) if kind is Kind.ARCHAIC else char
                tokens.append(Token(spelled, kind, line, number))
        letters += number
        if letters > MOST_CHARACTERS or len(tokens) > 4 * MOST_CHARACTERS:
            raise HanbeolError(
                f"the text has over {MOST_CHARACTERS:,} characters: give only the part that is on these pages"
            )
    if not letters:
        raise HanbeolError(
            "the text has no letters: give what is written on the page, or a file that holds it"
        )
    return tokens


def with_room_for_marks(text: str) -> list[Token]:
    """The tokens, with a blank mark at both ends of each word: people seldom type all their punctuation."""
    return tokens_of(re.sub(r"\S+", lambda word: f"{BLANK_MARK}{word[0]}{BLANK_MARK}", text))


def _kind(char: str) -> Kind | None:
    if is_syllable(char):
        return Kind.SYLLABLE
    category = unicodedata.category(char[0])
    # 한글 word processors store archaic syllables in the private use area.
    if len(char) > 1 or category == "Co":
        return Kind.ARCHAIC
    if unicodedata.name(char, "").startswith("CJK"):
        return Kind.HANJA
    return {"L": Kind.LETTER, "N": Kind.LETTER, "P": Kind.PUNCTUATION, "S": Kind.PUNCTUATION}.get(category[0])
