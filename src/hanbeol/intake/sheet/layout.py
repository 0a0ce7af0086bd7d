"""Where things lie on a sheet, in millimetres from the top left of the printed area.

A4 and Letter get the same printed area, centred, and it is read relative to its corner markers, so
the paper and the printer's scale do not matter. Sheets on paper outlive releases: a change to any
number here needs a new `code.VERSION`.
"""

from typing import Literal, NamedTuple

Paper = Literal["a4", "letter"]
PAPERS: dict[Paper, tuple[float, float]] = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)


AREA = Rect(0, 0, 186, 254)

MARKER_SIDE = 10.5
MARKERS = [
    Rect(x, y, MARKER_SIDE, MARKER_SIDE)
    for x, y in Rect(0, 0, AREA.width - MARKER_SIDE, AREA.height - MARKER_SIDE).corners
]
# Inside a black border; # is black. However they are turned, any two differ in 9 squares or more.
MARKER_PATTERNS = [
    ("##.#.", "#.###", "#..#.", "##..#", "....."),
    ("...##", ".###.", "##..#", "#.#.#", "...#."),
    (".#.##", "#..#.", "####.", "...##", "##..#"),
    ("...#.", "###..", "..###", ".#.#.", "###.#"),
]
CODE = Rect(137, 0, 33, 33)

COLUMNS, ROWS = 8, 7
CELLS = COLUMNS * ROWS
BOX_SIDE, GUTTER, ROW_PITCH = 17.0, 5.5, 28.0
GRID = Rect(3, 42, COLUMNS * (BOX_SIDE + GUTTER), ROWS * ROW_PITCH)

# Dots between the prompts show how a photographed page bends.
DOT_RADIUS = 0.6
DOTS = [
    (GRID.left + column * (BOX_SIDE + GUTTER), GRID.top + row * ROW_PITCH)
    for row in range(ROWS + 1)
    for column in range(COLUMNS + 1)
]
PROMPT_SIDE, PROMPT_GAP, SYLLABLE_HEIGHT = 5.0, 2.4, 4.4
# Letters and digits stand on a line, this share of the way down the box.
BASELINE = 0.75


def box(cell: int) -> Rect:
    row, column = divmod(cell, COLUMNS)
    x, y = DOTS[row * (COLUMNS + 1) + column]
    return Rect(x + GUTTER / 2, y + PROMPT_SIDE / 2 + PROMPT_GAP, BOX_SIDE, BOX_SIDE)


def prompt(cell: int) -> Rect:
    """Above the box's left corner, where tall strokes are the least likely to reach it."""
    left, top, _, _ = box(cell)
    return Rect(left, top - PROMPT_GAP - PROMPT_SIDE, PROMPT_SIDE, PROMPT_SIDE)


def prompt_ink(cell: int, char: str) -> Rect:
    """The part of the prompt's square that is printed on. A syllable has no descender."""
    square = prompt(cell)
    return square if char.isascii() else square._replace(height=SYLLABLE_HEIGHT)


def dots_around(cell: int) -> list[int]:
    """The places in DOTS of a cell's four corners."""
    first = cell + cell // COLUMNS
    return [first, first + 1, first + COLUMNS + 1, first + COLUMNS + 2]


def guides(cell: int, char: str) -> list[Rect]:
    """The pale lines of a cell, each as a rectangle with no height or no width."""
    left, top, side, _ = box(cell)
    levels = (0, 1, BASELINE) if char.isascii() else (0, 1)
    across = [Rect(left, top + level * side, side, 0) for level in levels]
    return [*across, Rect(left, top, 0, side), Rect(left + side, top, 0, side)]
