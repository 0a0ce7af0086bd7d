"""Plain centre lines for the jamo, and where each layout puts them. The network bends these.

A jamo is drawn in a box 10 units square with y downwards.
"""

from hanbeol.engines.strokes.notation import Stroke, parse, placed
from hanbeol.hangul import FLAT_VOWELS, UPRIGHT_VOWELS, WRAPPING_VOWELS
from hanbeol.hangul.coverage import DOUBLE_CONSONANTS

Bounds = tuple[float, float, float, float]

# The ticks of ㅊ and ㅎ are aslant, so that they can turn flat or upright.
CONSONANTS = {
    "ㄱ": "0,0 10,0 ~9.7,5 8.2,10",
    "ㄴ": "0,0 0,10 ~5,10 10,9.6",
    "ㄷ": "0,0 9.4,0; 0,0 0,10 10,9.8",
    "ㄹ": "0,0 9.6,0 9.6,4.8 0,5.2 0,10 10,9.9",
    "ㅁ": "0,0 0,10; 0,0 10,0 10,10; 0,10 10,10",
    "ㅂ": "0,0.3 0,10; 10,0 10,10; 0,4.6 10,4.6; 0,10 10,10",
    "ㅅ": "5.4,0 ~3.9,5.4 -0.5,10; 4.4,4.4 10.3,9.6",
    "ㅇ": "O 5,5 5,5",
    "ㅈ": "0.4,0 9,0; 6.2,0 ~4.1,5.6 -0.5,10; 4.7,4.6 10.3,9.7",
    "ㅊ": "4,-1.4 5.6,0.6; 0.4,2.6 9,2.6; 5.8,2.6 ~3.9,6.8 -0.5,10.4; 4.6,6 10.3,10.2",
    "ㅋ": "0,0 10,0 ~9.7,5 8.4,10; -0.3,5 9.6,4.7",
    "ㅌ": "0,0 9.5,0; 0,5 9.1,5; 0,0 0,10 10,9.9",
    "ㅍ": "0,0 10,0; 2.6,0.3 3,10; 7.4,0.3 7,10; -0.4,10 10.4,9.9",
    "ㅎ": "4.1,-1.4 5.7,0.4; -0.4,2.2 10.4,2.1; O 5,7.5 3.5,2.9",
}

# The long strokes of each simple vowel, and its branches.
VOWELS = {
    "ㅏ": ("4,0 4,10", "4,4.7 10,4.7"),
    "ㅑ": ("4,0 4,10", "4,3.2 10,3.2; 4,6.3 10,6.3"),
    "ㅓ": ("7.5,0 7.5,10", "0,4.4 7.5,4.4"),
    "ㅕ": ("7.5,0 7.5,10", "-0.8,3 7.5,3; -0.8,5.8 7.5,5.8"),
    "ㅣ": ("6.5,0 6.5,10", ""),
    "ㅐ": ("2,0.4 2,9.4; 9,0 9,10", "2,4.6 9,4.6"),
    "ㅒ": ("2,0.4 2,9.4; 9,0 9,10", "2,3.2 9,3.2; 2,6.3 9,6.3"),
    "ㅔ": ("3.4,0.4 3.4,9.4; 9.4,0 9.4,10", "-2.6,4.4 3.4,4.4"),
    "ㅖ": ("3.4,0.4 3.4,9.4; 9.4,0 9.4,10", "-2.8,3 3.4,3; -2.8,5.8 3.4,5.8"),
    "ㅗ": ("0,6.4 10,6.2", "4.9,-0.6 4.9,6.3"),
    "ㅛ": ("0,6.4 10,6.2", "3.4,-0.6 3.4,6.3; 6.5,-0.6 6.5,6.3"),
    "ㅜ": ("0,2.4 10,2.2", "5,2.3 5,10"),
    "ㅠ": ("0,2.4 10,2.2", "3.3,2.3 3.2,10; 6.7,2.3 6.7,10"),
    "ㅡ": ("0,4.9 10,4.7", ""),
}
# In ㅝ and ㅞ the branch passes under the flat stroke.
LOW_BRANCH = 3.5

# In the cell: the initial's, the vowel's and the final's bounds, by `hangul.layout`.
LAYOUTS: tuple[tuple[Bounds, Bounds, Bounds], ...] = (
    ((24, 28, 50, 63), (58, 19, 78, 80), (0, 0, 0, 0)),
    ((33, 23, 67, 47), (21, 52, 79, 79), (0, 0, 0, 0)),
    ((27, 23, 50, 44), (21, 19, 79, 80), (0, 0, 0, 0)),
    ((24, 23, 50, 47), (58, 18, 78, 52), (36, 61, 71, 81)),
    ((34, 19, 66, 37), (21, 42, 79, 57), (33, 62, 67, 81)),
    ((27, 20, 50, 35), (21, 18, 79, 55), (36, 63, 71, 82)),
)


def within(bounds: Bounds) -> tuple[tuple[float, float], tuple[float, float]]:
    """The scale and the shift that take a jamo's box to these bounds."""
    left, top, right, bottom = bounds
    return ((right - left) / 10, (bottom - top) / 10), (left, top)


def strokes(jamo: str) -> list[Stroke]:
    if jamo in CONSONANTS:
        return parse(CONSONANTS[jamo])
    if jamo in DOUBLE_CONSONANTS:
        left, right = map(strokes, DOUBLE_CONSONANTS[jamo])
        return placed(left, *within((-1, 0, 3.9, 10))) + placed(right, *within((6.1, 0, 11, 10)))
    if jamo in WRAPPING_VOWELS:
        flat, upright = tuple(WRAPPING_VOWELS[jamo])
        right = strokes(upright)
        if upright in "ㅓㅔ":
            right = right[:-1] + placed(right[-1:], (1, 1), (0, LOW_BRANCH))
        return placed(strokes(flat), *within((0, 5.5, 6.3, 9.6))) + placed(right, *within((6.8, 0, 10, 10)))
    long, branches = VOWELS[jamo]
    return parse(long, steps=5) + (parse(branches, steps=2) if branches else [])


def lone(jamo: str) -> list[Stroke]:
    """A jamo that stands by itself, in the cell."""
    bounds = (32, 34, 68, 66)
    if jamo in UPRIGHT_VOWELS:
        bounds = (39, 23, 61, 77)
    elif jamo in FLAT_VOWELS:
        bounds = (23, 39, 77, 65)
    elif jamo in WRAPPING_VOWELS:
        bounds = (23, 23, 77, 77)
    return placed(strokes(jamo), *within(bounds))
