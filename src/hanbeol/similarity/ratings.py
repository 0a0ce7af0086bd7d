"""Read a survey: a row for each font, a column for each reference font, and how alike people found them."""

from collections.abc import Sequence
from pathlib import Path

from hanbeol.errors import HanbeolError
from hanbeol.panel.ratings import NOT_RATED
from hanbeol.panel.tables import MOST_COLUMNS, SEPARATORS, WORKBOOK_SUFFIX, Row, read_tables
from hanbeol.similarity.weighting import number, plain

# Every pair of fonts is compared for each reference and each combination of elements.
MOST_FONTS = 200

# For each reference, the score of each other font.
Ratings = dict[str, dict[str, float]]


def read_survey(path: Path) -> Ratings:
    """A cell may be empty. A reference's score against itself is dropped."""
    tables = read_tables(path, _is_header)
    if len(tables) > 1:
        raise HanbeolError(f"{path} has several sheets with tables: save each survey as a file of its own")
    table = tables[0] if tables else []
    first = next((at for at, row in enumerate(table) if any(number(c) is not None for c in row.cells[1:])), 0)
    if not first:
        raise HanbeolError(
            f"{path} is not a survey: it needs a header of reference fonts, and under that a row for "
            "each font, with its name and its scores"
        )
    # A title of several cells looks like a header, so the last one counts.
    header = next(row for row in reversed(table[:first]) if _is_header(row.cells))
    rows = [row for row in table[first:] if row.cells != header.cells]
    # A table that does not start in the first column has its names in the first that is filled.
    start = min(next(at for at, cell in enumerate(row.cells) if cell) for row in rows)
    references = header.cells[start + 1 :]
    most = MOST_COLUMNS - start - 2 if path.suffix.lower() == WORKBOOK_SUFFIX else MOST_FONTS
    if len(rows) > MOST_FONTS or any(references[most:]):
        raise HanbeolError(f"{path} is over the limit of {MOST_FONTS} fonts and {most} references")
    for names in [name for name in references if name], [row.cells[start] for row in rows]:
        keys = list(map(plain, names))
        if repeated := [name for name, key in zip(names, keys, strict=True) if key and keys.count(key) > 1]:
            raise HanbeolError(
                f"{path} lists {repeated[0]} twice: give one mean score for each pair of fonts"
            )
    ratings: Ratings = {reference: {} for reference in references if reference}
    for row in rows:
        name, *cells = row.cells[start:]
        for reference, score in _scores(path, row, cells, references):
            if not name:
                raise HanbeolError(f"{path}, line {row.number}: these scores have no font's name before them")
            if plain(name) != plain(reference):
                ratings[reference][name] = score
    return ratings


def _is_header(cells: Sequence[str]) -> bool:
    """Split at the wrong separator, a line has the right one left in its cells."""
    names = [cell for cell in cells[1:] if cell.strip()]
    is_split = not any(separator in cell for separator in SEPARATORS[1:] for cell in cells)
    return is_split and bool(names) and all(number(name) is None for name in names)


def _scores(path: Path, row: Row, cells: list[str], references: list[str]) -> list[tuple[str, float]]:
    scores = []
    for column, cell in enumerate(cells):
        if cell.lower() in NOT_RATED:
            continue
        if (score := number(cell)) is None:
            raise HanbeolError(f"{path}, line {row.number}: {cell!r} is not a score")
        if not any(references[column : column + 1]):
            raise HanbeolError(f"{path}, line {row.number}: the score {cell} has no reference font above it")
        scores.append((references[column], score))
    return scores
