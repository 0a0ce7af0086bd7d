"""The 183 shapes of jamo: 19 initials in six layouts, 21 vowels with and without a final, and 27 finals."""

from collections.abc import Iterable

from hanbeol.hangul.syllables import FINALS, INITIALS, VOWELS, jamo, layout

SHAPES = 6 * len(INITIALS) + 2 * len(VOWELS) + len(FINALS[1:])

# A role (0 initial, 1 vowel, 2 final), a letter, and which of its variants.
Shape = tuple[int, str, int]


def shapes_of(char: str) -> list[Shape]:
    """Two or three, by role."""
    initial, vowel, final = jamo(char)
    return [(0, initial, layout(char)), (1, vowel, bool(final))] + [(2, final, 0)] * bool(final)


def shapes_in(syllables: Iterable[str]) -> set[Shape]:
    return {shape for char in syllables for shape in shapes_of(char)}


def covering(syllables: Iterable[str], written: str = "") -> str:
    """Few of these syllables, the earlier ones by preference, that show all their unwritten shapes."""
    shapes, shown, chosen = {char: shapes_of(char) for char in syllables}, shapes_in(written), ""
    # Each of the 114 initials needs a syllable of its own, and those can bring nearly all the rest along.
    for roles in (0, 1, 2), (0, 1), (0, 2), (1, 2), (0,), (1,), (2,):
        for char, own in shapes.items():
            if roles[-1] < len(own) and shown.isdisjoint(own[role] for role in roles):
                chosen, shown = chosen + char, shown.union(own)
    return chosen
