"""Hangul in Latin letters, for the English names of a font."""

from hanbeol.hangul.syllables import indices, is_syllable

_INITIALS = [
    "g",
    "kk",
    "n",
    "d",
    "tt",
    "r",
    "m",
    "b",
    "pp",
    "s",
    "ss",
    "",
    "j",
    "jj",
    "ch",
    "k",
    "t",
    "p",
    "h",
]
_VOWELS = [
    "a", "ae", "ya", "yae", "eo", "e", "yeo", "ye", "o", "wa", "wae",
    "oe", "yo", "u", "wo", "we", "wi", "yu", "eu", "ui", "i",
]  # fmt: skip
_FINALS = ["", *"kkknnntlkmlllplmpptt", "ng", *"ttktpt"]


def romanise(text: str) -> str:
    """Each syllable by the Revised Romanization, without the sound changes between syllables."""

    def spell(char: str) -> str:
        initial, vowel, final = indices(char)
        return _INITIALS[initial] + _VOWELS[vowel] + _FINALS[final]

    return "".join(spell(char) if is_syllable(char) else char for char in text)
